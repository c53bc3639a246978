"""Highest-density regions of several parameters."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Region:
    """The set where a density exceeds a threshold; it has probability `level`.

    Examples
    --------
    >>> import bvmlib as bvm
    >>> region = bvm.JointNormal([0, 0], [[1, 0], [0, 1]]).hpd(0.95)
    >>> region.contains(0, [2.4, 2.5])
    array([ True, False])
    """

    level: float
    log_threshold: float
    logpdf: Callable[..., np.ndarray] = field(repr=False)

    def contains(self, *theta: ArrayLike) -> np.ndarray:
        """Whether each point (a, b, ...) lies in the region."""
        return self.logpdf(*theta) >= self.log_threshold
