"""Follow rays out from the mode, to see what lies beyond the reach of a sample."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from bvmlib._numerics.arrays import Array
from bvmlib.joint._sampling.proposal import standard_normals
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import Surface

RADII = 3 * 2.0 ** np.arange(14)  # in standard deviations
RANDOM_RAYS = 16
HOPELESS = 300.0  # a ray ends this far below the mode
LEVEL = 0.5  # a ray is level if it stays within this of the mode for 12 standard deviations


@dataclass(frozen=True, eq=False)
class Rays:
    """Opposite rays are half the list apart. In each half the random ones come first."""

    mode: Mode
    directions: Array  # in free coordinates, of length 1 in the mode's frame
    heights: Array  # above the mode, at RADII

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
    return Rays(mode, directions, heights)
