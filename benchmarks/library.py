"""bvmlib beside its peers, in one process on one thread: ``python -m benchmarks.library``.

Times are processor time, the best of several interleaved runs. The error of an interval is in
posterior standard deviations, the worst over the samples.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import stats

import bvmlib as bvm
from benchmarks import peers
from bvmlib._numerics.arrays import Array

CAUCHY, PRIOR = bvm.CauchyLocation(), stats.norm(0, 10)
# quad asks for one value at a time, and would spend most of its time inside scipy.stats.
PLAIN_PRIOR = SimpleNamespace(logpdf=lambda theta: -((theta / 10) ** 2) / 2)


def compare(
    title: str, runs: dict[str, Callable[[], Any]], error: Callable[[Any], float], per: int = 1
) -> None:
    """Print time, error and ratio for each way of doing the same work; bvmlib comes first."""
    best, spent, results = dict.fromkeys(runs, np.inf), dict.fromkeys(runs, 0.0), {}
    for _ in range(15):
        for name, run in runs.items():
            if spent[name] < 2:
                start = time.process_time()
                results[name] = run()
                elapsed = time.process_time() - start
                best[name], spent[name] = min(best[name], elapsed), spent[name] + elapsed
    print(title)
    for name, seconds in best.items():
        ratio = seconds / best["bvmlib"]
        each, wrong = 1e3 * seconds / per, error(results[name])
        print(f"  {name:7} {each:10.3f} ms   error {wrong:7.1e}   {ratio:7.1f}x", flush=True)


def interval_error(references: list[tuple[Array, float]]) -> Callable[[Any], float]:
    def error(intervals: Any) -> float:
        pairs = zip(intervals, references, strict=False)
        return max(np.abs(found - exact).max() / sd for found, (exact, sd) in pairs)

    return error


def cauchy_reference(x: Array) -> tuple[Array, float]:
    def log_posterior(theta: Array) -> Array:
        return peers.cauchy_log_likelihood(x, theta) + PRIOR.logpdf(theta)

    return peers.reference_quantiles(log_posterior, float(np.median(x)), np.sqrt(2 / len(x)))


def single_posteriors(n: int, count: int) -> None:
    samples = CAUCHY.sample(1.0, (count, n), rng=n)

    def each(method: Callable[[Array, Any], Any]) -> list[Any]:
        return [method(x, PRIOR) for x in samples]

    runs: dict[str, Callable[[], Any]] = {
        "bvmlib": partial(each, lambda x, prior: bvm.posterior(CAUCHY, prior, x).interval(0.95)),
        "grid": partial(each, peers.cauchy_grid),
        "quad": partial(each, lambda x, _: peers.cauchy_quad(x, PLAIN_PRIOR)),
        "emcee": partial(each, peers.cauchy_emcee),
    }
    error = interval_error([cauchy_reference(x) for x in samples])
    compare(f"Posterior and 95% interval, Cauchy, n = {n:,}", runs, error, count)


def cauchy_coverage(n: int = 100, replications: int = 10_000) -> None:
    def samples() -> Array:
        return CAUCHY.sample(1.0, (replications, n), rng=1)

    runs = {
        "bvmlib": lambda: bvm.coverage(CAUCHY, PRIOR, 1.0, n, 0.95, replications, 1).intervals,
        "grid": lambda: [peers.cauchy_grid(x, PRIOR) for x in samples()],
    }
    error = interval_error([cauchy_reference(x) for x in samples()[:200]])
    compare(f"Coverage, {replications:,} replications, Cauchy, n = {n}", runs, error)


def poisson_coverage(n: int = 100, replications: int = 10_000) -> None:
    prior = stats.lognorm(1, scale=2)

    def totals() -> Array:
        return np.random.default_rng(1).poisson(3.0 * n, replications).astype(float)

    def reference(total: float) -> tuple[Array, float]:
        return peers.reference_quantiles(
            lambda t: total * np.log(t) - n * t + prior.logpdf(t), total / n, total**0.5 / n
        )

    runs = {
        "bvmlib": lambda: (
            bvm.coverage(bvm.Poisson(), prior, 3.0, n, 0.95, replications, 1).intervals
        ),
        "grid": lambda: peers.poisson_grid(totals(), n, prior),
    }
    error = interval_error([reference(total) for total in totals()[:100]])
    compare(f"Coverage, {replications:,} replications, Poisson and lognormal, n = {n}", runs, error)


def convergence_path() -> None:
    x, sizes = CAUCHY.sample(1.0, 10_000, rng=2), np.geomspace(10, 10_000, 60).round().astype(int)

    def ours() -> Array:
        return bvm.convergence(CAUCHY, PRIOR, x, 1.0, sizes).total_variation

    runs: dict[str, Callable[[], Any]] = {
        "bvmlib": ours,
        "quad": lambda: [peers.cauchy_quad_distance(x[:n], PLAIN_PRIOR) for n in sizes],
    }
    title = "60 frames to n = 10,000 with total variation, Cauchy (error: difference from bvmlib)"
    compare(title, runs, lambda distances: np.abs(distances - ours()).max())


def imports() -> None:
    def seconds(module: str) -> float:
        code = (
            f"import time; t = time.process_time(); import {module}; print(time.process_time() - t)"
        )
        return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(7))

    ours, theirs = seconds("bvmlib"), seconds("scipy.stats")
    print(f"import bvmlib {ours:.3f} s, scipy.stats {theirs:.3f} s   {theirs / ours:.1f}x")


if __name__ == "__main__":
    for size, samples_timed in ((20, 20), (1000, 10), (100_000, 1)):
        single_posteriors(size, samples_timed)
    cauchy_coverage()
    poisson_coverage()
    convergence_path()
    imports()
