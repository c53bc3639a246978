"""Normalise likelihood times prior for three or more parameters, or say why not.

The theorem is the algorithm: the posterior is close to a normal distribution around its mode, so
points drawn from that normal need only small corrections to their weights.
"""

import numpy as np

from bvmlib._numerics.arrays import Array, ignore_fp_errors
from bvmlib.joint._sampling import safeguards
from bvmlib.joint._sampling.control import Cubic, points_to_fit
from bvmlib.joint._sampling.density import SampledDensity
from bvmlib.joint._sampling.proposal import Proposal
from bvmlib.joint._sampling.sample import ImportanceSample
from bvmlib.joint.formula import Formula
from bvmlib.joint.prior import JointPrior
from bvmlib.joint.surface import Surface

# The standard error aimed at, for the log evidence and, in standard deviations, for each mean and
# standard deviation. At the limit of the work, a larger one is accepted.
TARGET, TARGET_BEYOND_TEN, ACCEPTED = 6e-4, 1.5e-3, 5e-3
FIRST_SIZE = 2**10
MANY = 2**15  # enough points for a quantile without a control variate, and to judge a moment
MOST_COORDINATES, MOST_TERMS = 1.1e7, 1e9  # in all points of a round: its memory and its time
SLOW_TERMS = 500  # from here on, a polynomial is quicker than the likelihood
MOST_TRIES = 6  # rounds in which the proposal may move, before the sample grows
MOST_PARETO_K = 0.7


@ignore_fp_errors
def normalise_by_sampling(
    surface: Surface, log_likelihood: Formula, prior: JointPrior, hints: Array
) -> SampledDensity:
    """Normalise `surface`, which is the log of likelihood times prior."""
    rays = safeguards.only_mode(surface, log_likelihood, prior, hints)
    mode, dimension = rays.mode, len(surface.axes)
    target = TARGET if dimension <= 10 else TARGET_BEYOND_TEN
    most = min(MOST_COORDINATES / dimension, max(MOST_TERMS / log_likelihood.work, MANY))
    largest_size = 2 ** int(np.log2(most))

    proposal, cubic, round_ = Proposal(mode.point, mode.frame), Cubic.zero(dimension), 0
    sample = ImportanceSample(surface, proposal, cubic, FIRST_SIZE, round_, None)
    while not np.isnan(sample.efficiency):  # unless no point has any weight
        size = next_size = sample.size
        if sample.efficiency > 1 / 8 or round_ >= MOST_TRIES:  # or the proposal is still far off
            controls = [True, False] if size >= MANY else [True]
            densities = (SampledDensity(sample, c, mode, rays.finite_moments) for c in controls)
            density = min(densities, key=_largest_error)
            error, last = _largest_error(density), size == largest_size
            if error <= (ACCEPTED if last else target) and sample.pareto_k() <= MOST_PARETO_K:
                safeguards.check_what_was_missed(sample, density.log_integral, rays)
                return density
            at_best = error * (size / largest_size) ** 0.5
            if last or size > 2 * MANY and (at_best > ACCEPTED or sample.pareto_k() > 1):
                break
            next_size = min(_next_size(size, error / target, dimension), largest_size)
        if size < MANY or next_size == size:
            proposal, cubic = sample.refit()
        elif heavier := sample.with_heavier_tails():
            proposal = heavier
        else:  # the fit is as good as it gets
            sample.extend(2 * size)
            continue
        slow = prior.slow or not log_likelihood.vectorised or log_likelihood.work >= SLOW_TERMS
        surrogate = (
            sample.best_surrogate(target / 4) if slow and next_size > size else sample.surrogate
        )
        round_ += 1
        sample = ImportanceSample(
            surface, proposal, cubic, min(next_size, max(size, MANY)), round_, surrogate
        )
    raise safeguards.why_uneven(sample)


def _largest_error(density: SampledDensity) -> float:
    """Of the log evidence, and of those means and standard deviations that exist."""
    errors = [density.log_integral.standard_error]
    for (mean, sd), orders in zip(density.moments, density.finite_moments, strict=True):
        if mean is not None and sd is not None:
            errors += [mean.standard_error / sd, sd.standard_error / sd]
        elif density.sample.size <= MANY and orders >= 2:  # too few points to tell
            errors.append(1.0)
    return max(errors)


def _next_size(size: int, excess: float, dimension: int) -> int:
    """A better fit, and Sobol' points, beat the square root law: most of all at first."""
    growth = np.clip(excess**1.8, 2, 2 if size == FIRST_SIZE else 4)
    return 2 ** int(np.ceil(np.log2(max(size * growth, points_to_fit(dimension)))))
