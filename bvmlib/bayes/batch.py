"""The one interface behind every distribution, and its numerical implementation.

A coverage study holds a batch of distributions and a single posterior a batch of one, so that
both run the same code. Methods take flat arrays: for each point, its row and its value.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Protocol

import numpy as np

from bvmlib._numerics.arrays import ONE_ROW, Array, Indices
from bvmlib._numerics.cover import UNDERFLOW
from bvmlib._numerics.integrand import Integrand
from bvmlib._numerics.moments import Moments, moments
from bvmlib._numerics.table import DensityTable, integrate

# Below this, an absolute error of 1e-12 in a probability is no longer eight digits.
_FAR_TAIL = 1e-4


class Densities(Protocol):
    """What sets and distances need: accuracy in absolute terms, and points to search between."""

    low: Array
    high: Array

    def logpdf(self, rows: Indices, x: Array) -> Array: ...
    def tail(self, rows: Indices, x: Array, upper: bool) -> Array: ...
    def knots(self) -> tuple[Indices, Array]: ...


class DistributionBatch(ABC):
    """Continuous distributions on (low, high), one for each row, accurate far into the tails."""

    low: Array
    high: Array

    @abstractmethod
    def logpdf(self, rows: Indices, x: Array) -> Array:
        """The log density at points of the closed support."""

    @abstractmethod
    def tail(self, rows: Indices, x: Array, upper: bool) -> Array:
        """The mass below x or, if `upper`, above it, for x inside the support."""

    @abstractmethod
    def quantile(self, rows: Indices, q: Array, upper: bool) -> Array:
        """The point with mass 0 < q < 1 below it or, if `upper`, above it."""

    @abstractmethod
    def moments(self) -> Moments:
        """Mean, variance and skewness of the first row."""

    @abstractmethod
    def quick(self, deep: bool = False) -> Densities:
        """The fastest form of these distributions; if `deep`, one that reaches the far tails."""

    def draws(self, uniform: Array) -> Array:
        """Draws from the first row, one for each uniform number."""
        return self.quantile(ONE_ROW.repeat(len(uniform)), uniform, False)


class NumericalBatch(DistributionBatch):
    """Normalised by `integrate`. A second, deep table is built once a far tail is asked for."""

    def __init__(self, integrand: Integrand) -> None:
        self.integrand, self.low, self.high = integrand, integrand.low, integrand.high
        self.table = integrate(integrand)

    @cached_property
    def deep_table(self) -> DensityTable:
        return integrate(self.integrand, lambda x: np.full(x.shape, UNDERFLOW))

    def quick(self, deep: bool = False) -> Densities:
        return self.deep_table if deep else self.table

    def logpdf(self, rows: Indices, x: Array) -> Array:
        values = self.table.logpdf(rows, x)
        direct = ~self.table.is_exact(rows, x)
        if direct.any():
            rows, points = rows[direct], x[direct, None]
            logs = self.integrand.log_density(rows, points)
            values[direct] = np.fmax(logs[:, 0] - self.table.log_total[rows], -np.inf)
        return values

    def tail(self, rows: Indices, x: Array, upper: bool) -> Array:
        mass = self.table.tail(rows, x, upper)
        far = mass < _FAR_TAIL
        if far.any():
            mass[far] = self.deep_table.tail(rows[far], x[far], upper)
        return mass

    def quantile(self, rows: Indices, q: Array, upper: bool) -> Array:
        x = self.table.quantile(rows, q, upper)
        if np.count_nonzero(np.abs(q - 0.5) > 0.5 - _FAR_TAIL):
            for side, mass in ((upper, q), (not upper, 1 - q)):
                far = mass < _FAR_TAIL
                if far.any():
                    x[far] = self.deep_table.quantile(rows[far], mass[far], side)
        return x

    def draws(self, uniform: Array) -> Array:
        return self.table.quantile(ONE_ROW.repeat(len(uniform)), uniform, False)

    def moments(self) -> Moments:
        return moments(self.table, self.integrand)
