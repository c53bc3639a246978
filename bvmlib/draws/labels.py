"""Take labelled draws out of ArviZ, xarray and pandas objects and dicts, importing none of them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bvmlib._numerics.arrays import Array
from bvmlib.messages import translate
from bvmlib.models.inputs import as_floats

# What ArviZ, CmdStanPy and R's posterior package call the columns that number chains and draws.
CHAIN_LABELS = ("chain", "chain__", ".chain")
DRAW_LABELS = ("draw", "draw__", ".draw", "iter__", ".iteration")


def without_labels(draws: Any, names: Sequence[str]) -> Array:
    """The draws as one array. Named variables go on its last axis, in the order of `names`."""
    if isinstance(draws, Mapping):
        draws = _posterior_group(draws)
    if hasattr(draws, "iloc"):
        variables = _table_columns(draws)
    elif isinstance(draws, Mapping):
        variables = dict(draws)
    elif hasattr(draws, "dims"):
        variables = {str(draws.name or "draws"): draws}
    elif getattr(getattr(draws, "dtype", None), "names", None):
        variables = {key: draws[key] for key in draws.dtype.names}
    elif hasattr(draws, "get_chain"):
        raise ValueError(translate("pass the sampler's get_chain(discard=...), not the sampler"))
    elif hasattr(draws, "varnames"):
        raise ValueError(translate("convert the trace first, with pm.to_inference_data(trace)"))
    elif hasattr(draws, "columns"):  # as an array it would lose its names
        raise ValueError(translate("convert the table to pandas first, with .to_pandas()"))
    else:
        return as_floats(draws, "draws")

    found = [each for key, value in variables.items() for each in _components(key, value, names)]
    if len(variables) == 1 and len(found) == len(names) == 1:
        return found[0][1][..., None] if found[0][1].ndim < 3 else found[0][1]
    matches = [[values for labels, values in found if name in labels] for name in names]
    if len(names) > 1 and all(len(each) == 1 for each in matches):
        return _side_by_side([each[0] for each in matches], names)
    if len(variables) == 1 and len(names) > 1 and not any(matches):
        ((key, value),) = variables.items()
        # A lone vector that answers to none of the names is taken in order.
        if [labels[0] for labels, _ in found] == [f"{key}[{k}]" for k in range(len(names))]:
            return _side_by_side([values for _, values in found], names)
        if not hasattr(value, "dims") and as_floats(value, key).ndim > 1:
            return as_floats(value, key)
    raise _mismatch([labels[0] for labels, _ in found], names)


def _posterior_group(draws: Mapping[Any, Any]) -> Any:
    groups = {str(key).strip("/"): value for key, value in draws.items()}
    if "posterior" not in groups and all(isinstance(value, Mapping) for value in groups.values()):
        raise ValueError(
            translate(
                "the draws have the groups [{groups}], and none is called posterior",
                groups=", ".join(filter(None, groups)),
            )
        )
    return groups.get("posterior", draws)


def _labels(key: Any) -> list[str]:
    """The names that a key answers to. ArviZ writes beta[age], or ("beta[0]", "age") in a table."""
    parts = map(str, key if isinstance(key, tuple) else [key])
    return [str(key), *(name for part in parts for name in [part, *re.findall(r"\[(.+)]$", part)])]


def _components(key: Any, value: Any, names: Sequence[str]) -> list[tuple[list[str], Array]]:
    """Each number that a variable holds for a draw: the names that it answers to, and its draws."""
    if hasattr(value, "dims"):
        value = _chain_and_draw_first(value)
        if value.dims[:2] == ("chain", "draw"):
            axes = [[str(label) for label in value[dim].values] for dim in value.dims[2:]]
            array, found = as_floats(value, key), []
            for index in np.ndindex(array.shape[2:]):
                label = ", ".join(axis[k] for axis, k in zip(axes, index, strict=True))
                labels = _labels(f"{key}[{label}]") + _labels(label) if index else _labels(key)
                found.append((labels, array[(..., *index)]))
            return found
    if any(name.startswith(f"{key}[") for name in names) and np.ndim(value) > 1:
        array = as_floats(value, key)
        return [([f"{key}[{k}]"], array[..., k]) for k in range(array.shape[-1])]
    needed = set(_labels(key)) & set(names) or len(names) == 1
    return [(_labels(key), as_floats(value, key) if needed else np.empty(0))]


def _chain_and_draw_first(variable: Any) -> Any:
    if "draw" in variable.indexes and "draw" not in variable.dims:  # as arviz.extract stacks them
        stacked, variable = variable, variable.unstack(variable["draw"].dims)
        if variable.size != stacked.size:
            raise ValueError(
                translate("the draws are a selection from the chains; pass the whole chains")
            )
    if "draw" not in variable.dims:
        raise ValueError(
            translate(
                "the draws have the dimensions {dims}; name them chain and draw, or pass .values",
                dims=", ".join(map(str, variable.dims)),
            )
        )
    if "chain" not in variable.dims:
        variable = variable.expand_dims("chain")
    if variable.get_index("draw").is_unique:  # not so for runs that were joined end to end
        variable = variable.sortby(["chain", "draw"])
    return variable.transpose("chain", "draw", ...)


def _table_columns(table: Any) -> dict[Any, Any]:
    """The columns of a table with a row for each draw, split by chain if it numbers the chains."""
    table = table.to_frame() if table.ndim == 1 else table
    table = table.T if set(table.columns.names) & set(DRAW_LABELS) else table
    table = table.set_axis(table.columns.to_flat_index(), axis=1)
    counters = [name for name in table.index.names if name in CHAIN_LABELS + DRAW_LABELS]
    table = table.reset_index(counters) if counters else table
    chain, draw = ([key for key in keys if key in table] for keys in (CHAIN_LABELS, DRAW_LABELS))
    order = chain[:1] + draw[:1]
    if table.columns.has_duplicates or (draw and table.duplicated(order).any()):
        raise ValueError(
            translate("the table must have one row for each draw and one column for each parameter")
        )
    table = table.sort_values(order, kind="stable") if order else table
    chains = [rows for _, rows in table.groupby(chain[0], dropna=False)] if chain else [table]
    if len({len(rows) for rows in chains}) > 1:
        raise ValueError(translate("the chains differ in length; cut them to the shortest"))
    keys = [key for key in table if key not in chain + draw]
    if len(keys) > 1 and keys == list(range(len(keys))):  # an array that was given no names
        values = np.array([rows[keys] for rows in chains])
        return {"draws": values if chain else values[0]}
    columns = {key: np.array([rows[key] for rows in chains]) for key in keys}
    return columns if chain else {key: values[0] for key, values in columns.items()}


def _side_by_side(columns: Sequence[Array], names: Sequence[str]) -> Array:
    if len({column.shape for column in columns}) > 1 or columns[0].ndim not in (1, 2):
        shapes = (f"{name} {column.shape}" for name, column in zip(names, columns, strict=True))
        raise ValueError(
            translate(
                "the variables must all have one shape, (draws,) or (chains, draws), not {shapes}",
                shapes=", ".join(shapes),
            )
        )
    return np.stack(columns, axis=-1)


def _mismatch(found: Sequence[str], names: Sequence[str]) -> ValueError:
    listed = ", ".join(found[:25]) + (", ..." if len(found) > 25 else "")
    if len(names) == 1:
        return ValueError(
            translate(
                "the reference has one parameter, but the draws hold [{found}]; pass one of them",
                found=listed,
            )
        )
    return ValueError(
        translate(
            "the draws hold [{found}], which does not have each of the reference's parameters "
            "[{names}] exactly once. Give the reference the same names=, or pass an array with "
            "the parameters in its order",
            found=listed,
            names=", ".join(names),
        )
    )
