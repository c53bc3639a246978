"""The numbers and texts in what a cell made, as plain data that can leave the interpreter."""

import dataclasses
from numbers import Real

import numpy as np
from matplotlib.figure import Figure

from bvmlib import Distribution

MOST_ITEMS = 40  # of a list or array; a larger array is also summed, so that every entry counts


def plain(value):
    """`value` in floats, text, lists and dicts, or None for a function, model or the like."""
    if isinstance(value, str):
        return value
    if isinstance(value, Real | np.bool_):
        return float(value)
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(value[k]) for k in _spread(len(value))]
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        flat = np.asarray(value, float).ravel()
        with np.errstate(all="ignore"):
            total = float(np.abs(flat[np.isfinite(flat)]).sum())
        return {"shape": value.shape, "entries": flat[_spread(flat.size)].tolist(), "total": total}
    if hasattr(value, "to_numpy") and not isinstance(value, type):
        return plain(value.to_numpy().tolist())
    if isinstance(value, Distribution):
        return plain(value.ppf([0.1, 0.4, 0.9]))  # a median between two modes is ill-conditioned
    if isinstance(value, Figure):
        return [[plain(line.get_xydata()) for line in ax.lines] for ax in value.axes]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value) if field.name[0] != "_"]
        # How often a search called the formula is no result, and turns on the last bit.
        return {name: plain(getattr(value, name)) for name in names if name != "evaluations"}
    return None


def _spread(size):
    return np.linspace(0, size - 1, min(size, MOST_ITEMS)).round().astype(int)
