"""The functions of the parameters whose draws are held against their reference distribution."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from bvmlib._numerics.arrays import Array, Mask
from bvmlib.bayes.distribution import Distribution, Normal
from bvmlib.bayes.normalise import as_distribution
from bvmlib.joint import JointNormal, JointPosterior
from bvmlib.messages import translate
from bvmlib.models.scipy_objects import is_distribution

Joint = JointNormal | JointPosterior


@dataclass(frozen=True)
class Quantity:
    """One number for each draw, and the distribution that it has under the reference."""

    name: str
    values: Array  # of shape (chains, draws)
    distribution: Any
    chosen_from: int = 0  # the number of dimensions in which the draws chose its direction


def as_reference(reference: Any) -> Distribution | Joint:
    """The reference as one of bvmlib's own distributions."""
    if isinstance(reference, Distribution | Joint):
        return reference
    if type(reference).__name__ == "multivariate_normal_frozen":
        if reference.dim == 1:
            return Normal(reference.mean, np.sqrt(reference.cov))
        return JointNormal(reference.mean, reference.cov)
    if is_distribution(reference) or hasattr(reference, "freeze"):
        return as_distribution(reference, "reference")
    raise ValueError(
        translate(
            "the reference must be a posterior, a normal limit or a scipy distribution, not "
            "{kind}. The order is compare_draws(draws, reference)",
            kind=type(reference).__name__,
        )
    )


class JointQuantities:
    """What is compared for several parameters. A quantity is computed only when its turn comes."""

    def __init__(self, chains: Array, reference: Joint) -> None:
        self.chains, self.reference = chains, reference
        self.centre, self.scale, self.correlation = _location_and_shape(reference)
        self.z = self._standardise(chains)

    def profiles(self) -> Iterator[Quantity]:
        """The quantities of which the whole distribution is compared: 2 d + 2 of them."""
        names, precision = self.reference.names, np.linalg.inv(self.correlation)
        for k, name in enumerate(names):
            yield Quantity(name, self.chains[k], self.reference.marginal(k))
        # Strongly correlated parameters can each look right while the draws miss the ridge.
        for name, weights in zip(names, precision, strict=True):
            label = translate("the standardised residual of {name} given the others", name=name)
            yield self._linear(label, weights)
        # Small errors in many parameters add up: in the means along this direction, ...
        shift = self.z.mean(axis=(1, 2))
        label = translate("the standardised position along the shift of the mean")
        weights = precision @ (shift / abs(shift).max()) if shift.any() else precision[0]
        yield self._linear(label, weights, chosen_from=len(names))
        # ... and in the spreads as a distance.
        whitening = np.linalg.cholesky(precision).T
        label = translate("the Mahalanobis distance from the centre")
        yield self._quantity(label, partial(_radius, whitening), stats.chi(len(names)))

    def pairs(self) -> Iterator[tuple[str, str, Mask, float]]:
        """For each pair: its names, which draws have it rise together, and the chance of that."""
        for (i, first), (j, second) in combinations(enumerate(self.reference.names), 2):
            lean = partial(_lean, i, j, self.correlation[i, j])
            exact = isinstance(self.reference, JointNormal)
            probability = 0.5 if exact else float(self._transform(lean).sf(0))
            yield first, second, lean(self.z) > 0, probability

    def _linear(self, name: str, weights: Array, chosen_from: int = 0) -> Quantity:
        weights = weights / np.sqrt(weights @ self.correlation @ weights)
        function = partial(np.tensordot, weights, axes=1)
        return self._quantity(name, function, Normal(0, 1), chosen_from)

    def _quantity(
        self, name: str, function: Callable[[Array], Array], if_normal: Any, chosen_from: int = 0
    ) -> Quantity:
        exact = isinstance(self.reference, JointNormal)
        distribution = if_normal if exact else self._transform(function)
        return Quantity(name, function(self.z), distribution, chosen_from)

    def _transform(self, function: Callable[[Array], Array]) -> Distribution:
        def g(*theta: Array) -> Array:
            return function(self._standardise(np.array(np.broadcast_arrays(*theta))))

        return self.reference.transform(g)  # type: ignore[union-attr]

    def _standardise(self, theta: Array) -> Array:
        column = (-1, *[1] * (theta.ndim - 1))
        z = theta - self.centre.reshape(column)
        z /= self.scale.reshape(column)
        return z


def _location_and_shape(reference: Joint) -> tuple[Array, Array, Array]:
    """The means, standard deviations and correlations; quantiles stand in if there are none."""
    covariance = reference.cov()
    if np.isfinite(covariance).all():
        scale = np.sqrt(np.diag(covariance))
        return reference.mean(), scale, covariance / np.outer(scale, scale)
    marginals = [reference.marginal(k) for k in range(reference.dimension)]
    low, median, high = np.transpose([each.ppf([0.16, 0.5, 0.84]) for each in marginals])
    return median, (high - low) / 2, np.eye(reference.dimension)


def _radius(whitening: Array, z: Array) -> Array:
    return np.sqrt(sum(np.tensordot(row, z, axes=1) ** 2 for row in whitening))


def _lean(i: int, j: int, correlation: float, z: Array) -> Array:
    """Positive where the pair's sum is further out than its difference, in their own units."""
    ratio = np.sqrt((1 + correlation) / (1 - correlation))
    return abs(z[i] + z[j]) - ratio * abs(z[i] - z[j])
