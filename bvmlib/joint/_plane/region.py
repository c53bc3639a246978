"""The probability of a highest-density region of two parameters, and its inverse."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from bvmlib.joint._plane.levels import KINK_TOLERANCE, mass_above_level
from bvmlib.joint._plane.modes import transposed
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import Surface
from bvmlib.messages import translate

MOST_STEPS = 20
ROUGH_TOLERANCE = 2e-4


def mass_above(
    density: Surface, modes: Sequence[Mode], log_height: float, tolerance: float = KINK_TOLERANCE
) -> float:
    """The probability of the set where the log density of (a, b) exceeds `log_height`."""
    if log_height == -np.inf:
        return 1.0
    # Lines that cross one piece of the region are much cheaper than lines that cross them all.
    apart = np.ptp([mode.point for mode in modes], axis=0) / modes[0].spread
    if apart[1] > apart[0]:
        density, modes = transposed(density, modes)
    return mass_above_level(
        density, modes, lambda u, v: log_height + density.log_jacobian(u, v), tolerance=tolerance
    )


def log_threshold(density: Surface, modes: Sequence[Mode], level: float) -> float:
    """The log density above which lies probability `level`."""
    from scipy.optimize import brentq

    @cache
    def surplus(log_height: float, tolerance: float) -> float:
        # Under a normal density the mass left out is proportional to the height, so that this
        # function is then a straight line of slope one.
        left_out = max(1 - mass_above(density, modes, log_height, tolerance), 1e-300)
        # Closer than the integral's own error counts as a root.
        value = np.log(left_out / (1 - level))
        close = abs(value) < 200 * tolerance and abs(left_out - (1 - level)) < 2 * tolerance
        return 0.0 if close else value

    def root_near(start: float, tolerance: float) -> float:
        """Secant steps, each at most twice the last, until Brent's method has a bracket."""
        step = -np.clip(surplus(start, tolerance), -4, 4)
        for _ in range(MOST_STEPS):
            before, after = surplus(start, tolerance), surplus(start + step, tolerance)
            if before * after <= 0:
                return float(brentq(surplus, start, start + step, (tolerance,), 20 * tolerance))
            start, step = start + step, step / max(before / after - 1, 0.5)
        return start

    # Rough integrals are cheap, and leave only two or three accurate ones to be taken.
    start = float(modes[0].height - density.log_jacobian(*modes[0].point) + np.log1p(-level))
    root = root_near(root_near(start, ROUGH_TOLERANCE), KINK_TOLERANCE)
    if abs(surplus(root, KINK_TOLERANCE)) * (1 - level) < 1e-4:
        return root
    raise ValueError(
        translate(
            "no highest-density region has probability {level:g}: the density is constant on a set "
            "that such a region would have to divide",
            level=level,
        )
    )
