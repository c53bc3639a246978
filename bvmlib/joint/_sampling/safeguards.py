"""Importance sampling sees only where its points fall. These checks look for what it would miss."""

from dataclasses import replace

import numpy as np

from bvmlib._numerics.arrays import Array
from bvmlib._numerics.integrand import IntegrationError
from bvmlib.joint import refusals
from bvmlib.joint._sampling.other_modes import other_modes
from bvmlib.joint._sampling.sample import ImportanceSample
from bvmlib.joint._sampling.search import first_mode
from bvmlib.joint._sampling.tails import RADII, SLOPE_ERROR, Rays, follow_rays
from bvmlib.joint.formula import Formula
from bvmlib.joint.newton import Mode, mode_and_hessian
from bvmlib.joint.plateaus import PlateauScan
from bvmlib.joint.prior import JointPrior, narrow_features
from bvmlib.joint.surface import MOST_NOISE, Surface
from bvmlib.models.formula import LOG_UNDERFLOW

NEGLIGIBLE = 1e-3  # a share of the mass and the variance that may be missed
MOST_MOVES = 8  # from a minor mode to a larger one
FAR = 14.0  # the logarithm of a parameter that has run off to a bound


def only_mode(surface: Surface, log_likelihood: Formula, prior: JointPrior, hints: Array) -> Rays:
    """The rays from the mode that holds the mass."""
    mode = first_mode(surface, hints)
    if mode is None:
        raise refusals.no_mass()
    plateaus = PlateauScan(surface, log_likelihood, prior)
    for _ in range(MOST_MOVES):
        mode = replace(mode, frame=mode.triangular_frame)
        rays = follow_rays(surface, mode)
        _refuse_underflow(surface, log_likelihood, rays)
        if not mode.converged or rays.level():
            raise _why_no_mode(surface, rays)
        others = other_modes(plateaus, mode, np.vstack([hints, rays.rises()]))
        shares = [_share(other, mode) for other in others]
        other = others[np.argmax(shares)] if sum(shares) > NEGLIGIBLE else None
        minor = other and other.converged and _share(mode, other) <= NEGLIGIBLE
        if not minor and len(endless := np.argwhere(rays.slopes > -SLOPE_ERROR)):
            raise refusals.endless(surface.axes[endless[0, 0]], endless[0, 1])
        if other is None:
            _refuse_spikes(surface, prior, mode)
            return rays
        if other.converged and not minor:
            break
        mode, other = other, mode
    assert other
    places = surface.describe(mode.point), surface.describe(other.point)
    strict = mode_and_hessian(surface, mode) or abs(mode.height - other.height) > 0.1
    raise refusals.second_mode(*places) if strict else refusals.curved_ridge(*places)


def _share(other: Mode, main: Mode) -> float:
    """Roughly what the other mode adds to the mass and to a variance, beside the main one."""
    if not other.converged:
        return np.inf if other.height > main.height + 1 else 0.0
    distance = abs(other.point - main.point) / main.spread
    return float(np.exp(other.log_mass - main.log_mass) * (1 + distance.max() ** 2))


def _why_no_mode(surface: Surface, rays: Rays) -> IntegrationError:
    stop, where = rays.mode, surface.describe(rays.mode.point)
    sides = zip(surface.axes, stop.point, strict=True)
    if stop.height > 1e12 or any(
        axis.logarithmic and abs(x) > FAR * axis.unit for axis, x in sides
    ):
        return refusals.keeps_rising(where)
    if stop.spread.max() < 1e6 and surface.noise(stop.point[None] / 4)[0] > 20 * MOST_NOISE:
        return refusals.too_noisy()
    if level := rays.level():
        return refusals.level_direction(surface, stop, *level)
    if (rays.heights[:, 0] == -np.inf).any():
        return refusals.on_edge(where)
    return refusals.keeps_rising(where)


def _refuse_underflow(surface: Surface, log_likelihood: Formula, rays: Rays) -> None:
    """A likelihood computed as log(product) ends at -745, which can cut off its tails."""
    (top,) = log_likelihood(*surface.point(*rays.mode.point[:, None]))
    ends_all_round = (rays.heights[:, RADII >= 12] == -np.inf).all()
    if ends_all_round and 0 < top - LOG_UNDERFLOW[0] < 20 + len(surface.axes):
        raise refusals.underflow()


def _refuse_spikes(surface: Surface, prior: JointPrior, mode: Mode) -> None:
    """A narrow spike or box in the prior is a mode that the sample could miss."""
    for feature in narrow_features(prior, surface, [mode]):
        on, before, after = np.exp(surface.heights(feature) - mode.height)
        width = (abs(feature[2] - feature[1]) / mode.spread).max()
        if width < 1 and on > 2 * max(before, after) and on * width > NEGLIGIBLE:
            raise refusals.second_mode(surface.describe(mode.point), surface.describe(feature[0]))


def check_what_was_missed(sample: ImportanceSample, log_integral: float, rays: Rays) -> None:
    """Refuse if mass may lie beyond the furthest point, or where the formula gives NaN."""
    proposal, mode = sample.proposal, rays.mode
    offsets = proposal.free(sample.z[np.argpartition(sample.log_drawn, 16)[:16]]) - mode.point
    furthest = np.hypot.reduce(mode.inverse_frame @ offsets.T).max()
    if rays.share_beyond(max(furthest, 12)) > 4 * NEGLIGIBLE:
        raise refusals.heavy_tails(None)
    if not sample.undefined.any():
        return
    # NaN is harmless beyond an edge towards which the density dies out, as on a simplex.
    outside = proposal.free(sample.z[sample.undefined][:32])
    inside = np.tile(mode.point, (len(outside), 1))
    for _ in range(40):
        middle = (inside + outside) / 2
        defined = ~np.isnan(sample.surface(*middle.T))[:, None]
        inside, outside = np.where(defined, middle, inside), np.where(defined, outside, middle)
    log_drawn = proposal.logpdf(proposal.z(inside)) - proposal.log_volume
    ratios = np.exp(sample.surface.heights(inside) - log_drawn - log_integral)
    if ratios.mean() * sample.undefined.mean() > NEGLIGIBLE / 10:
        raise refusals.undefined()


def why_uneven(sample: ImportanceSample) -> IntegrationError:
    """The refusal when a few points carry the weight."""
    if np.isnan(sample.efficiency) or sample.undefined.mean() > 0.5:
        return refusals.undefined()
    return refusals.heavy_tails(sample.pareto_k())
