"""Call a user's log-likelihood or log prior at many points, however it was written."""

import tracemalloc
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bvmlib._numerics.arrays import BLOCK, Array, Mask, blocks, ignore_fp_errors
from bvmlib.joint.inputs import arguments_of
from bvmlib.joint.surface import Axis
from bvmlib.messages import translate
from bvmlib.models.calling import FAILURES, by_number

TRIAL_POINTS = np.array([-0.4, 0.3, 0.9, 1.1, -1.3, 0.6, 1.7])  # in free coordinates
MANY_TERMS = 60  # from here on, a polynomial is quicker than the formula
TEMPORARIES = 3  # arrays that a typical expression holds at once
EXPONENTIALS = (np.exp, np.expm1, np.exp2, np.power, np.float_power, np.cosh, np.sinh)


class Column(np.ndarray):
    """Values with a row for each point, which act in each row like the plain number or vector.

    It broadcasts against a pandas Series, and a sum over everything adds up each row.
    """

    __pandas_priority__ = 5000  # pandas leaves the arithmetic to this class

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        arrays = list(map(np.asarray, inputs))
        if ufunc is np.matmul:
            if all(isinstance(x, Column) for x in inputs):
                return np.vecdot(*arrays)[:, None].view(Column)
            rows, matrix = arrays if isinstance(inputs[0], Column) else (arrays[1], arrays[0].T)
            arrays = [rows, matrix.reshape(len(matrix), -1)]
        if method == "reduce" and options.get("axis") is None:
            options |= {"axis": 1, "keepdims": True}
        options.pop("out", None)  # so that `total += terms` may change shape
        return getattr(ufunc, method)(*arrays, **options).view(Column)

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[:, key].reshape(self.shape[0], -1).view(Column)

    def __len__(self) -> int:
        return self.shape[1]

    def __iter__(self) -> Any:
        return (self[k] for k in range(len(self)))


class Watched(np.ndarray):
    """A number whose exponential raises on overflow. On wasm32, `np.errstate` raises nothing."""

    __pandas_priority__ = Column.__pandas_priority__

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        arrays = list(map(np.asarray, inputs))
        options.pop("out", None)
        result = np.asarray(getattr(ufunc, method)(*arrays, **options))
        if ufunc in EXPONENTIALS and (np.isinf(result) & (arrays[0] != 0)).any():
            raise OverflowError(ufunc.__name__)
        return result.view(Watched)


