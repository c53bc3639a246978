"""Normalise likelihood times prior for three or more parameters, or say why not.

The theorem is the algorithm: the posterior is close to a normal distribution around its mode, so
points drawn from that normal need only small corrections to their weights.
"""

import numpy as np

from bvmlib._numerics.arrays import Array, ignore_fp_errors
from bvmlib._numerics.integrand import IntegrationError
from bvmlib.joint import refusals
from bvmlib.joint._sampling.density import SampledDensity
from bvmlib.joint._sampling.proposal import Proposal
from bvmlib.joint._sampling.sample import ImportanceSample
from bvmlib.joint._sampling.search import first_mode, other_modes
from bvmlib.joint._sampling.tails import RADII, Rays, follow_rays
from bvmlib.joint.formula import Formula
from bvmlib.joint.newton import Mode, mode_and_hessian
from bvmlib.joint.prior import JointPrior, narrow_features
from bvmlib.joint.surface import MOST_NOISE, Surface

# The standard error aimed at, for the log evidence and, in standard deviations, for each mean and
# standard deviation. Past the limits on the work, a larger one is accepted.
TARGET, TARGET_BEYOND_TEN, ACCEPTED = 5e-4, 1e-3, 5e-3
FIRST_SIZE, MOST_GROWTH = 2**10, 8
MOST_COORDINATES, MOST_TERMS = 2.2e7, 3e9  # in all points of a round: its memory and its time
MOST_ROUNDS = 14
MOST_PARETO_K = 0.7
NEGLIGIBLE = 1e-3  # a share of the mass and the variance that may be missed


@ignore_fp_errors
def normalise_by_sampling(
    surface: Surface, log_likelihood: Formula, prior: JointPrior, hints: Array
) -> SampledDensity:
    """Normalise `surface`, which is the log of likelihood times prior."""
    mode, rays = _only_mode(surface, hints)
    _refuse_spikes(surface, prior, mode)
    dimension = len(surface.axes)
    target = TARGET if dimension <= 10 else TARGET_BEYOND_TEN
    most = min(MOST_COORDINATES / dimension, max(MOST_TERMS / log_likelihood.terms, 2**14))
    largest_size = 2 ** int(np.log2(most))

    proposal, size = Proposal(mode.point, mode.frame), FIRST_SIZE
    for round_ in range(MOST_ROUNDS):
        sample = ImportanceSample(surface, proposal, size, round_)
        if not sample.effective_size >= 1:
            break
        if sample.effective_size > size / 8 or round_ > 5:  # else the proposal is still far off
            density = SampledDensity(sample, mode)
            error = _largest_error(density)
            last = size == largest_size or round_ == MOST_ROUNDS - 1
            if error <= (ACCEPTED if last else target) and sample.pareto_k() <= MOST_PARETO_K:
                _check_what_was_missed(sample, mode, rays)
                return density
            if last or size >= 2**16 and error * (size / largest_size) ** 0.5 > 2 * ACCEPTED:
                break
            # Sobol' points and a better proposal beat the square root law, but not by much.
            growth = np.clip((error / target) ** 1.6, 2, MOST_GROWTH)
            size = min(size * 2 ** int(np.ceil(np.log2(growth))), largest_size)
            del density
        proposal = sample.better_proposal()
    raise _why_uneven(sample, mode, rays)


def _largest_error(density: SampledDensity) -> float:
    """Of the log evidence, and of those means and standard deviations that exist."""
    errors = [density.sample.log_integral.standard_error]
    for mean, sd in density.moments:
        if mean is not None and sd is not None:
            errors += [mean.standard_error / sd, sd.standard_error / sd]
        elif density.sample.size < 2**16:  # too few points to tell that it does not exist
            errors.append(1.0)
    return max(errors)


