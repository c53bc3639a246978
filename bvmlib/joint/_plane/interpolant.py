"""A polynomial in place of a slow log function, where most of its evaluations fall.

A log-likelihood is nearly quadratic around its mode, so a thousand evaluations fix it there to
round-off. After that the cost of an integral no longer grows with the number of observations.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.polynomial.chebyshev import chebval, chebvander
from scipy.linalg import qr

from bvmlib._numerics.arrays import EPS, Array, blocks, ignore_fp_errors
from bvmlib._numerics.chebyshev import NODES, TO_COEFFICIENTS
from bvmlib.joint._plane.modes import transposed
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import LogFunction, Surface

TOLERANCE, FAR_TOLERANCE = 5e-9, 1e-5  # in the logarithm
# Centres and half widths, in standard deviations.
FAR_TILE = (0.0, 40.0)
ONE_TILE, THREE_TILES = (0.0, 13.0), [(0.0, 4.0), (-10.0, 6.0), (10.0, 6.0)]
MOST_RANK = 4


@dataclass(frozen=True)
class Tile:
    """A Chebyshev series in two variables z, on the points centre + frame @ z with |z| <= 1."""

    centre: Array
    inverse_frame: Array
    top: float
    series: Array

    def coordinates(self, free: Array) -> Array:
        """The z of each point, in two rows."""
        return self.inverse_frame @ (free - self.centre).T

    def __call__(self, z: Array) -> Array:
        values = np.empty(z.shape[1])
        for part in blocks(len(values), 4096):
            first, second = (chebvander(z[k, part], self.series.shape[k] - 1) for k in (0, 1))
            values[part] = np.einsum("ij,ij->j", self.series.T @ first.T, second.T)
        return values + self.top


@ignore_fp_errors
def interpolated(surface: Surface, modes: Sequence[Mode]) -> Surface:
    """The same surface, answered from tiles around `modes` wherever a polynomial fits."""
    exact = Surface(surface.log_function, surface.axes, is_density=False)
    points = np.array([mode.point for mode in modes])
    heights = exact.heights(points)

    def fit(mode: Mode, spans: tuple[tuple[float, float], ...], far: bool = False) -> list[Tile]:
        offset, half = np.transpose(spans)
        centre, frame = mode.point + mode.frame @ offset, mode.frame * half
        z = np.stack(np.meshgrid(NODES, NODES, indexing="ij"), axis=-1)
        values = exact.heights(centre + z @ frame.T)
        series = TO_COEFFICIENTS.T @ (values - values.max()) @ TO_COEFFICIENTS
        allowed = TOLERANCE + EPS * abs(values.max())
        if far:  # it serves only beyond the other tiles, where there may be next to no mass
            depth = values.max() - values[abs(z * half).max(axis=-1) > 11].max()
            allowed = min(allowed * np.exp(depth / 2), FAR_TOLERANCE)
        if not max(abs(series[-3:]).sum(axis=1).max(), abs(series[:, -3:]).sum(0).max()) < allowed:
            return []
        rows, columns = (np.max(k, initial=0) + 1 for k in np.nonzero(abs(series) > allowed / 500))
        tile = Tile(centre, np.linalg.inv(frame), values.max(), series[:rows, :columns])
        # A narrow mode may lie between the nodes.
        z = tile.coordinates(points)
        covered = (abs(z) <= 1).all(axis=0)
        return [tile] if (abs(tile(z[:, covered]) - heights[covered]) < 10 * allowed).all() else []

    tiles: list[Tile] = []
    for mode in modes[:4]:
        middle, *around = product(THREE_TILES, repeat=2)
        if whole := fit(mode, (ONE_TILE, ONE_TILE)):
            tiles += whole
            tiles += fit(mode, (FAR_TILE, FAR_TILE), far=True) if len(modes) == 1 else []
        elif core := fit(mode, middle):
            tiles += core + [tile for spans in around for tile in fit(mode, spans)]

    if not tiles and len(modes) == 1:
        if strip := _low_rank(exact, modes[0]):
            return replace(surface, log_function=strip, remembers=True)
        turned, (mode,) = transposed(exact, modes)
        if other := _low_rank(turned, mode):
            return replace(surface, log_function=lambda a, b: other(b, a), remembers=True)

    def log_function(a: Array, b: Array) -> Array:
        logs, left, free = np.empty(len(a)), np.arange(len(a)), exact.free(a, b)
        for tile in tiles:
            z = tile.coordinates(free[left])
            covered = (abs(z) <= 1).all(axis=0)
            if covered.any():
                logs[left[covered]], left = tile(z[:, covered]), left[~covered]
        logs[left] = surface.log_function(a[left], b[left])
        return logs

    return replace(surface, log_function=log_function)


def _low_rank(exact: Surface, mode: Mode) -> LogFunction | None:
    """f(u, v) as a sum of a few f(u, v_k) times polynomials in v, if it is one.

    Laplace's log-likelihood has a kink in u at every observation, but is of this form. Each u then
    costs a few evaluations, once (Townsend and Trefethen, 2013, An extension of Chebfun to two
    dimensions, SIAM Journal on Scientific Computing 35).
    """
    half = mode.spread * [FAR_TILE[1], ONE_TILE[1]]
    u, v = mode.point[:, None] + half[:, None] * [np.sinh(4 * NODES) / np.sinh(4), NODES]
    values = exact(u[:, None], v)
    if not np.isfinite(values).all():
        return None
    allowed = TOLERANCE + 30 * EPS * abs(values).max()
    _, triangle, order = qr(values, pivoting=True)
    pivots = order[abs(np.diag(triangle)) > allowed]
    series = np.linalg.lstsq(values[:, pivots], values)[0] @ TO_COEFFICIENTS
    sizes = abs(values[:, pivots] @ series).max(axis=0)
    if len(pivots) > MOST_RANK or sizes[-3:].sum() > allowed:
        return None
    series = series[:, : np.flatnonzero(sizes > allowed / 100).max(initial=0) + 1]
    known: dict[float, Array] = {}

    def log_function(a: Array, b: Array) -> Array:
        free = exact.free(a, b)
        z = (free - mode.point) / half
        covered = (abs(z) <= 1).all(axis=1)
        distinct, place, count = np.unique(free[covered, 0], False, True, True)
        # A u that is asked for only once or twice is not worth the detour.
        new = [x for x in distinct[count >= len(pivots)].tolist() if x not in known]
        known.update(zip(new, exact(np.array(new)[:, None], v[pivots]), strict=True))
        missing = np.full(len(pivots), np.nan)
        factors = np.reshape([known.get(x, missing) for x in distinct.tolist()], (-1, len(pivots)))
        logs = np.full(len(a), np.nan)
        logs[covered] = (factors[place].T * chebval(z[covered, 1], series.T)).sum(axis=0)
        left = ~np.isfinite(logs)
        logs[left] = exact.log_function(a[left], b[left])
        return logs

    return log_function
