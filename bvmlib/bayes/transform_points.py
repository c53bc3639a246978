"""Where a function g of theta must be looked at, and which functions have no density."""

import numpy as np

from bvmlib._numerics.arrays import EPS, ONE_ROW, Array
from bvmlib._numerics.branches import Elementwise, towards, turning_points
from bvmlib._numerics.integrand import IntegrationError
from bvmlib.bayes.batch import Densities, DistributionBatch
from bvmlib.messages import translate

MOST_BRANCHES = 1000
NEGLIGIBLE = 1e-11  # a probability: the integrator's tolerance
_TURNS_IN_A_TAIL = 16  # so many are followed beyond the mass, on each side
# Where g is looked at, in interquartile ranges from the median: 200 points a range at first.
_GRID = np.sinh(np.arange(-1500, 1501) / 100) / 2


class Line:
    """The distribution of theta, with probabilities that keep their digits however small."""

    def __init__(self, batch: DistributionBatch) -> None:
        self.batch: DistributionBatch | Densities = batch
        self.low, self.high = batch.low[0], batch.high[0]
        self.knots = batch.quick().knots()[1]
        self.central = batch.quantile(ONE_ROW.repeat(19), np.arange(1, 20) / 20, False)
        self.median, self.spread = self.central[9], self.central[14] - self.central[4]

    def logpdf(self, x: Array) -> Array:
        return self.batch.logpdf(ONE_ROW.repeat(x.size), x.ravel()).reshape(x.shape)

    def tail(self, x: Array) -> Array:
        """The mass below x or, past the median, minus the mass above it."""
        mass, inside = np.zeros(x.shape), (x > self.low) & (x < self.high)
        for upper in (False, True):
            side = inside & ((x > self.median) == upper)
            if side.any():
                mass[side] = self.batch.tail(ONE_ROW.repeat(side.sum()), x[side], upper)
        return np.where(x > self.median, -mass, mass)

    def between(self, a: Array, b: Array, at_a: Array, at_b: Array) -> Array:
        """The mass between points a <= b, from their values of `tail`."""
        mass = at_b - at_a + ((a <= self.median) & (b > self.median))
        narrow = (mass < 1e-5 * np.abs(at_a)) & (b - a < 1e-4 * self.spread)
        if narrow.any():  # the difference has lost its digits, and two Gauss nodes suffice
            a, width = a[narrow, None], (b - a)[narrow, None]
            nodes = a + width * (0.5 + np.array([-1, 1]) / 12**0.5)
            mass[narrow] = (np.exp(self.logpdf(nodes)) * width).mean(axis=1)
        return np.maximum(mass, 0)

    def cells(self, x: Array) -> Array:
        """The mass between each two neighbours among sorted points."""
        tail = self.tail(x)
        return self.between(x[:-1], x[1:], tail[:-1], tail[1:])


def sample_function(line: Line, g: Elementwise, scale: float) -> tuple[Array, Array]:
    """Points that show every turn of g where there is mass, and its values there."""
    ends = np.array([line.low, line.high])
    x = np.concatenate([
        line.knots,
        line.median + line.spread * _GRID,
        line.central, line.central + 1e-6 * line.spread,  # pairs, which show small steps
        towards(ends[np.isfinite(ends)], *ends),
        np.outer([-1, 1], 10.0 ** np.arange(308)).ravel(), ends, [0],
    ])  # fmt: skip
    x = np.unique(x[(x >= line.low) & (x <= line.high) & np.isfinite(x)])
    tail = np.abs(line.tail(x))
    start, stop = x[np.clip(np.flatnonzero(tail > NEGLIGIBLE)[[0, -1]] + [-1, 1], 0, len(x) - 1)]
    y, seen = g(x), -1
    _refuse_undefined(line, x, y)
    while True:
        x, y = x[~np.isnan(y)], y[~np.isnan(y)]
        turns = x[turning_points(y, scale)[0]]
        first, last = turns.searchsorted([start, stop])
        if last - first >= MOST_BRANCHES:
            raise ValueError(
                translate(
                    "g turns more than {most:,} times where there is mass: it oscillates too "
                    "fast, or its values are noise. Apply it to draws from rvs instead",
                    most=MOST_BRANCHES,
                )
            )
        if last - first <= seen:
            break
        # Divide at an irrational ratio, so that no period of g can hide between the points.
        seen, cell = last - first, np.flatnonzero((x[:-1] >= start) & (x[1:] <= stop))
        cell = cell[x[cell + 1] - x[cell] > 1e-6 * line.spread]
        more = x[cell] + (x[cell + 1] - x[cell]) * 0.5**0.5
        x, y = np.insert(x, cell + 1, more), np.insert(y, cell + 1, g(more))
    turns = np.pad(turns, _TURNS_IN_A_TAIL + 1, constant_values=(-np.inf, np.inf))
    kept = (x >= turns[first]) & (x <= turns[last + 2 * _TURNS_IN_A_TAIL + 1])
    return x[kept], y[kept]


