"""The distribution from which points are drawn: the normal limit, with heavier tails."""

from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import chdtri, gammaln, ndtri

from bvmlib._numerics.arrays import Array

DEGREES_OF_FREEDOM = (3, 4, 6, 10, 20, 40, 100)
WIDENINGS = (1.0, 1.04, 1.1, 1.2, 1.35, 1.5)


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


def normal_logpdf(z: Array) -> Array:
    """The log density of the standard normal distribution at each row."""
    return -(np.vecdot(z, z) + z.shape[1] * np.log(2 * np.pi)) / 2


@dataclass(frozen=True, eq=False)
class Proposal:
    """A multivariate t in the coordinates z, in which the posterior is nearly standard normal."""

    mean: Array
    frame: Array
    df: float = 10
    scale: float = 1.0

    def free(self, z: Array) -> Array:
        """The free coordinates of points, one to a row."""
        return self.mean + z @ self.frame.T

    def z(self, free: Array) -> Array:
        """The inverse of `free`."""
        return (free - self.mean) @ np.linalg.inv(self.frame).T

    @property
    def log_volume(self) -> float:
        """What a log density gains on the way from free coordinates to z."""
        return float(np.linalg.slogdet(self.frame)[1])

    def draw(self, start: int, stop: int, seed: int) -> Array:
        """This stretch of a sequence of points z, one to a row."""
        uniform = sobol(stop, len(self.mean) + 1, seed)[start:]
        radius = self.scale * np.sqrt(self.df / chdtri(self.df, uniform[:, :1]))
        return radius * ndtri(uniform[:, 1:])

    def logpdf(self, z: Array) -> Array:
        """The log density of z."""
        return self._logpdf(np.vecdot(z, z))

    def _logpdf(self, squares: Array) -> Array:
        d, df = len(self.mean), self.df
        top = gammaln((df + d) / 2) - gammaln(df / 2) - d / 2 * np.log(df * np.pi * self.scale**2)
        return top - (df + d) / 2 * np.log1p(squares / (df * self.scale**2))

    def moved(self, mean: Array, cov: Array) -> "Proposal":
        """The proposal for a posterior under which z has this mean and covariance."""
        return replace(self, mean=self.free(mean), frame=self.frame @ np.linalg.cholesky(cov))

    def with_best_tails(self, z: Array, log_drawn: Array, weights: Array) -> "Proposal":
        """The t that would have given the second moments of this sample the least variance."""
        squares = np.vecdot(z, z)
        importance = (weights * (1 + squares / len(self.mean))) ** 2
        options = (
            replace(self, df=df, scale=widening * (1 - 2 / df) ** 0.5)
            for df in DEGREES_OF_FREEDOM
            for widening in WIDENINGS
        )
        return min(options, key=lambda t: importance @ np.exp(log_drawn - t._logpdf(squares)))
