"""A polynomial that stands in for a slow log posterior, within the ball where it was fitted.

Its residuals are orthogonal to all polynomials of low degree. So they hardly move the evidence, a
mean or a variance: a misfit of 0.01 on 2,500 points costs about 0.0002.
"""

from dataclasses import dataclass
from math import comb

import numpy as np

from bvmlib._numerics.arrays import BLOCK, Array, blocks
from bvmlib.joint._sampling.proposal import Proposal
from bvmlib.joint.weighted import SETS

DEGREES = range(4, 9)
MOST_COEFFICIENTS, MOST_POINTS = 1001, 2**13
SHARE_IN_BALL = 0.99


@dataclass(frozen=True, eq=False)
class Surrogate:
    """Each set has coefficients of its own, which scatter as much as the fit is uncertain."""

    proposal: Proposal
    degree: int
    coefficients: Array
    radius: float
    highest_ratio: float  # to the proposal, of the points of the fit

    def __call__(self, free: Array, set_: int) -> Array:
        """The log posterior at these points; NaN where it must be evaluated after all."""
        z = self.proposal.z(free)
        logs = np.empty(len(z))
        for part in blocks(len(z), 4 * BLOCK // len(self.coefficients)):
            logs[part] = self.coefficients[:, set_] @ _monomials(z[part], self.degree)
        trusted = logs - self.proposal.logpdf(z) <= self.highest_ratio
        return np.where(trusted & (np.hypot.reduce(z, axis=1) <= self.radius), logs, np.nan)


def fit_surrogate(proposal: Proposal, z: Array, logs: Array, error: float) -> Surrogate | None:
    """From the log posterior at points z of the proposal; None if it would add such an error."""
    z, logs, dimension = z[:MOST_POINTS], logs[:MOST_POINTS], z.shape[1]
    most = min(MOST_COEFFICIENTS, len(z) / 6)
    degree = max((k for k in DEGREES if comb(dimension + k, k) <= most), default=None)
    radii = np.hypot.reduce(z, axis=1)
    radius = float(np.quantile(radii, SHARE_IN_BALL))
    z, logs = z[radii <= radius], logs[radii <= radius]
    if degree is None or not np.isfinite(logs).all():
        return None
    log_ratios = logs - proposal.logpdf(z)
    top = log_ratios.max()
    weights = np.exp(log_ratios - top)

    terms = _monomials(z, degree)
    weighted = terms * (weights + weights.mean() / 100)
    to_coefficients = np.linalg.solve(weighted @ terms.T, weighted)
    coefficients = to_coefficients @ (logs - top)
    # Each point's residual as if it had been left out of the fit.
    residuals = (logs - top - coefficients @ terms) / (1 - np.vecdot(terms.T, to_coefficients.T))
    misfit = (
        np.expm1(-residuals)
        * weights
        / weights.mean()
        * np.vecdot(z, z).clip(dimension)
        / dimension
    )
    if not misfit.std() / len(z) ** 0.5 < error:
        return None
    # A wild bootstrap. Opposite sets cancel, and the spread between all gives the standard error.
    signs = np.random.default_rng(0).choice([-1, 1], (len(z), SETS // 2))
    scatter = to_coefficients @ (signs * residuals[:, None]) * SETS**0.5
    coefficients[0] += top
    return Surrogate(
        proposal, degree, coefficients[:, None] + np.hstack([scatter, -scatter]), radius, top
    )


def _monomials(z: Array, degree: int) -> Array:
    """A row for each product of at most `degree` coordinates, starting with 1."""
    levels, starts = [np.ones((1, len(z)))], np.zeros(z.shape[1], int)
    for _ in range(degree):  # a coordinate multiplies only the products without an earlier one
        parts = [x * levels[-1][start:] for x, start in zip(z.T, starts, strict=True)]
        levels.append(np.vstack(parts))
        starts = np.cumsum([0, *map(len, parts[:-1])])
    return np.vstack(levels)