def _only_mode(surface: Surface, hints: Array) -> tuple[Mode, Rays]:
    """The mode that holds the mass, and the rays from it."""
    mode = first_mode(surface, hints)
    if mode is None:
        raise refusals.no_mass()
    for _ in range(4):
        rays = follow_rays(surface, mode)
        if level := rays.level(RADII[-1] if mode.converged else RADII[0]):
            raise refusals.level_direction(surface, mode, *level)
        if not mode.converged:
            raise _why_no_mode(surface, mode)
        others = other_modes(surface, mode, np.vstack([hints, rays.rises()]))
        higher = [other for other in others if other.height > mode.height + 1]
        rivals = [other for other in others if other.converged and _matters(other, mode)]
        if not higher and not rivals:
            return mode, rays
        other = (higher or rivals)[0]
        if other.converged and _matters(mode, other) and _matters(other, mode):
            break
        mode, other = other, mode
    if level := rays.level(12):
        raise refusals.level_direction(surface, rays.mode, *level)
    if mode_and_hessian(surface, mode) is None:
        raise refusals.curved_ridge(surface.describe(mode.point), surface.describe(other.point))
    raise refusals.second_mode(surface.describe(mode.point), surface.describe(other.point))


def _matters(other: Mode, main: Mode) -> bool:
    """Whether leaving out the other mode would move a mean or a variance."""
    distance = abs(other.point - main.point) / main.spread
    return bool(np.exp(other.log_mass - main.log_mass) * (1 + distance.max() ** 2) > NEGLIGIBLE)


def _why_no_mode(surface: Surface, stop: Mode) -> IntegrationError:
    around = stop.point + np.multiply.outer([-512, -64, -8, -1, 1, 8, 64, 512], stop.frame.T)
    if surface.noise(stop.point[None])[0] > 20 * MOST_NOISE:
        return refusals.too_noisy()
    if (surface.heights(around) == -np.inf).any():
        return refusals.on_edge_of_likelihood(surface.describe(stop.point))
    return refusals.no_maximum(surface.describe(stop.point))


def _refuse_spikes(surface: Surface, prior: JointPrior, mode: Mode) -> None:
    """A narrow spike or box in the prior is a mode that the sample could miss."""
    for feature in narrow_features(prior, surface, [mode]):
        on, before, after = np.exp(surface.heights(feature) - mode.height)
        width = (abs(feature[2] - feature[1]) / mode.spread).max()
        if on > 2 * max(before, after) and on * width > NEGLIGIBLE:
            raise refusals.second_mode(surface.describe(mode.point), surface.describe(feature[0]))


def _check_what_was_missed(sample: ImportanceSample, mode: Mode, rays: Rays) -> None:
    """Refuse if mass may lie beyond the furthest point, or where the formula gives NaN."""
    offsets = sample.free[np.argpartition(sample.squares, -16)[-16:]] - mode.point
    furthest = np.hypot.reduce(np.linalg.solve(mode.frame, offsets.T)).max()
    if rays.share_beyond(max(furthest, 12)) > 4 * NEGLIGIBLE:
        raise refusals.heavy_tails(None)
    if sample.undefined.any():
        # NaN is harmless beyond an edge towards which the density dies out, as on a simplex.
        outside = sample.free[sample.undefined][:32]
        inside = np.tile(mode.point, (len(outside), 1))
        for _ in range(40):
            middle = (inside + outside) / 2
            defined = ~np.isnan(sample.surface(*middle.T))[:, None]
            inside, outside = np.where(defined, middle, inside), np.where(defined, outside, middle)
        log_drawn = sample.proposal.logpdf(sample.proposal.squared_distances(inside))
        ratios = np.exp(sample.surface.heights(inside) - log_drawn - sample.log_integral)
        if ratios.mean() * sample.undefined.mean() > NEGLIGIBLE / 10:
            raise refusals.undefined()


def _why_uneven(sample: ImportanceSample, mode: Mode, rays: Rays) -> IntegrationError:
    """The refusal when a few points carry the weight."""
    if level := rays.level(12):
        return refusals.level_direction(sample.surface, mode, *level)
    if sample.undefined.mean() > 0.5:
        return refusals.undefined()
    return refusals.heavy_tails(sample.pareto_k() if sample.effective_size >= 1 else None)
