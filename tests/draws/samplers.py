"""Samplers of the standard normal in d dimensions, for the tests and benchmarks/draws.py."""

from typing import Any

import emcee
import numpy as np
from scipy import signal

import bvmlib as bvm


def autoregressive(rho: float, chains: int, length: int, d: int, rng: Any) -> np.ndarray:
    steps = rng.standard_normal((chains, length, d))
    steps[:, 1:] *= np.sqrt(1 - rho**2)
    return signal.lfilter([1], [1, -rho], steps, axis=1)


def metropolis(chains: int, length: int, d: int, rng: Any, scale: float = 2.4) -> np.ndarray:
    """A random walk with steps of `scale` / √d, started in equilibrium."""
    x = rng.standard_normal((chains, d))
    draws = rng.normal(0, scale / np.sqrt(d), (length, chains, d))
    for step, allowance in zip(draws, 2 * rng.exponential(size=(length, chains)), strict=True):
        step += x
        rejected = (step * step - x * x).sum(axis=1) > allowance
        step[rejected] = x[rejected]
        x = step
    return draws.swapaxes(0, 1)


def ensemble(walkers: int, length: int, d: int, rng: Any) -> np.ndarray:
    """emcee's stretch move, started in equilibrium."""
    sampler = emcee.EnsembleSampler(walkers, d, lambda x: -(x * x).sum(axis=1) / 2, vectorize=True)
    seed = np.random.RandomState(rng.integers(2**31)).get_state()
    sampler.run_mcmc(emcee.State(rng.standard_normal((walkers, d)), random_state=seed), length)
    return sampler.get_chain()


def standard_normal(d: int) -> Any:
    return bvm.Normal(0, 1) if d == 1 else bvm.JointNormal(np.zeros(d), np.eye(d))
