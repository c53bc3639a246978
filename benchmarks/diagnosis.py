"""How often `diagnose` sounds each alarm: python -m benchmarks.diagnosis [PART OF A CASE'S NAME]"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import signal, special, stats

import bvmlib as bvm

Draw = Callable[[int, np.random.Generator], np.ndarray]
Case = tuple[bvm.Model, Any, Draw, str]  # the last names the alarms that are counted


def iid(distribution: Any) -> Draw:
    return lambda n, rng: distribution.rvs(n, random_state=rng)


def autoregressive(correlation: float) -> Draw:
    """Standard normal observations, of which neighbours have this correlation."""
    gain, feedback = [np.sqrt(1 - correlation**2)], [1, -correlation]
    return lambda n, rng: signal.lfilter(gain, feedback, rng.standard_normal(n + 100))[100:]


def shifted(shift: Callable[[np.ndarray], np.ndarray]) -> Draw:
    """Standard normal observations plus a function of the time, which runs from 0 to 1."""
    return lambda n, rng: rng.standard_normal(n) + shift(np.linspace(0, 1, n))


def volatile(n: int, rng: np.random.Generator) -> np.ndarray:
    """Uncorrelated observations whose log standard deviation wanders."""
    return rng.standard_normal(n) * np.exp(autoregressive(0.9)(n, rng) / 2 - 1 / 4)


def clustered(n: int, rng: np.random.Generator) -> np.ndarray:
    """Groups of ten trials that share a uniformly distributed chance of success."""
    return rng.binomial(1, rng.random(n // 10).repeat(10))


flat, normal, poisson = bvm.flat_prior(), bvm.NormalMean(1), bvm.Poisson()
gamma, wide = stats.gamma(2), stats.norm(0, 10)
squared = bvm.custom_model(lambda x, t: -((x - t**2) ** 2) / 2 - np.log(2 * np.pi) / 2)
cubed = bvm.custom_model(lambda x, t: -((x - t**3) ** 2) / 2 - np.log(2 * np.pi) / 2)
gap = bvm.Prior(lambda t: 2 * np.log(abs(t)) - t**2 / 2, kinks=[0])
step = bvm.Prior(lambda t: np.log(3) * (t > 0) - t**2 / 2, kinks=[0])

student = bvm.scipy_model(lambda t: stats.t(4, loc=t))
weibull = bvm.custom_model(lambda x, k: np.log(k) + (k - 1) * np.log(x) - x**k, (0, np.inf))
geometric = bvm.custom_model(lambda k, p: np.log(p) + k * np.log1p(-p), (0, 1), discrete=True)
bare = bvm.custom_model(lambda x, shape: shape * np.log(x) - special.gammaln(shape), (0, np.inf))


def right(model: bvm.Model, prior: Any, truth: Any) -> Case:
    return model, prior, iid(truth), "misfit dependence"


RIGHT: dict[str, Case] = {
    "Right: normal": right(normal, wide, stats.norm()),
    "Right: Poisson(3)": right(poisson, gamma, stats.poisson(3)),
    "Right: Poisson(0.05)": right(poisson, gamma, stats.poisson(0.05)),
    "Right: exponential": right(bvm.Exponential(), gamma, stats.expon()),
    "Right: Bernoulli(0.3)": right(bvm.Bernoulli(), flat, stats.bernoulli(0.3)),
    "Right: Cauchy": right(bvm.CauchyLocation(1), wide, stats.cauchy()),
    "Right: Laplace": right(bvm.LaplaceLocation(1), wide, stats.laplace()),
    "Right: logistic": right(bvm.LogisticLocation(1), wide, stats.logistic()),
    "Right: gamma shape": right(bvm.GammaShape(), gamma, stats.gamma(2)),
    "Right: uniform": right(bvm.UniformUpper(), gamma, stats.uniform()),
    "Right: t(4) from scipy": right(student, wide, stats.t(4)),
    "Right: Weibull formula": right(weibull, gamma, stats.weibull_min(2)),
    "Right: geometric formula": right(geometric, flat, stats.nbinom(1, 0.3)),
    "Right: gamma formula, not normalised": right(bare, gamma, stats.gamma(2)),
}
ASSUMPTIONS: dict[str, Case] = {
    "Normal, to one decimal": (normal, wide, lambda n, rng: rng.normal(size=n).round(1), "misfit"),
    "Normal, rounded down": (normal, wide, lambda n, rng: rng.normal(size=n) // 1, "misfit"),
    "Poisson, variance twice the mean": (poisson, gamma, iid(stats.nbinom(3, 0.5)), "misfit"),
    "Poisson, variance half the mean": (poisson, gamma, iid(stats.binom(6, 0.5)), "misfit"),
    "Poisson, variance 20% high": (poisson, gamma, iid(stats.nbinom(15, 5 / 6)), "misfit"),
    "Normal model, t(3) data": (normal, wide, iid(stats.t(3)), "misfit"),
    "Normal model, exponential data": (normal, wide, iid(stats.expon()), "misfit"),
    "Normal model, uniform data": (normal, wide, iid(stats.uniform(0, 12**0.5)), "misfit"),
    "Autocorrelation 0.5": (normal, wide, autoregressive(0.5), "dependence"),
    "Autocorrelation −0.5": (normal, wide, autoregressive(-0.5), "dependence"),
    "Drift of 1 standard deviation": (normal, wide, shifted(lambda t: t), "dependence"),
    "Jump of 1 standard deviation": (normal, wide, shifted(lambda t: t > 0.7), "dependence"),
    "Volatility clustering": (normal, wide, volatile, "dependence"),
    "Clustered Bernoulli trials": (bvm.Bernoulli(), flat, clustered, "dependence"),
}
POSTERIORS: dict[str, Case] = {
    "Support depends on θ": (bvm.UniformUpper(), gamma, iid(stats.uniform()), "irregular"),
    "θ₀ on the boundary": (normal, stats.halfnorm(0, 10), iid(stats.norm()), "boundary"),
    "Prior zero near θ₀": (normal, stats.uniform(0.5, 5), iid(stats.norm()), "boundary"),
    "Prior zero at θ₀": (normal, gap, iid(stats.norm()), "prior"),
    "Prior jumps at θ₀": (normal, step, iid(stats.norm()), "prior"),
    "Sign not identified": (squared, wide, iid(stats.norm(1)), "modes"),
    "Zero information": (cubed, wide, iid(stats.norm()), "distance"),
}
# These get a fifth of the samples.
SLOW = ("Right: t(4) from scipy", *list(POSTERIORS)[3:])


def rate(case: Case, n: int, samples: int) -> float:
    """The share of samples that raise one of the case's alarms."""
    model, prior, draw, alarms = case
    rng = np.random.default_rng(n)
    raised = [bvm.diagnose(model, prior, draw(n, rng)).alarms for _ in range(samples)]
    return float(np.mean([not set(alarms.split()).isdisjoint(each) for each in raised]))


def table(cases: dict[str, Case], sizes: tuple[int, ...], most: int, part_of_name: str) -> None:
    print("\n| Case | Samples | Alarm | " + " | ".join(f"n = {n}" for n in sizes) + " |")
    print("|---" * (3 + len(sizes)) + "|")
    for name, case in cases.items():
        if part_of_name in name:
            samples = most // 5 if name in SLOW else most
            alarms = " or ".join(f"`{alarm}`" for alarm in case[3].split())
            cells = " | ".join(f"{rate(case, n, samples):.3f}" for n in sizes)
            print(f"| {name} | {samples} | {alarms} | {cells} |", flush=True)


if __name__ == "__main__":
    wanted = " ".join(sys.argv[1:])
    table(RIGHT, (100,), 500, wanted)
    table(ASSUMPTIONS, (30, 200, 1000), 100, wanted)
    table(POSTERIORS, (20, 100, 1000), 1000, wanted)
