"""The control variate: a normal density times 1 + a cubic, the skew correction of Chapter 8.

The cubic is a sum of third Hermite polynomials. These are orthogonal to all of lower degree, so
the correction leaves the mass, the mean and the covariance of the normal as they are.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from bvmlib._numerics.arrays import BLOCK, Array, Indices, blocks
from bvmlib.joint._sampling.proposal import standard_normals
from bvmlib.joint.weighted import SETS

FITTING_STEPS = 2  # stopping early keeps the fit from following noise


@dataclass(frozen=True, eq=False)
class Cubic:
    """The polynomial sum of K[a, b, c] He(z_a, z_b, z_c), for a symmetric K."""

    coefficients: Array

    @classmethod
    def zero(cls, dimension: int) -> "Cubic":
        """No correction."""
        return cls(np.zeros((dimension,) * 3))

    def __call__(self, z: Array) -> Array:
        k, d = self.coefficients, z.shape[1]
        values = z @ (-3 * np.einsum("abb->a", k))
        # Equal terms are gathered in the one with a <= b <= c, which saves most of the work.
        gathered = np.bincount(_sorted_index(d), k.ravel(), d**3).reshape(k.shape)
        for part in blocks(len(z), BLOCK // d) if k.any() else ():
            x = z[part].T.copy()
            for a in range(d):
                values[part] += x[a] * np.einsum("bn,bn->n", gathered[a, a:, a:] @ x[a:], x[a:])
        return values

    def fitted(self, z: Array, normal: Array, weights: Array) -> "Cubic":
        """A few steps nearer to the least-squares fit of ``normal * (1 + cubic)`` to `weights`."""
        from scipy.sparse.linalg import LinearOperator, lsqr

        shape, d = self.coefficients.shape, z.shape[1]

        def correction(k: Array) -> Array:
            return normal * Cubic(k.reshape(shape))(z)

        def adjoint(residuals: Array) -> Array:
            cubes = _third_moments(z, normal * residuals)
            trace = np.multiply.outer((normal * residuals) @ z, np.eye(d))
            return (cubes - trace - trace.transpose(1, 0, 2) - trace.transpose(1, 2, 0)).ravel()

        operator = LinearOperator((len(z), d**3), correction, adjoint, dtype=float)
        fit = lsqr(operator, weights - normal, iter_lim=FITTING_STEPS, x0=self.coefficients.ravel())
        return Cubic(fit[0].reshape(shape))

    def along(self, direction: Array, size: int) -> tuple[Array, Array]:
        """The values of ``direction @ z``, and their weights under the corrected normal.

        Each set of them is a trapezoidal rule. `direction` has length 1.
        """
        t = np.linspace(-8, 8, size)
        skew = self.coefficients @ direction @ direction @ direction
        weights = np.exp(-(t**2) / 2) * (1 + skew * (t**3 - 3 * t))
        return t, weights / weights.sum()

    def weighted_normals(self, size: int) -> tuple[Array, Array, Array]:
        """Points z, weights that stand for the corrected normal, and the cubic at the points."""
        z = _symmetric_normals(size, len(self.coefficients))
        values = np.outer([1, -1], self(z[: size // 2])).ravel()
        weights = 1 + values
        for k in range(SETS):  # take out the linear part that the cubic has on these points only
            weights[k::SETS] -= z[k::SETS] @ (values[k::SETS] @ z[k::SETS]) * SETS / size
        return z, weights / size, values


def points_to_fit(dimension: int) -> int:
    """A cubic has about d³/6 coefficients, and each needs a few points."""
    return dimension**3 // 3


def _third_moments(z: Array, weights: Array) -> Array:
    """The weighted sums of z_a z_b z_c."""
    d = z.shape[1]
    sums = np.zeros((d, d, d))
    for part in blocks(len(z), BLOCK // d):
        x = z[part].T.copy()
        for a in range(d):
            sums[a, a:, a:] += (x[a:] * (x[a] * weights[part])) @ x[a:].T
    return sums.ravel()[_sorted_index(d)].reshape(sums.shape)


@cache
def _sorted_index(d: int) -> Indices:
    """For each (a, b, c), the flat index of those three in increasing order."""
    return np.ravel_multi_index(tuple(np.sort(np.indices((d, d, d)), axis=0)), (d, d, d)).ravel()


@lru_cache(maxsize=4)
def _symmetric_normals(size: int, dimension: int) -> Array:
    """Standard normal points, then their opposites, moved so that each set has covariance 1."""
    half = np.empty((size // 2, dimension))
    for k in range(SETS):
        z = standard_normals(size // 2 // SETS, dimension, k)
        half[k::SETS] = z @ np.linalg.inv(np.linalg.cholesky(z.T @ z / len(z))).T
    return np.vstack([half, -half])
