"""The normal limit of a joint posterior, and the distance to it (Chapter 12)."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtr, gammaincinv

from bvmlib._numerics.arrays import Array, ignore_fp_errors
from bvmlib.bayes.distribution import Normal
from bvmlib.joint import inputs
from bvmlib.joint.posterior import JointPosterior
from bvmlib.joint.region import Region
from bvmlib.messages import translate
from bvmlib.models.inputs import as_level


class JointNormal:
    """The normal distribution of several parameters, with the methods of a `JointPosterior`.

    Parameters
    ----------
    mean, cov
        The mean vector and the covariance matrix.
    names
        What the parameters are called; by default a, b, and so on.

    Raises
    ------
    ValueError
        If `cov` is not symmetric and positive definite.

    Examples
    --------
    >>> round(JointNormal([0, 1], [[4, 1], [1, 1]]).correlation(), 6)
    0.5
    """

    def __init__(self, mean: ArrayLike, cov: ArrayLike, names: Sequence[str] | None = None) -> None:
        self.dimension = max(np.size(mean), 2)
        self._mean = inputs.as_point(mean, self.dimension)
        default = tuple(ascii_lowercase[: self.dimension])
        self.names = inputs.as_names(default if names is None else names, self.dimension)
        self._factor = np.linalg.cholesky(_positive_definite(cov, self.dimension, "cov"))
        self._log_top = -float(np.log(np.sqrt(2 * np.pi) * np.diag(self._factor)).sum())

    def __repr__(self) -> str:
        return f"JointNormal(mean={self.mean().tolist()}, cov={self.cov().tolist()})"

    def mean(self) -> Array:
        """The means."""
        return self._mean.copy()

    def cov(self) -> Array:
        """The covariance matrix."""
        return self._factor @ self._factor.T

    def std(self) -> Array:
        """The standard deviations."""
        return np.sqrt(np.diag(self.cov()))

    def correlation(self) -> Any:
        """The correlation: a number for two parameters, the matrix for more."""
        matrix = self.cov() / np.outer(self.std(), self.std())
        return float(matrix[0, 1]) if self.dimension == 2 else matrix

    @ignore_fp_errors
    def standardise(self, *theta: ArrayLike) -> tuple[Array, ...]:
        """Independent standard normal coordinates: that of a, that of b given a, and so on."""
        z: list[Array] = []
        coordinates = inputs.as_coordinates(theta, self.names)
        for x, mean, row in zip(coordinates, self._mean, self._factor, strict=True):
            expected = sum(weight * earlier for weight, earlier in zip(row, z, strict=False))
            z.append((x - mean - expected) / row[len(z)])
        return tuple(z)

    @ignore_fp_errors
    def logpdf(self, *theta: ArrayLike) -> Array:
        """The log density at the points (a, b, ...), which broadcast."""
        return np.asarray(self._log_top - sum(z**2 for z in self.standardise(*theta)) / 2)[()]

    @ignore_fp_errors
    def pdf(self, *theta: ArrayLike) -> Array:
        """The density at the points (a, b, ...), which broadcast."""
        return np.exp(self.logpdf(*theta))

    def marginal(self, which: int | str) -> Normal:
        """The distribution of one parameter, given by its name or its number from 0."""
        index = inputs.as_index(which, self.names)
        return Normal(self._mean[index], self.std()[index])

    def credibility(self, *theta: float) -> float:
        """The probability of the smallest ellipse of constant density that contains the point."""
        z = self.standardise(*inputs.as_one_point(theta, self.dimension))
        return float(chdtr(self.dimension, np.dot(z, z)))

    def hpd(self, level: float = 0.95) -> Region:
        """The ellipse with probability `level`; for the normal limit, the Wald region."""
        level = as_level(level)
        chi_squared = 2 * float(gammaincinv(self.dimension / 2, level))
        return Region(level, self._log_top - chi_squared / 2, self.logpdf)


def joint_normal_limit(
    post: JointPosterior, total_information: ArrayLike | None = None, **mistaken: Any
) -> JointNormal:
    r"""The limit that the theorem gives: :math:`N(\hat\theta_n, (n\,i)^{-1})`.

    Parameters
    ----------
    post
        Made by `joint_posterior`.
    total_information
        The information matrix of the whole sample, n times that of one observation. The default
        is the observed one, ``post.total_information()``.

    Returns
    -------
    JointNormal

    Raises
    ------
    ValueError
        If the likelihood has no smooth maximum, or the matrix is not positive definite.

    Examples
    --------
    >>> import bvmlib as bvm
    >>> post = bvm.joint_posterior(lambda a, b: -2 * (a - 1) ** 2 - (b - 3) ** 2 / 2)
    >>> joint_normal_limit(post).std().round(6)
    array([0.5, 1. ])
    """
    if mistaken:
        raise TypeError(
            translate(
                "joint_normal_limit takes no {name}=. Give total_information=, the matrix of the "
                "whole sample: n times the information of one observation.",
                name=next(iter(mistaken)),
            )
        )
    _check_joint(post)
    if total_information is None:
        total_information = post.total_information()
    information = _positive_definite(total_information, post.dimension, "total_information")
    return JointNormal(post.mle(), np.linalg.inv(information), post.names)


@ignore_fp_errors
def joint_total_variation(post: JointPosterior, limit: JointNormal | None = None) -> float:
    r"""The distance :math:`\sup_B |\Pi(B) - N(B)|` between a joint posterior and a normal.

    The supremum is the integral of the excess of the posterior density over the normal one.
    Normal mass outside the bounds counts.

    Parameters
    ----------
    post
        Made by `joint_posterior`.
    limit
        By default ``joint_normal_limit(post)``.

    Returns
    -------
    float
        Between 0 and 1. Beyond two parameters it has an attribute `standard_error`.

    Raises
    ------
    ValueError
        If there is no normal limit.

    Examples
    --------
    >>> import bvmlib as bvm
    >>> post = bvm.joint_posterior(lambda a, b: -(a**2 + b**2) / 2)
    >>> round(joint_total_variation(post, JointNormal([1, 0], np.eye(2))), 4)
    0.3829
    """
    _check_joint(post)
    normal = joint_normal_limit(post) if limit is None else limit
    if not isinstance(normal, JointNormal) or normal.dimension != post.dimension:
        raise ValueError(
            translate(
                "the limit must be a bvm.JointNormal of the same parameters, not {value!r}",
                value=limit,
            )
        )
    return post.density.total_variation(normal)


def _check_joint(post: Any) -> None:
    if not isinstance(post, JointPosterior):
        raise ValueError(
            translate(
                "expected the result of bvm.joint_posterior, not {kind}. For one parameter, use "
                "bvm.normal_limit and bvm.total_variation.",
                kind=type(post).__name__,
            )
        )


@ignore_fp_errors
def _positive_definite(values: ArrayLike, dimension: int, name: str) -> Array:
    matrix = np.array(values, dtype=float)
    if matrix.shape == (dimension, dimension):
        scaled = matrix / np.outer(*2 * [np.sqrt(np.diag(matrix))])
        if (abs(scaled - scaled.T) < 1e-6).all() and np.linalg.eigvalsh(scaled)[0] > 0:
            return matrix
    raise ValueError(
        translate(
            "{name} must be a symmetric, positive definite {size} by {size} matrix, not {value!r}",
            name=name,
            size=dimension,
            value=values,
        )
    )
