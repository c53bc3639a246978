"""Means and covariances of a two-parameter density, where they exist.

A moment may come from far in the tails, where the density itself is negligible. So the integral
is taken of the density times an envelope of the moment, and is seen to diverge if the moment does.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from bvmlib._numerics.arrays import Array, ignore_fp_errors
from bvmlib._numerics.integrand import IntegrationError
from bvmlib.joint._plane.integral import TOLERANCE, integrate_plane
from bvmlib.joint._plane.lines import Lines
from bvmlib.joint._plane.marginal import marginal
from bvmlib.joint._plane.window import OpenTail, find_window
from bvmlib.joint.newton import Mode
from bvmlib.joint.refusals import check_accuracy
from bvmlib.joint.surface import Surface
from bvmlib.messages import translate

Powers = tuple[int, int]  # of the two parameters
POWERS: list[Powers] = [(1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]
LARGEST_ENVELOPE = 300.0  # its mean is 20 under a normal density


class Moments:
    """The moments of the density exp(surface), each computed when first asked for."""

    def __init__(self, surface: Surface, modes: Sequence[Mode]) -> None:
        self._surface, self._modes = surface, modes
        self._origin = np.array(surface.point(*modes[0].point))
        self._unit = modes[0].spread * surface.slopes(modes[0].point)
        self._up_to = cache(self._integrate)

    @cached_property
    def mean(self) -> Array:
        """The means: infinite if one tail is too heavy, NaN if both are."""
        return self._origin + self._unit * [self._moment(0, 1), self._moment(1, 1)]

    @cached_property
    def variances(self) -> Array:
        """The variances: infinite or NaN if they do not exist."""
        means = [self._moment(k, 1) for k in (0, 1)]
        return self._unit**2 * [
            self._moment(k, 2) - mean**2 if np.isfinite(mean) else abs(mean)
            for k, mean in enumerate(means)
        ]

    @cached_property
    def covariance(self) -> float:
        """The covariance: NaN unless both variances are finite."""
        if not np.isfinite(self.variances).all():
            return np.nan
        found, tails = self._up_to((2, 2))
        if not found:
            raise self._too_far(tails[0].axis)
        return float((found[1, 1] - self._moment(0, 1) * self._moment(1, 1)) * self._unit.prod())

    def _moment(self, k: int, order: int) -> float:
        """A moment of one standardised parameter, from the widest integral that converges."""
        powers = [(0, 0), (1, 0), (2, 0)] if k == 0 else [(0, 0), (0, 1), (0, 2)]
        for highest in [(2, 2), powers[order]]:
            found, tails = self._up_to(highest)
            if powers[order] in found:
                return found[powers[order]]
        axis = self._surface.axes[k]
        if not any(tail.diverges for tail in tails):
            if not all(tail.noisy for tail in tails):
                raise self._too_far(k)
            # The marginal continues the tail as a power law where the formula is round-off.
            law = marginal(self._surface, self._modes, k)
            mean = (law.mean() - self._origin[k]) / self._unit[k]
            return mean if order == 1 else law.var() / self._unit[k] ** 2 + mean**2
        infinite = {side for side, bound in enumerate((axis.low, axis.high)) if np.isinf(bound)}
        sides = {tail.side for tail in tails if tail.axis == k} & infinite or infinite
        return sum((2 * side - 1) ** order * np.inf for side in sides)

    def _too_far(self, k: int) -> IntegrationError:
        return IntegrationError(
            translate(
                "a moment of {name} comes from further out in its tail than the formula can be "
                "followed. Use the median and an interval of the marginal instead.",
                name=self._surface.axes[k].name,
            )
        )

    @ignore_fp_errors
    def _integrate(self, highest: Powers) -> tuple[dict[Powers, float], list[OpenTail]]:
        """E y^j z^k up to these powers, of the standardised parameters; or the tails at fault."""
        surface = self._surface
        wanted = [(j, k) for j, k in POWERS if j <= highest[0] and k <= highest[1]]

        def standardised(*theta: Array) -> list[Array]:
            return [(x - self._origin[k]) / self._unit[k] for k, x in enumerate(theta)]

        def log_envelope(y: Array, z: Array) -> Array:
            return np.logaddexp(
                highest[0] * np.log(np.hypot(3, y)), highest[1] * np.log(np.hypot(3, z))
            )

        def summary(u: Array, lines: Lines) -> list[Array]:
            y, z = standardised(*surface.point(u[lines.panels.rows, None], lines.x))
            root = np.exp(-log_envelope(y, z) / 2)  # in two halves, so that no square overflows
            y, z = y * root, z * root
            return [lines.average(y**j * z**k * root ** (2 - j - k)) for j, k in wanted]

        tilted = replace(
            surface,
            log_function=lambda *theta: (
                surface.log_function(*theta) + log_envelope(*standardised(*theta))
            ),
        )
        window = find_window(tilted, self._modes)
        if window.open_tails:
            return {}, window.open_tails
        integral = integrate_plane(tilted.within(window.ends), self._modes, TOLERANCE, summary)
        check_accuracy(integral)
        size = np.exp(integral.log_value)
        found = dict(zip(wanted, size * integral.averages, strict=True))
        # Beside a huge moment, the lower ones are lost in the error of the integral.
        only = (1, 1) if highest == (2, 2) else highest
        return found if size < LARGEST_ENVELOPE else {only: found[only]}, []