def _refuse_undefined(line: Line, x: Array, y: Array) -> None:
    """NaN at a single point, as for sin(x) / x, is forgiven."""
    undefined = np.isnan(y[:-1]) & np.isnan(y[1:])
    if undefined.any() and (mass := line.cells(x) * undefined).sum() > NEGLIGIBLE:
        raise ValueError(
            translate(
                "g is NaN or fails at {at:g}, and on a set of probability about {mass:.1g}. It "
                "must give a number wherever the parameter has mass",
                at=x[mass.argmax()],
                mass=mass.sum(),
            )
        )


def refuse_unresolved(line: Line, x: Array, y: Array, scale: float) -> None:
    """Between a bound and the number next to it there may be mass, over which g still varies."""
    inside = (x > line.low) & (x < line.high)
    x, y = x[inside][[0, -1]], y[inside]
    mass = np.abs(line.tail(x)) * (np.abs(y[[0, -1]] - y[[1, -2]]) > 1e-6 * scale)
    if mass.max() > 1e-6:
        raise IntegrationError(
            translate(
                "a probability of {mass:.1g} lies closer to {bound:g} than floating-point numbers "
                "can follow, and g still varies there. Make g(theta) the parameter of the model",
                mass=mass.max(),
                bound=(line.low, line.high)[mass.argmax()],
            )
        )


def rounding_step(base: DistributionBatch, line: Line, g: Elementwise, scale: float) -> float:
    """The size of the steps or the noise in g, if they would spoil its slope; otherwise 0.

    Over short equal steps a smooth g rises by equal amounts, even if it has a corner or a jump.
    """
    steps = np.geomspace(1e-4, 1e-13, 23)[:, None] * line.spread
    tails = np.geomspace(1e-4, 0.03, 6)
    places = np.r_[line.central, base.quantile(ONE_ROW.repeat(12), np.r_[tails, 1 - tails], False)]
    x = places[:, None, None] + steps * np.arange(100, 109)  # beside any turn at a quantile
    x = np.clip(x, line.low, line.high)
    y = g(x.ravel()).reshape(x.shape)
    rise, uneven = np.abs(np.diff(y)).mean(axis=2), np.median(np.abs(np.diff(y, 2)), axis=2)
    # What double precision itself loses, in g and in theta, does no harm.
    slope = rise[:, :1] / steps[0]
    harmless = 64 * EPS * (np.abs(y[..., 0]) + slope * np.abs(x[..., 0])) + 1e-11 * scale
    found = np.where((uneven > 0.1 * rise) & (uneven > harmless), uneven, 0)
    # Steps of one length, or at one place, may have run into a pole or a turn.
    return float(np.sort(np.sort(found)[:, -2])[-2])


def refuse_atoms(y: Array, mass: Array, scale: float) -> None:
    """A constant stretch is round-off only if it is small, and g creeps up to its value."""
    flat = (y[:-1] == y[1:]) & (mass > 0)
    values, which = np.unique(y[1:][flat], return_inverse=True)
    totals = np.bincount(which, mass[flat])
    for k in totals.argsort()[::-1][:10]:
        value, total = values[k], totals[k]
        close = np.abs(y - value) <= 1e9 * np.spacing(abs(value)) + 1e-13 * scale
        close |= np.isinf(value) & (y * np.sign(value) > 1e290)
        creeps = mass[close[:-1] & close[1:] & (y[:-1] != y[1:])].sum() > 1e-3 * total
        if total > (0.01 if creeps else 10 * NEGLIGIBLE):
            raise ValueError(
                translate(
                    "g equals {value:g}, or is rounded to it, on a whole stretch where there is "
                    "mass, so g(theta) has an atom and no density. For the probability of a "
                    "stretch, use the cdf of the parameter itself",
                    value=value,
                )
            )
