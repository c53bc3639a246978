"""Time and error of two-parameter posteriors: python -m benchmarks.two_parameters"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

import bvmlib as bvm

# The arguments of joint_posterior, then the exact log evidence, means and standard deviations.
Case = tuple[tuple[Any, ...], float, np.ndarray, np.ndarray]


def normal(n: int, style: str = "terms") -> Case:
    x = np.random.default_rng(n).normal(100, 3, n)
    squares, half = n * x.var(), (n - 1) / 2
    evidence = special.gammaln(half) - half * np.log(np.pi * squares) - np.log(2 * np.sqrt(n))
    sigma = np.sqrt(squares / 2) / special.poch(half - 0.5, 0.5)
    sd = np.sqrt([squares / (n * (n - 3)), squares / (n - 3) - sigma**2])
    series, root = pd.Series(x), np.sqrt(2 * np.pi)
    styles = {
        "terms": lambda mu, sigma: stats.norm.logpdf(x, mu, sigma),
        "sum": lambda mu, sigma: stats.norm.logpdf(x, mu, sigma).sum(),
        "Series": lambda mu, sigma: -np.log(root * sigma) - ((series - mu) / sigma) ** 2 / 2,
    }
    arguments = (
        styles[style],
        lambda mu, sigma: -np.log(sigma),
        ((None, None), (0, None)),
    )
    return arguments, evidence, np.array([x.mean(), sigma]), sd


def two_doses() -> Case:
    """With two doses and a flat prior, the two log odds are independent logits of Beta laws."""
    dose, deaths, lives = np.array([1000.0, 1001]), np.array([2, 7]), np.array([8, 3])

    def log_likelihood(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return deaths * special.log_expit(a + b * dose) + lives * special.log_expit(-a - b * dose)

    to_parameters = np.linalg.inv(np.column_stack([np.ones(2), dose]))
    mean = to_parameters @ (special.digamma(deaths) - special.digamma(lives))
    variance = to_parameters**2 @ (special.polygamma(1, deaths) + special.polygamma(1, lives))
    return (log_likelihood,), special.betaln(deaths, lives).sum(), mean, np.sqrt(variance)


CASES: dict[str, Case] = {
    "Normal, n = 4 (heavy tails)": normal(4),
    "Normal, n = 20": normal(20),
    "The same on a pandas Series": normal(20, "Series"),
    "The same, one point at a time": normal(20, "sum"),
    "Normal, n = 100": normal(100),
    "Normal, n = 1000": normal(1000),
    "Logistic, correlation −0.9999999": two_doses(),
    "Rosenbrock's banana": (
        (lambda a, b: -((1 - a) ** 2) - 100 * (b - a * a) ** 2,),
        np.log(np.pi / 10),
        np.array([1, 1.5]),
        np.sqrt([0.5, 2.505]),
    ),
}


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return work(*arguments), 1000 * (time.process_time() - start)


def main() -> None:
    bvm.joint_posterior(lambda a, b: -a * a - b * b).hpd()  # loads what is imported on first use
    print("| Case | Error | Posterior | Moments | Marginal | Total variation | 95% region |")
    print("|---" * 7 + "|")
    questions = (
        bvm.JointPosterior.cov,
        lambda post: post.marginal(1),
        bvm.joint_total_variation,
        bvm.JointPosterior.hpd,
    )
    for name, (arguments, evidence, mean, sd) in CASES.items():
        post, first = timed(bvm.joint_posterior, *arguments)
        times = [first, *(timed(question, post)[1] for question in questions)]
        errors = [post.log_evidence - evidence, *(post.mean() - mean) / sd, *post.std() / sd - 1]
        cells = " | ".join(f"{each:.0f} ms" for each in times)
        print(f"| {name} | {np.abs(errors).max():.0e} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
