"""The joint posterior of several parameters (Chapters 12 and 14)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvmlib._numerics.arrays import Array, ignore_fp_errors
from bvmlib._numerics.integrand import IntegrationError
from bvmlib.bayes.distribution import Distribution
from bvmlib.joint import inputs
from bvmlib.joint.density import JointDensity
from bvmlib.joint.evidence import log_mass_left, normalise_joint
from bvmlib.joint.formula import Formula
from bvmlib.joint.newton import mode_and_hessian
from bvmlib.joint.prior import JointPrior, as_joint_prior
from bvmlib.joint.region import Region
from bvmlib.joint.smoothed import distribution_of
from bvmlib.joint.surface import Surface
from bvmlib.messages import translate
from bvmlib.models.inputs import as_level
from bvmlib.results import Estimate, Estimates, Result


def joint_posterior(
    log_likelihood: Callable[..., Any],
    prior: Any = None,
    bounds: Any = None,
    names: Sequence[str] | None = None,
    near: ArrayLike | None = None,
) -> "JointPosterior":
    """The posterior of 2 to 20 parameters, with no grid, starting value or tuning asked.

    Two parameters are integrated to six digits. More are found by importance sampling from the
    normal limit: the results then have an attribute `standard_error`, print only the digits that
    it supports, and are the same each time. That error is at most 0.0006 standard deviations for a
    regular posterior of up to ten parameters, and never more than 0.005.

    Parameters
    ----------
    log_likelihood
        A function of (a, b, ...), or of one vector, that returns the log-likelihood or its terms,
        which are then added up. It is fastest to return the terms of a numpy expression in the
        data, such as ``stats.norm.logpdf(x, a, b)`` or ``stats.norm.logpdf(y, X @ beta)``.
    prior
        Such a function for the log density, up to a constant; a list of independent priors, one
        for each parameter; or scipy's multivariate normal or t. None is the flat prior. A prior of
        mass 1 that `bounds` cuts is scaled to have mass 1 again.
    bounds
        (low, high) for each parameter; None for no bound.
    names
        What the parameters are called. By default two are a and b, and more have the names of the
        function's arguments.
    near
        A point, or several, at which to look for modes as well.

    Returns
    -------
    JointPosterior

    Raises
    ------
    IntegrationError
        If the posterior is improper or cannot be computed reliably. The message gives the cause.

    Examples
    --------
    >>> x = np.array([4.1, 5.2, 6.6, 4.9, 5.7])
    >>> post = joint_posterior(
    ...     lambda mu, sigma: -np.log(sigma) - (x - mu) ** 2 / (2 * sigma**2),
    ...     prior=lambda mu, sigma: -np.log(sigma),
    ...     bounds=((-np.inf, np.inf), (0, np.inf)),
    ... )
    >>> post.mean().round(4)
    array([5.3   , 1.1656])
    >>> t, deaths = np.arange(-2, 3), np.array([34, 116, 234, 214, 133])
    >>> def log_likelihood(level, slope, bend):
    ...     log_mean = level + slope * t + bend * t**2
    ...     return deaths * log_mean - np.exp(log_mean)
    >>> round(joint_posterior(log_likelihood).marginal("slope").mean(), 2)
    0.33
    """
    prior = as_joint_prior(prior, inputs.axes_of(log_likelihood, prior, bounds, names))
    log_likelihood = Formula(log_likelihood, prior.axes, translate("the log-likelihood"))

    def log_posterior(*theta: Array) -> Array:  # up to a constant, the log evidence
        log_prior = prior.logpdf(*theta)
        return log_likelihood(*theta, where=log_prior > -np.inf) + log_prior

    density = normalise_joint(log_posterior, log_likelihood, prior, near)
    return JointPosterior(density, log_likelihood, prior, log_likelihood.evaluations)


@dataclass(frozen=True, repr=False, eq=False)
class JointPosterior(Result):
    """The posterior of several parameters (a, b, ...). Made by `joint_posterior`.

    `evaluations` is the number of points at which that call evaluated the likelihood.

    Examples
    --------
    >>> post = joint_posterior(lambda a, b: -(a**2 + (b - a) ** 2) / 2)
    >>> post.cov().round(5)
    array([[1., 1.],
           [1., 2.]])
    >>> round(post.marginal("a").interval(0.95)[1], 4)
    1.96
    """

    density: JointDensity = field(repr=False)
    log_likelihood: Formula = field(repr=False)
    prior: JointPrior = field(repr=False)
    evaluations: int = field(repr=False)

    @cached_property
    def log_prior_mass(self) -> float:
        """The log probability that the prior gave to the bounds, before it was scaled."""
        return log_mass_left(self.prior)

    @property
    def log_evidence(self) -> float:
        """The logarithm of the integral of likelihood times prior."""
        terms = self.density.log_integral, self.log_prior_mass
        errors = [term.standard_error for term in terms if isinstance(term, Estimate)]
        return (
            Estimate(terms[0] - terms[1], np.hypot.reduce(errors))
            if errors
            else terms[0] - terms[1]
        )

    @property
    def names(self) -> tuple[str, ...]:
        """What the parameters are called."""
        return tuple(axis.name for axis in self.prior.axes)

    @property
    def dimension(self) -> int:
        """The number of parameters."""
        return len(self.prior.axes)

    @ignore_fp_errors
    def logpdf(self, *theta: ArrayLike) -> Array:
        """The log density at the points (a, b, ...), which broadcast."""
        points, surface = inputs.as_coordinates(theta, self.names), self.density.surface
        inside = np.all(
            [(ax.low < x) & (x < ax.high) for ax, x in zip(surface.axes, points, strict=True)], 0
        )
        logs = np.where(np.isnan(points).any(axis=0), np.nan, -np.inf)
        # A NaN from the user's function was shown to lie where there is no mass.
        logs[inside] = np.fmax(surface.log_function(*points[:, inside]), -np.inf)
        return logs[()]

    @ignore_fp_errors
    def pdf(self, *theta: ArrayLike) -> Array:
        """The density at the points (a, b, ...), which broadcast."""
        return np.exp(self.logpdf(*theta))

    def mean(self) -> Array:
        """The means.

        With two parameters a mean is infinite if one tail is too heavy for it, and NaN if both
        are. With more, a moment that may not exist raises `IntegrationError`.
        """
        return self.density.mean()

    def cov(self) -> Array:
        """The covariance matrix. Beside a variance that is infinite or NaN, a covariance is NaN."""
        return self.density.cov()

    def std(self) -> Array:
        """The standard deviations; see `mean` for those that do not exist."""
        return self.density.std()

    def correlation(self) -> Any:
        """The correlation: a number for two parameters, the matrix for more."""
        return self.density.correlation()

    def mle(self) -> Array:
        """The maximum likelihood estimate.

        Raises
        ------
        ValueError
            If the likelihood has no smooth maximum inside the bounds.
        """
        return self._mle_and_hessian[0].copy()

    def total_information(self) -> Array:
        r"""The observed information of the whole sample, :math:`n\,\hat\imath_n`.

        It is minus the Hessian of the log-likelihood at the MLE, and raises where `mle` does.
        """
        return -self._mle_and_hessian[1]

    def marginal(self, which: int | str) -> Distribution:
        """The posterior of one parameter, given by its name or its number from 0."""
        return self.density.marginal(inputs.as_index(which, self.names))

    def transform(self, g: Callable[..., Any]) -> Distribution:
        """The posterior of one number g(a, b, ...). Its probabilities are good to about 0.002.

        Parameters
        ----------
        g
            A function of the parameters, which takes them as the log-likelihood does.

        Returns
        -------
        Distribution

        Raises
        ------
        ValueError
            If g has no finite value where there is mass, or takes one value with positive
            probability.

        Examples
        --------
        >>> post = joint_posterior(lambda a, b, c: -(a**2 + b**2 + c**2) / 2)
        >>> round(post.transform(lambda a, b, c: a**2 + b**2 + c**2).median(), 2)
        2.37
        """
        formula, density = Formula(g, self.prior.axes, "g"), self.density
        return distribution_of(formula, density.weighted_points(), density.finite_moments)

    def credibility(self, *theta: float) -> float:
        """The level of the smallest highest-density region that contains the point (a, b, ...)."""
        point = inputs.as_one_point(theta, self.dimension)
        return self.density.mass_above(float(self.logpdf(*point)))

    def hpd(self, level: float = 0.95) -> Region:
        """The smallest region with posterior probability `level`."""
        level = as_level(level)
        return Region(level, self.density.log_threshold(level), self.logpdf)

    def __getattr__(self, name: str) -> Any:
        if name == "observed_information":
            raise AttributeError(
                translate(
                    "observed_information is per observation, and a joint posterior does not know "
                    "n. Use total_information(), which is for the whole sample."
                )
            )
        return object.__getattribute__(self, name)

    def _summary(self) -> dict[str, object]:
        try:
            spread = {"mean": self.mean(), "sd": self.std()}
            spread |= {"correlation": self.correlation()} if self.dimension == 2 else {}
        except IntegrationError:
            medians = [self.marginal(name).median() for name in self.names]
            spread = {"median": np.array(medians) if self.dimension == 2 else Estimates.of(medians)}
        return {"names": self.names, **spread}

    @cached_property
    @ignore_fp_errors
    def _mle_and_hessian(self) -> tuple[Array, Array]:
        likelihood = Surface(self.log_likelihood, self.density.surface.axes, is_density=False)
        likelihood = likelihood.within([None] * self.dimension)
        highest = self.density.highest_point(likelihood)
        found = mode_and_hessian(likelihood, highest) if highest.converged else None
        if found is None:
            raise ValueError(
                translate(
                    "the likelihood has no smooth maximum inside the bounds, so there is no MLE "
                    "with an observed information: the maximum is on the boundary, at infinity (as "
                    "for separated data), along a ridge or at a kink."
                )
            )
        return found
