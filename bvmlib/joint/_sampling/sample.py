"""One round of importance sampling: points from a proposal, weighted by posterior over proposal."""

from functools import lru_cache

import numpy as np
from scipy.special import softmax

from bvmlib._numerics.arrays import Array
from bvmlib.joint._sampling.proposal import Proposal, standard_normals, with_best_tails
from bvmlib.joint.surface import Surface
from bvmlib.joint.weighted import SETS, WeightedPoints
from bvmlib.results import Estimate
from bvmlib.studies.progress import progress

MOST_WITH_CONTROL = 2**16  # a posterior that needs more points is too far from normal to gain
MOST_TO_FIT = 2**15


class ImportanceSample:
    """`size` points in independent sets. The seed is the round, so results are reproducible.

    The fitted normal distribution is a control variate: the points estimate only the difference
    between the posterior and that normal. So the nearer the limit, the fewer are needed.
    """

    def __init__(self, surface: Surface, proposal: Proposal, size: int, round_: int) -> None:
        self.surface, self.proposal, self.size = surface, proposal, size
        free, (squares, logs) = np.empty((size, len(surface.axes))), np.empty((2, size))
        self.sets = np.arange(size) % SETS
        with progress(size, "point") as report:
            for k in range(SETS):
                free[k::SETS], squares[k::SETS] = proposal.draw(size // SETS, round_ * SETS + k)
                logs[k::SETS] = surface(*free[k::SETS].T)
                report((k + 1) * size // SETS)
        self.free, self.squares, self.undefined = free, squares, np.isnan(logs)
        self.logs, self.log_drawn = np.fmax(logs, -np.inf), proposal.logpdf(squares)

        self.log_ratios = self.logs - self.log_drawn
        self.weights = softmax(self.log_ratios)
        top = self.weights.argmax()
        log_integral = self.log_ratios[top] - np.log(size * self.weights[top])
        self.control = np.full(size, 1 / size)
        if size <= MOST_WITH_CONTROL:
            normal_ratios = np.exp(proposal.normal_logpdf(squares) - self.log_drawn)
            self.control = normal_ratios / normal_ratios.sum()
            log_integral -= np.log(normal_ratios.mean())
        error = WeightedPoints(free.T, self.weights, self.sets).error_of_sum
        self.log_integral = Estimate(log_integral, error(self.weights - self.control))

    @property
    def effective_size(self) -> float:
        """Kish's effective number of points."""
        return float(1 / (self.weights @ self.weights))

    def free_points(self, normal_points: int = 2**12) -> tuple[WeightedPoints, Array]:
        """The posterior as weighted points in free coordinates, and the log density at each.

        With the control variate there are three parts: the sample, minus the sample weighted as
        the normal, plus so many points of the normal, which cost no evaluation of the likelihood.
        """
        free, weights, sets = [self.free], [self.weights], [self.sets]
        logs = [self.logs - self.log_integral]
        if self.size <= MOST_WITH_CONTROL:
            z = _exact_normals(normal_points, self.free.shape[1])
            free += [self.free, self.proposal.mean + z @ self.proposal.frame.T]
            weights += [-self.control, np.full(len(z), 1 / len(z))]
            sets += [self.sets, np.arange(len(z)) % SETS]
            logs += map(self.proposal.normal_logpdf, (self.squares, np.einsum("ij,ij->i", z, z)))
        kept = np.concatenate(weights) != 0
        rows = np.compress(kept, np.hstack([part.T for part in free]), axis=1)
        weight, set_, log_density = (np.concatenate(x)[kept] for x in (weights, sets, logs))
        return WeightedPoints(rows, weight, set_), log_density

    def better_proposal(self) -> Proposal:
        """One with the sample's mean and covariance, and tails to suit."""
        part = slice(MOST_TO_FIT)
        free, log_ratios, old = self.free[part], self.log_ratios[part], self.proposal
        weights, dimension = softmax(log_ratios), free.shape[1]
        enough = max(5 * dimension, len(free) / 20)
        near_normal = 1 / (weights @ weights) > len(free) / 2
        for _ in range(30):  # flatten weights that rest on a few points: a step part of the way
            if 1 / (weights @ weights) < enough:
                weights = weights**0.7 / (weights**0.7).sum()
        z = (free - old.mean) @ np.linalg.inv(old.frame).T
        control = softmax(old.normal_logpdf(self.squares[part]) - self.log_drawn[part])
        for c in (1, 0) if near_normal else (0,):
            signed = weights - c * control
            mean = signed @ z
            cov = (z.T * signed) @ z + (c + 1e-6) * np.eye(dimension) - np.outer(mean, mean)
            if np.linalg.eigvalsh(cov)[0] > c / 4:
                break
        normal = Proposal(old.mean + old.frame @ mean, old.frame @ np.linalg.cholesky(cov))
        return with_best_tails(normal, free, weights, self.log_drawn[part])

    def pareto_k(self) -> float:
        """The shape of the weights' tail (Vehtari et al. 2024); 0 if no weight stands out."""
        if self.weights.max() < max(10 / self.size, 1e-4):
            return 0.0
        from arviz_stats.base import array_stats

        return float(array_stats.pareto_khat(self.weights[None], r_eff=1, tail="right"))


@lru_cache(maxsize=4)
def _exact_normals(size: int, dimension: int) -> Array:
    """Standard normal points, moved a little so that each set has mean 0 and covariance 1."""
    points = np.empty((size, dimension))
    for k in range(SETS):
        z = standard_normals(size // SETS, dimension, k)
        z -= z.mean(axis=0)
        points[k::SETS] = z @ np.linalg.inv(np.linalg.cholesky(z.T @ z / len(z))).T
    return points
