"""Find all modes of a surface over the plane, without being told where to look."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bvmlib._numerics.arrays import Array, ignore_fp_errors
from bvmlib.joint.newton import Mode, newton_ascent, with_mass
from bvmlib.joint.plateaus import PlateauScan
from bvmlib.joint.surface import Surface

STARTS = 12
MOST_MODES = 24


def transposed(surface: Surface, modes: Sequence[Mode]) -> tuple[Surface, list[Mode]]:
    """The same surface and modes with their two coordinates exchanged."""
    function = surface.log_function
    return (
        replace(surface, log_function=lambda b, a: function(a, b), axes=surface.axes[::-1]),
        [replace(mode, point=mode.point[::-1], frame=mode.frame[::-1]) for mode in modes],
    )


@ignore_fp_errors
def search_modes(surface: Surface, hints: Array, plateaus: PlateauScan | None = None) -> list[Mode]:
    """The distinct maxima found, highest first; `hints` are further points to start from."""
    starts = np.concatenate([hints, _best_of_grid(surface)])
    frames = 0.1 * np.eye(starts.shape[1]) * np.maximum(abs(starts), 1e-2)[:, None, :]
    modes = newton_ascent(surface, starts, frames, [])
    explored: list[Mode] = []
    while modes and modes[0].converged and len(with_mass(modes)) <= MOST_MODES:
        mode = next((mode for mode in with_mass(modes) if mode not in explored), None)
        if mode is None:
            break
        explored.append(mode)
        if plateaus and mode is with_mass(modes)[0]:
            modes = plateaus.modes(mode, modes)
        starts = _other_starts(surface, mode, modes)
        modes = newton_ascent(surface, starts, np.tile(mode.frame, (len(starts), 1, 1)), modes)
    return modes


def _best_of_grid(surface: Surface) -> Array:
    """The best local maxima of a coarse grid, which is widened only if it shows nothing."""
    linear = np.array([1e-6, 1e-3, 0.03, 0.3, 1, 2, 4, 10, 30, 100, 1e3, 1e4, 1e6, 1e9])
    logarithmic = np.array([0.7, 1.5, 3, 5, 8, 12, 16, 20, 25, 30])
    for furthest in (8, 16, 30):
        halves = [
            a.unit * logarithmic[logarithmic <= furthest] if a.logarithmic else linear
            for a in surface.axes
        ]
        u, v = (np.concatenate([-half[::-1], [0], half]) for half in halves)
        # The shift keeps the starts off the diagonal, where a symmetric surface has its saddles.
        grid = np.stack(np.meshgrid(u, 1.07 * v), axis=-1)
        heights = surface.heights(grid)
        if (heights > -np.inf).any():
            break
    neighbours = sliding_window_view(np.pad(heights, 1, mode="edge"), (3, 3))
    maxima = (heights == neighbours.max(axis=(2, 3))) & (heights > -np.inf)
    return grid[maxima][np.argsort(-heights[maxima], kind="stable")[:STARTS]]


def _other_starts(surface: Surface, mode: Mode, known: list[Mode]) -> Array:
    """Mirror images of `mode`, and the places where lines from it rise again."""
    u, v = mode.point
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=-1) @ mode.frame.T
    lines = list(mode.point + directions[:, None] * np.geomspace(1, 3000, 30)[:, None])
    # One parameter often has many modes, as a frequency or a position does: look closer there.
    for k, axis in enumerate(surface.axes):
        along = mode.point[k] + 5 * mode.spread[k] * np.sinh(np.linspace(-7, 7, 201))
        if np.isfinite(axis.high - axis.low):
            along = np.sort(np.r_[along, axis.free(np.linspace(axis.low, axis.high, 400)[1:-1])])
        lines.append(np.where(np.arange(2) == k, along[:, None], mode.point))
    mirrors = np.array([(v, u), (-u, v), (u, -v), (-u, -v)])
    points = np.concatenate([*lines, mirrors])
    near = surface.within(
        [
            (min(x - 10 * a.unit, -8 * a.unit), max(x + 10 * a.unit, 8 * a.unit))
            if a.logarithmic
            else None
            for x, a in zip(mode.point, surface.axes, strict=True)
        ]
    )
    heights = near.heights(points)

    is_start = np.r_[False, (heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:]), False]
    ends = np.cumsum([len(line) for line in lines])
    is_start[ends - 1] = is_start[ends] = False
    is_start[-4:] = heights[-4:] > mode.height - 100
    for other in known:
        is_start[is_start] = ~other.is_near(points[is_start])
    return points[is_start][np.argsort(-heights[is_start])[:STARTS]]
