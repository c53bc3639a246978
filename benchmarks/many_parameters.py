"""Regression with 3 to 20 parameters: bvmlib against emcee and against BlackJAX's NUTS.

Install the extra ``benchmarks`` and run ``python -m benchmarks.many_parameters [N ...]``. The
samplers start from the normal limit, so that they need no burn-in. Times are CPU seconds.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import blackjax
import emcee
import jax
import numpy as np
from scipy import special, stats

import bvmlib as bvm
from bvmlib._numerics.arrays import Array

PRIOR_SD = 2.5
EMCEE_TIME = 5  # times bvmlib's


class Regression:
    """Logistic or Poisson, with an intercept and standard normal covariates."""

    def __init__(self, family: str, n: int, d: int) -> None:
        self.logistic, self.n, self.d = family == "Logistic", n, d
        self.rng = np.random.default_rng([n, d, self.logistic])
        self.x = np.column_stack([np.ones(n), self.rng.normal(size=(n, d - 1))])
        mean = self.derivatives(self.x @ self.rng.normal(0, d**-0.5, d))[0]
        self.y = 1.0 * (self.rng.binomial(1, mean) if self.logistic else self.rng.poisson(mean))
        self.mode = np.zeros(d)
        for _ in range(30):
            mean, variance, _ = self.derivatives(self.x @ self.mode)
            self.cov = np.linalg.inv((self.x.T * variance) @ self.x + np.eye(d) / PRIOR_SD**2)
            move = self.cov @ (self.x.T @ (self.y - mean) - self.mode / PRIOR_SD**2)
            self.mode += move / max(1, 2 * abs(move).max())

    def derivatives(self, eta: Array) -> tuple[Array, ...]:
        """The first three of the cumulant function."""
        p = special.expit(eta)
        return (p, p * (1 - p), p * (1 - p) * (1 - 2 * p)) if self.logistic else (np.exp(eta),) * 3

    def terms(self, eta: Any, xp: Any = np) -> Any:
        return self.y * eta - (xp.logaddexp(0, eta) if self.logistic else xp.exp(eta))

    def log_posterior(self, beta: Any, xp: Any = np) -> Any:
        log_prior = -(beta**2).sum(axis=-1) / (2 * PRIOR_SD**2)
        return self.terms(beta @ self.x.T, xp).sum(axis=-1) + log_prior

    def exact_mean(self) -> Array:
        """Without bvmlib: the expansion to order 1/n, or for small n a very long plain sample."""
        if self.n >= 10_000:
            leverage = ((self.x @ self.cov) * self.x).sum(axis=1)
            third = self.derivatives(self.x @ self.mode)[2]
            return self.mode - self.cov @ self.x.T @ (third * leverage) / 2
        mean, cov = self.mode, self.cov
        for size in (2**15, 2**20 if self.n > 300 else 2**22):
            normals = stats.qmc.MultivariateNormalQMC(np.zeros(self.d), rng=1)
            root, top = np.linalg.cholesky(1.15 * cov), self.log_posterior(self.mode)
            sums = np.zeros((self.d + 1, self.d + 1))
            for _ in range(size // 512):
                z = normals.random(512)
                beta = mean + z @ root.T
                weights = np.exp(self.log_posterior(beta) - top + (z**2).sum(axis=1) / 2)
                rows = np.column_stack([np.ones(512), beta])
                sums += (rows.T * weights) @ rows
            mean = sums[0, 1:] / sums[0, 0]
            cov = sums[1:, 1:] / sums[0, 0] - np.outer(mean, mean)
        return mean


def timed(call: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return call(), time.process_time() - start


def with_bvmlib(problem: Regression) -> Array:
    prior = [stats.norm(0, PRIOR_SD)] * problem.d
    return bvm.joint_posterior(lambda beta: problem.terms(problem.x @ beta), prior).mean()


def with_emcee(problem: Regression, seconds: float) -> tuple[Array, int]:
    """The means after so much time, and the number of steps."""
    walkers = max(32, 4 * problem.d)
    sampler = emcee.EnsembleSampler(walkers, problem.d, problem.log_posterior, vectorize=True)
    sampler.random_state = np.random.RandomState(1).get_state()
    start = problem.rng.multivariate_normal(problem.mode, problem.cov, walkers)
    end, means = time.process_time() + seconds, []
    for state in sampler.sample(start, iterations=None, store=False):
        means.append(state.coords.mean(axis=0))
        if time.process_time() > end:
            break
    return np.mean(means, axis=0), len(means)


def with_nuts(problem: Regression) -> tuple[Array, float]:
    """The means and the time, without compilation. The exact Hessian spares it the warm-up."""
    nuts = blackjax.nuts(
        lambda beta: problem.log_posterior(beta, jax.numpy), 1.1 * problem.d**-0.25, problem.cov
    )

    def step(state: Any, key: Any) -> tuple[Any, Any]:
        state = nuts.step(key, state)[0]
        return state, state.position

    keys = jax.random.split(jax.random.key(1), int(np.clip(2e7 / problem.n, 200, 20_000)))
    start = nuts.init(jax.numpy.array(problem.mode))
    run = jax.jit(lambda keys: jax.lax.scan(step, start, keys)[1]).lower(keys).compile()
    return timed(lambda: np.mean(run(keys), axis=0).block_until_ready())


def compare(family: str, n: int, d: int) -> str:
    problem = Regression(family, n, d)
    exact, sd = problem.exact_mean(), np.sqrt(np.diag(problem.cov))
    ours, seconds = timed(lambda: with_bvmlib(problem))
    ensemble, steps = with_emcee(problem, EMCEE_TIME * seconds)
    nuts, nuts_seconds = with_nuts(problem)
    error, emcee_error, nuts_error = (abs((x - exact) / sd).max() for x in (ours, ensemble, nuts))
    # A sampler's error falls as the square root of its time.
    to_same_error = nuts_seconds * (nuts_error / error) ** 2
    return (
        f"| {family} | {n:,} | {d} | {seconds:.2f} | {error:.0e} | {emcee_error / error:.0f} "
        f"| {2000 / steps * EMCEE_TIME:.1f} | {float(f'{to_same_error / seconds:.2g}'):,.0f} |"
    )


def main(sizes: list[int]) -> None:
    jax.config.update("jax_enable_x64", True)
    with_bvmlib(Regression("Logistic", 50, 3))  # the imports
    print(
        "| Model | n | d | Seconds | Error | emcee's error in 5× the time, × ours "
        "| emcee's time for 2,000 steps, × ours | NUTS's time to our error, × ours |"
    )
    print("|---" * 8 + "|")
    for family in ("Logistic", "Poisson"):
        for n in sizes:
            for d in (3, 5, 10, 20):
                print(compare(family, n, d), flush=True)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [100, 1000, 100_000])
