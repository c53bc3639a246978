"""The functions of the parameters whose draws are held against their reference distribution."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from bvmlib._numerics.arrays import Array, Mask
from bvmlib._numerics.integrand import IntegrationError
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
        label = translate(
            "the standardised position along the shift of the mean (largest in {name})",
            name=names[abs(shift).argmax()],
        )
        weights = precision @ (shift / abs(shift).max()) if shift.any() else precision[0]
        yield self._linear(label, weights, chosen_from=len(names))
        # ... and in the spreads as a distance.
        radius = partial(_radius, np.linalg.cholesky(precision).T)
        label = translate("the Mahalanobis distance from the centre")
        yield Quantity(label, radius(self.z), self._distribution(radius, stats.chi(len(names))))

    def pairs(self) -> Iterator[tuple[str, str, Mask, float]]:
        """For each pair: its names, the draws in which it moves together, and their probability."""
        points = None
        if isinstance(self.reference, JointPosterior):
            points = self.reference.density.weighted_points()
            z = self._standardise(points.theta)
        for (i, first), (j, second) in combinations(enumerate(self.reference.names), 2):
            together = partial(_move_together, i, j, self.correlation[i, j])
            probability = 0.5 if points is None else float(points.average(together(z)))
            yield first, second, together(self.z), probability

    def _linear(self, name: str, weights: Array, chosen_from: int = 0) -> Quantity:
        weights = weights / np.sqrt(weights @ self.correlation @ weights)
        function = partial(np.tensordot, weights, axes=1)
        return Quantity(
            name, function(self.z), self._distribution(function, Normal(0, 1)), chosen_from
        )

    def _distribution(self, function: Callable[[Array], Array], if_normal: Any) -> Any:
        """The distribution of a function of z under the reference."""
        if isinstance(self.reference, JointNormal):
            return if_normal
        return self.reference.transform(lambda *theta: function(self._standardise(np.array(theta))))

    def _standardise(self, theta: Array) -> Array:
        z = theta.T - self.centre  # the parameters are on the first axis
        z /= self.scale
        return z.T


def _location_and_shape(reference: Joint) -> tuple[Array, Array, Array]:
    """The means, standard deviations and correlations; quantiles stand in if there are none."""
    with suppress(IntegrationError):
        covariance = np.asarray(reference.cov())
        if np.isfinite(covariance).all():
            scale = np.sqrt(np.diag(covariance))
            return np.asarray(reference.mean()), scale, covariance / np.outer(scale, scale)
    marginals = [reference.marginal(k) for k in range(reference.dimension)]
    low, median, high = np.transpose([each.ppf([0.16, 0.5, 0.84]) for each in marginals])
    return median, (high - low) / 2, np.eye(reference.dimension)


def _radius(whitening: Array, z: Array) -> Array:
    return np.sqrt(sum(np.tensordot(row, z, axes=1) ** 2 for row in whitening))


def _move_together(i: int, j: int, correlation: float, z: Array) -> Mask:
    """Where the sum of a pair is further out than its difference, each in units of its own sd."""
    ratio = np.sqrt((1 + correlation) / (1 - correlation))
    return abs(z[i] + z[j]) > ratio * abs(z[i] - z[j])
