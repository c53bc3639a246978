"""The prior of several parameters, and its narrow features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bvmlib._numerics.arrays import Array, Mask
from bvmlib.bayes.priors import Prior, as_prior
from bvmlib.joint.formula import Formula
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import Axis, LogFunction, Surface
from bvmlib.messages import translate

# The spacing of the scans near a mode, in standard deviations.
LINE_STEP, PLANE_STEP, STEP_BEYOND_TWO = 1e-3, 0.08, 0.01
STEP_IF_SLOW = 0.03  # along the lines, for a formula that takes one point at a time
MOST_FEATURES = 24


@dataclass(frozen=True)
class JointPrior:
    """A log density, and the part of the bounds on which it is positive."""

    logpdf: LogFunction
    axes: tuple[Axis, ...]
    parts: Sequence[Prior] = ()  # if the parameters are independent

    @property
    def slow(self) -> bool:
        """Whether it takes one point at a time."""
        return isinstance(self.logpdf, Formula) and not self.logpdf.vectorised


def flat_logpdf(*theta: Array) -> Array:
    """The log density of the flat prior."""
    return np.zeros(len(theta[0]))


def as_joint_prior(prior: Any, axes: tuple[Axis, ...]) -> JointPrior:
    """A formula, None for the flat prior, one prior for each parameter, or one for all."""
    if prior is None:
        return JointPrior(flat_logpdf, axes)
    if getattr(prior, "dim", None) == len(axes):  # scipy's multivariate normal or t
        return JointPrior(lambda *theta: np.ravel(prior.logpdf(np.column_stack(theta))), axes)
    if callable(prior) and not hasattr(prior, "logpdf"):
        return JointPrior(Formula(prior, axes, translate("the log prior")), axes)
    if not isinstance(prior, tuple | list) or len(prior) != len(axes):
        raise ValueError(
            translate(
                "the prior must be a function of the parameters that gives the log density, a "
                "list of {count} independent priors such as [stats.norm(0, 10)] * {count}, or None "
                "for a flat prior, not {prior!r}",
                count=len(axes),
                prior=prior,
            )
        )
    parts, narrowed = [as_prior(part) for part in prior], []
    for part, axis in zip(parts, axes, strict=True):
        low, high = max(axis.low, part.support[0]), min(axis.high, part.support[1])
        if not low < high:
            raise ValueError(
                translate(
                    "the prior of {name} has no mass on ({low:g}, {high:g})",
                    name=axis.name,
                    low=axis.low,
                    high=axis.high,
                )
            )
        narrowed.append(Axis(axis.name, float(low), float(high)))

    def logpdf(*theta: Array) -> Array:
        return np.sum([part.logpdf(x) for part, x in zip(parts, theta, strict=True)], 0)

    return JointPrior(logpdf, tuple(narrowed), parts)


def uncut_axes(prior: JointPrior) -> tuple[Axis, ...]:
    """The axes without those bounds just beyond which the prior is still positive."""
    steps, axes = np.array([-8.0, -3, -1, 0, 1, 3, 8]), []
    for k, axis in enumerate(prior.axes):
        ends = [axis.low, axis.high]
        for side in np.flatnonzero(np.isfinite(ends)):
            theta = np.array([other.value(steps) for other in prior.axes])
            theta[k] = ends[side] + (2 * side - 1) * 1e-9 * (abs(ends[side]) or 1)
            if np.isfinite(prior.logpdf(*theta)).any():
                ends[side] = (2 * side - 1) * np.inf
        axes.append(replace(axis, low=ends[0], high=ends[1]))
    return tuple(axes)


def narrow_features(prior: JointPrior, posterior: Surface, modes: Sequence[Mode]) -> Array:
    """Three points for each spike, box or jump of the prior: on it, before it and after it.

    A prior is cheap, so it is scanned densely: along each axis through the modes, which crosses
    every strip, and for two parameters also more coarsely over the plane.
    """
    surface = replace(posterior, log_function=prior.logpdf, is_density=False)
    dimension, main = len(surface.axes), modes[0]
    features = [np.empty((0, 3, dimension))]
    step = STEP_IF_SLOW if prior.slow else LINE_STEP if dimension == 2 else STEP_BEYOND_TWO
    t = np.arange(-2, 2, step / 10)
    for k, axis in enumerate(surface.axes):
        if not (prior.parts[k].may_underflow if prior.parts else isinstance(prior.logpdf, Formula)):
            continue  # one of the standard densities, or flat
        for mode in modes[:3]:
            offsets = 10 * mode.spread[k] * np.sinh(t)
            line = mode.point + np.outer(
                offsets[(abs(offsets) < 12) | (not axis.bounded)], np.eye(dimension)[k]
            )
            logs = surface.heights(line)
            for stride in (1, 6, 36)[: 2 if prior.slow else 3]:
                features.append(_stretches(line[::stride], logs[::stride]))
        if prior.parts:
            found = prior.parts[k].modes
            ends = axis.free(found.place[:, None] + found.width[:, None] * [0, -8, 8])
            ends = ends[
                np.isfinite(ends).all(axis=1) & (np.ptp(ends, axis=1) < 16 * main.spread[k])
            ]
            features.append(np.where(np.arange(dimension) == k, ends[..., None], main.point))
    quick_formula = isinstance(prior.logpdf, Formula) and not prior.slow
    if dimension == 2 and quick_formula and not any(map(len, features)):
        z = np.arange(-6, 6, PLANE_STEP)
        grid = main.point + np.stack(np.meshgrid(z, z), axis=-1) @ main.frame.T
        logs = surface.heights(grid)
        features += [
            _stretches(grid[row], logs[row]) for row in np.flatnonzero(_irregular(logs).any(axis=1))
        ]

    every = np.concatenate(features)
    if dimension > 2:  # the other parameters follow, to where the mass is
        k = np.ptp(every, axis=1).argmax(axis=1)
        slopes = (main.frame @ main.frame.T / main.spread[:, None] ** 2)[k]
        every = main.point + (every - main.point)[np.arange(len(k)), :, k, None] * slopes[:, None]
    heights = posterior.heights(every[:, 0])
    return every[np.argsort(-heights)[: min(MOST_FEATURES, (heights > main.height - 25).sum())]]


def _irregular(logs: Array) -> Mask:
    """Where fourth differences are not small beside second ones, along the last axis."""
    second = np.diff(np.where(logs > -np.inf, logs, -1e6), 2)
    nearby = np.maximum(
        abs(second[..., 1:-1]), np.maximum(abs(second[..., :-2]), abs(second[..., 2:]))
    )
    irregular = (
        abs(np.diff(second, 2)) > 1e-7 + 1e-13 * abs(logs[..., 2:-2].clip(-1e300)) + nearby / 20
    )
    return np.pad(irregular, [(0, 0)] * (logs.ndim - 1) + [(2, 2)])


def _stretches(line: Array, logs: Array) -> Array:
    """The highest, first and last point of each irregular stretch of a line."""
    at = np.flatnonzero(_irregular(logs))
    runs = np.split(at, np.flatnonzero(np.diff(at) > 12) + 1) if len(at) else []
    chosen = [
        (run[0] + logs[run[0] : run[-1] + 1].argmax(), run[0] - 1, run[-1] + 1) for run in runs
    ]
    return line[np.array(chosen, np.intp).reshape(-1, 3)]
