"""One round of importance sampling: points from a proposal, weighted by posterior over proposal."""

import numpy as np
from scipy.special import softmax

from bvmlib._numerics.arrays import Array
from bvmlib.joint._sampling.control import Cubic, points_to_fit
from bvmlib.joint._sampling.proposal import Proposal, normal_logpdf
from bvmlib.joint._sampling.surrogate import Surrogate, fit_surrogate
from bvmlib.joint.surface import Surface
from bvmlib.joint.weighted import SETS
from bvmlib.studies.progress import progress

MOST_TO_FIT = 2**15
FITS = 3  # turns at fitting the cubic, and then the mean and covariance


class ImportanceSample:
    """Points that belong to the sets in turn. The round is the seed."""

    def __init__(
        self,
        surface: Surface,
        proposal: Proposal,
        cubic: Cubic,
        size: int,
        round_: int,
        surrogate: Surrogate | None,
    ) -> None:
        self.surface, self.proposal, self._seed = surface, proposal, round_ * SETS
        self.size, self.z, self._logs = 0, np.empty((0, len(surface.axes))), np.empty(0)
        self.surrogate, self.cubic, self.corrections = surrogate, cubic, np.empty(0)
        self.extend(size)

    def extend(self, size: int) -> None:
        """Continue each Sobol' sequence, until there are `size` points in all."""
        proposal, more = self.proposal, size - self.size
        z, logs = np.empty((more, len(self.surface.axes))), np.empty(more)
        with progress(more, "point") as report:
            for k in range(SETS):
                z[k::SETS] = proposal.draw(self.size // SETS, size // SETS, self._seed + k)
                logs[k::SETS] = self._log_posterior(proposal.free(z[k::SETS]), k)
                report((k + 1) * more // SETS)
        self.size, self.z, self._logs = size, np.vstack([self.z, z]), np.r_[self._logs, logs]
        self.corrections = np.r_[self.corrections, self.cubic(z)]
        self.undefined, self.log_drawn = np.isnan(self._logs), proposal.logpdf(self.z)
        self.log_ratios = np.fmax(self._logs, -np.inf) + proposal.log_volume - self.log_drawn
        self.weights = softmax(self.log_ratios)

    def _log_posterior(self, free: Array, set_: int) -> Array:
        logs = self.surrogate(free, set_) if self.surrogate else np.full(len(free), np.nan)
        unknown = np.isnan(logs)
        logs[unknown] = self.surface(*free[unknown].T)
        return logs

    def best_surrogate(self, error: float) -> Surrogate | None:
        """The one in use, or else one fitted to these points that adds less than this error."""
        return self.surrogate or fit_surrogate(self.proposal, self.z, self._logs, error)

    @property
    def efficiency(self) -> float:
        """Kish's effective number of points, as a share of all."""
        return float(1 / (self.weights @ self.weights) / self.size)

    def pareto_k(self) -> float:
        """The shape of the weights' tail (Vehtari et al. 2024); 0 if no weight stands out."""
        if self.weights.max() < max(10 / self.size, 1e-4):
            return 0.0
        from arviz_stats.base import array_stats

        return float(array_stats.pareto_khat(self.weights[None], r_eff=1, tail="right"))

    def with_heavier_tails(self) -> Proposal | None:
        """A proposal with fewer degrees of freedom, if rare large weights call for one."""
        if self.pareto_k() < 0.5:
            return None
        better = self.proposal.with_best_tails(self.z, self.log_drawn, self.weights)
        return better if better.df < self.proposal.df else None

    def refit(self) -> tuple[Proposal, Cubic]:
        """A proposal with the sample's mean and covariance, and a control variate around it."""
        part, old = slice(MOST_TO_FIT), self.proposal
        z, weights, dimension = self.z[part], softmax(self.log_ratios[part]), len(old.mean)
        for _ in range(30):  # flatten weights that rest on a few points: a step part of the way
            if weights @ weights * max(5 * dimension, len(z) / 20) > 1:
                weights = weights**0.7 / (weights**0.7).sum()
        cov = np.cov(z.T, aweights=weights, ddof=0) + 1e-6 * np.eye(dimension)
        new, cubic = old.moved(weights @ z, cov), Cubic.zero(dimension)

        def seen_from(new: Proposal) -> tuple[Array, Array]:
            log_drawn = self.log_drawn[part] + new.log_volume - old.log_volume
            return new.z(old.free(self.z[part])), log_drawn

        def as_normal(new: Proposal) -> tuple[Array, Array]:
            z, log_drawn = seen_from(new)
            return z, softmax(normal_logpdf(z) - log_drawn)

        if self.efficiency > 1 / 4:  # near enough to normal for the control to sharpen the moments
            new = min(old, new, key=lambda each: abs(weights - as_normal(each)[1]).sum())
            for _ in range(FITS):
                z, normal = as_normal(new)
                if len(z) >= points_to_fit(dimension):
                    cubic = cubic.fitted(z, normal, weights)
                residuals = weights - normal * (1 + cubic(z))
                mean = residuals @ z
                cov = np.eye(dimension) + (z.T * residuals) @ z - np.outer(mean, mean)
                if np.linalg.eigvalsh(cov)[0] > 1 / 4:
                    new = new.moved(mean, cov)
        # The next points are needed where the control falls short, which is mostly in the tails.
        z, normal = as_normal(new)
        residuals = abs(weights - normal * (1 + cubic(z)))
        needs = np.minimum(residuals, weights) / residuals.sum() + weights / 4
        return new.with_best_tails(*seen_from(new), needs), cubic
