"""A distribution with a smooth density, from the values of a function at weighted points.

A monotone spline maps each value to its normal score: the z at which the standard normal has the
same probability below it. For a posterior near its normal limit, that is nearly a straight line.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from bvmlib._numerics.arrays import Array, Mask, Values, ignore_fp_errors
from bvmlib._numerics.integrand import IntegrationError
from bvmlib._numerics.moments import Moments
from bvmlib.bayes.distribution import Distribution
from bvmlib.bayes.normalise import normalise
from bvmlib.joint.formula import Formula
from bvmlib.joint.surface import Axis
from bvmlib.joint.weighted import WeightedPoints
from bvmlib.messages import translate
from bvmlib.results import Estimate

SCORES = np.linspace(-3.6, 3.6, 121)
FIRST_KNOTS = 7
NEIGHBOURS = 8  # a standard error is itself noisy, so the largest nearby counts
TOLERANCE = 1e-4, 2e-3  # in probability: the least and the most
MOST_UNDEFINED = 1e-4
LARGEST_ATOM = 0.005


@dataclass(frozen=True, repr=False, eq=False)
class SmoothedDistribution(Distribution):
    """Its moments come from the points themselves, and have standard errors."""

    points: WeightedPoints
    values: Array

    def __repr__(self) -> str:
        return super().__repr__().removeprefix("Smoothed")

    @cached_property
    def _mean_and_sd(self) -> tuple[Estimate | None, Estimate | None]:
        return self.points.mean_and_sd(self.values)

    @cached_property
    def _moments(self) -> Moments:
        mean, sd = self._mean_and_sd
        if mean is None or sd is None:
            return mean, None, None
        variance = Estimate(sd**2, 2 * sd * sd.standard_error)
        return mean, variance, self.points.moment((self.values - mean) / sd, 3)

    def _moment(self, order: int) -> Any:
        if (value := self._moments[order - 1]) is None:
            raise heavy_moment(order, translate("this distribution"))
        return value

    def std(self) -> float:
        """The standard deviation."""
        if (sd := self._mean_and_sd[1]) is None:
            raise heavy_moment(2, translate("this distribution"))
        return sd

    def median(self) -> float:
        """The value with half the probability on each side."""
        return self.ppf(0.5)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The equal-tailed interval, which leaves ``(1 - level) / 2`` out on each side."""
        low, high = super().interval(level)
        return self._as_estimate(low), self._as_estimate(high)

    def hpd(self, level: float = 0.95) -> list[tuple[float, float]]:
        """The shortest set with probability `level`, as intervals."""
        return [(self._as_estimate(a), self._as_estimate(b)) for a, b in super().hpd(level)]

    def _tail(self, theta: ArrayLike, upper: bool) -> Values:
        mass = super()._tail(theta, upper)
        return mass if mass.ndim else Estimate(mass, self._error_of_cdf(np.asarray(theta).item()))

    def _quantile(self, q: ArrayLike, upper: bool) -> Values:
        x = super()._quantile(q, upper)
        return x if x.ndim else self._as_estimate(x)

    def _error_of_cdf(self, x: float) -> float:
        """That of the points, that of the spline, and the weight of a point where there is none."""
        below = self.points.average(self.values <= x)
        misfit = below - super()._tail(x, upper=False)
        return float(np.hypot.reduce([below.standard_error, misfit, 1 / len(self.values)]))

    @ignore_fp_errors
    def _as_estimate(self, quantile: float) -> Estimate:
        return Estimate(quantile, self._error_of_cdf(quantile) / self.pdf(quantile))

    def _summary(self) -> dict[str, object]:
        mean, sd = self._mean_and_sd
        if sd is None:
            return {"median": self.median(), "95% interval": self.interval()}
        return {"mean": mean, "sd": sd, "95% interval": self.interval()}


def heavy_moment(order: int, name: str) -> IntegrationError:
    """The refusal of a moment that a few of the points decide."""
    return IntegrationError(
        translate(
            "the moment of order {order} of {name} may be infinite, or comes from so far out in "
            "the tail that the sample cannot give it. Use the median and an interval instead.",
            order=order,
            name=name,
        )
    )


@ignore_fp_errors
def distribution_of(
    g: Formula, points: WeightedPoints, finite_moments: Any
) -> SmoothedDistribution:
    """The distribution of g(theta). Its support is the range that g takes on the points."""
    if g.terms != 1:
        raise ValueError(translate("g must return one number, not {count}", count=g.terms))
    values = g(*points.theta)
    defined = np.isfinite(values)
    if abs(points.weights[~defined].sum()) > MOST_UNDEFINED:
        where = points.theta[:, np.where(defined, -np.inf, points.weights).argmax()]
        raise ValueError(
            translate(
                "g is infinite or NaN where the posterior has mass, for example at {point}",
                point=", ".join(f"{a.name} = {x:.4g}" for a, x in zip(g.axes, where, strict=True)),
            )
        )
    values = np.where(defined, values, np.median(values[defined]))
    points = replace(points, finite_moments=_finite_moments_of(g, points, finite_moments))
    return smoothed(points, values, Axis("g", values.min(), values.max()))


