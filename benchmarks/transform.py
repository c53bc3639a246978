"""The distribution of a function of one parameter: ``python -m benchmarks.transform``."""

import math

import numpy as np
from scipy import special, stats

import bvmlib as bvm
from benchmarks.functions import milliseconds


def row(name: str, post: bvm.Distribution, g: object) -> None:
    found = post.transform(g)  # type: ignore[arg-type]
    normal, grid = bvm.Normal(found.median(), 1), found.ppf(np.linspace(0.001, 0.999, 300))
    calls = [
        lambda: post.transform(g),  # type: ignore[arg-type]
        lambda: found.pdf(grid),
        found.interval,
        found.mean,
        found.hpd,
        lambda: bvm.total_variation(found, normal),
    ]
    print(f"{name:32}", *map(milliseconds, calls))


def main() -> None:
    titles = ["transform", "pdf (300)", "interval", "mean", "hpd", "distance"]
    print(f"{'CPU time (ms)':32}", *(f"{title:>10}" for title in titles))
    births = bvm.posterior(bvm.Bernoulli(), stats.uniform(), [0, 1], [251_527, 241_945])
    row("log-odds, n = 493,472", births, special.logit)
    row("p(1 - p), n = 493,472", births, lambda p: p * (1 - p))
    for n in (10, 100_000):
        x = bvm.CauchyLocation().sample(0.0, n, rng=1)
        post = bvm.posterior(bvm.CauchyLocation(), stats.norm(0, 5), x)
        row(f"math.exp, Cauchy, n = {n:,}", post, math.exp)
        row(f"1/theta, Cauchy, n = {n:,}", post, lambda theta: 1 / theta)
    row("sin, about 20 branches", bvm.Normal(0, 5), np.sin)


if __name__ == "__main__":
    main()
