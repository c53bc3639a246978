"""Climb to the local maxima of a surface, in any dimension and at any scale.

Newton's method runs from several starts at once. Each run carries a frame: a basis that it
stretches and turns until the surface looks like -|z|²/2 in the coordinates z. Differences taken
in that frame stay accurate however narrow or slanted the mode is. On a logarithmic axis the
steps are bounded, so extreme values are reached only by going uphill.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from bvmlib._numerics.arrays import Array, Mask, ignore_fp_errors
from bvmlib.joint.surface import MOST_NOISE, Surface

STEP = 0.5  # of a frame: wide enough to step over kinks and round-off
STEP_LENGTHS = np.array([1 / 64, 1 / 8, 1 / 2, 1, 2, 8])  # multiples of Newton's step
LONGEST_LOG_STEP = 4.0  # round-off ruins a formula over some 15 such units: none is skipped
LEAST_GAIN = 1e-6
MOST_STEPS = 300
PATIENCE = 20
AT_EDGE = 16.0  # the curvature assumed where the stencil reaches over an edge: the frame shrinks
NEGLIGIBLE = 21.0  # a mode this far below the largest, in log mass, holds under 1e-9 of the mass
HESSIAN_STEPS = np.array([0.01, 0.02, 0.04])  # of a standard deviation


@dataclass(frozen=True, eq=False)
class Mode:
    """A local maximum, near which the surface is about height - |z|²/2 at point + frame @ z.

    If not `converged`, it is where the search stopped: at an edge, on a ridge, or in round-off.
    """

    point: Array
    frame: Array
    height: float
    converged: bool = True

    @property
    def log_mass(self) -> float:
        """Laplace's estimate of the logarithm of the integral around this mode."""
        return float(self.height + np.linalg.slogdet(np.sqrt(2 * np.pi) * self.frame)[1])

    @property
    def spread(self) -> Array:
        """The standard deviation of each coordinate under that estimate."""
        return np.hypot.reduce(self.frame, axis=1)

    @property
    def inverse_frame(self) -> Array:
        """The matrix that gives z. It is finite even on a ridge, and in very unequal units."""
        return np.linalg.pinv(self.frame / self.spread[:, None], rtol=0) / self.spread

    @property
    def triangular_frame(self) -> Array:
        """The Cholesky factor of the covariance. Unlike `frame`, it is not turned by round-off."""
        upper = np.linalg.qr(self.frame.T).R
        return upper.T * np.sign(np.diag(upper))

    def along(self, u: Array) -> tuple[Array, float]:
        """Its mean and standard deviation of v on the lines at `u`."""
        slope = self.frame[0] @ self.frame[1] / self.spread[0] ** 2
        width = abs(np.linalg.det(self.frame)) / self.spread[0]
        return self.point[1] + slope * (u - self.point[0]), float(width)

    def is_near(self, points: Array) -> Mask:
        """Whether each point lies within one standard deviation."""
        if not self.converged:
            return np.zeros(points.shape[:-1], bool)
        return np.hypot.reduce(np.linalg.solve(self.frame, (points - self.point).T)) < 1

    def includes(self, points: Array, frames: Array) -> Mask:
        """Whether runs with these frames have reached this mode, and not a spike on top of it."""
        wide = np.linalg.slogdet(frames)[1] > np.linalg.slogdet(self.frame)[1] - 3
        return self.is_near(points) & wide


def with_mass(modes: Sequence[Mode]) -> list[Mode]:
    """The converged modes that hold any of the mass, largest first."""
    found = sorted((mode for mode in modes if mode.converged), key=lambda mode: -mode.log_mass)
    return [mode for mode in found if mode.log_mass > found[0].log_mass - NEGLIGIBLE]


def newton_ascent(surface: Surface, points: Array, frames: Array, known: list[Mode]) -> list[Mode]:
    """`known` and the new modes that lie uphill from `points`, highest first."""
    modes = list(known)
    heights, idle = surface.heights(points), np.zeros(len(points))
    at_edge = np.zeros(len(points), bool)
    far = [14 * axis.unit if axis.logarithmic else 1e6 for axis in surface.axes]
    for remaining in reversed(range(MOST_STEPS)):
        going = heights > -np.inf
        for mode in modes:
            going &= ~mode.includes(points, frames)
        if not going.any():
            break
        start, before = points[going], heights[going]
        points, frames, heights, curvatures = _newton_step(surface, start, frames[going])
        noisy = np.asarray((abs(points) > far).any(axis=1))
        if noisy.any():
            noisy[noisy] = surface.noise(points[noisy]) > MOST_NOISE
            points[noisy], heights[noisy] = start[noisy], before[noisy]
        idle = np.where(heights - before < 1e-3, idle[going] + 1, 0)
        fitted = ((curvatures > 1 / 2) & (curvatures < 2)).all(axis=1)
        on_ridge = _thinness(frames) <= 1e-10
        was_at_edge, at_edge = at_edge[going], (curvatures == AT_EDGE).all(axis=1)
        failed = on_ridge | noisy | (remaining == 0)
        # No frame fits a mode that is far from quadratic, so gaining nothing also ends a run.
        done = (fitted & (idle > 0)) | (idle > PATIENCE) | failed
        converged = ~(at_edge | was_at_edge & ~fitted | failed)
        modes += map(Mode, points[done], frames[done], heights[done], converged[done])
        heights[done] = -np.inf
    distinct: list[Mode] = []
    for mode in sorted(modes, key=lambda mode: -mode.height):
        if not any(other.includes(mode.point, mode.frame) for other in distinct):
            distinct.append(mode)
    return distinct