def _finite_moments_of(g: Formula, points: WeightedPoints, finite_moments: Any) -> float:
    """If g grows like a power of a parameter with a heavy tail, it inherits that tail."""
    typical, highest = points.theta[:, points.weights.argmax()], np.inf
    for k in np.flatnonzero(np.less(finite_moments, 3)):
        for bound in filter(np.isinf, (g.axes[k].low, g.axes[k].high)):
            far = np.tile(typical[:, None], 3)
            far[k] += np.sign(bound) * max(abs(typical[k]), 1) * np.exp([8.0, 13, 18])
            first, second = abs(np.diff(g(*far)))
            power = np.log(second / first) / 5 if np.isfinite(second) else np.inf
            if power > 0.02:
                highest = min(highest, finite_moments[k] / power + 0.02)
    return highest


@ignore_fp_errors
def smoothed(points: WeightedPoints, values: Array, axis: Axis) -> SmoothedDistribution:
    """The distribution of `values`, one for each point, which lie within the bounds of `axis`."""
    distinct, below = points.quantile_function(values)
    _refuse_atoms(distinct, below, points, values)
    # Points of the true map: evenly spread in z, and also in x, for the gap between two modes.
    x = axis.free(np.interp(ndtr(SCORES), below, distinct))
    x = x[np.isfinite(x)]
    first_knots = x[np.linspace(0, len(x) - 1, FIRST_KNOTS).astype(int)]
    x = np.union1d(x, np.linspace(x[0], x[-1], len(SCORES)))
    z = ndtri(np.interp(axis.value(x), distinct, below))
    rising = np.diff(z, prepend=-np.inf) > 1e-9
    x, z = x[rising], z[rising]
    # A closer fit would follow the noise, and make the density wiggle.
    noise = np.pad(points.errors_of_cdf(values, axis.value(x)), NEIGHBOURS)
    noise = sliding_window_view(noise, 2 * NEIGHBOURS + 1).max(axis=1)
    spline = _fitted_spline(x, z, np.isin(x, first_knots), np.clip(3.5 * noise, *TOLERANCE))

    def log_density(value: Array) -> Array:
        free = axis.free(value)
        within = np.clip(free, x[0], x[-1])  # beyond the knots, the spline goes straight on
        slope = spline(within, 1)
        score = spline(within) + slope * (free - within)
        logs = np.log(slope) - score**2 / 2 - axis.log_slope(free)
        return np.where(np.isfinite(free), logs, -np.inf)

    knots = axis.value(spline.x)
    fitted = normalise(log_density, (axis.low, axis.high), near=knots, kinks=knots)
    return SmoothedDistribution(fitted.batch, points, values)


def _fitted_spline(x: Array, z: Array, is_knot: Mask, tolerance: Array) -> Any:
    """Halve the stretch with the worst fit, until all probabilities are within the tolerance."""
    is_knot[[0, -1]] = True
    while True:
        knots = np.flatnonzero(is_knot)
        spline = _monotone_spline(x[knots], z[knots])
        misfit = abs(ndtr(spline(x)) - ndtr(z)) / tolerance
        if misfit.max() < 1:
            return spline
        after = knots.searchsorted(misfit.argmax())
        is_knot[(knots[after - 1] + knots[after]) // 2] = True


def _monotone_spline(x: Array, z: Array) -> Any:
    """A cubic spline with its slopes limited so that it keeps rising (Hyman 1983)."""
    from scipy.interpolate import CubicHermiteSpline, CubicSpline

    chords = np.diff(z) / np.diff(x)
    gentler = np.minimum(np.r_[chords[0], chords], np.r_[chords, chords[-1]])
    return CubicHermiteSpline(x, z, np.clip(CubicSpline(x, z)(x, 1), gentler / 3, 2.5 * gentler))


def _refuse_atoms(distinct: Array, below: Array, points: WeightedPoints, values: Array) -> None:
    gaps = np.diff(np.r_[0, below, 1])
    likeliest = distinct[np.minimum(gaps[:-1], gaps[1:]).argmax()]
    if (mass := points.weights @ (values == likeliest)) > LARGEST_ATOM:
        raise ValueError(
            translate(
                "the function equals {value:g} with probability {mass:.3f}, so it has no density. "
                "For the probability that a > b, transform to a - b and take its sf(0).",
                value=likeliest,
                mass=mass,
            )
        )
