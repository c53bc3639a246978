"""The Bernoulli and Poisson models. Their sufficient statistic is the sum of the sample."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import xlog1py, xlogy

from bvmlib._numerics.arrays import Array, Values
from bvmlib._numerics.special import log_beta_density, log_gamma_density, log_ratio_gap
from bvmlib.models.sample_space import SampleSpace
from bvmlib.models.samples import Samples
from bvmlib.models.sufficient import SufficientModel


class CountModel(SufficientModel):
    """A model for counts with mean theta, in which the law of the sum is known."""

    @abstractmethod
    def log_probability_of_sum(self, total: Array, n: int, theta: float) -> Array:
        """The log probability that n observations add up to each `total`."""

    def _statistic(self, samples: Samples) -> Array:
        return samples.sum(samples.values).astype(float)

    def _mle(self, n: int, t: Array) -> Array:
        return t / n

    def _start(self, n: int, t: Array) -> tuple[Array, Values]:
        return super()._start(n + 1, t + 0.5)


@dataclass(frozen=True)
class Bernoulli(CountModel):
    r"""Success (1) with probability :math:`\theta \in (0, 1)`, else failure (0).

    :math:`p_\theta(x) = \theta^x (1 - \theta)^{1 - x}` and :math:`i_\theta = 1/(\theta(1-\theta))`.

    Examples
    --------
    >>> Bernoulli().mle([1, 0, 1, 1])
    0.75
    """

    name = "Bernoulli"
    bounds = (0.0, 1.0)
    sample_space = SampleSpace(0, 1, discrete=True)

    def _log_density(self, x: Array, theta: Array) -> Array:
        return xlogy(x, theta) + xlog1py(1 - x, -theta)

    def _score(self, x: Array, theta: Array) -> Array:
        return (x - theta) / (theta * (1 - theta))

    def _curvature(self, x: Array, theta: Array) -> Array:
        return -(self._score(x, theta) ** 2)

    def _information(self, theta: Array) -> Values:
        return 1 / (theta * (1 - theta))

    def _draw(self, theta: float, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return (rng.random(shape) < theta).astype(np.int64)

    def _draw_statistic(self, theta: float, n: int, size: int, rng: np.random.Generator) -> Values:
        return rng.binomial(n, theta, size)

    def _log_likelihood(self, n: int, t: Array, theta: Array) -> Array:
        # t log(theta) + (n - t) log(1 - theta), minus its maximum.
        return log_ratio_gap(t, n * theta) + log_ratio_gap(n - t, n * (1 - theta))

    def log_probability_of_sum(self, total: Array, n: int, theta: float) -> Array:
        return log_beta_density(total + 1, n - total + 1, theta) - np.log(n + 1)


@dataclass(frozen=True)
class Poisson(CountModel):
    r"""Counts 0, 1, 2, ... with mean :math:`\theta > 0`.

    :math:`p_\theta(x) = e^{-\theta} \theta^x / x!` and :math:`i_\theta = 1/\theta`.

    Examples
    --------
    >>> Poisson().mle([0, 1, 2], counts=[5, 3, 2])
    0.7
    """

    name = "Poisson"
    bounds = (0.0, np.inf)
    sample_space = SampleSpace(0, discrete=True)

    def _log_density(self, x: Array, theta: Array) -> Array:
        # x log(theta) - theta - log(x!), written so that it keeps its digits for a large x.
        return log_gamma_density(x + 1, theta)

    def _score(self, x: Array, theta: Array) -> Array:
        return (x - theta) / theta

    def _curvature(self, x: Array, theta: Array) -> Array:
        return -x / theta**2

    def _information(self, theta: Array) -> Values:
        return 1 / theta

    def _draw(self, theta: float, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return rng.poisson(theta, shape)

    def _draw_statistic(self, theta: float, n: int, size: int, rng: np.random.Generator) -> Values:
        return rng.poisson(n * theta, size)

    def _log_likelihood(self, n: int, t: Array, theta: Array) -> Array:
        return log_ratio_gap(t, n * theta)  # t log(theta) - n theta, minus its maximum

    def log_probability_of_sum(self, total: Array, n: int, theta: float) -> Array:
        return log_gamma_density(total + 1, n * theta)