def _thinness(frames: Array) -> Array:
    """The width of each frame beside its length, whatever the units; 0 for one without volume."""
    unit = np.nan_to_num(frames / np.hypot.reduce(frames, axis=2, keepdims=True))
    return np.linalg.svd(unit, compute_uv=False)[:, [0, -1]].prod(axis=1)


def _newton_step(surface: Surface, points: Array, frames: Array) -> tuple[Array, ...]:
    """One step with a line search: new points, frames, heights, and the curvatures."""
    dimension = points.shape[1]
    stencil = points[:, None] + STEP * _stencil(dimension) @ frames.transpose(0, 2, 1)
    around = surface.heights(stencil)
    gradient, hessian = _gradient_and_hessian(around, STEP, dimension)
    at_edge = ~np.isfinite(hessian).all(axis=(1, 2))
    gradient[at_edge], hessian[at_edge] = 0.0, -AT_EDGE * np.eye(dimension)
    curvatures, directions = np.linalg.eigh(-hessian)

    rise = (gradient[:, None] @ directions)[:, 0]
    move = (frames @ directions @ (rise / np.maximum(abs(curvatures), 1e-3))[..., None])[..., 0]
    longest = np.where([axis.logarithmic for axis in surface.axes], LONGEST_LOG_STEP, np.inf)
    room = (longest * np.maximum(abs(points) / 20, 1) / abs(move)).min(axis=1, keepdims=True)
    lengths = STEP_LENGTHS * np.minimum(room / STEP_LENGTHS[-3], 1)
    line = points[:, None] + np.minimum(lengths, room)[..., None] * move[:, None]
    candidates = np.concatenate([stencil, line], axis=1)
    heights = np.concatenate([around, surface.heights(line)], axis=1)
    gains = heights.max(axis=1) > heights[:, 0] + LEAST_GAIN
    best = np.arange(len(points)), np.where(gains, heights.argmax(axis=1), 0)

    frames = frames @ directions * np.clip(abs(curvatures), 1 / 16, 256)[:, None] ** -0.5
    frames /= np.maximum((abs(frames) / longest[:, None]).max(axis=1, keepdims=True), 1)
    return candidates[best], frames, heights[best], curvatures


@cache
def _stencil(dimension: int) -> Array:
    """The origin, then plus and minus: each unit vector, each sum of two, each difference."""
    unit = np.eye(dimension)
    pairs = [[i + sign * j for i, j in combinations(unit, 2)] for sign in (1, -1)]
    half = np.vstack([unit, *pairs])
    return np.vstack([np.zeros(dimension), half, -half])


def _gradient_and_hessian(heights: Array, step: float, dimension: int) -> tuple[Array, Array]:
    """Central differences from the heights at ``step * _stencil``, along the last axis."""
    plus, minus = np.split(heights[..., 1:], 2, axis=-1)
    second = (plus + minus - 2 * heights[..., :1]) / step**2
    of_sums, of_differences = np.split(second[..., dimension:], 2, axis=-1)
    hessian = second[..., :dimension, None] * np.eye(dimension)
    i, j = np.triu_indices(dimension, 1)
    hessian[..., i, j] = hessian[..., j, i] = (of_sums - of_differences) / 4
    return (plus - minus)[..., :dimension] / (2 * step), hessian


@ignore_fp_errors
def mode_and_hessian(surface: Surface, mode: Mode) -> tuple[Array, Array] | None:
    """The maximiser near `mode` and the Hessian there, to many digits, in the user's coordinates.

    None if the surface has no smooth, strict maximum there: Newton's method does not come to
    rest, or the curvature depends on the step with which it is measured.
    """
    point, dimension = mode.point, len(mode.point)
    round_off = np.spacing(abs(mode.height)) + max(np.spacing(abs(point)) / mode.spread)
    for remaining in reversed(range(12)):
        around = point + HESSIAN_STEPS[:, None, None] * _stencil(dimension) @ mode.frame.T
        gradients, hessians = zip(
            *map(_gradient_and_hessian, surface.heights(around), HESSIAN_STEPS, [dimension] * 3),
            strict=True,
        )
        # Richardson's rule removes the error of order step².
        gradient = (4 * gradients[0] - gradients[1]) / 3
        hessian, wider = ((4 * hessians[k] - hessians[k + 1]) / 3 for k in (0, 1))
        if not np.isfinite([hessian, wider]).all() or np.linalg.eigvalsh(-hessian)[0] < 1e-3:
            return None
        move = np.linalg.solve(-hessian, gradient)
        point = point + mode.frame @ move
        # The last step is forgiven the round-off inside the user's formula.
        if np.linalg.norm(move) < (1e-7 if remaining else 2e-6) + 1e3 * round_off:
            break
    else:
        return None
    if abs(wider - hessian).max() > 1e-2 * abs(hessian).max():
        return None
    # Where the gradient vanishes, a Hessian changes coordinates by the Jacobian alone.
    to_frame = np.linalg.inv(surface.slopes(point)[:, None] * mode.frame)
    return np.array(surface.point(*point)), to_frame.T @ hessian @ to_frame
