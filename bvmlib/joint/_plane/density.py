"""A normalised density of two parameters, and its integrals."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import log_ndtr

from bvmlib._numerics.arrays import Array
from bvmlib.bayes.distribution import Distribution
from bvmlib.joint._plane import region
from bvmlib.joint._plane.levels import mass_above_level
from bvmlib.joint._plane.marginal import marginal
from bvmlib.joint._plane.modes import search_modes
from bvmlib.joint._plane.moments import Moments
from bvmlib.joint._plane.points import weighted_points
from bvmlib.joint.density import JointDensity
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import Surface
from bvmlib.joint.weighted import WeightedPoints


class PlaneDensity(JointDensity):
    """Each result is an adaptive double integral of its own."""

    @cached_property
    def _moments(self) -> Moments:
        return Moments(self.surface, self.modes)

    @cached_property
    def _points(self) -> WeightedPoints:
        return weighted_points(self.surface, self.modes)

    def mean(self) -> Array:
        return self._moments.mean.copy()

    def std(self) -> Array:
        return np.sqrt(self._moments.variances)

    def cov(self) -> Array:
        return np.where(np.eye(2), self._moments.variances, self._moments.covariance)

    def correlation(self) -> float:
        return float(self._moments.covariance / self.std().prod())

    def marginal(self, k: int) -> Distribution:
        return marginal(self.surface, self.modes, k)

    def mass_above(self, log_height: float) -> float:
        return region.mass_above(self.surface, self.modes, log_height)

    def log_threshold(self, level: float) -> float:
        return region.log_threshold(self.surface, self.modes, level)

    def weighted_points(self) -> WeightedPoints:
        return self._points

    def highest_point(self, other: Surface) -> Mode:
        return search_modes(other, np.array([mode.point for mode in self.modes]))[0]

    def total_variation(self, normal: Any) -> float:
        surface, log_sd = self.surface, np.log(np.sqrt(2 * np.pi) * normal.std()[0])

        def log_normal_mass_up_to(u: Array, v: Array) -> Array:
            first, second = normal.standardise(*surface.point(u, v))
            return log_ndtr(second) - first**2 / 2 - log_sd + surface.axes[0].log_slope(u)

        # A normal much narrower than the posterior could slip between the points of integration.
        centre = surface.free(*normal.mean())
        frame = np.linalg.cholesky(normal.cov()) / surface.slopes(centre)[:, None]
        modes = list(self.modes)
        if np.isfinite(frame).all():
            relative = np.linalg.svd(np.linalg.solve(modes[0].frame, frame), compute_uv=False)
            modes += [Mode(centre, frame, -np.inf)] if relative.min() < 1 / 4 else []
        level = Surface(normal.logpdf, surface.axes)
        return mass_above_level(surface, modes, level, log_normal_mass_up_to)
