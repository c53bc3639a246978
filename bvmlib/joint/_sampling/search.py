"""Find a mode of a surface in many dimensions, with no starting value and in any units."""

import numpy as np

from bvmlib._numerics.arrays import Array
from bvmlib.joint._sampling.proposal import standard_normals
from bvmlib.joint.newton import Mode, newton_ascent
from bvmlib.joint.surface import Surface

MAGNITUDES = np.array([1e-6, 1e-3, 0.03, 0.3, 1, 2, 3, 5, 10, 30, 100, 1e3, 1e4, 1e6, 1e9])
DEEP = -1e7  # below this height, round-off spoils the differences of Newton's method


def first_mode(surface: Surface, hints: Array) -> Mode | None:
    """Where Newton's method ends, from the origin or a hint; None if there is no start."""
    dimension = len(surface.axes)
    mode = _climb_from_best(surface, np.vstack([np.zeros(dimension), hints]), 1)
    if mode is None or not mode.converged:
        other = _climb_from_best(surface, _unusual_starts(dimension), 3)
        if mode is None or other and other.height > mode.height + 0.1:
            return other
    return mode


def _climb_from_best(surface: Surface, starts: Array, count: int) -> Mode | None:
    heights = surface.heights(starts)
    points = starts[np.argsort(-heights)[: min(count, (heights > -np.inf).sum())]]
    for point in points:
        for _ in range(3):
            if surface.heights(point) < DEEP:
                point[:] = _best_along_each_axis(surface, point)
    frames = np.array([np.diag(_units(surface, point)) for point in points])
    return newton_ascent(surface, points, frames, [])[0] if len(points) else None


def _unusual_starts(dimension: int) -> Array:
    """For a likelihood that needs its parameters positive, in order, or with a small sum."""
    sizes, ramp = np.r_[-MAGNITUDES[2:9], MAGNITUDES[2:9]], np.arange(1, dimension + 1) / dimension
    lines = [np.outer(sizes, x) for x in (np.ones(dimension), ramp, ramp[::-1], ramp - ramp.mean())]
    return np.vstack(lines + [size * standard_normals(64, dimension, 0) for size in (0.3, 1, 3)])


def _best_along_each_axis(surface: Surface, point: Array) -> Array:
    """A rough start for data in large units: each coordinate in turn, by orders of magnitude."""
    for k, axis in enumerate(surface.axes):
        sizes = axis.unit * MAGNITUDES[3:10] if axis.logarithmic else MAGNITUDES
        line = point + np.outer(np.r_[0, -sizes, sizes], np.eye(len(point))[k])
        point = line[surface.heights(line).argmax()]
    return point


def _units(surface: Surface, point: Array) -> Array:
    """For each axis a step over which the surface bends by about 1: the covariate's own scale."""
    units, height = np.full(len(point), 0.1), surface.heights(point)
    longest = np.where([axis.logarithmic for axis in surface.axes], 1.0, 1e12)
    going = np.ones(len(point), bool)
    for _ in range(12):
        steps = np.diag(units)[going]
        bend = abs(surface.heights(point + [steps, -steps]).sum(axis=0) - 2 * height)
        factor = np.clip(bend**-0.5, 1 / 30, 30)
        units[going] = np.minimum(units[going] * factor, longest[going])
        going[going] = abs(np.log(factor)) > 1
        if not going.any():
            break
    return units
