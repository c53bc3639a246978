"""Find the mode of a surface in many dimensions, and any other that holds mass."""

from itertools import combinations

import numpy as np

from bvmlib._numerics.arrays import Array, Mask
from bvmlib.joint._sampling.proposal import standard_normals
from bvmlib.joint.newton import LONGEST_LOG_STEP, Mode, newton_ascent
from bvmlib.joint.surface import Surface

MAGNITUDES = np.array([1e-6, 1e-3, 0.03, 0.3, 1, 2, 3, 5, 10, 30, 100, 1e3, 1e4, 1e6, 1e9])
DEEP = -1e7  # below this height, round-off spoils the differences of Newton's method
STARTS = 16
CHORD = np.linspace(0, 1, 7)
STEP_SHARES = np.array([1 / 256, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 1])  # of the distance to the mode
FEWEST_STEPS, MOST_STEPS = 2, 30


def first_mode(surface: Surface, hints: Array) -> Mode | None:
    """Where Newton's method ends, from the origin or a hint; None if there is no start."""
    dimension = len(surface.axes)
    starts = np.vstack([np.zeros(dimension), hints])
    if not (heights := surface.heights(starts)).max() > -np.inf:
        starts = _unusual_starts(surface)
        heights = surface.heights(starts)
    if not heights.max() > -np.inf:
        return None
    point = starts[heights.argmax()]
    for _ in range(3):
        if surface.heights(point) < DEEP:
            point = _best_along_each_axis(surface, point)
    return newton_ascent(surface, point[None], np.diag(_units(surface, point))[None], [])[0]


def _unusual_starts(surface: Surface) -> Array:
    """For a likelihood that needs its parameters positive, in order, or with a small sum."""
    dimension, sizes = len(surface.axes), np.r_[-MAGNITUDES[:9], MAGNITUDES[:9]]
    ramp = np.arange(1, dimension + 1) / dimension
    lines = [np.outer(sizes, direction) for direction in (np.ones(dimension), ramp, ramp[::-1])]
    scattered = [size * standard_normals(256, dimension, 0) for size in (0.01, 1, 3)]
    return np.vstack(lines + scattered)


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


def other_modes(surface: Surface, main: Mode, suspects: Array) -> list[Mode]:
    """The modes, besides `main`, above `suspects`, its mirror images and scattered points."""
    mirrors = _mirror_images(main.point)
    mirrors = mirrors[~main.is_near(mirrors)]
    heights = surface.heights(mirrors)
    mirrors = mirrors[np.argsort(-heights)[: min(4, (heights > main.height - 1000).sum())]]
    starts = np.vstack([suspects, mirrors, _scattered(surface, main)])
    starts = _off_the_main_hill(surface, main, starts[surface.heights(starts) > -np.inf])
    found = newton_ascent(surface, starts, np.tile(main.frame, (len(starts), 1, 1)), [main])
    return [mode for mode in found if mode is not main]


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
    bounded = np.array([axis.bounded for axis in surface.axes])
    return main.point + np.where(
        bounded, offsets.clip(-LONGEST_LOG_STEP, LONGEST_LOG_STEP), offsets
    )


def _off_the_main_hill(surface: Surface, main: Mode, points: Array) -> Array:
    """Climb cheaply, by the gradient alone, and keep the points that a valley parts from `main`.

    A point is dropped once the surface is concave between it and the mode. So in a regression
    with a concave log posterior, all are gone after a few steps.
    """
    kept = [points[:0]]
    for step in range(MOST_STEPS + 1):
        if step >= FEWEST_STEPS or step == 0:
            valley, concave = _along_chords(surface, main, points)
            if step == MOST_STEPS or step == 0:  # what starts behind a valley could leap over it
                kept.append(points[valley & _is_high(surface, main, points, step)])
            if step:
                points = points[~concave]
        if not len(points):
            break
        points = _gradient_step(surface, main, points)
    return np.vstack(kept)


def _is_high(surface: Surface, main: Mode, points: Array, step: int) -> Mask:
    return surface.heights(points) > (-np.inf if step else main.height - 100)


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
