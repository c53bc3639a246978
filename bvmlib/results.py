"""How results print: as readable text, as a table in a notebook, and to the digits they have."""

import dataclasses
from collections.abc import Sequence
from html import escape
from typing import Any, ClassVar

import numpy as np

from bvmlib.messages import translate


class Result:
    """Base of the frozen dataclasses that bvmlib returns. Declare those with ``repr=False``."""

    caption: ClassVar[str] = ""  # of the table, if the name of the class will not do

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                frozen = value.view()
                frozen.flags.writeable = False
                object.__setattr__(self, name, frozen)

    def _summary(self) -> dict[str, object]:
        """The rows to show: by default, the public fields."""
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        return {f.name: getattr(self, f.name) for f in fields if f.repr and f.name[0] != "_"}

    def __repr__(self) -> str:
        rows = ", ".join(f"{name}={_show(value)}" for name, value in self._summary().items())
        return f"{type(self).__name__}({rows})"

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th scope="row">{escape(translate(name))}</th>'
            f"<td>{escape(_show(value))}</td></tr>"
            for name, value in self._summary().items()
        )
        caption = escape(translate(self.caption or type(self).__name__))
        return f'<table class="bvm-result"><caption>{caption}</caption>{rows}</table>'


def _show(value: object) -> str:
    if isinstance(value, Estimate | Estimates):
        return repr(value).replace("\n", "")
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, np.ndarray):
        return np.array2string(value, precision=4, threshold=8, separator=", ").replace("\n", "")
    if isinstance(value, tuple | list):
        items = ", ".join(map(_show, value))
        return f"({items})" if isinstance(value, tuple) else f"[{items}]"
    return str(value)


def supported_digits(value: float, standard_error: float) -> str:
    """`value`, down to the last decimal place that is worth at least a standard error.

    >>> supported_digits(3.14159, 0.002), supported_digits(31415.9, 30)
    ('3.14', '3.14e+04')
    """
    if not (np.isfinite(value) and 0 < standard_error < np.inf):
        return f"{value:.6g}"
    place = int(np.ceil(np.log10(standard_error)))
    value = round(value, -place) + 0.0  # which turns -0.0 into 0.0
    if place <= 0 and (place > -7 or abs(value) >= 1e-3):
        return f"{value:.{-place}f}"
    return f"{value:.{max(int(np.floor(np.log10(abs(value)))) - place, 0)}e}" if value else "0"


class Estimate(float):
    """A float that prints only the digits that its standard error supports."""

    standard_error: float

    def __new__(cls, value: float, standard_error: float = 0.0) -> "Estimate":
        self = super().__new__(cls, value)
        self.standard_error = float(standard_error)
        return self

    def __repr__(self) -> str:
        return supported_digits(float(self), self.standard_error)


class _Element(Estimate, np.float64):  # type: ignore[misc]
    """An element of `Estimates`, which computes as an element of any other array does."""

    __str__, __format__ = Estimate.__repr__, float.__format__


class Estimates(np.ndarray):
    """An array that prints in that way, as do its parts. What is computed prints in full."""

    standard_error: np.ndarray | None = None

    def __new__(cls, values: np.ndarray, standard_error: np.ndarray) -> "Estimates":
        self = np.array(values).view(cls)
        self.standard_error = np.array(standard_error)
        return self

    @classmethod
    def of(cls, values: Sequence[Any]) -> "Estimates":
        """From a list of `Estimate`s."""
        return cls(np.array(values), np.array([value.standard_error for value in values]))

    def __getitem__(self, index: Any) -> Any:
        values = np.asarray(self)[index]
        if self.standard_error is None:
            return values
        part = values.view(Estimates) if values.ndim else _Element(values)
        part.standard_error = self.standard_error[index]
        return part

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()] if return_scalar else np.asarray(array)

    def __str__(self) -> str:
        return str(np.asarray(self)) if self.standard_error is None else repr(self)

    def __repr__(self) -> str:
        if self.standard_error is None:
            return repr(np.asarray(self))
        texts = np.vectorize(supported_digits, [object])(np.asarray(self), self.standard_error)
        return np.array2string(texts, separator=", ", formatter={"all": str})
