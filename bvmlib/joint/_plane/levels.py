"""Integrals over the set where a surface lies above a second one."""

from collections.abc import Sequence

import numpy as np

from bvmlib._numerics.arrays import Array, Indices
from bvmlib._numerics.roots import find_roots
from bvmlib.joint._plane.integral import integrate_plane
from bvmlib.joint._plane.lines import WEIGHTS, Lines
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import LogFunction, Surface

KINK_TOLERANCE = 5e-7


def mass_above_level(
    surface: Surface,
    modes: Sequence[Mode],
    level: LogFunction,
    rival: LogFunction | None = None,
    tolerance: float = KINK_TOLERANCE,
) -> float:
    """The fraction of the integral that comes from where the surface lies above `level(u, v)`.

    `rival(u, v)` is the log of the integral of exp(level) up to v. If it is given, only the
    excess of exp(surface) over exp(level) counts.
    """

    def summary(u: Array, lines: Lines) -> list[Array]:
        return [_share_above(surface, level, u, lines, rival)]

    return float(integrate_plane(surface, modes, tolerance, summary, kinked=True).averages[0])


def _share_above(
    surface: Surface, level: LogFunction, u: Array, lines: Lines, rival: LogFunction | None
) -> Array:
    """That fraction on each line."""
    u = u[lines.panels.rows]
    gap = lines.logs - level(u[:, None], lines.x)
    above = gap > 0
    panel, node = np.nonzero(np.diff(above))
    crossing = find_roots(
        lambda k, v: surface(u[panel[k]], v) - level(u[panel[k]], v),
        lines.x[panel, node],
        lines.x[panel, node + 1],
        gap[panel, node],
        gap[panel, node + 1],
        tolerance=1e-6,
    )
    # A stretch above the level adds the antiderivative at its end, less that at its start.
    sign = np.where(above[panel, node], 1.0, -1.0)
    shares = above[:, -1] * (lines.shares @ WEIGHTS)
    np.add.at(shares, panel, sign * lines.share_before(panel, crossing))
    if rival is not None:

        def rival_before(panel: Indices, v: Array) -> Array:
            return np.exp(rival(u[panel], v) - lines.log_integrals[lines.panels.rows[panel]])

        for end, direction in ((0, -1), (-1, 1)):
            inside = np.flatnonzero(above[:, end])
            shares[inside] -= direction * rival_before(inside, lines.x[inside, end])
        np.add.at(shares, panel, -sign * rival_before(panel, crossing))
    return np.clip(np.nan_to_num(lines.total(shares)), 0, 1)
