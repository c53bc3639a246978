"""Check the names, bounds and points that a user gives for several parameters."""

from collections.abc import Sequence, Sized
from inspect import signature
from string import ascii_lowercase
from sys import maxsize
from typing import Any

import numpy as np

from bvmlib._numerics.arrays import Array, ignore_fp_errors
from bvmlib.joint.surface import Axis, Surface
from bvmlib.messages import translate
from bvmlib.models.inputs import as_floats

WHOLE_PLANE = ((-np.inf, np.inf), (-np.inf, np.inf))
MOST_PARAMETERS = 20


def arguments_of(function: Any) -> tuple[list[str], range]:
    """The names of the arguments that a function needs, and the numbers of them that it takes."""
    try:
        parameters = signature(function).parameters.values()
    except (TypeError, ValueError):
        return [], range(maxsize)
    positional = [p for p in parameters if p.kind < p.VAR_POSITIONAL]
    needed = [p.name for p in positional if p.default is p.empty]
    any_number = any(p.kind is p.VAR_POSITIONAL for p in parameters)
    return needed, range(len(needed), maxsize if any_number else len(positional) + 1)


def axes_of(log_likelihood: Any, prior: Any, bounds: Any, names: Any) -> tuple[Axis, ...]:
    """The parameters. Their number comes from whichever of these arguments shows it."""
    arguments, takes = arguments_of(log_likelihood)
    counts = [len(x) for x in (names, bounds, prior) if isinstance(x, Sized) and type(x) is not str]
    counts += [prior.dim] if hasattr(prior, "dim") else []
    if len(arguments) > 1:  # otherwise it may take them as one vector
        counts = [count for count in counts if count in takes] + [len(arguments)]
    dimension = counts[0] if counts else 2 if 2 in takes or not arguments else 1
    if dimension < 2:
        raise ValueError(
            translate(
                "if the function takes its parameters as one vector, list them in names=[...]. A "
                "joint posterior needs at least two parameters; for one, use bvm.posterior."
            )
        )
    if dimension > MOST_PARAMETERS:
        raise ValueError(
            translate(
                "there are {count} parameters, and the limit is {most}. Use an MCMC sampler, such "
                "as PyMC's.",
                count=dimension,
                most=MOST_PARAMETERS,
            )
        )
    if names is None:
        names = arguments if len(arguments) == dimension > 2 else tuple(ascii_lowercase[:dimension])
    return as_axes([None] * dimension if bounds is None else bounds, as_names(names, dimension))


def as_names(names: Any, dimension: int) -> tuple[str, ...]:
    """The names of the parameters."""
    if isinstance(names, str) or np.shape(names) != (dimension,) or len(set(names)) < dimension:
        raise ValueError(
            translate(
                "names must be one name for each of the {count} parameters, all different, not "
                "{names!r}",
                count=dimension,
                names=names,
            )
        )
    return tuple(map(str, names))


def as_axes(bounds: Any, names: Sequence[str]) -> tuple[Axis, ...]:
    """The axes of the box `bounds`, in which None stands for no bound."""
    try:
        axes = tuple(
            Axis(
                name,
                float(-np.inf if low is None else low),
                float(np.inf if high is None else high),
            )
            for name, pair in zip(names, bounds, strict=True)
            for low, high in [(None, None) if pair is None else pair]
        )
    except (TypeError, ValueError):
        raise ValueError(
            translate(
                "bounds must be one (low, high) for each parameter, such as "
                "((-np.inf, np.inf), (0, np.inf)), not {bounds!r}",
                bounds=bounds,
            )
        ) from None
    for axis in axes:
        if not axis.low < axis.high:
            raise ValueError(
                translate(
                    "the bounds of {name} need low < high, not ({low:g}, {high:g})",
                    name=axis.name,
                    low=axis.low,
                    high=axis.high,
                )
            )
    return axes


def as_index(which: int | str, names: Sequence[str]) -> int:
    """A parameter's number, from its name or number."""
    for index, name in enumerate(names):
        if which in (index, name):
            return index
    raise ValueError(
        translate(
            "{name} must be one of {options}, not {value!r}",
            name=translate("the parameter"),
            options=(*range(len(names)), *names),
            value=which,
        )
    )


def as_point(point: Any, dimension: int) -> Array:
    """One finite number for each parameter."""
    values = np.array(as_floats(point, translate("the point")))
    if values.shape != (dimension,) or not np.isfinite(values).all():
        raise ValueError(
            translate(
                "a point must be {count} finite numbers, not {point!r}",
                count=dimension,
                point=point,
            )
        )
    return values


def as_one_point(theta: Sequence[Any], dimension: int) -> Array:
    """`as_point`, from an argument for each parameter or from one list of them all."""
    return as_point(theta[0] if len(theta) == 1 else theta, dimension)


def as_coordinates(theta: Sequence[Any], names: Sequence[str]) -> Array:
    """One row for each parameter, from an argument for each or from one list of them all."""
    if len(theta) == 1 and np.shape(theta[0]) == (len(names),):
        theta = list(theta[0])
    if len(theta) != len(names):
        raise TypeError(
            translate("give one value for each of the parameters {names}", names=", ".join(names))
        )
    return np.array(np.broadcast_arrays(*map(as_floats, theta, names)))


@ignore_fp_errors
def as_hints(near: Any, surface: Surface) -> Array:
    """The free coordinates of no point, one point or several, one to a row."""
    dimension = len(surface.axes)
    if near is None:
        return np.empty((0, dimension))
    hints = surface.free(*np.transpose([as_point(row, dimension) for row in np.atleast_2d(near)]))
    if not np.isfinite(hints).all():
        raise ValueError(
            translate("near={near!r} is not inside the bounds and the prior's support", near=near)
        )
    return hints
