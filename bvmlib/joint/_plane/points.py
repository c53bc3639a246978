"""Weighted points that stand for a density of two parameters, whatever its shape."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from bvmlib._numerics.arrays import Array, blocks, ignore_fp_errors
from bvmlib.joint._plane.integral import integrate_across
from bvmlib.joint._plane.lines import Lines
from bvmlib.joint._plane.marginal import marginal
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import Surface
from bvmlib.joint.weighted import SETS, WeightedPoints

LINES, POINTS_IN_PANEL = 2048, 24
GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread most evenly over [0, 1)


@ignore_fp_errors
def weighted_points(density: Surface, modes: Sequence[Mode]) -> WeightedPoints:
    """Lines at the first parameter's quantiles, and evenly spaced points in their panels."""
    z = np.linspace(-6, 6, LINES)
    all_u = density.axes[0].free(marginal(density, modes, 0).ppf(ndtr(z)))
    found = []

    def collect(u: Array, lines: Lines) -> list[Array]:
        rows, width = lines.panels.rows, (lines.panels.b - lines.panels.a)[:, None]
        number = all_u.searchsorted(u)[rows, None]
        steps = (np.arange(POINTS_IN_PANEL) + number * GOLDEN_RATIO % 1) / POINTS_IN_PANEL
        t = lines.panels.a[:, None] + width * steps
        v = lines.sinh.x(rows, t)
        logs = density(u[rows, None], v) + lines.sinh.log_slope(rows, t)
        share = np.nan_to_num(np.exp(logs - lines.log_integrals[rows, None])) * width
        weights = share / lines.total(share.sum(axis=1))[rows, None] * np.exp(-(z[number] ** 2) / 2)
        sets = (number + np.arange(POINTS_IN_PANEL)) % SETS
        found.append([x[weights > 0] for x in np.broadcast_arrays(u[rows, None], v, weights, sets)])
        return []

    for part in blocks(LINES, 128):
        integrate_across(density, modes, all_u[part], 1e-4, summary=collect)
    u, v, weights, sets = map(np.concatenate, zip(*found, strict=True))
    return WeightedPoints(np.array(density.point(u, v)), weights / weights.sum(), sets)
