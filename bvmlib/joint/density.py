"""What a joint posterior asks of its two methods of integration."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bvmlib._numerics.arrays import Array
from bvmlib.bayes.distribution import Distribution
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import Surface
from bvmlib.joint.weighted import WeightedPoints


class JointDensity(ABC):
    """exp(surface), normalised: by quadrature for two parameters, by sampling for more."""

    finite_moments: Any = ()  # for each parameter, the highest order up to 3 not seen to diverge

    def __init__(self, surface: Surface, modes: Sequence[Mode], log_integral: Any) -> None:
        function, shift = surface.log_function, float(log_integral)
        self.log_integral = log_integral
        self.surface = replace(surface, log_function=lambda *theta: function(*theta) - shift)
        self.modes = [replace(mode, height=mode.height - shift) for mode in modes]

    @abstractmethod
    def mean(self) -> Array:
        """The means."""

    @abstractmethod
    def std(self) -> Array:
        """The standard deviations."""

    @abstractmethod
    def cov(self) -> Array:
        """The covariance matrix."""

    @abstractmethod
    def correlation(self) -> Any:
        """A number for two parameters, the matrix for more."""

    @abstractmethod
    def marginal(self, k: int) -> Distribution:
        """The distribution of parameter `k`."""

    @abstractmethod
    def mass_above(self, log_height: float) -> float:
        """The probability of the set where the log density exceeds `log_height`."""

    @abstractmethod
    def log_threshold(self, level: float) -> float:
        """The log density above which lies probability `level`."""

    @abstractmethod
    def total_variation(self, normal: Any) -> float:
        """The distance to a `JointNormal`."""

    @abstractmethod
    def weighted_points(self) -> WeightedPoints:
        """Points that stand for the distribution, enough of them for a quantile."""

    @abstractmethod
    def highest_point(self, other: Surface) -> Mode:
        """Where the search for the maximum of a similar surface, the likelihood, ends."""
