"""Integrate likelihood times prior over two parameters, or say why that cannot be trusted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bvmlib._numerics.arrays import Array, ignore_fp_errors
from bvmlib.joint import refusals
from bvmlib.joint._plane.density import PlaneDensity
from bvmlib.joint._plane.integral import TOLERANCE, conditional_modes, integrate_plane, too_rough
from bvmlib.joint._plane.interpolant import interpolated
from bvmlib.joint._plane.lines import Lines
from bvmlib.joint._plane.modes import MOST_MODES, search_modes, transposed
from bvmlib.joint._plane.window import find_window
from bvmlib.joint.formula import Formula
from bvmlib.joint.newton import Mode, newton_ascent, with_mass
from bvmlib.joint.plateaus import PlateauScan
from bvmlib.joint.prior import JointPrior, narrow_features
from bvmlib.joint.surface import MOST_NOISE, Surface


@ignore_fp_errors
def normalise_plane(
    surface: Surface, log_likelihood: Formula, prior: JointPrior, hints: Array
) -> PlaneDensity:
    """Normalise `surface`, which is the log of likelihood times prior."""
    modes = _modes_with_mass(surface, log_likelihood, prior, hints)
    surface, modes = _with_narrow_features(surface, prior, modes)
    surface = _made_quick(surface, log_likelihood, prior, modes)
    window = find_window(surface, modes)
    if window.open_tails:
        raise refusals.why_open(window.open_tails, surface)
    surface = surface.within(window.ends)
    surface, log_evidence = _checked_integral(surface, modes)
    return PlaneDensity(surface, modes, log_evidence)


def _modes_with_mass(
    surface: Surface, log_likelihood: Formula, prior: JointPrior, hints: Array
) -> list[Mode]:
    found = search_modes(surface, hints, PlateauScan(surface, log_likelihood, prior))
    if not found:
        raise refusals.no_mass()
    if not found[0].converged:
        found[0] = _on_edge_of_prior(surface, prior, found[0], with_mass(found))
    modes = with_mass(found)
    if len(modes) > MOST_MODES:
        raise refusals.too_many_modes()
    return modes


def _on_edge_of_prior(surface: Surface, prior: JointPrior, stop: Mode, lower: list[Mode]) -> Mode:
    """The mode where the search stopped, if that is because the prior ends there."""
    where = surface.describe(stop.point)
    turns = np.exp(2j * np.pi * np.arange(12) / 12) * np.array([[1], [8], [64], [512]])
    around = stop.point + np.column_stack([turns.real.ravel(), turns.imag.ravel()]) @ stop.frame.T
    reach = np.array([axis.reach for axis in surface.axes])
    around = around[((around > reach[:, 0]) & (around < reach[:, 1])).all(axis=1)]
    around = around[(abs(around - stop.point) < 1 + abs(stop.point) / 10).all(axis=1)]
    outside, logs = prior.logpdf(*surface.point(*around.T)) == -np.inf, surface(*around.T)
    if np.isnan(logs).any():
        raise refusals.undefined()
    if (logs[~outside] == -np.inf).any():
        raise refusals.on_edge_of_likelihood(where)
    if not outside.any():
        if surface.noise(stop.point[None])[0] > 20 * MOST_NOISE:
            # Round-off may only crown the far end of a level stretch, which is then the cause.
            tails = find_window(surface, lower).open_tails if lower else []
            raise refusals.why_open(tails, surface) if tails else too_rough()
        raise refusals.no_maximum(where)
    # Newton's method cannot follow an edge; maximising over each parameter in turn can.
    mode = replace(stop, frame=np.diag(1e-3 * (abs(stop.point) + 1e-3)), converged=True)
    for _ in range(6):
        (v,), (width,) = conditional_modes(surface, [mode], mode.point[:1]).main()
        point = np.array([mode.point[0], v])
        mode = Mode(point, np.diag([mode.spread[0], width]), float(surface.heights(point)))
        surface, (mode,) = transposed(surface, [mode])
    return mode


def _with_narrow_features(
    surface: Surface, prior: JointPrior, modes: list[Mode]
) -> tuple[Surface, list[Mode]]:
    """Make panels meet at the prior's spikes, boxes and jumps, and add the modes on them."""
    features = narrow_features(prior, surface, modes)
    spots, moves = features[:, 0], np.ptp(features, axis=1) > 0
    breakpoints = [tuple(np.unique(features[moves[:, k], :, k])) for k in (0, 1)]
    axes = tuple(replace(a, breakpoints=x) for a, x in zip(surface.axes, breakpoints, strict=True))
    surface, frames = (
        replace(surface, axes=axes),
        np.tile(modes[0].frame / 1000, (len(spots), 1, 1)),
    )
    return surface, with_mass(newton_ascent(surface, spots, frames, modes))


def _made_quick(
    surface: Surface, log_likelihood: Formula, prior: JointPrior, modes: Sequence[Mode]
) -> Surface:
    """Interpolate what is slow, but never a prior with narrow features."""
    if not any(axis.breakpoints for axis in surface.axes):
        return interpolated(surface, modes) if log_likelihood.slow or prior.slow else surface
    if not log_likelihood.slow:
        return surface
    quick = interpolated(Surface(log_likelihood, surface.axes), modes)
    return replace(quick, log_function=lambda a, b: quick.log_function(a, b) + prior.logpdf(a, b))


def _checked_integral(surface: Surface, modes: Sequence[Mode]) -> tuple[Surface, float]:
    """The log integral, once both orders of integration find the same mass in the same place."""
    for winding in [True] if _winds(surface, modes) else [False, True]:
        surface = replace(surface, winding=winding)
        value, balance = _in_one_order(surface, modes)
        other, other_balance = _in_one_order(*transposed(surface, modes))
        if max(abs(value - other), *abs(balance - other_balance[::-1])) <= 2 * refusals.MOST_ERROR:
            return surface, value
    raise refusals.orders_disagree(surface.axes)


def _winds(surface: Surface, modes: Sequence[Mode]) -> bool:
    """Whether some line parallel to an axis has a second mode."""
    surface = replace(surface, winding=True)
    for _ in surface.axes:
        u = modes[0].point[0] + modes[0].spread[0] * np.linspace(-6, 6, 9)
        if (np.bincount(conditional_modes(surface, modes, u).rows) > 1).any():
            return True
        surface, modes = transposed(surface, modes)
    return False


def _in_one_order(surface: Surface, modes: Sequence[Mode]) -> tuple[float, Array]:
    """The log integral, and a bounded measure of where its mass lies in each coordinate."""
    main = modes[0]

    def balance(u: Array, lines: Lines) -> list[Array]:
        y, z = ((x - main.point[k]) / (4 * main.spread[k]) for k, x in enumerate((u, lines.x)))
        return [np.arctan(y), lines.average(np.arctan(z))]

    integral = integrate_plane(surface, modes, TOLERANCE, balance)
    refusals.check_accuracy(integral)
    return integral.log_value, integral.averages
