"""A normalised density of three or more parameters, as averages over an importance sample."""

from functools import cached_property
from typing import Any

import numpy as np

from bvmlib._numerics.arrays import Array, ignore_fp_errors
from bvmlib.bayes.distribution import Distribution
from bvmlib.joint._sampling.sample import ImportanceSample
from bvmlib.joint.density import JointDensity
from bvmlib.joint.newton import Mode, newton_ascent
from bvmlib.joint.smoothed import heavy_moment, smoothed
from bvmlib.joint.surface import Surface
from bvmlib.joint.weighted import WeightedPoints
from bvmlib.results import Estimate, Estimates

FOR_MOMENTS, FOR_QUANTILES = 2**12, 2**17  # points of the control variate


class SampledDensity(JointDensity):
    """Every result is a weighted average over the same points, and has a standard error."""

    def __init__(self, sample: ImportanceSample, mode: Mode) -> None:
        super().__init__(sample.surface, [mode], sample.log_integral)
        self.sample = sample
        self._points = self._in_parameters(FOR_MOMENTS)[0]
        self.moments = [self._points.mean_and_sd(x) for x in self._points.theta]

    @ignore_fp_errors
    def _in_parameters(self, normal_points: int) -> tuple[WeightedPoints, Array]:
        """The weighted points in the user's parameters, and the log density at each."""
        points, logs = self.sample.free_points(normal_points)
        logs -= self.surface.log_jacobian(*points.theta)
        for axis, row in zip(self.surface.axes, points.theta, strict=True):
            row[:] = axis.value(row)
        return points, logs

    @cached_property
    def _many(self) -> tuple[WeightedPoints, Array]:
        return self._in_parameters(FOR_QUANTILES)

    def _each(self, order: int) -> Estimates:
        values = [pair[order - 1] for pair in self.moments]
        for axis, value in zip(self.surface.axes, values, strict=True):
            if value is None:
                raise heavy_moment(order, axis.name)
        return Estimates.of(values)

    def mean(self) -> Array:
        return self._each(1)

    def std(self) -> Array:
        return self._each(2)

    def cov(self) -> Array:
        products = self._matrix(lambda x, y, rho: x * y)
        units = np.outer(self.std(), self.std())
        return Estimates(products * units, products.standard_error * units)

    def correlation(self) -> Array:
        # The second term has mean 0, and carries the error of the two standard deviations.
        return self._matrix(lambda x, y, rho: x * y - rho * ((x * x + y * y) / 2 - 1))

    def _matrix(self, term: Any) -> Any:
        """The average of ``term(x, y, correlation)`` for each pair of standardised parameters."""
        points = self._points
        z = (points.theta - self.mean()[:, None]) / self.std()[:, None]
        rho, dimension = (z * points.weights) @ z.T, len(z)
        errors = np.zeros_like(rho)
        for i, j in zip(*np.triu_indices(dimension), strict=True):
            errors[i, j] = errors[j, i] = points.average(term(z[i], z[j], rho[i, j])).standard_error
        return Estimates((rho + rho.T) / 2, np.where(errors > 1e-12, errors, 0))

    def marginal(self, k: int) -> Distribution:
        points = self.weighted_points()
        return smoothed(points, points.theta[k], self.surface.axes[k])

    def weighted_points(self) -> WeightedPoints:
        return self._many[0]

    def mass_above(self, log_height: float) -> float:
        points, logs = self._many
        return _probability(points.average(logs > log_height))

    def log_threshold(self, level: float) -> float:
        points, logs = self._many
        distinct, below = points.quantile_function(logs)
        return float(np.interp(1 - level, below, distinct))

    def total_variation(self, normal: Any) -> float:
        points, logs = self._many
        excess = -np.expm1(np.minimum(normal.logpdf(*points.theta) - logs, 0))
        return _probability(points.average(excess))

    def highest_point(self, other: Surface) -> Mode:
        (mode,) = self.modes
        return newton_ascent(other, mode.point[None], mode.frame[None], [])[0]


def _probability(value: Estimate) -> Estimate:
    return Estimate(np.clip(value, 0, 1), value.standard_error)
