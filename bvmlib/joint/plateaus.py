"""Look for narrow modes along those axes on which the likelihood levels off.

Such a parameter is a position or a frequency: of a spectral line, a cluster or a wave. Away from
where it fits it hardly matters, so no slope leads there.
"""

from dataclasses import dataclass, replace

import numpy as np

from bvmlib._numerics.arrays import Array
from bvmlib.joint.formula import Formula
from bvmlib.joint.newton import LONGEST_LOG_STEP, Mode, newton_ascent
from bvmlib.joint.prior import JointPrior
from bvmlib.joint.surface import Surface

DOUBLINGS = 2.0 ** np.arange(-13, 1)
FURTHEST = 25_000  # standard deviations
LEAST_FALL = 0.5  # of the log-likelihood at each doubling of the distance, or it levels off
RULED_OUT = 300.0  # a line ends where the log prior has fallen this far
BOX = 7.0  # in logits: all of an interval but a thousandth at each end
COARSE, FINE, FINEST = 2**7, 2**10, 2**14  # points on a line
LINE_TERMS = 8e6  # the work spent on a fine line
FLAT = 1e-8
PEAKS, DIPS = 8, 4  # a dip is a peak for the other sign of an amplitude


@dataclass(frozen=True)
class PlateauScan:
    """`surface` is the log of likelihood times prior."""

    surface: Surface
    log_likelihood: Formula
    prior: JointPrior

    def modes(self, mode: Mode, known: list[Mode]) -> list[Mode]:
        """`known`, and the modes above the turning points of the lines through `mode`."""
        reaches = np.array([self._reach(mode, k) for k in range(len(mode.point))])
        # Beside the mode, since at an amplitude of exactly 0 no position fits better than another.
        base = mode.point + np.minimum(mode.spread, reaches / 4)
        for k, reach in enumerate(reaches):
            if reach and len(starts := self._turns(base, k, reach)):
                # Narrow along the line, so that the other parameters adapt before this one moves.
                frame = mode.frame * np.where(np.arange(len(base)) == k, 1e-3, 1)[:, None]
                known = newton_ascent(self.surface, starts, np.array([frame] * len(starts)), known)
        return known

    def _reach(self, mode: Mode, k: int) -> float:
        """How far the prior lets a plateau run along axis k; 0 if the likelihood falls steadily."""
        axis, sd = self.surface.axes[k], mode.spread[k]
        furthest = LONGEST_LOG_STEP * axis.unit if axis.logarithmic else np.inf
        distances = DOUBLINGS * min(FURTHEST * sd, furthest)
        distances = distances[distances >= min(2 * sd, distances[-2])]
        line = _line(mode.point, k, mode.point[k] + np.outer([-1, 1], distances))
        likelihood, prior = self._logs(line)
        if not (np.diff(likelihood) > -LEAST_FALL).any():
            return 0.0
        return float(distances[prior.max(axis=0) >= prior.max() - RULED_OUT].max())

    def _turns(self, base: Array, k: int, reach: float) -> Array:
        """The highest peaks and the deepest dips of the likelihood along axis k."""
        axis, formula = self.surface.axes[k], self.log_likelihood
        fine = np.clip(LINE_TERMS / formula.work, FINE, FINEST) if formula.vectorised else FINE
        for size in (COARSE, int(fine)):
            t = np.linspace(-1, 1, size)
            around = base[k] + reach * np.sinh(4 * t) / np.sinh(4)
            line = _line(base, k, BOX * t if np.isfinite(axis.high - axis.low) else around)
            likelihood, prior = self._logs(line)
            rises = np.where(np.isfinite(steps := np.diff(likelihood)), steps, np.nan)
            peaks = 1 + np.flatnonzero((rises[:-1] > FLAT) & (rises[1:] < FLAT))
            dips = 1 + np.flatnonzero((rises[:-1] < -FLAT) & (rises[1:] > FLAT))
            if not len(dips) and not (abs(rises) <= FLAT).any():
                break  # one smooth hill, as for a t's degrees of freedom
        # Round-off on a plateau has peaks too, but they do not stand out.
        stands_out = abs(likelihood - np.ma.median(np.ma.masked_invalid(likelihood))) > LEAST_FALL
        peaks, dips = peaks[stands_out[peaks]], dips[stands_out[dips]]
        peaks = peaks[np.argsort(-(likelihood + prior)[peaks])[:PEAKS]]
        return line[np.r_[peaks, dips[np.argsort((likelihood - prior)[dips])[:DIPS]]]]

    def _logs(self, points: Array) -> tuple[Array, Array]:
        """The log-likelihood, which is not asked where the prior is zero, and the log prior."""
        prior = replace(self.surface, log_function=self.prior.logpdf).heights(points)
        return self.surface.heights(points) - prior, prior


def _line(point: Array, k: int, along: Array) -> Array:
    """The point, with these values for coordinate k."""
    return np.where(np.arange(len(point)) == k, along[..., None], point)
