"""Averages over weighted points, with their standard errors."""

from dataclasses import dataclass

import numpy as np

from bvmlib._numerics.arrays import Array, Indices, Mask, ignore_fp_errors
from bvmlib.results import Estimate

SETS = 16  # the spread between so many independent sets of points gives every standard error
LEAST_ERROR = 1e-6  # the sets agree on a normal density, but not to all their digits
# A moment is not trusted if the few most extreme points, or those of the last millionth of the
# probability, supply this share of it.
EXTREMES, FAR_TAIL, MOST_SHARE = 16, 1e-6, 0.1


def error_of_sum(terms: Array, sets: Indices) -> float:
    """The standard error of a sum of terms, from the spread between the sums over each set."""
    spread = np.bincount(sets, terms, SETS).std(ddof=1) * SETS**0.5
    return float(np.hypot(spread, LEAST_ERROR * abs(terms).sum()))


@dataclass(frozen=True, eq=False)
class WeightedPoints:
    """Points whose weights add up to 1. A control variate makes some of them negative."""

    theta: Array  # a row for each parameter
    weights: Array
    sets: Indices  # the set to which each point belongs
    finite_moments: float = np.inf  # the highest order that is not known to diverge

    def average(self, values: Array | Mask) -> Estimate:
        """The weighted mean of a value for each point."""
        mean = float(self.weights @ values)
        return Estimate(mean, error_of_sum(self.weights * (values - mean), self.sets))

    @ignore_fp_errors
    def moment(self, deviations: Array, order: int) -> Estimate | None:
        """The mean of ``deviations**order``; None if a few points decide it."""
        if order > self.finite_moments:
            return None
        powers = deviations**order
        sizes, terms = abs(powers), abs(self.weights * powers)
        extreme = np.partition(terms, -EXTREMES)[-EXTREMES:].sum()
        # Only sizes like these could add such a share with so little probability.
        far = np.flatnonzero(sizes > terms.sum() * MOST_SHARE / FAR_TAIL / 100)
        far = far[np.argsort(-sizes[far])]
        far = far[abs(self.weights[far]).cumsum() < FAR_TAIL]
        trusted = max(extreme, terms[far].sum()) <= MOST_SHARE * terms.sum() < np.inf
        return self.average(powers) if trusted else None

    def mean_and_sd(self, values: Array) -> tuple[Estimate | None, Estimate | None]:
        """Of a value for each point. None stands for one that may not exist."""
        # Around a typical value, so that a large offset hides no heavy tail.
        centre = float(np.median(values[:: len(values) // 999 + 1]))
        if (mean := self.moment(values - centre, 1)) is None:
            return None, None
        mean = Estimate(centre + mean, mean.standard_error)
        if (variance := self.moment(values - mean, 2)) is None or not variance > 0:
            return mean, None
        return mean, Estimate(variance**0.5, variance.standard_error / variance**0.5 / 2)

    def errors_of_cdf(self, values: Array, at: Array) -> Array:
        """The standard error of the probability below each of the increasing numbers `at`."""
        cells = at.searchsorted(values) * SETS + self.sets
        below = np.bincount(cells, self.weights, (len(at) + 1) * SETS).reshape(-1, SETS).cumsum(0)
        return (below[:-1] / below[-1]).std(axis=1, ddof=1) / SETS**0.5

    def quantile_function(self, values: Array) -> tuple[Array, Array]:
        """The distinct values in order, and the probability below each, with half its own."""
        distinct, which = np.unique(values, return_inverse=True)
        mass = np.bincount(which, self.weights)
        return distinct, np.maximum.accumulate(mass.cumsum() - mass / 2)
