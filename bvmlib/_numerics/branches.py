"""A function cut into the branches on which it is monotone, and the inverse of each."""

from collections.abc import Callable

import numpy as np

from bvmlib._numerics.arrays import EPS, Array, Indices, row_keys
from bvmlib._numerics.derivatives import derivative
from bvmlib._numerics.modes import refine_bracket
from bvmlib._numerics.roots import find_roots

Elementwise = Callable[[Array], Array]
LARGEST, TINY = float(np.finfo(float).max), 5e-324
_DECADES = 10.0 ** np.arange(-307, 308)


def towards(places: Array, low: float, high: float) -> Array:
    """Points of (low, high) that close in on each place from both sides, tenfold at a time."""
    points = np.add.outer(places, np.r_[-_DECADES, _DECADES]).ravel()
    return np.unique(points[(points > low) & (points < high)])


def turning_points(y: Array, scale: float) -> tuple[Indices, Array]:
    """Where a line of values turns by more than round-off, and +1 for a top or -1 for a bottom."""
    y = np.clip(y, -LARGEST / 4, LARGEST / 4)
    step = np.diff(y)
    moves = np.flatnonzero(np.abs(step) > 64 * EPS * (np.abs(y[1:]) + scale))
    sign = np.sign(step[moves])
    turns = np.flatnonzero(np.diff(sign))
    stretches = zip(moves[turns] + 1, moves[turns + 1] + 1, sign[turns], strict=True)
    return np.array([a + (s * y[a:b]).argmax() for a, b, s in stretches], np.intp), sign[turns]


