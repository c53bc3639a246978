"""How far out the mass lies: a rectangle around the modes, widened only as far as needed.

Nothing is evaluated beyond it afterwards. That keeps a formula away from absurd values, at
which it is round-off or makes scipy abort, unless the density really has mass there.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bvmlib._numerics.arrays import Array, Mask, ignore_fp_errors
from bvmlib.joint._plane.integral import CENTRE, LOG_INTEGRAL, integrate_across
from bvmlib.joint._plane.modes import transposed
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import Surface

# Distances are logarithms: of the parameter if it has a bound, else of standard deviations.
# For a parameter that the formula exponentiates, they are logarithms of `Axis.unit`s.
FIRST_DISTANCE = 12.0
PAST_ROUND_OFF = 37.0  # up to here the steps are short, so as not to jump over a noisy stretch
EDGES = np.array([0.5, 0.75, 1.0])  # the fractions of the distance at which a tail is measured
LEAST_RATE = 0.01  # a tail that falls more slowly counts as level
MOST_LEFT_OUT = 3e-7


class OpenTail(NamedTuple):
    """A side on which the mass does not run out."""

    axis: int
    side: int  # 0 towards the lower bound, 1 towards the upper
    diverges: bool  # else it falls, or may yet fall, but cannot be followed far enough
    noisy: bool  # whether round-off in the formula ended the search
    edge: float
    log_share: float  # of the mass beyond the edge; inf unless it falls


@dataclass(frozen=True)
class Window:
    """A (low, high) in free coordinates for each axis."""

    ends: Array
    wider: Array  # with a margin, where the formula allows one
    open_tails: list[OpenTail]


@ignore_fp_errors
def find_window(
    surface: Surface, modes: Sequence[Mode], depth: float = 23.0, most_noise: float = 0.02
) -> Window:
    """Widen until the mass beyond each side is falling, and below exp(-depth) of the whole.

    A side also stops where the round-off in the log density would exceed `most_noise`.
    """
    points = np.array([mode.point for mode in modes])
    origin, outward = np.stack([points.min(axis=0), points.max(axis=0)], axis=1), np.array([-1, 1])
    limits = np.array([axis.limits for axis in surface.axes])
    linear = np.array([[not axis.bounded] for axis in surface.axes])
    exponentiated = np.array([[axis.exponent > 0] for axis in surface.axes])
    spread = np.max([mode.spread for mode in modes], axis=0)[:, None]
    unit = np.where(exponentiated, [[axis.unit] for axis in surface.axes], spread)
    furthest = np.where(linear, np.log(abs(limits - origin) / unit), abs(limits - origin))

    def place(distance: Array) -> Array:
        step = np.where(linear, unit * np.exp(distance), distance)
        return np.clip(origin + outward * step, limits[:, :1], limits[:, 1:])

    def wider(which: Array) -> Array:
        margin = np.where(short_steps(), 0.3, distance / 4 + 6)
        return place(distance + (which & ~noisy) * margin)

    def short_steps() -> Mask:
        return exponentiated & (distance < np.log(PAST_ROUND_OFF))

    distance = np.minimum(np.where(exponentiated, np.log(FIRST_DISTANCE), FIRST_DISTANCE), furthest)
    # Start no further than the first place where the formula underflows or fails.
    for nearer in (5, 7):
        ends = place(np.minimum(nearer, distance))[..., None]
        heights = surface.heights(np.where(np.eye(2)[:, None], ends, modes[0].point))
        distance = np.where(heights > -np.inf, distance, np.minimum(nearer, distance))
    noisy, growing = np.zeros((2, 2, 2), bool)
    while True:
        # A tail in one parameter may run along the other too, so each is given room.
        distances = EDGES[:, None, None] * distance
        logs, noise = _on_lines(surface.within(wider(growing)), modes, place(distances))
        logs += np.where(linear, np.log(unit) + distances, 0)
        total = max(modes[0].log_mass, logs.max())
        before, rate = -np.diff(logs, axis=0) / (distance / 4)
        falling = (rate > LEAST_RATE) | (logs[-1] == -np.inf)
        beyond = np.where(falling, logs[-1] - np.log(np.fmin(rate, 1)) - total, np.inf)
        diverges = ~falling & ~(rate > before + 5 * LEAST_RATE)
        retreat = (noise > most_noise) & (distance > 3)
        noisy |= retreat
        hopeless = diverges & (distance > PAST_ROUND_OFF)
        growing = (beyond > -depth) & ~noisy & ~hopeless & (distance < furthest)
        if not (growing | retreat).any():
            break
        factor = np.select([short_steps(), distance < PAST_ROUND_OFF], [1.1, 4 / 3], 2)
        distance = np.minimum(distance * np.select([retreat, growing], [0.9, factor], 1), furthest)

    ends = place(distance)
    open_tails = [
        OpenTail(k, side, diverges[k, side], noisy[k, side], ends[k, side], beyond[k, side])
        for k, side in np.argwhere(beyond > np.log(MOST_LEFT_OUT)).tolist()
    ]
    return Window(ends, wider(logs[-1] > -np.inf), open_tails)


def _on_lines(surface: Surface, modes: Sequence[Mode], places: Array) -> tuple[Array, Array]:
    """The log integrals across lines at `places` (edge, axis, side); the outermost ones' noise."""
    logs, noise = np.empty(places.shape), np.empty(places.shape[1:])
    for k in (0, 1):
        u = places[:, k].ravel()
        table = integrate_across(surface, modes, u, tolerance=0.02, depth=np.inf)
        logs[:, k] = np.fmax(table[:, LOG_INTEGRAL], -np.inf).reshape(-1, 2)
        noise[k] = surface.noise(np.column_stack([u, table[:, CENTRE]])[-2:])
        surface, modes = transposed(surface, modes)
    return logs, noise
