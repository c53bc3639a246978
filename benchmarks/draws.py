"""False alarms, power and speed of `compare_draws`.

python -m benchmarks.draws [alarms|power|speed [PART OF A CASE'S NAME]]
"""

import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from arviz_stats.base import array_stats
from scipy import stats

import bvmlib as bvm
from tests.draws.samplers import autoregressive, ensemble, metropolis, standard_normal

# Each sampler gives draws of the standard normal in d dimensions.
Sampler = Callable[[int, np.random.Generator], np.ndarray]


def stretch(walkers: int, length: int, d: int, rng: np.random.Generator) -> np.ndarray:
    """emcee's default move (Goodman and Weare, 2010), without the time that emcee takes."""
    x, draws = rng.standard_normal((walkers, d)), np.empty((length, walkers, d))
    halves = rng.random((length, walkers)).argsort().reshape(length, 2, -1)
    partners = np.take_along_axis(halves[:, ::-1], rng.integers(walkers // 2, size=halves.shape), 2)
    z = (1 + rng.random(halves.shape)) ** 2 / 2
    allowance = 2 * ((d - 1) * np.log(z) + rng.exponential(size=z.shape))
    for step, half in np.ndindex(length, 2):
        at = step, half
        old, partner = x[halves[at]], x[partners[at]]
        new = partner + z[at][:, None] * (old - partner)
        accepted = np.vecdot(new + old, new - old) < allowance[at]
        x[halves[at][accepted]] = new[accepted]
        draws[step] = x
    return draws


# The name, the sampler, and for each dimension the number of runs.
CASES: list[tuple[str, Sampler, dict[int, int]]] = [
    ("independent, 1 x 200", partial(autoregressive, 0, 1, 200), {1: 1000}),
    ("independent, 4 x 1000", partial(autoregressive, 0, 4, 1000), {1: 1000, 5: 100, 20: 50}),
    ("AR(-0.5), 4 x 1000", partial(autoregressive, -0.5, 4, 1000), {1: 300, 5: 50}),
    ("AR(0.5), 4 x 1000", partial(autoregressive, 0.5, 4, 1000), {1: 300}),
    ("AR(0.9), 1 x 1500", partial(autoregressive, 0.9, 1, 1500), {1: 500}),
    ("AR(0.9), 4 x 1000", partial(autoregressive, 0.9, 4, 1000), {1: 500, 5: 100, 20: 150}),
    ("AR(0.99), 4 x 4000", partial(autoregressive, 0.99, 4, 4000), {1: 300}),
    ("AR(0.99), 4 x 25000", partial(autoregressive, 0.99, 4, 25000), {1: 200, 5: 50}),
    ("Metropolis, 4 x 1000", partial(metropolis, 4, 1000), {1: 300, 5: 100}),
    ("Metropolis, 4 x 10000", partial(metropolis, 4, 10000), {20: 30}),
    ("Metropolis, 5% accepted, 4 x 4000", partial(metropolis, 4, 4000, scale=25), {1: 100}),
    ("emcee, 32 x 400", partial(ensemble, 32, 400), {1: 100, 2: 50}),
    ("emcee, 32 x 2000", partial(ensemble, 32, 2000), {5: 100}),
    ("stretch move, 40 x 6000", partial(stretch, 40, 6000), {20: 150}),
    ("stretch move, 64 x 6000", partial(stretch, 64, 6000), {20: 200}),
]


def rates(samples: Iterator[np.ndarray], reference: Any) -> str:
    verdicts, refused = [], 0
    for draws in samples:
        try:
            verdicts.append(bvm.compare_draws(draws, reference).differs)
        except ValueError:
            refused += 1
    return f"{sum(verdicts)} of {len(verdicts)} differ, {refused} refused"


def alarms(part: str) -> None:
    for name, sampler, runs_of in CASES:
        for d, runs in runs_of.items() if part in name else ():
            rng = np.random.default_rng(d)
            result = rates((sampler(d, rng) for _ in range(runs)), standard_normal(d))
            print(f"{name}, d = {d}: {result}", flush=True)


def spoiled(draws: np.ndarray, fault: str) -> np.ndarray:
    """The draws with a fault in the first parameter only."""
    first = draws[..., 0]
    if fault == "shift 0.1":
        first += 0.1
    elif fault == "scale 1.1":
        first *= 1.1
    else:
        first[:] = np.sqrt(1 - 0.2**2) * first + 0.2 * draws[..., 1]
    return draws


def power(part: str) -> None:
    cases = [
        ("independent, 4 x 1000", partial(autoregressive, 0, 4, 1000)),
        ("AR(0.9), 4 x 1000", partial(autoregressive, 0.9, 4, 1000)),
        ("AR(0.9), 4 x 20000", partial(autoregressive, 0.9, 4, 20000)),
    ]
    for name, sampler in cases:
        for d, runs in {1: 200, 5: 50, 20: 20}.items() if part in name else ():
            for fault in ["shift 0.1", "scale 1.1", "correlation 0.2"][: 2 if d == 1 else 3]:
                rng = np.random.default_rng(d)
                samples = (spoiled(sampler(d, rng), fault) for _ in range(runs))
                print(f"{name}, d = {d}, {fault}: {rates(samples, standard_normal(d))}", flush=True)


def by_hand(draws: np.ndarray, _: Any) -> None:
    """The usual check: R-hat, ESS and a Kolmogorov-Smirnov distance for each parameter."""
    for values in np.moveaxis(draws, -1, 0):
        array_stats.rhat(values), array_stats.ess(values), stats.kstest(values.ravel(), "norm")


def speed(_: str) -> None:
    for length, d in [(1000, 1), (1000, 5), (1000, 20), (100_000, 1), (100_000, 20)]:
        arguments = autoregressive(0.5, 4, length, d, np.random.default_rng(0)), standard_normal(d)
        tracemalloc.start()
        bvm.compare_draws(*arguments)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        line = f"4 x {length} x {d}: peak {peak / 1e6:.1f} MB"
        for function in (bvm.compare_draws, by_hand):
            seconds = []
            for _repeat in range(3):
                start = time.process_time()
                function(*arguments)
                seconds.append(time.process_time() - start)
            line += f", {function.__name__} {min(seconds):.3f} s"
        print(line, flush=True)
    for d in (2, 5, 20):
        post = bvm.joint_posterior(
            lambda rates: 59 * np.log(rates) - rates,
            bounds=[(0, np.inf)] * d,
            names=[f"rate {k}" for k in range(d)],
        )
        start = time.process_time()
        bvm.compare_draws(np.random.default_rng(0).gamma(60, size=(4, 1000, d)), post)
        print(f"4 x 1000 x {d}, against a posterior: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    studies = {"alarms": alarms, "power": power, "speed": speed}
    for chosen in sys.argv[1:2] or studies:
        studies[chosen]("".join(sys.argv[2:]))
