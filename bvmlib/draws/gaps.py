"""The share of the draws in a set, its probability, and how far apart chance could put them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtri, ndtri, stdtrit

from bvmlib._numerics.arrays import Array, Mask
from bvmlib.draws.mixing import BATCHES, DRAWS_PER_DEGREE, effective_size
from bvmlib.draws.quantities import Quantity
from bvmlib.messages import translate
from bvmlib.results import supported_digits

# Intervals end at these quantiles of the reference.
LEVELS = np.array([0, 0.001, 0.01, *np.arange(1, 20) / 20, 0.99, 0.999, 1])
LOW, MEDIAN, HIGH = 5, 12, 19  # the places of 0.15, 0.5 and 0.85
GAPS_OF_A_QUANTITY = 3
# The walkers of an ensemble move along each other's differences, so they share their errors in
# spread and correlation. That adds up to a quarter to the variance of such a share: too little for
# `effective_size` to see, but enough to double the false alarms among hundreds of sets.
FEWEST_WALKERS, SHARED_VARIANCE = 10, 0.25


@dataclass(frozen=True)
class Noise:
    """What the noise floors of one comparison have in common."""

    alpha: float  # the chance that one gap may exceed its floor
    chains: int
    length: int  # of each chain
    fewest_effective: float  # for a set that holds too few or too many draws to tell
    reference_error: float  # in the reference's own cdf

    def size(self, inside: Mask) -> float:
        """The effective sample size for the probability of a set."""
        size = effective_size(inside) if 0.05 < inside.mean() < 0.95 else np.nan
        return size if size > 0 else self.fewest_effective

    def floor(self, critical_value: float, size: float) -> float:
        """The floor of a gap that exceeds `critical_value` / √`size` with chance `alpha`."""
        # The size is an estimate, so Student's t replaces the normal.
        freedom = min(size, BATCHES) / DRAWS_PER_DEGREE
        widening = stdtrit(freedom, self.alpha / 2) / ndtri(self.alpha / 2)
        return float(widening * critical_value / np.sqrt(size) + 2 * self.reference_error)

    def critical_value(self, probability: float, shows_spread: bool) -> float:
        """For one set that was fixed beforehand."""
        shared = SHARED_VARIANCE if shows_spread and self.chains >= FEWEST_WALKERS else 0
        return -ndtri(self.alpha / 2) * np.sqrt(probability * (1 - probability) * (1 + shared))


@dataclass(frozen=True)
class Gap:
    """One set. Its words and its effective size are slow, and most sets never need them."""

    event: Callable[[], str]
    share: float
    probability: float
    critical_value: float
    size: Callable[[], float]
    noise: Noise

    @property
    def distance(self) -> float:
        """The difference between the share of the draws and the reference's probability."""
        return abs(self.share - self.probability)

    @cached_property
    def noise_floor(self) -> float:
        return self.noise.floor(self.critical_value, self.size())

    def evidence(self) -> tuple[float, float]:
        """How far it is above its floor, and its ratio to the floor of independent draws."""
        draws = self.noise.chains * self.noise.length  # no effective size exceeds this
        ratio = self.distance / self.noise.floor(self.critical_value, draws)
        return max(self.distance - self.noise_floor, 0) if ratio > 1 else 0, ratio


def quantity_gaps(quantity: Quantity, noise: Noise) -> Iterator[Gap]:
    """The gaps below the median, on the middle 70%, and on the interval where it is largest.

    The first two are close to the best sets for a small error of location and of scale, and
    have a lower floor than the search over all intervals.
    """
    values = quantity.values
    edges = np.array([-np.inf, *quantity.distribution.ppf(LEVELS[1:-1]), np.inf])

    @cache
    def size(i: int, j: int) -> float:
        return noise.size((edges[i] < values) & (values <= edges[j]))

    shares = np.array([np.count_nonzero(values <= edge) for edge in edges]) / values.size
    excess = shares - LEVELS
    i, j = sorted([int(excess.argmin()), int(excess.argmax())])
    sets = [(0, MEDIAN), (LOW, HIGH), (0, LOW), (0, HIGH)]

    def gap(a: int, b: int, critical_value: float, size: Callable[[], float]) -> Gap:
        share, probability = float(shares[b] - shares[a]), float(LEVELS[b] - LEVELS[a])
        event = partial(_event, quantity.name, edges, a, b)
        return Gap(event, share, probability, critical_value, size, noise)

    critical_value = _kuiper_critical_value(noise.alpha)
    if quantity.chosen_from:
        # Scheffé's bound on a shift in any direction, times the normal density at its top.
        critical_value += np.sqrt(chdtri(quantity.chosen_from, noise.alpha) / (2 * np.pi))
    else:
        for a, b in sets[:2]:
            fixed = noise.critical_value(LEVELS[b] - LEVELS[a], shows_spread=a == LOW)
            yield gap(a, b, fixed, partial(size, a, b))
    yield gap(i, j, critical_value, lambda: min(size(a, b) for a, b in sets))


@cache
def _kuiper_critical_value(alpha: float) -> float:
    """What the range of a Brownian bridge, seen at `LEVELS`, exceeds with chance `alpha`."""
    # The leading term of Kuiper's series. Between steps of 1/20, each of the two extremes is
    # missed by about 0.58 √(1/20) (Siegmund's correction).
    continuous = brentq(lambda v: 2 * (4 * v**2 - 1) * np.exp(-2 * v**2) - alpha, 1, 10)
    return float(continuous - 2 * 0.58 / np.sqrt(20))


def _event(name: str, edges: Array, i: int, j: int) -> str:
    steps = np.diff(edges[1:-1])
    low, high = (
        supported_digits(edges[k], steps[np.clip(k - 1, 0, len(steps) - 1)] / 200) for k in (i, j)
    )
    if i == 0:
        return translate("{name} is below {high}", name=name, high=high)
    if j == len(edges) - 1:
        return translate("{name} is above {low}", name=name, low=low)
    return translate("{name} is between {low} and {high}", name=name, low=low, high=high)
