"""The share of the draws in a set, its probability, and how far apart chance could put them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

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


@dataclass(frozen=True)
class Gap:
    """One set, described in words by `event`."""

    event: str
    share: float
    probability: float
    noise_floor: float

    @property
    def distance(self) -> float:
        """The difference between the share of the draws and the reference's probability."""
        return abs(self.share - self.probability)


@dataclass(frozen=True)
class Noise:
    """What the noise floors of one comparison have in common."""

    alpha: float  # the chance that one gap may exceed its floor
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

    def set_floor(self, probability: float, size: float) -> float:
        """The floor for one set that was fixed beforehand."""
        return self.floor(-ndtri(self.alpha / 2) * np.sqrt(probability * (1 - probability)), size)


def quantity_gaps(quantity: Quantity, noise: Noise) -> Iterator[Gap]:
    """The gaps below the median, on the middle 70%, and on the interval where it is largest.

    The first two are close to the best sets for a small error of location and of scale, and
    have a lower floor than the search over all intervals.
    """
    values = quantity.values
    edges = np.array([-np.inf, *quantity.distribution.ppf(LEVELS[1:-1]), np.inf])

    def inside(i: int, j: int) -> Mask:
        return (edges[i] < values) & (values <= edges[j])

    shares = np.array([np.count_nonzero(values <= edge) for edge in edges]) / values.size
    excess = shares - LEVELS
    i, j = sorted([int(excess.argmin()), int(excess.argmax())])
    sets = [(0, MEDIAN), (LOW, HIGH), (0, LOW), (0, HIGH)]
    sizes = [noise.size(inside(a, b)) for a, b in sets]

    def gap(a: int, b: int, floor: float) -> Gap:
        share, probability = float(shares[b] - shares[a]), float(LEVELS[b] - LEVELS[a])
        return Gap(_event(quantity.name, edges, a, b), share, probability, floor)

    critical_value = _kuiper_critical_value(noise.alpha)
    if quantity.chosen_from:
        # Scheffé's bound on a shift in any direction, times the normal density at its top.
        critical_value += np.sqrt(chdtri(quantity.chosen_from, noise.alpha) / (2 * np.pi))
    else:
        for (a, b), size in zip(sets[:2], sizes, strict=False):
            yield gap(a, b, noise.set_floor(LEVELS[b] - LEVELS[a], size))
    yield gap(i, j, noise.floor(critical_value, min(sizes)))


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
