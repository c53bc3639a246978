"""The distribution from which points are drawn: the normal limit, with heavier tails."""

from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import chdtri, gammaln, ndtri

from bvmlib._numerics.arrays import Array

DEGREES_OF_FREEDOM = (3, 4, 6, 10, 20, 40, 100)
WIDENINGS = (1.0, 1.04, 1.1, 1.25)


@lru_cache(maxsize=256)
def _sobol_engine(dimension: int, seed: int) -> Any:
    from scipy.stats import qmc

    return qmc.Sobol(dimension, rng=seed)


def sobol(size: int, dimension: int, seed: int) -> Array:
    """Scrambled Sobol' points, strictly inside the unit cube. A seed always gives the same."""
    return np.asarray(copy(_sobol_engine(dimension, seed)).reset().random(size)) + 2.0**-31


def standard_normals(size: int, dimension: int, seed: int) -> Array:
    """Sobol' points as standard normal ones, one to a row."""
    return ndtri(sobol(size, dimension, seed))


@dataclass(frozen=True, eq=False)
class Proposal:
    """A multivariate t that is fitted to N(mean, frame @ frame.T), in free coordinates."""

    mean: Array
    frame: Array
    df: float = 10
    scale: float = 1.0

    def draw(self, size: int, seed: int) -> tuple[Array, Array]:
        """Points, one to a row, and the squares of their distances from the mean in the frame."""
        uniform = sobol(size, len(self.mean) + 1, seed)
        radius = self.scale * np.sqrt(self.df / chdtri(self.df, uniform[:, :1]))
        z = radius * ndtri(uniform[:, 1:])
        return self.mean + z @ self.frame.T, np.einsum("ij,ij->i", z, z)

    def squared_distances(self, points: Array) -> Array:
        """Those squares, for any points."""
        z = (points - self.mean) @ np.linalg.inv(self.frame).T
        return np.einsum("ij,ij->i", z, z)

    def logpdf(self, squares: Array) -> Array:
        """The log density at points with these squared distances."""
        d, df = len(self.mean), self.df
        top = gammaln((df + d) / 2) - gammaln(df / 2) - d / 2 * np.log(df * np.pi * self.scale**2)
        return top - self._log_volume - (df + d) / 2 * np.log1p(squares / (df * self.scale**2))

    def normal_logpdf(self, squares: Array) -> Array:
        """The log density of the normal distribution at the same points."""
        return -(squares + len(self.mean) * np.log(2 * np.pi)) / 2 - self._log_volume

    @property
    def _log_volume(self) -> float:
        return float(np.linalg.slogdet(self.frame)[1])


def with_best_tails(normal: Proposal, points: Array, weights: Array, log_drawn: Array) -> Proposal:
    """The t around this normal that would have given these points' moments the least variance."""
    squares = normal.squared_distances(points)
    importance = (weights * (1 + squares / len(normal.mean))) ** 2

    def variance(proposal: Proposal) -> float:
        return float(importance @ np.exp(log_drawn - proposal.logpdf(squares)))

    return min(
        (
            Proposal(normal.mean, normal.frame, df, widening * (1 - 2 / df) ** 0.5)
            for df in DEGREES_OF_FREEDOM
            for widening in WIDENINGS
        ),
        key=variance,
    )
