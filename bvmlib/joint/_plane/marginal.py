"""The marginal of one of two parameters, as a one-parameter distribution."""

from collections.abc import Sequence

import numpy as np

from bvmlib._numerics.adaptive import interpolate, refine
from bvmlib._numerics.arrays import ONE_ROW, Array, Indices, Mask, ignore_fp_errors
from bvmlib._numerics.chebyshev import NODES
from bvmlib._numerics.panels import ROUGH, Panels, fit_panels
from bvmlib.bayes.distribution import Distribution
from bvmlib.bayes.normalise import normalise, normalise_near
from bvmlib.joint._plane.integral import LOG_INTEGRAL, integrate_across, outer_line
from bvmlib.joint._plane.lines import CORE, MOST_PANELS
from bvmlib.joint._plane.modes import transposed
from bvmlib.joint._plane.window import find_window
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import Surface

TOLERANCE = 1e-8
DEPTH = 95.0  # the tails are followed down to a probability of exp(-DEPTH)
FLOOR = -1000.0  # in place of -inf, which no polynomial fits
TAIL_TOLERANCE = 1e-5  # in the logarithm, where the mass is negligible


@ignore_fp_errors
def marginal(density: Surface, modes: Sequence[Mode], which: int) -> Distribution:
    """The distribution of parameter `which`: a piecewise polynomial, then power laws."""
    if which == 1:
        density, modes = transposed(density, modes)
    window = find_window(density, modes, DEPTH, most_noise=1e-4)
    density = density.within(np.array([window.ends[0], window.wider[1]]))
    axis, (sinh, first_edges) = density.axes[0], outer_line(density, modes)

    def log_mass(t: Array, depth: float) -> Array:
        u = sinh.x(ONE_ROW, t.reshape(1, -1))[0]
        logs = integrate_across(density, modes, u, TOLERANCE, depth)[:, LOG_INTEGRAL]
        return np.fmax(logs.reshape(t.shape) + sinh.log_slope(ONE_ROW, t), FLOOR)

    def sample(_: Indices, t: Array) -> Array:
        return log_mass(t, -FLOOR)

    def too_coarse(panels: Panels) -> Mask:
        width, top = panels.b - panels.a, panels.values.max(axis=1)
        matters = (panels.roughness * np.exp(top) * width > TOLERANCE) & (width > 1e-12)
        in_tail = (panels.roughness > TAIL_TOLERANCE) & (top > -DEPTH)
        in_tail &= width > np.maximum(abs(panels.a), CORE) / 20
        return (matters | in_tail) & (len(width) < 2 * MOST_PANELS)

    # Each tail is fitted up to the first of these points beyond its last mass.
    steps = CORE + 0.18 * np.arange(120) if axis.bounded else CORE * 1.2 ** np.arange(30)
    probes = np.unique(np.clip(np.r_[-steps, first_edges[0], steps], *sinh.limits[0]))
    has_mass = np.flatnonzero(log_mass(probes[None], -np.inf)[0] > -DEPTH)
    ends = probes[np.clip(has_mass[[0, -1]] + [-1, 1], 0, len(probes) - 1)]
    doubling = np.outer([-CORE, CORE], 2.0 ** np.arange(9)).ravel()
    edges = np.unique(np.clip(np.r_[first_edges[0], doubling], *ends))
    rows = ONE_ROW.repeat(len(edges) - 1)
    panels = refine(sample, fit_panels(sample, rows, edges[:-1], edges[1:]), too_coarse)
    # Where the fit is still rough a polynomial would overshoot, and a straight line cannot.
    rough = panels.roughness > ROUGH
    panels.values[rough] = panels.values[rough][:, [0, -1]] @ np.array([1 - NODES, 1 + NODES]) / 2
    panels.values[rough & (panels.values.min(axis=1) <= FLOOR)] = FLOOR  # at a jump to zero

    def fitted(t: Array) -> Array:
        return interpolate(panels, t) - sinh.log_slope(ONE_ROW, t)[0]

    def straight(t: Array) -> Array:
        """A coordinate in which a power law is a straight line."""
        return sinh.scale * np.sinh(t) if axis.bounded else t

    inner = ends - np.sign(ends) * np.minimum(0.2 if axis.bounded else 2.0, abs(ends) / 4)
    slopes = (fitted(ends) - fitted(inner)) / (straight(ends) - straight(inner))
    # Whether a moment exists turns on the exact exponent, which is nearly always a round number.
    slopes = np.where(abs(slopes - slopes.round(1)) < 2e-3, slopes.round(1), slopes)

    def log_density(a: Array) -> Array:
        u = axis.free(np.ravel(a))
        t = sinh.t(ONE_ROW, u)[0]
        within = np.clip(t, *ends)
        fall = np.where(t < 0, *slopes) * (straight(t) - straight(within))
        # A tail that does not fall has ended on the floor.
        fall = np.where(t == within, 0, np.where(fall < 0, fall, -np.inf))
        logs = fitted(within)
        logs[logs < 0.9 * FLOOR] = -np.inf
        return (logs + fall - axis.log_slope(u)).reshape(np.shape(a))

    near = axis.value(np.array([mode.point[0] for mode in modes]))
    if not axis.breakpoints:  # the prior has no narrow feature, so no dense search is needed
        return normalise_near(log_density, (axis.low, axis.high), near)
    kinks = axis.value(sinh.x(ONE_ROW, np.union1d(panels.a, panels.b))[0])
    return normalise(log_density, (axis.low, axis.high), near=near, kinks=kinks)
