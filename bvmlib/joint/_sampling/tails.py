"""Follow rays out from the mode, to see what lies beyond the reach of a sample."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from bvmlib._numerics.arrays import Array, Indices
from bvmlib.joint._sampling.proposal import standard_normals
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import Surface

RADII = 3 * 2.0 ** np.arange(14)  # in standard deviations
RANDOM_RAYS = 16
LOG_DISTANCES = np.array([4.0, 8, 13, 17, 18])
SLOPE_ERROR = 0.02
HOPELESS = 300.0  # a ray ends this far below the mode
LEVEL = 0.5  # a ray is level if it stays within this of the mode for 12 standard deviations


@dataclass(frozen=True, eq=False)
class Rays:
    """Opposite rays are half the list apart. In each half the random ones come first."""

    mode: Mode
    directions: Array  # in free coordinates, of length 1 in the mode's frame
    heights: Array  # above the mode, at RADII
    slopes: Array  # for each axis: see `_far_slopes`
    finite_moments: Indices  # for each parameter, the highest order up to 3 that may be finite

    def rises(self) -> Array:
        """The points at which a ray climbs again."""
        ray, k = np.nonzero(np.diff(self.heights) > 0.1)
        best = np.argsort(-self.heights[ray, k + 1])[:4]
        return self.mode.point + RADII[k[best] + 1, None] * self.directions[ray[best]]

    def level(self) -> tuple[Array, bool] | None:
        """A direction in which the surface does not fall, and whether the opposite is one too."""
        reach = (abs(self.heights) < LEVEL).cumprod(axis=1).sum(axis=1)
        ray = reach.argmax()
        # If the search stalled, its frame may have shrunk until every direction looks level.
        falls = (self.heights[:, :3] < -2) & (self.heights[:, :3] > -np.inf)
        if reach[ray] < (3 if self.mode.converged else 1) or not falls.any():
            return None
        return self.directions[ray], bool(reach[ray - len(reach) // 2] >= max(reach[ray] - 1, 1))

    def share_beyond(self, radius: float) -> float:
        """Roughly what lies further out, of the mass and the variance together."""
        d = len(self.mode.point)
        random = self.heights.reshape(2, -1, len(RADII))[:, :RANDOM_RAYS]
        # Shells that double in size, beside the integral of the mode's parabola.
        log_shells = d * np.log(RADII) - (d / 2 - 1) * np.log(2) - gammaln(d / 2)
        shares = np.exp(random + log_shells).mean(axis=(0, 1)) * np.log(2) * (1 + RADII**2 / d)
        return float(shares[radius < RADII].sum())


def follow_rays(surface: Surface, mode: Mode) -> Rays:
    """In random directions, along the axes and the longest principal axes, and from the origin."""
    dimension, inverse = len(mode.point), mode.inverse_frame
    # In units of each parameter's spread with the others held fixed, a ridge is the longest axis.
    principal = np.linalg.svd(mode.frame * np.hypot.reduce(inverse)[:, None])[2][:2]
    special = np.vstack([np.eye(dimension), mode.point + 1e-300]) @ inverse.T
    z = np.vstack([standard_normals(RANDOM_RAYS, dimension, 2), principal, special])
    z /= np.hypot.reduce(z, axis=1, keepdims=True)
    directions = np.vstack([z, -z]) @ mode.frame.T
    heights = np.full((len(directions), len(RADII)), -np.inf)
    going = np.ones(len(directions), bool)
    for k, radius in enumerate(RADII):
        heights[going, k] = surface.heights(mode.point + radius * directions[going]) - mode.height
        going &= heights[:, k] > -HOPELESS
    slopes = _far_slopes(surface, mode)
    # Towards an infinite bound, each power of the parameter adds 1 to the slope.
    is_power = [[np.isinf(x) and not a.exponent for x in (a.low, a.high)] for a in surface.axes]
    orders = np.where(is_power, np.ceil(-slopes - SLOPE_ERROR) - 1, 3).min(axis=1).clip(0, 3)
    return Rays(mode, directions, heights, slopes, orders.astype(np.intp))


def _far_slopes(surface: Surface, mode: Mode) -> Array:
    """How the log density of the log distance ends, down and up each axis; -inf if it dies out.

    A likelihood can level off far below its maximum, as the negative binomial's does at the
    Poisson. No point falls there, yet the mass or a moment may be infinite.
    """
    dimension = len(mode.point)
    directions = np.stack([-np.eye(dimension), np.eye(dimension)], axis=1).reshape(-1, dimension)
    logarithmic = np.repeat([axis.logarithmic for axis in surface.axes], 2)
    unit = np.repeat([axis.unit for axis in surface.axes], 2)
    heights = np.full((len(directions), len(LOG_DISTANCES)), -np.inf)
    going = np.ones(len(directions), bool)
    for k, u in enumerate(LOG_DISTANCES):
        offsets = np.where(logarithmic, unit * u, mode.spread.repeat(2) * np.exp(u))[:, None]
        heights[going, k] = surface.heights(mode.point + (offsets * directions)[going])
        going &= heights[:, k] > mode.height - HOPELESS
    slopes = (heights[:, -1] - heights[:, -2]) / np.diff(LOG_DISTANCES[-2:]) + ~logarithmic
    return np.where(going, slopes, -np.inf).reshape(dimension, 2)
