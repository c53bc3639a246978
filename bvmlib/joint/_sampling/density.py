"""A normalised density of three or more parameters, as averages over an importance sample."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import logsumexp

from bvmlib._numerics.arrays import Array, Indices, ignore_fp_errors
from bvmlib.bayes.distribution import Distribution
from bvmlib.joint._sampling.proposal import normal_logpdf
from bvmlib.joint._sampling.sample import ImportanceSample
from bvmlib.joint.density import JointDensity
from bvmlib.joint.newton import Mode, newton_ascent
from bvmlib.joint.smoothed import heavy_moment, smoothed
from bvmlib.joint.surface import Surface
from bvmlib.joint.weighted import LEAST_ERROR, SETS, WeightedPoints, error_of_sum
from bvmlib.results import Estimate, Estimates

CONTROL_POINTS, POINTS_FOR_MOMENTS = 2**17, 2**12


class SampledDensity(JointDensity):
    """Every result is a weighted average over the same points, and has a standard error.

    With a control variate, the sample estimates only the difference between the posterior and a
    corrected normal: the nearer the two are, the fewer points are needed. An average is then over
    the sample, minus the sample weighted as the control, plus points of the control itself, which
    cost no evaluation of the likelihood.
    """

    def __init__(
        self, sample: ImportanceSample, controlled: bool, mode: Mode, finite_moments: Indices
    ) -> None:
        self.sample, self.finite_moments = sample, finite_moments
        self._cubic = sample.cubic if controlled else None
        ratios = np.ones(sample.size)  # of the control to the proposal
        if controlled:
            ratios = np.exp(normal_logpdf(sample.z) - sample.log_drawn) * (1 + sample.corrections)
        self._control = ratios / ratios.sum()
        log_integral = logsumexp(sample.log_ratios) - np.log(ratios.sum())
        error = error_of_sum(sample.weights - self._control, _sets(sample.size))
        super().__init__(sample.surface, [mode], Estimate(log_integral, max(error, LEAST_ERROR)))
        each = (self._of_one(k, POINTS_FOR_MOMENTS) for k in range(len(mode.point)))
        self.moments = [points.mean_and_sd(points.theta[0]) for points in each]

    @ignore_fp_errors
    def _of_one(self, k: int, control_points: int) -> WeightedPoints:
        """For one parameter, the control needs only points on a line."""
        proposal, weights = self.sample.proposal, self.sample.weights
        spread = np.hypot.reduce(proposal.frame[k])
        t = self.sample.z @ proposal.frame[k] / spread
        if self._cubic:
            more_t, more_weights = self._cubic.along(proposal.frame[k] / spread, control_points)
            t, weights = np.r_[t, more_t], np.r_[weights - self._control, more_weights]
        values = self.surface.axes[k].value(proposal.mean[k] + spread * np.where(weights, t, 0))
        return WeightedPoints(values[None], weights, _sets(len(t)), self.finite_moments[k])

    @ignore_fp_errors
    def _weighted(self, z: Array, weights: Array) -> WeightedPoints:
        # A point without weight may lie where a formula overflows, so it moves to the centre.
        theta = self.sample.proposal.free(z * (weights != 0)[:, None]).T
        for axis, row in zip(self.surface.axes, theta, strict=True):
            row[:] = axis.value(row)
        return WeightedPoints(theta, weights, _sets(len(z)))

    @cached_property
    def _points(self) -> WeightedPoints:
        z, weights = self.sample.z, self.sample.weights
        if self._cubic:
            more_z, more_weights, _ = self._cubic.weighted_normals(CONTROL_POINTS)
            z, weights = np.vstack([z, more_z]), np.r_[weights - self._control, more_weights]
        return self._weighted(z, weights)

    @ignore_fp_errors
    def _points_and_log_density(self) -> tuple[WeightedPoints, Array]:
        """For an average that involves the density, which differs between sample and control."""
        sample, proposal = self.sample, self.sample.proposal
        z, weights = sample.z, sample.weights
        logs = sample.log_ratios + sample.log_drawn - self.log_integral
        if self._cubic:
            more_z, more_weights, corrections = self._cubic.weighted_normals(CONTROL_POINTS)
            z, weights = np.vstack([z, z, more_z]), np.r_[weights, -self._control, more_weights]
            factors = np.maximum(1 + np.r_[sample.corrections, corrections], 0.1)
            logs = np.r_[logs, normal_logpdf(z[sample.size :]) + np.log(factors)]
        logs = logs - proposal.log_volume - self.surface.log_jacobian(*proposal.free(z).T)
        return self._weighted(z, weights), logs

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
        units = np.outer(self.std(), self.std())
        errors = self._errors(lambda x, y, rho: x * y)
        return Estimates(self._correlation * units, errors * units)

    def correlation(self) -> Array:
        # The second term carries the error of the two standard deviations.
        errors = self._errors(lambda x, y, rho: x * y - rho * (x * x + y * y) / 2)
        return Estimates(self._correlation, errors * (1 - np.eye(len(errors))))

    @property
    def _standardised(self) -> Array:
        return (self._points.theta - self.mean()[:, None]) / self.std()[:, None]

    @cached_property
    def _correlation(self) -> Array:
        z = self._standardised
        products = (z * self._points.weights) @ z.T
        return (products + products.T) / 2 / np.sqrt(np.outer(*2 * [np.diag(products)]))

    def _errors(self, term: Callable[[Array, Array, float], Array]) -> Array:
        """For each pair, the standard error of the mean of ``term(x, y, their correlation)``."""
        z, rho = self._standardised, self._correlation
        errors = np.zeros_like(rho)
        for i, j in zip(*np.triu_indices(len(z)), strict=True):
            average = self._points.average(term(z[i], z[j], rho[i, j]))
            errors[i, j] = errors[j, i] = average.standard_error
        return errors

    def marginal(self, k: int) -> Distribution:
        points = self._of_one(k, CONTROL_POINTS)
        return smoothed(points, points.theta[0], self.surface.axes[k])

    def weighted_points(self) -> WeightedPoints:
        return self._points

    def mass_above(self, log_height: float) -> float:
        points, logs = self._points_and_log_density()
        return _probability(points.average(logs > log_height))

    def log_threshold(self, level: float) -> float:
        points, logs = self._points_and_log_density()
        distinct, below = points.quantile_function(logs)
        threshold = float(np.interp(1 - level, below, distinct))
        # In a normal tail the mass left out is about proportional to the height.
        return Estimate(threshold, points.average(logs > threshold).standard_error / (1 - level))

    def total_variation(self, normal: Any) -> float:
        points, logs = self._points_and_log_density()
        excess = -np.expm1(np.fmin(normal.logpdf(*points.theta) - logs, 0))
        return _probability(points.average(excess))

    def highest_point(self, other: Surface) -> Mode:
        (mode,) = self.modes
        return newton_ascent(other, mode.point[None], mode.frame[None], [])[0]


def _sets(size: int) -> Indices:
    return np.tile(np.arange(SETS), size // SETS)


def _probability(value: Estimate) -> Estimate:
    return Estimate(np.clip(value, 0, 1), value.standard_error)