class Formula:
    """A function of the parameters, for flat arrays of points, with its terms added up.

    It is given columns of values, so that an expression in the data broadcasts to one row of
    terms for each point. What it gives for plain numbers is the truth: if columns fail or
    disagree with that, it is called with one point at a time.
    """

    @ignore_fp_errors
    def __init__(self, function: Callable[..., Any], axes: Sequence[Axis], role: str) -> None:
        if not callable(function):
            raise ValueError(
                translate(
                    "{role} must be a function of the parameters, not {value!r}",
                    role=role,
                    value=function,
                )
            )
        self._function, self.evaluations = function, 0
        self.terms = self.work = 1  # for one point: the numbers returned, and those computed
        self._array_types: list[type[np.ndarray]] = [np.ndarray, Column]
        needed, takes = arguments_of(function)
        if len(needed) == 1 and len(axes) not in takes:
            self._function = lambda *theta: function(_vector(theta))
            self._array_types = [Column]
        self._checked_up_to = -np.inf
        # With as many points as parameters, a matrix product would pair the wrong axes.
        free = TRIAL_POINTS[: -1 if len(axes) == len(TRIAL_POINTS) else None]
        trial = [axis.value(np.roll(free, 3 * k)) for k, axis in enumerate(axes)]
        errors = [_error_of(partial(self._at_point, *point)) for point in zip(*trial, strict=True)]
        while self._array_types and _error_of(partial(self._in_columns, *trial)):
            del self._array_types[0]
        # An error from `math` only says that these points lie outside the formula's range.
        if not self._array_types and all(e and not _out_of_range(e) for e in errors):
            point = ", ".join(f"{a.name} = {x[0]:.3g}" for a, x in zip(axes, trial, strict=True))
            raise ValueError(
                translate(
                    "{role} fails at {point}: {error}", role=role, point=point, error=errors[0]
                )
            ) from errors[0]
        self(*trial)
        if self.terms == 1:  # it adds up its own terms, which then show only in its use of memory
            at_once = len(free) if self.vectorised else 1
            self.work = _numbers_held(partial(self, *trial)) // (TEMPORARIES * at_once)
        self.work = max(self.work, self.terms)
        self.axes = tuple(replace(a, exponent=self._exponent(axes, k)) for k, a in enumerate(axes))

    def _exponent(self, axes: Sequence[Axis], k: int) -> float:
        """1 for exp(a), log(10) for 10**a, else 0: these overflow whatever the others are."""

        def overflow(value: float, others: float) -> Exception | None:
            point = [axis.value(np.array(others * (8 if axis.bounded else 1e6))) for axis in axes]
            numbers = list(np.array(point))
            numbers[k] = np.array(value).view(Watched)
            with np.errstate(over="raise"):
                error = _error_of(partial(self._at_point, *numbers))
            return error if isinstance(error, FloatingPointError | OverflowError) else None

        for x in () if axes[k].bounded else (1100.0, -1100.0):
            if (error := overflow(x, 0)) and overflow(x, 1) and overflow(x, -1):
                return np.log(10) if "power" in str(error) else 1.0
        return 0.0

    @property
    def vectorised(self) -> bool:
        """Whether the function takes many points in one call."""
        return bool(self._array_types)

    @property
    def slow(self) -> bool:
        """Whether each evaluation counts."""
        return not self.vectorised or self.work >= MANY_TERMS

    @ignore_fp_errors
    def __call__(self, *theta: Array, where: Mask | None = None) -> Array:
        """The sums; -inf outside `where`, at which points the function is not asked."""
        if where is not None and not where.all():
            sums = np.full(len(where), -np.inf)
            sums[where] = self(*(x[where] for x in theta))
            return sums
        sums = np.empty(len(theta[0]))
        self.evaluations += len(sums)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            for part in blocks(len(sums), BLOCK // max(self.terms, self.work, 4)):
                sums[part] = self._evaluate([x[part] for x in theta])
            if len(sums) and self.vectorised and not self._agrees(theta, sums):
                del self._array_types[0]
                self._checked_up_to = -np.inf
                return self(*theta)
        return np.where(sums < np.inf, sums, np.nan)  # +inf is an overflow

    def _evaluate(self, theta: list[Array]) -> Array:
        if self.vectorised:
            try:
                return self._in_columns(*theta)
            except FAILURES:
                # scipy raises for some extreme values, which must not spoil the others.
                if len(theta[0]) > 8:
                    parts = np.array_split(np.array(theta), 8, axis=1)
                    return np.concatenate([self._evaluate(list(part)) for part in parts])
        return by_number(self._at_point, *theta)

    def _agrees(self, theta: Sequence[Array], sums: Array) -> bool:
        """Compare with plain numbers at each new highest value, and so at last at the mode."""
        best = np.fmax(sums, -np.inf).argmax()
        if sums[best] <= self._checked_up_to + 1:
            return True
        try:
            plain = [self._at_point(*(x[k] for x in theta)) for k in (best, 0)]
        except FAILURES:
            return True  # written for columns only
        self._checked_up_to = np.fmax(sums[best], self._checked_up_to)
        return np.allclose(plain, [sums[best], sums[0]], rtol=1e-7, atol=1e-7, equal_nan=True)

    def _in_columns(self, *theta: Array) -> Array:
        columns = [x[:, None].view(self._array_types[0]).copy() for x in theta]
        terms = self._call(*columns)
        if terms.shape[1:] == (len(theta[0]), 1):  # a term for each parameter
            terms = terms.swapaxes(0, 1)
        if terms.ndim == 0 or len(terms) != len(theta[0]):
            raise ValueError("not one row for each point")
        self.terms = max(self.terms, terms[0].size)
        return terms.reshape(len(terms), -1).sum(axis=1)

    def _at_point(self, *point: float) -> float:
        terms = self._call(*point)
        self.terms = max(self.terms, terms.size)
        return float(terms.sum())

    def _call(self, *theta: Any) -> Array:
        if (terms := self._function(*theta)) is None:
            raise TypeError(translate("it returns None; is a `return` missing?"))
        return np.asarray(terms, dtype=float)


def _numbers_held(call: Callable[[], Any]) -> int:
    """The most floats in memory during a call, to a power of two; 0 for Python's own overhead."""
    tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        before = tracemalloc.get_traced_memory()[0]
        tracemalloc.reset_peak()
        call()
        numbers = (tracemalloc.get_traced_memory()[1] - before) // 8
    finally:
        if not tracing:
            tracemalloc.stop()
    return 1 << numbers.bit_length() - 1 if numbers >= 2**12 else 0


def _vector(theta: Sequence[Any]) -> Array:
    """The parameters as one argument: an array of numbers, or a row of them for each point."""
    return np.hstack(theta).view(Column) if isinstance(theta[0], Column) else np.array(theta)


def _out_of_range(error: Exception) -> bool:
    """Whether this is how `math` or scipy's C code reports an overflow or a log(-1)."""
    return isinstance(error, ArithmeticError | SystemError) or str(error).startswith(
        ("math domain", "expected a")
    )


def _error_of(call: Callable[[], Any]) -> Exception | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            call()
    except Exception as error:
        return error
    return None