class Branches:
    """`function`, known at sorted points `x` that show each of its turns.

    Branch k runs from ``cuts[k]`` to ``cuts[k + 1]``. A pole, or a jump against the direction
    of the function, becomes a branch without width. Its argument typically varies by `spread`,
    and its value by `scale`.
    """

    def __init__(
        self, function: Elementwise, x: Array, y: Array, spread: float, scale: float
    ) -> None:
        self.function, self.spread, self.scale = function, spread, scale
        at, sign = turning_points(y, scale)

        def oriented(which: Indices, points: Array) -> Array:
            return np.fmax(sign[which, None] * function(points), -np.inf)

        turns = refine_bracket(oriented, np.arange(len(at)), x[at - 1], x[at + 1], x[at], 0.0)[0]
        # Towards 0 the search runs out of steps before it runs out of numbers.
        at_zero = np.abs(turns) < 1e-100 * (x[at + 1] - x[at - 1])
        turns[at_zero] = np.sign(turns[at_zero]) * TINY
        self.cuts = np.unique(np.r_[x[0], turns, x[-1]])
        x = np.union1d(x, self.cuts)
        x, y = self._with_close_points(x, function(x))
        # From here on each branch has its own copy of its two ends.
        ends = x.searchsorted(self.cuts)
        self.sign = np.where(y[ends[1:]] >= y[ends[:-1]], 1.0, -1.0)
        lines = [slice(a, b + 1) for a, b in zip(ends[:-1], ends[1:], strict=True)]
        rising = [np.maximum.accumulate(s * y[k]) for s, k in zip(self.sign, lines, strict=True)]
        self.branch = np.arange(len(lines)).repeat(np.diff(ends) + 1)
        self.x = np.concatenate([x[k] for k in lines])
        self.y = np.concatenate(rising) * self.sign[self.branch]
        self._keys = row_keys(self.branch, np.concatenate(rising))
        self.first = self.branch.searchsorted(np.arange(len(lines) + 1))

    def _with_close_points(self, x: Array, y: Array) -> tuple[Array, Array]:
        """More points next to the turns and to 0, where the function may change on any scale."""
        places = np.union1d(self.cuts[1:-1], [0])
        before, after = np.clip(x.searchsorted(places) + [[-2], [2]], 0, len(x) - 1)
        close = [towards(*each) for each in zip(places[:, None], x[before], x[after], strict=True)]
        more = np.setdiff1d(np.concatenate(close), x)
        values, cell = self.function(more), x.searchsorted(more)
        # A formula that has lost its digits there may leave the range of its neighbours.
        fits = np.sign(values - y[cell - 1]) * np.sign(values - y[cell]) != 1
        fits &= ~np.isnan(values)
        x, y = np.insert(x, cell[fits], more[fits]), np.insert(y, cell[fits], values[fits])
        # Two points that coincide but for round-off would tell `slope` nothing about the scale.
        padded = np.pad(x, 3, mode="edge")
        apart = np.diff(x, prepend=-np.inf) > 1e-7 * (padded[6:] - padded[:-6])
        kept = apart | np.isin(x, self.cuts)
        return x[kept], y[kept]

    def invert(self, y: Array) -> tuple[Array, Indices]:
        """Where each branch takes each value, a line for each value, and the point before it.

        If a branch does not reach a value, these are its nearer end and -1.
        """
        branch, level = np.broadcast_arrays(np.arange(len(self.sign)), y[:, None])
        first, last = self.first[:-1], self.first[1:] - 1
        after = self._keys.searchsorted(row_keys(branch, self.sign * level), "right")
        reached = (after > first) & ((after <= last) | (level == self.y[last]))
        roots = self.x[np.clip(after, first, last)]
        cell = np.where(reached, np.minimum(after, last) - 1, -1)
        k, level = cell[reached], level[reached]
        sign = self.sign[self.branch[k]]
        roots[reached] = find_roots(
            lambda which, x: sign[which] * (self.function(x) - level[which]),
            self.x[k],
            self.x[k + 1],
            sign * (self.y[k] - level),
            np.maximum(sign * (self.y[k + 1] - level), TINY),
            tolerance=EPS,
        )
        return roots, cell

    def slope(self, x: Array, cell: Indices) -> Array:
        """The absolute derivative at points that `invert` gave, from inside their branch."""
        branch = self.branch[cell]
        left, right = x - self.cuts[branch], self.cuts[branch + 1] - x
        # If there is room on both sides, step away from where the function levels off.
        ends = self.y[np.array([self.first[branch], self.first[branch + 1] - 1])]
        before, after = np.abs(ends - self.y[cell])
        rightwards = np.where(np.minimum(left, right) > self.spread, after > before, right > left)
        room = np.where(rightwards, right, -left)
        width, rise = self.x[cell + 1] - self.x[cell], np.abs(self.y[cell + 1] - self.y[cell])
        slope = np.full(len(x), np.nan)
        # Short steps drown in the round-off of a formula like log(1 + x). Long ones do not, and
        # can be trusted if two lengths agree.
        k = np.flatnonzero(width < 1e-4 * self.spread)
        steps = (np.clip(room[k], -self.spread / 16, self.spread / 16) / parts for parts in (1, 16))
        first, second = (self._slope(x[k], step, np.abs(step), self.scale) for step in steps)
        slope[k] = np.where(np.abs(first - second) < 1e-8 * first, first, np.nan)
        k = np.flatnonzero(np.isnan(slope))
        unit = np.fmin(rise[k], np.abs(self.function(x[k])) + self.scale) + 1e-307
        slope[k] = self._slope(x[k], room[k], width[k], unit)
        # Where floating-point numbers are too sparse for either, the secant must do.
        slope = np.where(np.isnan(slope), rise / width, slope)
        return np.where(np.abs(room) > 16 * np.spacing(np.abs(x)), slope, np.inf)

    def _slope(self, x: Array, room: Array, width: Array, rise: Array | float) -> Array:
        """A derivative towards x + room: half the second derivative in u, if x moves by u²."""
        unit = np.broadcast_to(rise, x.shape)

        def moved(k: Indices, u: Array) -> Array:
            at = x[k, None] + np.copysign(u**2, room[k, None])
            values = self.function(at) / unit[k, None]
            return np.where((at == x[k, None]) & (u != 0), np.nan, values)  # too short a step

        found = derivative(moved, np.zeros(len(x)), np.sqrt(np.abs(room)), 2, 4 * np.sqrt(width))
        return np.abs(found) * unit / 2
