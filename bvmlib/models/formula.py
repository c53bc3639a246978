"""A function that a user wrote: finding out how it must be called, and calling it so."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numpy as np
from scipy.special import logsumexp

from bvmlib._numerics.arrays import Array, Indices
from bvmlib.messages import translate
from bvmlib.models.calling import (
    FAILURES,
    Function,
    at_once,
    by_branch,
    by_number,
    by_parameter,
    conform,
)


class Formula:
    """A function of theta, or of x and theta, that works on arrays however it was written."""

    def __init__(self, function: Function, name: str) -> None:
        self.function, self.name = function, name
        self.routes: list[Function] = [at_once, by_parameter]

    def __call__(self, *arguments: Array) -> Array:
        for route in self.routes[:-1]:
            try:
                return route(self.function, *arguments)
            except FAILURES:
                pass
        try:
            return self.routes[-1](self.function, *arguments)
        except FAILURES as error:
            raise ValueError(
                translate("{name} failed: {error}", name=self.name, error=error)
            ) from error

    @property
    def vectorised(self) -> bool:
        """Whether thousands of values cost little more than one."""
        return len(self.routes) > 1

    def _choose_routes(self, reference: Function, *arguments: Array) -> None:
        """Use the `reference`, and before it a faster route if that gives the same values."""
        self.routes, expected = [reference], reference(self.function, *arguments)
        for route in (by_branch, at_once):
            with suppress(*FAILURES):
                if _agree(route(self.function, *arguments), expected):
                    self.routes.insert(0, route)


class UnaryFormula(Formula):
    """A function of one argument, tried at a few `points`. Its value for a plain number counts."""

    def __init__(self, function: Function, name: str, points: Array) -> None:
        super().__init__(function, name)
        attempts = [function, lambda x: function(np.atleast_1d(x))]  # it may insist on arrays
        if not (points % 1).any():
            attempts.append(lambda x: function(np.asarray(x).astype(np.int64)[()]))
        errors = []
        for self.function in attempts:
            try:
                np.asarray(self.function(points[0]), dtype=float).item()
                break
            except FAILURES as error:
                errors.append(error)
        else:
            raise ValueError(
                translate(
                    "{name} failed at {at:g}: {error}",
                    name=name,
                    at=points[0],
                    error=errors[0],
                )
            ) from errors[0]
        self._choose_routes(by_number, points)
        alone = together = self(points)
        with suppress(*FAILURES):
            together = at_once(function, points)
        if not np.ptp(alone) > 0 and np.ptp(together) > 0:
            raise ValueError(
                translate(
                    "the value of {name} at one point depends on the other points passed with it. "
                    "Leave out any sum or maximum over them: bvmlib does the normalising itself",
                    name=name,
                )
            )


class ModelFormula(Formula):
    """A log density of (x, theta).

    It is *elementwise* if the value for one observation does not depend on the others, or on its
    position. One that uses a statistic of x or a second column needs the `whole_sample`, as given.
    """

    whole_sample = False
    needs_integers = False
    _known = False

    def learn(self, x: Array, bounds: tuple[float, float]) -> None:
        """Try the formula on a sample, to see what it needs. Once that is clear, do nothing."""
        if self._known or not x.size:
            return
        x = x.repeat(3) if len(x) == 1 else x
        trials = np.r_[ordinary_values(*bounds), np.median(x), x.max() * 1.5, x.min() - 0.01]
        trials = trials[(trials > bounds[0]) & (trials < bounds[1])]
        written, errors = self.function, []
        for theta in trials:
            for self.function in [written] + ([] if (x % 1).any() else [_with_integers(written)]):
                try:
                    if self._learn_at(x, theta, trials):
                        self.needs_integers |= self.function is not written
                        return
                    break
                except _Failure as error:
                    errors.append(error)
            self.function = written
        if len(errors) >= len(trials) * (1 if (x % 1).any() else 2):
            raise ValueError(
                translate(
                    "{name} failed at theta = {theta:g}: {error}",
                    name=self.name,
                    theta=trials[0],
                    error=errors[0],
                )
            )
        self.routes = [at_once, by_branch, by_number]

    def _learn_at(self, x: Array, theta: float, others: Array) -> bool:
        """False if the density is zero at this theta, so that nothing shows."""
        few = np.array([x.argmin(), x.argmax(), len(x) // 2, 0, x.argmin()])
        few = few[: 4 if len(x) == 5 else 5]  # never as long as a second column
        together = self._attempt(x.copy(), theta)
        alone = [self._attempt(x[k], theta) for k in few[:3]]
        plain = all(isinstance(value, np.ndarray) and value.size == 1 for value in alone)
        if isinstance(together, np.ndarray) and together.squeeze().shape == x.shape:
            values, reference = together.ravel(), by_parameter
            parts = [few, *few[:3, None]]
            self.whole_sample = not all(
                _agree(self._attempt(x[part], theta), values[part]) for part in parts
            )
        elif plain:
            values, reference = np.hstack(cast(list[Array], alone)), by_number
            if isinstance(together, np.ndarray) and np.isfinite(together).all():
                self._refuse_total(x, theta, together)
        elif isinstance(together, np.ndarray) and together.size == 1:
            if np.isfinite(together).all():
                self._refuse_total(x, theta, together)
            return False
        elif isinstance(alone[0], np.ndarray) and alone[0].size > 1:
            self.whole_sample = True
            raise _second_column(alone[0].size, len(x))
        else:
            raise _Failure(next(e for e in (*alone, together) if isinstance(e, Exception)))
        if not np.isfinite(values).any():
            return False
        if self.whole_sample:
            column = np.r_[others[:2], theta][:, None]
            self._choose_routes(by_parameter, x, column)
            self.routes = [route for route in self.routes if route is not by_branch]
        else:
            self._choose_routes(reference, x[few], np.r_[others[:2], theta][:, None])
        self._known = self.whole_sample or len(np.unique(x[few])) > 1
        return True

    def _attempt(self, x: Any, theta: float) -> Array | Exception:
        try:
            return np.asarray(self.function(x, theta), dtype=float)
        except FAILURES as error:
            return error

    def _refuse_total(self, x: Array, theta: float, total: Array) -> None:
        # logsumexp([a, b]) is right for a plain number, and for an array sums over all of it.
        with suppress(*FAILURES):
            if _agree(total, logsumexp(by_number(self.function, x, np.array(theta)))):
                return
        raise ValueError(
            translate(
                "{name} returned shape {shape} where shape {expected} was expected: it must give "
                "one value for each observation, not their sum",
                name=self.name,
                shape=total.shape,
                expected=x.shape,
            )
        )

    def __call__(self, *arguments: Array) -> Array:
        if not self.whole_sample:
            return super().__call__(*arguments)
        x, theta = arguments
        return self.at(x, np.arange(x.size).reshape(x.shape), theta)

    def at(self, x: Array, position: Indices, theta: Array) -> Array:
        """The values for the observations ``x.flat[position]``."""
        if not self.whole_sample:
            return self(x.take(position), theta)
        samples = x.reshape(1, -1) if x.squeeze().ndim < 2 else x.reshape(-1, x.shape[-1])
        if len(samples) == 1:
            return self._of_sample(samples[0], position, theta)
        position, theta = np.broadcast_arrays(position, theta)
        line, column = np.divmod(position, samples.shape[1])
        order, values = line.argsort(axis=None, kind="stable"), np.empty(line.shape)
        for group in np.split(order, np.flatnonzero(np.diff(line.flat[order])) + 1):
            sample = samples[line.flat[group[0]]]
            values.flat[group] = self._of_sample(sample, column.flat[group], theta.flat[group])
        return values

    def _of_sample(self, x: Array, position: Indices, theta: Array) -> Array:
        distinct, place = np.unique(theta, return_inverse=True)
        table = None
        if at_once in self.routes and len(distinct) != len(x):  # a square could be transposed
            with suppress(*FAILURES):
                table = at_once(self.function, x, distinct[:, None])
        if table is None:
            table = np.array([self._line(x, value) for value in distinct]).reshape(-1, len(x))
        return table[place.reshape(np.shape(theta)), position]

    def _line(self, x: Array, theta: float) -> Array:
        values = self._attempt(x.copy(), theta)
        if isinstance(values, Exception) or values.size != len(x):
            alone = self._attempt(x[:1], theta)
            if isinstance(alone, np.ndarray) and alone.size not in (1, len(x)):
                raise _second_column(alone.size, len(x))
            return np.full(len(x), np.nan if isinstance(values, Exception) else values.min())
        return conform(values, x.shape)


class _Failure(Exception):
    """The formula raised an error, which another value of theta may avoid."""


def _second_column(length: int, n: int) -> ValueError:
    return ValueError(
        translate(
            "the model uses a second column of {length} values, but is given {n} observations. It "
            "needs the whole sample, one observation for each value and in the same order",
            length=length,
            n=n,
        )
    )


def _with_integers(function: Function) -> Function:
    """Counts as integers, for `math.comb` or for use as an index."""

    def wrapped(x: Array, theta: Array) -> Any:
        whole, values = np.asarray(x) % 1 == 0, function(np.rint(x).astype(np.int64), theta)
        return values if whole.all() else np.where(whole, values, -np.inf)

    return wrapped


def _agree(found: Array | Exception, expected: Array) -> bool:
    if isinstance(found, Exception) or found.size != np.size(expected):
        return False
    return np.allclose(found.ravel(), np.ravel(expected), rtol=1e-11, atol=1e-13, equal_nan=True)


def ordinary_values(low: float, high: float) -> Array:
    """A few unremarkable points of (low, high), at which any formula should work."""
    if np.isfinite(high - low):
        return low + (high - low) * np.array([0.37, 0.04, 0.93])
    if low > -np.inf or high < np.inf:
        steps = np.array([0.37, 1.7, 6.1])
        return low + steps if low > -np.inf else high - steps
    return np.array([0.37, -1.7, 6.1])


# The logarithms of the numbers that are about to underflow to zero.
LOG_UNDERFLOW = (-746.0, -700.0)


def underflows(log_density: Callable[[Array], Array], finite_at: float, zero_at: float) -> bool:
    """Whether a log density drops to -inf between two points only because it is log(pdf)."""
    for _ in range(12):
        points = np.linspace(finite_at, zero_at, 17)
        logs = log_density(points)
        last = max(int(np.argmin(logs > -np.inf)) - 1, 0)
        finite_at, zero_at = points[last], points[last + 1]
    return bool(LOG_UNDERFLOW[0] < logs[last] < LOG_UNDERFLOW[1])


def not_a_logarithm() -> ValueError:
    """The refusal of a function that is a density itself."""
    return ValueError(
        translate(
            "log_density is never negative and integrates to 1, so it looks like a density. Pass "
            "its logarithm. If it is a logarithm, subtract any constant from it"
        )
    )
