"""Look for further modes, at little cost where the surface is concave."""

from itertools import combinations

import numpy as np

from bvmlib._numerics.arrays import Array, Mask
from bvmlib.joint._sampling.proposal import standard_normals
from bvmlib.joint.newton import LONGEST_LOG_STEP, Mode, newton_ascent
from bvmlib.joint.plateaus import PlateauScan
from bvmlib.joint.surface import Surface

STARTS = 16
SCAN_TERMS = 3e5  # the work spent on the scan in all directions
SCAN_RADII = 3, 300  # in standard deviations
CHORD = np.linspace(0, 1, 7)
STEP_SHARES = np.array([1 / 256, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 1])  # of the distance to the mode
FEWEST_STEPS, MOST_STEPS = 2, 30


def other_modes(plateaus: PlateauScan, main: Mode, suspects: Array) -> list[Mode]:
    """The modes, besides `main`, above `suspects`, its mirror images and the best of two scans."""
    surface, log_likelihood = plateaus.surface, plateaus.log_likelihood
    scan = 2 ** int(np.clip(np.log2(SCAN_TERMS / log_likelihood.work), 7, 14))
    scan = scan if log_likelihood.vectorised else min(scan, 2**10)
    mirrors = _mirror_images(main.point)
    mirrors = mirrors[~main.is_near(mirrors)]
    heights = surface.heights(mirrors)
    mirrors = mirrors[np.argsort(-heights)[: min(4, (heights > main.height - 1000).sum())]]
    starts = np.vstack([suspects, mirrors, _scattered(surface, main), _bumps(surface, main, scan)])
    starts = _off_the_main_hill(surface, main, starts[surface.heights(starts) > -np.inf])
    found = newton_ascent(surface, starts, np.tile(main.frame, (len(starts), 1, 1)), [main])
    found = plateaus.modes(main, found)
    # At an edge the climb can stop on the main hill itself, with no valley in between.
    valleys = _along_chords(surface, main, np.array([mode.point for mode in found]))[0]
    return [
        mode
        for mode, valley in zip(found, valleys, strict=True)
        if (valley or mode.height > main.height + 1) and not main.includes(mode.point, mode.frame)
    ]


def _mirror_images(point: Array) -> Array:
    """With one sign changed, or two, or all; and with two coordinates exchanged."""
    dimension = len(point)
    images = [-point, *(point * (1 - 2 * np.eye(dimension)))]
    for pair in map(list, combinations(range(dimension), 2)):
        for values in (-point[pair], point[pair[::-1]]):
            images.append(point.copy())
            images[-1][pair] = values
    return np.array(images)


def _scattered(surface: Surface, main: Mode) -> Array:
    """Points as far from the origin as the mode is, and points many standard deviations from it."""
    z = standard_normals(STARTS // 4, len(main.point), 1)
    z = np.vstack([z, -z])
    far = (z * np.geomspace(10, 1000, len(z))[:, None]) @ main.frame.T
    offsets = np.vstack([far, z * (abs(main.point) + 3 * main.spread) - main.point])
    return _offset(surface, main, offsets)


def _bumps(surface: Surface, main: Mode, size: int) -> Array:
    """The few points of a wide scan that lie highest above the mode's parabola.

    It runs in random directions, and along the axes and the diagonal, at all distances.
    """
    dimension = len(main.point)
    lines = np.vstack([np.eye(dimension), np.ones(dimension)]) @ main.inverse_frame.T
    along_lines = np.resize(np.vstack([lines, -lines]), (size // 4, dimension))
    # Sobol' points are even only as a whole: without every fourth, some directions have none.
    z = np.vstack([standard_normals(size, dimension, 3), along_lines])
    radii = np.r_[np.geomspace(*SCAN_RADII, size), np.geomspace(*SCAN_RADII, size // 4)]
    points = _offset(
        surface, main, z * (radii / np.hypot.reduce(z, axis=1))[:, None] @ main.frame.T
    )
    parabola = (((points - main.point) @ main.inverse_frame.T) ** 2).sum(axis=1) / 2
    share = (main.height - surface.heights(points) + dimension) / (parabola + dimension)
    return points[np.argsort(share)[: min(3, (share < 0.99).sum())]]


def _offset(surface: Surface, main: Mode, offsets: Array) -> Array:
    """Points at these offsets from the mode, but not far off on a logarithmic axis."""
    bounded = np.array([axis.bounded for axis in surface.axes])
    return main.point + np.where(
        bounded, offsets.clip(-LONGEST_LOG_STEP, LONGEST_LOG_STEP), offsets
    )


def _off_the_main_hill(surface: Surface, main: Mode, points: Array) -> Array:
    """Climb cheaply, by the gradient alone, and keep the points that a valley parts from `main`.

    A point is dropped once the surface is concave between it and the mode. So in a regression
    with a concave log posterior, all are gone after a few steps.
    """
    # A point that starts high and behind a valley could leap over it.
    high = points[surface.heights(points) > main.height - 100]
    behind_valley = high[_along_chords(surface, main, high)[0]]
    for step in range(MOST_STEPS):
        points = _gradient_step(surface, main, points)
        if step + 1 >= FEWEST_STEPS:
            valley, concave = _along_chords(surface, main, points)
            points, valley = points[~concave], valley[~concave]
            if not len(points):
                break
    return np.vstack([behind_valley, points[valley]])


def _along_chords(surface: Surface, main: Mode, points: Array) -> tuple[Mask, Mask]:
    """Whether the straight way from each point to the mode dips, and whether it is concave."""
    heights = surface.heights(points[:, None] + CHORD[:, None] * (main.point - points[:, None]))
    slack = 1e-3 + 1e-9 * abs(heights[:, :1])
    valley = (np.maximum.accumulate(heights, axis=1) > heights + slack).any(axis=1)
    return np.asarray(valley), np.asarray((np.diff(heights, 2) < slack).all(axis=1) & ~valley)


def _gradient_step(surface: Surface, main: Mode, points: Array) -> Array:
    """The best of several steps up the gradient, taken in the frame of the main mode."""
    dimension = len(main.point)
    distance = np.hypot.reduce(np.linalg.solve(main.frame, (points - main.point).T))[:, None]
    small = 1e-5 * np.maximum(distance, 100)
    stencil = np.vstack([np.zeros(dimension), main.frame.T])
    heights = surface.heights(points[:, None] + small[..., None] * stencil)
    gradient = np.nan_to_num((heights[:, 1:] - heights[:, :1]) / small, posinf=0, neginf=0)
    size = np.hypot.reduce(gradient, axis=1, keepdims=True)
    lengths = np.hstack([np.minimum(size, 1e4), distance * STEP_SHARES])
    line = points[:, None] + lengths[..., None] * (gradient / size @ main.frame.T)[:, None]
    options = np.concatenate([points[:, None], line], axis=1)
    best = np.hstack([heights[:, :1], surface.heights(line)]).argmax(axis=1)
    return options[np.arange(len(points)), best]
