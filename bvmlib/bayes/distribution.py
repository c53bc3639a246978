"""A distribution on the real line, with the methods of a frozen scipy distribution."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvmlib._numerics.arrays import Array, Indices, Values, ignore_fp_errors
from bvmlib._numerics.integrand import IntegrationError
from bvmlib._numerics.levels import MonotonePieces
from bvmlib._numerics.modes import bracket_modes
from bvmlib._numerics.moments import Moments
from bvmlib.bayes.batch import DistributionBatch
from bvmlib.bayes.closed_forms import NormalBatch
from bvmlib.bayes.hpd import highest_density_sets
from bvmlib.bayes.transformed import transformed
from bvmlib.messages import N_, translate
from bvmlib.models.inputs import (
    Seed,
    as_floats,
    as_generator,
    as_level,
    as_number,
    as_positive,
    as_shape,
    refuse_where,
)
from bvmlib.results import Result


def _first_row(values: Array) -> tuple[Indices, Array]:
    return np.zeros(len(values), np.intp), values


@dataclass(frozen=True, repr=False, eq=False)
class Distribution(Result):
    """A continuous distribution. Its methods take numbers or arrays, as scipy's do.

    Examples
    --------
    >>> import bvmlib as bvm
    >>> laplace = bvm.normalise(lambda t: -abs(t))
    >>> round(laplace.var(), 8), round(float(laplace.cdf(0)), 8)
    (2.0, 0.5)
    """

    caption = N_("Distribution")

    batch: DistributionBatch

    def support(self) -> tuple[float, float]:
        """The interval outside which the density is zero."""
        return float(self.batch.low[0]), float(self.batch.high[0])

    @ignore_fp_errors
    def logpdf(self, theta: ArrayLike) -> Values:
        """The logarithm of the density."""
        x, (low, high) = as_floats(theta, "theta"), self.support()
        inside = (x >= low) & (x <= high) & np.isfinite(x)
        values = np.where(np.isnan(x), np.nan, -np.inf)
        values[inside] = self.batch.logpdf(*_first_row(x[inside]))
        return values[()]

    @ignore_fp_errors
    def pdf(self, theta: ArrayLike) -> Values:
        """The density."""
        return np.exp(self.logpdf(theta))

    def cdf(self, theta: ArrayLike) -> Values:
        """The probability of a value up to `theta`."""
        return self._tail(theta, upper=False)

    def sf(self, theta: ArrayLike) -> Values:
        """The probability of a value above `theta`: accurate also where ``1 - cdf`` gives 0."""
        return self._tail(theta, upper=True)

    def ppf(self, q: ArrayLike) -> Values:
        """The quantile function, the inverse of `cdf`."""
        return self._quantile(q, upper=False)

    def isf(self, q: ArrayLike) -> Values:
        """The inverse of `sf`."""
        return self._quantile(q, upper=True)

    @ignore_fp_errors
    def _tail(self, theta: ArrayLike, upper: bool) -> Values:
        x, (low, high) = as_floats(theta, "theta"), self.support()
        inside = (x > low) & (x < high)
        values = np.where(np.isnan(x), np.nan, x <= low if upper else x >= high)
        values[inside] = self.batch.tail(*_first_row(x[inside]), upper)
        return values[()]

    @ignore_fp_errors
    def _quantile(self, q: ArrayLike, upper: bool) -> Values:
        mass, (low, high) = as_floats(q, "q"), self.support()
        refuse_where(
            (mass < 0) | (mass > 1), mass, "q", translate("a probability lies between 0 and 1")
        )
        inside = (mass > 0) & (mass < 1)
        values = np.where(np.isnan(mass), np.nan, np.where(mass == upper, low, high))
        values[inside] = self.batch.quantile(*_first_row(mass[inside]), upper)
        return values[()]

    @cached_property
    @ignore_fp_errors
    def _moments(self) -> Moments:
        return self.batch.moments()

    def _moment(self, order: int) -> float:
        value = self._moments[order - 1]
        if value is None:
            raise IntegrationError(
                translate(
                    "the moment of order {order} may be infinite: too much of it lies further out "
                    "than floating-point numbers can follow",
                    order=order,
                )
            )
        return float(value)

    def mean(self) -> float:
        """The mean: infinite if one tail is too heavy for it, NaN if both are."""
        return self._moment(1)

    def var(self) -> float:
        """The variance: infinite or NaN if it does not exist."""
        return self._moment(2)

    def std(self) -> float:
        """The standard deviation: infinite or NaN if it does not exist."""
        return self.var() ** 0.5

    def skewness(self) -> float:
        """The third standardised moment: infinite or NaN if it does not exist."""
        return self._moment(3)

    def median(self) -> float:
        """The value with half the probability on each side."""
        return float(self.ppf(0.5))

    @ignore_fp_errors
    def rvs(self, size: int | tuple[int, ...] | None = None, rng: Seed = None) -> Values:
        """Independent random draws."""
        uniform = as_generator(rng).random(as_shape(size))
        return self.batch.draws(uniform.ravel()).reshape(uniform.shape)[()]

    @ignore_fp_errors
    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The equal-tailed interval, which leaves ``(1 - level) / 2`` out on each side.

        Parameters
        ----------
        level : float
            The probability of the set, between 0 and 1.

        Returns
        -------
        (float, float)

        Raises
        ------
        ValueError
            If an argument is not valid. The message names the cause.

        Examples
        --------
        >>> [round(end, 2) for end in Normal(0, 1).interval(0.95)]
        [-1.96, 1.96]
        """
        tail = (1 - as_level(level)) / 2
        low, high = self.batch.quantile(*_first_row(np.array([tail, 1 - tail])), False)
        return float(low), float(high)

    @ignore_fp_errors
    def hpd(self, level: float = 0.95) -> list[tuple[float, float]]:
        """The highest density set: the shortest set with probability `level`, as intervals.

        Where a flat stretch of the density leaves a choice, the set takes the same share of each.

        Parameters
        ----------
        level : float
            The probability of the set, between 0 and 1.

        Returns
        -------
        list of (float, float)
            The intervals, from left to right.

        Raises
        ------
        ValueError
            If an argument is not valid. The message names the cause.

        Examples
        --------
        >>> import bvmlib as bvm
        >>> len(bvm.posterior(bvm.CauchyLocation(), bvm.flat_prior(), [-5, 5]).hpd(0.8))
        2
        """
        _, lows, highs = highest_density_sets(self.batch, as_level(level))
        return list(zip(lows.tolist(), highs.tolist(), strict=True))

    @ignore_fp_errors
    def modes(self) -> list[float]:
        """The local maxima of the density, from left to right.

        They are accurate to about a thousandth of their width. Those below a millionth of
        the highest density at a quartile are left out.
        """
        quick = self.batch.quick()
        pieces = MonotonePieces(quick.logpdf, *quick.knots())
        x, values = pieces.x, pieces.values
        floor = np.max(self.logpdf(self.ppf([0.25, 0.5, 0.75]))) - np.log(1e6)
        before, after = bracket_modes(pieces.rows, np.maximum(values, floor), 1e-7)
        tops = [a + values[a : b + 1].argmax() for a, b in zip(before, after, strict=True)]
        ends = {0: self.batch.low[0], len(x) - 1: self.batch.high[0]}
        return [float(ends.get(top, x[top])) for top in tops]

    @ignore_fp_errors
    def transform(self, g: Callable[[Any], Any]) -> "Distribution":
        """The distribution of g(theta), by a change of variables and without any approximation.

        Parameters
        ----------
        g : callable
            A function of the parameter, written for arrays or for plain numbers. It need not be
            monotone, and may have corners, jumps and poles. A wiggle narrower than a hundredth of
            the interquartile range may be missed.

        Returns
        -------
        Distribution

        Raises
        ------
        ValueError
            If, where there is mass, `g` is NaN or complex, is constant on a stretch, or turns more
            than a thousand times. If `g` rounds its values, as in float32, the result refuses
            whatever needs its density.

        Examples
        --------
        >>> chi_squared = Normal(0, 1).transform(lambda z: z**2)
        >>> round(chi_squared.mean(), 8), round(float(chi_squared.ppf(0.95)), 6)
        (1.0, 3.841459)
        """
        return Distribution(transformed(self.batch, g))

    def _summary(self) -> dict[str, object]:
        mean, variance, _ = (np.nan if value is None else float(value) for value in self._moments)
        return {"mean": mean, "sd": variance**0.5, "95% interval": self.interval()}


class Normal(Distribution):
    """The normal distribution with this mean and standard deviation (not variance).

    Parameters
    ----------
    mean : float
        The centre.
    sd : float
        The standard deviation.

    Raises
    ------
    ValueError
        If `sd` is not positive.

    Examples
    --------
    >>> Normal(0, 1)
    Normal(mean=0, sd=1, 95% interval=(-1.95996, 1.95996))
    """

    caption = N_("Normal distribution")

    def __init__(self, mean: float, sd: float) -> None:
        parameters = np.array([[as_number(mean, "mean")], [as_positive(sd, "sd")]])
        object.__setattr__(self, "batch", NormalBatch(*parameters))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(translate("cannot set {name}: a Normal is immutable", name=name))
