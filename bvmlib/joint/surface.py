"""A log function on a box, seen in free coordinates that range over all real numbers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from bvmlib._numerics.arrays import Array
from bvmlib._numerics.asymptote import NOISE_STEPS, noise_in

LogFunction = Callable[..., Array]  # takes one flat array for each parameter

# Out to here the square of a coordinate, or of its exponential, is still a float.
LINEAR_LIMIT = 1e150
LOG_LIMIT = 345.0
# A log density with more round-off than this says nothing about where the mass is.
MOST_NOISE = 1e-3


@dataclass(frozen=True)
class Axis:
    """An increasing map from the real line onto (low, high): identity, exponential or logistic."""

    name: str
    low: float
    high: float
    window: tuple[float, float] | None = None  # the free coordinates that hold the mass
    breakpoints: tuple[float, ...] = ()  # free coordinates at which panels must meet
    exponent: float = 0.0  # c, if there is no bound and the formula takes exp(±c × parameter)

    def value(self, free: Array) -> Array:
        """The point of the interval at a free coordinate."""
        match math.isfinite(self.low), math.isfinite(self.high):
            case True, True:
                width = self.high - self.low
                from_low, from_high = width * expit(free), width * expit(-free)
                return np.where(free < 0, self.low + from_low, self.high - from_high)
            case True, False:
                return self.low + np.exp(free)
            case False, True:
                return self.high - np.exp(-free)
        return free

    def free(self, value: Array) -> Array:
        """The inverse of `value`; points outside the interval go to ±inf."""
        if not self.bounded:
            return value
        above, below = (
            np.log(np.maximum(gap, 0)) if math.isfinite(bound) else 0.0
            for bound, gap in ((self.low, value - self.low), (self.high, self.high - value))
        )
        return np.asarray(above - below)

    def log_slope(self, free: Array) -> Array:
        """The logarithm of the derivative of `value`."""
        match math.isfinite(self.low), math.isfinite(self.high):
            case True, True:
                return np.log(self.high - self.low) - abs(free) - 2 * np.log1p(np.exp(-abs(free)))
            case True, False:
                return free
            case False, True:
                return -free
        return np.zeros_like(free)

    @property
    def bounded(self) -> bool:
        """Whether there is a bound."""
        return math.isfinite(self.low) or math.isfinite(self.high)

    @property
    def logarithmic(self) -> bool:
        """Whether the free coordinate is the logarithm of what the formula works with."""
        return self.bounded or self.exponent > 0

    @property
    def unit(self) -> float:
        """The step in such a logarithm that stands for a factor e."""
        return 1 / (self.exponent or 1)

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The free coordinates between which floats can tell a point from the bounds."""
        width = self.high - self.low
        unit = width if np.isfinite(width) else 1.0

        def towards(bound: float) -> float:
            if np.isinf(bound):
                return LOG_LIMIT if self.bounded else LINEAR_LIMIT
            closest = 2 * np.spacing(abs(bound)) / unit
            return float(-np.log(max(closest, np.exp(-LOG_LIMIT))))

        return -towards(self.low), towards(self.high)

    @property
    def reach(self) -> tuple[float, float]:
        """The free coordinates between which the function may be evaluated."""
        return self.window or self.limits


@dataclass(frozen=True)
class Surface:
    """`log_function(a, b, ...)` in free coordinates (u, v, ...); -inf beyond their reach.

    With `is_density` the Jacobian is included, so that integrals in free coordinates equal
    integrals over the box. Without it the maxima correspond instead.
    """

    log_function: LogFunction
    axes: tuple[Axis, ...]
    is_density: bool = True
    winding: bool = False  # whether a line may cross the ridge twice, as under a horseshoe
    remembers: bool = False  # whether it is quicker on lines that share their points

    def __call__(self, *free: Array) -> Array:
        free = np.broadcast_arrays(*free)
        inside = np.ones(free[0].shape, bool)
        for axis, x in zip(self.axes, free, strict=True):
            inside &= (x >= axis.reach[0]) & (x <= axis.reach[1])
        kept = [x[inside] for x in free]
        logs = np.full(inside.shape, -np.inf)
        logs[inside] = self.log_function(*self.point(*kept)) + (
            self.log_jacobian(*kept) if self.is_density else 0
        )
        return logs

    def heights(self, points: Array) -> Array:
        """The surface at points whose coordinates lie along the last axis; -inf for NaN."""
        return np.fmax(self(*np.moveaxis(points, -1, 0)), -np.inf)

    def noise(self, points: Array) -> Array:
        """The round-off in the function near each point, beyond that of its own size.

        This is how a difference of two `gammaln`s at 1e14 is told from a real slope.
        """
        points = points * np.linspace(1, 0.98, 5)[:, None, None, None]  # rounding can be lucky
        step = np.where([axis.logarithmic for axis in self.axes], 1e-9, 1e-11 * abs(points))
        heights = self.heights(points + NOISE_STEPS[:, None, None] * step)
        noise = noise_in(heights) - 1e-9 * abs(heights[:, 0])
        return np.where(noise > 0, noise, 0).max(axis=0)

    def point(self, *free: Array) -> tuple[Array, ...]:
        """The point of the box at these free coordinates."""
        return tuple(axis.value(x) for axis, x in zip(self.axes, free, strict=True))

    def free(self, *point: Array) -> Array:
        """The free coordinates of points of the box, along a new last axis."""
        return np.stack([axis.free(x) for axis, x in zip(self.axes, point, strict=True)], axis=-1)

    def log_jacobian(self, *free: Array) -> Array:
        """The logarithm of the volume of the box per unit volume in free coordinates."""
        return np.asarray(sum(axis.log_slope(x) for axis, x in zip(self.axes, free, strict=True)))

    def slopes(self, free: Array) -> Array:
        """The derivatives da/du, db/dv and so on, at one point."""
        return np.exp([axis.log_slope(x) for axis, x in zip(self.axes, free, strict=True)])

    def describe(self, free: Array) -> str:
        """A point, for a message: ``mu = 3, sigma = 0.5``."""
        values = zip(self.axes, self.point(*free), strict=True)
        return ", ".join(f"{axis.name} = {value:.4g}" for axis, value in values)

    def within(self, windows: Array | Sequence[tuple[float, float] | None]) -> "Surface":
        """The same surface with these windows, a (low, high) or None for each axis."""
        axes = (
            replace(axis, window=None if ends is None else (float(ends[0]), float(ends[1])))
            for axis, ends in zip(self.axes, windows, strict=True)
        )
        return replace(self, axes=tuple(axes))
