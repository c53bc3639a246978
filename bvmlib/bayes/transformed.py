"""The distribution of g(theta), by a change of variables on each branch of g (Chapter 14)."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from bvmlib._numerics.arrays import BLOCK, EPS, ONE_ROW, Array, Indices, blocks, row_log_sum
from bvmlib._numerics.branches import LARGEST, Branches, Elementwise
from bvmlib._numerics.integrand import Integrand, IntegrationError
from bvmlib._numerics.moments import Moments
from bvmlib._numerics.roots import find_roots
from bvmlib._numerics.table import integrate
from bvmlib.bayes.batch import Densities, DistributionBatch
from bvmlib.bayes.transform_points import (
    NEGLIGIBLE,
    Line,
    refuse_atoms,
    refuse_unresolved,
    rounding_step,
    sample_function,
)
from bvmlib.messages import N_, translate
from bvmlib.models.formula import UnaryFormula


def transformed(batch: DistributionBatch, g: Callable[[Any], Any]) -> "TransformedBatch":
    """The distribution of g(theta), for a batch of one and a function that a user wrote."""
    if not callable(g):
        raise ValueError(translate("g must be a function of the parameter, such as np.log"))
    trials = batch.quantile(ONE_ROW.repeat(5), np.array([0.5, 0.1, 0.3, 0.7, 0.9]), False)
    function = _real_formula(g, trials)
    if isinstance(batch, TransformedBatch):
        inner = batch.g
        return TransformedBatch(batch.base, lambda theta: function(inner(theta)))
    return TransformedBatch(batch, function)


def _real_formula(g: Callable[[Any], Any], trials: Array) -> UnaryFormula:
    """A complex value is refused at the `trials`, and elsewhere counts as NaN."""
    met_complex = False

    def real(theta: Any) -> Any:
        nonlocal met_complex
        if not np.iscomplexobj(y := g(theta)):
            return y
        is_complex = np.abs(np.imag(y)) > 1e-12 * np.abs(y)
        met_complex |= bool(is_complex.any())
        return np.where(is_complex, np.nan, np.real(y))

    formula = UnaryFormula(real, "g", trials)
    if met_complex:
        raise ValueError(
            translate("g has complex values. Take their real part, modulus or argument")
        )
    return formula


class TransformedBatch(DistributionBatch):
    """The distribution of g(theta), where theta has the one distribution in `base`."""

    def __init__(self, base: DistributionBatch, g: Elementwise) -> None:
        self.base, self.g, self.line = base, g, Line(base)
        typical = np.sort(np.nan_to_num(g(self.line.central)))
        self.centre, self.scale = typical[9], typical[14] - typical[4]
        x, y = sample_function(self.line, g, self.scale)
        self.branches = branches = Branches(g, x, y, self.line.spread, self.scale)
        self.mass = self.line.cells(branches.x)
        refuse_atoms(branches.y, self.mass, self.scale)
        refuse_unresolved(self.line, branches.x, branches.y, self.scale)
        self.low, self.high = (np.array([self._end(side)]) for side in (-1, 1))
        self._cuts = np.r_[self.line.low, branches.cuts[1:-1], self.line.high]
        self._cut_tails = self.line.tail(self._cuts)
        self._plateaus = np.empty(0)  # log densities to which `logpdf` rounds; see `quick`

    def _unbounded(self, at: Indices) -> Any:
        """Whether g is still moving at these ends of branches, as next to a pole."""
        x, y = self.branches.x, self.branches.y
        inner = at + np.where(np.isin(at, self.branches.first), 1, -1)
        settled = np.abs(y[at] - y[inner]) < 1e-3 * self.scale + 1e-9 * np.abs(y[at])
        return np.isinf(y[at]) | ~(settled | np.isin(x[at], [self.line.low, self.line.high]))

    def _end(self, side: int) -> float:
        """The lower or upper end of the support."""
        y, first = self.branches.y, self.branches.first
        extreme, ends = side * np.max(side * y), np.r_[first[:-1], first[1:] - 1]
        if self._unbounded(ends[y[ends] == extreme]).all():
            return side * np.inf
        return 0.0 if abs(extreme) < 1e-100 * self.scale else extreme

    def _in_blocks(self, function: Elementwise, y: Array) -> Array:
        parts = blocks(len(y), BLOCK // len(self._cuts))
        return np.concatenate([np.empty(0), *(function(y[part]) for part in parts)])

    def logpdf(self, rows: Indices, x: Array) -> Array:
        values = self._in_blocks(self._logpdf, x)
        if len(self._plateaus):
            # The slope of g loses digits next to the value of a cut.
            ends = self.branches.y[np.r_[self.branches.first[:-1], -1]]
            room = self._in_blocks(lambda y: np.abs(y[:, None] - ends).min(axis=1), x)
            noise = 1e-8 + 1e6 * EPS * (np.abs(x) + self.scale) / room
            nearest = self._plateaus[np.abs(values[:, None] - self._plateaus).argmin(axis=1)]
            values = np.where(np.abs(values - nearest) <= noise, nearest, values)
        return values

    @cached_property
    def _rounding_step(self) -> float:
        return rounding_step(self.base, self.line, self.g, self.scale)

    def _logpdf(self, y: Array) -> Array:
        """The sum of p(theta) / |g'(theta)| over the solutions of g(theta) = y."""
        if self._rounding_step:
            raise ValueError(
                translate(
                    "the values of g are rounded or noisy, by about {step:.0e}, so its slope and "
                    "the density of g(theta) cannot be found. Compute g in float64 without "
                    "rounding, or use cdf, ppf and interval, which need no density",
                    step=self._rounding_step,
                )
            )
        roots, cell = self.branches.invert(y)
        which, theta = np.nonzero(cell >= 0)[0], roots[cell >= 0]
        slope = self.branches.slope(theta, cell[cell >= 0])
        slack = 1e-9 * (np.abs(y[which]) + self.scale) + 4 * slope * np.spacing(np.abs(theta))
        solved = np.abs(self.g(theta) - y[which]) <= slack  # not so if g jumps over y
        terms = np.fmax(self.line.logpdf(theta) - np.log(slope), -np.inf)
        return row_log_sum(which[solved], terms[solved], len(y))

    def tail(self, rows: Indices, x: Array, upper: bool) -> Array:
        return self._in_blocks(lambda y: self._tail(y, upper), x)

    def _tail(self, y: Array, upper: bool) -> Array:
        """The sum over the branches of the mass on one side of the solution of g(theta) = y."""
        roots, cell = self.branches.invert(y)
        cuts, tails, solved = self._cuts, self._cut_tails, cell >= 0
        end = np.arange(len(cuts) - 1) + (roots > self.branches.cuts[:-1])
        roots, at_roots = np.where(solved, roots, cuts[end]), tails[end]
        at_roots[solved] = self.line.tail(roots[solved])
        right = (self.branches.sign > 0) == upper
        a, at_a = np.where(right, roots, cuts[:-1]), np.where(right, at_roots, tails[:-1])
        b, at_b = np.where(right, cuts[1:], roots), np.where(right, tails[1:], at_roots)
        return np.minimum(self.line.between(a, b, at_a, at_b).sum(axis=1), 1)

    def _bracket(self, q: Array, upper: bool) -> list[Array]:
        """Values on either side of a quantile, from the least and the most that each cell gives."""
        sign, y, bounds = -1 if upper else 1, self.branches.y, []
        for pick, margin in ((np.minimum, 1 - 1e-4), (np.maximum, 1 + 1e-4)):
            values = pick(sign * y[:-1], sign * y[1:])
            order = values.argsort()
            place = self.mass[order].cumsum()[:-1].searchsorted(q * margin)
            bounds.append(sign * np.clip(values[order[place]], -LARGEST, LARGEST))
        return bounds

    def quantile(self, rows: Indices, q: Array, upper: bool) -> Array:
        y, branches = np.full(len(q), np.nan), self.branches
        if len(branches.sign) == 1:  # a monotone function takes quantiles to quantiles
            theta = self.base.quantile(rows, q, upper == bool(branches.sign[0] > 0))
            y[:] = self.g(np.clip(theta, *branches.cuts))
        for side, mass, chosen in ((upper, q, q <= 0.5), (not upper, 1 - q, q > 0.5)):
            if (todo := chosen & np.isnan(y)).any():
                y[todo] = self._solve_tail(mass[todo], side)
        return y

    def _solve_tail(self, q: Array, upper: bool) -> Array:
        def excess(k: Indices, y: Array) -> Array:
            return self.tail(k, y, upper) / q[k] - 1

        each, (outer, inner) = np.arange(len(q)), self._bracket(q, upper)
        at_outer, at_inner = excess(each, outer), excess(each, inner)
        y = np.where(at_outer >= 0, outer, inner)
        k = np.flatnonzero((at_outer < 0) & (at_inner > 0))
        ends = outer[k], inner[k], at_outer[k], at_inner[k]
        y[k] = find_roots(lambda which, y: excess(k[which], y), *ends)
        return np.where(np.abs(y) < LARGEST, y, y * np.inf)

    def draws(self, uniform: Array) -> Array:
        return self.g(self.base.draws(uniform))

    def quick(self, deep: bool = False) -> Densities:
        return self._quick

    @cached_property
    def _quick(self) -> Densities:
        quick = copy(self)
        quick.line = copy(self.line)
        quick.line.batch = self.base.quick(deep=True)  # a flat g makes a thin tail dense
        quick._cut_tails = quick.line.tail(self._cuts)
        quick._plateaus = quick._find_plateaus()  # their round-off would pass for modes
        return quick

    def _find_plateaus(self) -> Array:
        """The log densities that hold, but for round-off, over a stretch with mass."""
        y = self._knots
        values = self._in_blocks(self._logpdf, y)
        level = np.abs(np.diff(values)) < 1e-9
        wide = np.exp(values[1:-1]) * np.minimum(np.diff(y)[:-1], np.diff(y)[1:]) > 1e-4
        found = np.sort(values[1:-1][level[:-1] & level[1:] & wide])
        return found[np.diff(found, prepend=-np.inf) > 1e-8]

    def knots(self) -> tuple[Indices, Array]:
        """Sorted points, close enough together for the density to turn at most once between."""
        return ONE_ROW.repeat(len(self._knots)), self._knots

    @cached_property
    def _knots(self) -> Array:
        x, y = self.branches.x, self.branches.y
        y_with_mass = np.sort(y[1:][(self.mass > 1e-18) & (np.diff(x) > 1e-13 * np.abs(x[1:]))])
        own = self.g(self.line.knots)
        # At the value of a cut the density may jump or have a pole.
        cuts = y[self.branches.first[1:-1]][np.abs(self._cut_tails[1:-1]) > NEGLIGIBLE]
        cuts = np.unique(np.r_[cuts, y[0], y[-1]])
        steps = np.maximum.outer(1e3 * EPS * np.abs(cuts), self.scale * 0.01 ** np.arange(1, 9))
        beside = cuts[:, None] + np.hstack([-steps, steps])
        knots = np.r_[own, beside.ravel(), y_with_mass[:: len(x) // 300], y_with_mass[-1]]
        low, high = max(self.low[0], -1e300), min(self.high[0], 1e300)
        knots = np.unique(knots[(knots > low) & (knots < high)])
        knots = knots[(knots >= y_with_mass[0]) & (knots <= y_with_mass[-1])]
        # Between knots that differ only in their last digits, round-off would pass for a mode.
        grain = np.minimum(3e4 * EPS * np.abs(knots), 1e-6 * self.scale)
        apart = np.diff(knots, prepend=-np.inf) > grain
        knots = knots[apart | np.isin(knots, beside)]
        knots = np.union1d(knots, knots[:-1] + np.diff(knots) / 2)  # one in each gap of the support
        # Two branches that meet at one value may overlap by round-off.
        inner = cuts[(cuts > low) & (cuts < high)]
        overlap = np.abs(knots[:, None] - inner) < 100 * EPS * (np.abs(inner) + self.scale)
        return knots[~overlap.any(axis=1)]

    def moments(self) -> Moments:
        """From the means of exp(±ku), where g = centre + scale sinh(u): these are positive."""
        means: list[float] = []
        for order in (1, 2, 3):
            try:
                up, down = (self._mean_of_exp(side * order) for side in (1, -1))
            except IntegrationError:
                break
            means.append(up + (-1) ** order * down)
            if not np.isfinite(means[-1]):
                break
        one, two, three = np.r_[means, np.full(3 - len(means), np.nan)]
        mean, square, cube = one / 2, (two - 2) / 4, (three - 3 * one) / 8
        if means and not np.isfinite(mean):
            return mean, abs(mean), np.nan
        variance = square - mean**2
        skewness = (cube - 3 * mean * variance - mean**3) / variance**1.5
        known = len(means) + (variance == np.inf)
        found = self.centre + self.scale * mean, self.scale**2 * variance, skewness
        first, second, third = (found[k] if k < known else None for k in range(3))
        return first, second, third

    def _u(self, y: Array) -> Array:
        return np.arcsinh((y - self.centre) / self.scale)

    def _tail_index(self, side: int) -> float:
        """The least order of a moment that this tail makes infinite; inf if it is no power law."""
        u = side * self._u(self.branches.y[1:][self.mass > 1e-280])
        if np.isfinite((self.high if side > 0 else self.low)[0]) or not np.any(u > 10):
            return np.inf
        u = u[u < np.inf].max() * 0.55 / 1.25 ** np.array([2, 1, 0])
        tails = self._tail(self.centre + side * self.scale * np.sinh(u), bool(side > 0))
        earlier, index = -np.diff(np.log(tails)) / np.diff(u)
        drift = index - earlier
        # A logarithmic factor makes the index drift like 1/u, and a lighter tail much faster.
        return index + 4 * drift - abs(drift) / 2 - 1e-5 if drift < 0.05 * index else np.inf

    @cached_property
    def _poles(self) -> Array:
        starts = self.branches.first[1:-1]
        return self.branches.x[starts[self._unbounded(starts) | self._unbounded(starts - 1)]]

    def _pole_index(self, side: int) -> float:
        """As `_tail_index`, from the poles of g at which the density is positive, however small.

        If g grows like distance**-a, the moments of order 1/a and above are infinite.
        """
        if not len(self._poles):
            return np.inf
        step = np.maximum(1e-10 * np.abs(self._poles), 1e-14 * self.line.spread)
        x = np.tile(self._poles, 2)[:, None] + np.outer(np.r_[-step, step], 4.0 ** np.arange(4))
        x = x[((x > self.line.low) & (x < self.line.high)).all(axis=1)]
        growth = -side * np.diff(self.g(x))
        near, far = -np.diff(np.log(growth)).T / np.log(4)
        logs = self.line.logpdf(x)
        positive = np.ptp(logs, axis=1) < 0.01 - 1e-6 * np.minimum(logs[:, 0], 0)
        orders = near[positive & (near > 0.1) & (np.abs(near - far) < 1e-3 * near)]
        return np.min(1 / orders - 1e-4, initial=np.inf)

    def _mean_of_exp(self, power: int) -> float:
        side = np.sign(power)
        if abs(power) >= min(self._tail_index(side), self._pole_index(side)):
            return np.inf
        line, branches = self.line, self.branches

        def log_integrand(_: Indices, theta: Array) -> Array:
            u = power * self._u(self.g(theta))
            return np.where(np.isfinite(u), line.logpdf(theta) + u, -np.inf)

        x, u = branches.x, power * self._u(branches.y)
        terms = np.log(self.mass) + np.minimum(u[:-1], u[1:])
        top = terms[np.isfinite(terms)].max()
        # What is lost where g overflows must not count.
        last = np.flatnonzero(np.isfinite(u[:-2] + u[1:-1]) != np.isfinite(u[1:-1] + u[2:]))
        edge = np.r_[terms[last], terms[last + 1], terms[[0, -1]]]
        if np.any(np.isfinite(edge) & (edge > top - 15) & (np.abs(u[np.isfinite(u)]).max() > 600)):
            raise IntegrationError
        matters = np.flatnonzero(terms > top - 40)
        marks = np.union1d(x[matters[:: len(matters) // 40 + 1]], branches.cuts)
        marks = np.union1d(marks, line.knots[::16])
        marks = marks[(marks >= x[matters[0]]) & (marks <= x[matters[-1]])]
        total = 0.0
        for low, high in pairwise(np.r_[line.low, self._poles, line.high]):
            inside = matters[(x[matters] > low) & (x[matters] < high)]
            if len(inside):
                centre = x[inside[np.nan_to_num(terms[inside], posinf=-np.inf).argmax()]]
                integrand = Integrand(
                    N_("the integrand"), log_integrand, np.array([low]), np.array([high]),
                    np.array([centre]), np.array([line.spread]), np.array([-4.0, 0, 4]),
                    marks[None], integrable=True,
                )  # fmt: skip
                total += np.exp(integrate(integrand).log_total[0])
        return total
