"""A position or a frequency is found however narrow its mode, with any number of parameters.

The models are linear in an amplitude, so the reference is a sum over a grid in one dimension.
"""

import numpy as np
import pytest
from scipy import special, stats

import bvmlib as bvm

N, AMPLITUDE_SD = 150, 10.0


def line(rng):
    t = np.linspace(6500, 6600, N)
    return lambda m: np.exp(-((t - m) ** 2) / 8), rng.uniform(6520, 6580), 9.0


def wave(rng):
    t = rng.uniform(0, 2000, N)
    return lambda period: np.sin(2 * np.pi * t / period), rng.uniform(5, 60), 2.0


CASES = {
    "line, normal prior": (line, stats.norm(6000, 1000)),
    "line, wide box": (line, stats.uniform(0, 10_000)),
    "line, lognormal prior": (line, stats.lognorm(1, scale=3000)),
    "wave": (wave, stats.loguniform(1, 1000)),
}


def mean_and_sd(grid, logs):
    weights = special.softmax(logs)
    mean = weights @ grid
    return mean, np.sqrt(weights @ (grid - mean) ** 2)


def log_marginal(y, shapes):
    """The log-likelihood of each row of shapes, with a normal amplitude integrated out."""
    precision = (shapes**2).sum(axis=1) + 1 / AMPLITUDE_SD**2
    return (shapes @ y) ** 2 / precision / 2 - np.log(precision) / 2


@pytest.mark.parametrize("dimension", [1, 2, 3])
@pytest.mark.parametrize(("model", "prior"), CASES.values(), ids=CASES)
@pytest.mark.parametrize("seed", range(2))
def test_the_one_place_that_fits_is_found(model, prior, dimension, seed):
    rng = np.random.default_rng(seed)
    shape, truth, height = model(rng)
    y = height * shape(truth) + rng.normal(size=N)
    # Any other place is less likely by a factor of more than exp(80).
    grid = truth + np.linspace(-1, 1, 20_001) * (3 if model is line else truth**2 / 4000)
    shapes = shape(grid[:, None])
    if dimension == 1:
        own = bvm.custom_model(
            lambda y, m: stats.norm.logpdf(y, height * shape(m)), prior.support()
        )
        post = bvm.posterior(own, prior, y)
        found, logs = (post.mean(), post.std()), -((y - height * shapes) ** 2).sum(axis=1) / 2
    else:  # the data say nothing about a third parameter
        priors = [prior, stats.norm(0, AMPLITUDE_SD), stats.norm()][:dimension]
        post = bvm.joint_posterior(lambda m, h, *_: -((y - h * shape(m)) ** 2) / 2, priors)
        found, logs = (post.mean()[0], post.std()[0]), log_marginal(y, shapes)
    mean, sd = mean_and_sd(grid, logs + prior.logpdf(grid))
    assert found == pytest.approx((mean, sd), abs=sd * (0.002 if dimension == 3 else 1e-5))


def test_a_likelihood_that_never_changes_is_not_taken_for_the_prior():
    days = 2_460_000 + np.arange(100.0)
    y = 9 * np.exp(-((days - days[40]) ** 2) / 8)

    def model(bounds):
        return bvm.custom_model(
            lambda y, day: stats.norm.logpdf(y, 9 * np.exp(-((days - day) ** 2) / 8)), bounds
        )

    prior = stats.norm(days[0], 1000)
    with pytest.raises(ValueError, match="same for every theta tried.*bounds="):
        bvm.posterior(model((-np.inf, np.inf)), prior, y)
    assert bvm.posterior(model(days[[0, -1]]), prior, y).mean() == pytest.approx(days[40], abs=1e-3)


@pytest.mark.parametrize("seed", [0, 4])
def test_a_small_far_cluster_is_not_missed_for_a_bump_in_the_large_one(seed):
    rng = np.random.default_rng(seed)
    centre = rng.uniform(15, 60)
    large, small = rng.normal(0, 3, 900), rng.normal(centre, 0.5, 100)
    x = np.r_[large, small]

    def log_likelihood(a, b, share):
        return np.logaddexp(
            np.log((1 - share) / 3) - (x - a) ** 2 / 18, np.log(share / 0.5) - 2 * (x - b) ** 2
        )

    post = bvm.joint_posterior(log_likelihood, [stats.norm(0, 30)] * 2 + [stats.uniform()])
    # The clusters do not overlap, so each parameter has its conjugate posterior.
    exact = [large.sum() / (900 + 9 / 900), small.sum() / (100 + 0.25 / 900), 101 / 1002]
    assert np.asarray((post.mean() - exact) / post.std()) == pytest.approx([0] * 3, abs=0.002)


def test_an_alias_of_a_frequency_is_a_second_mode():
    t = np.linspace(0, 20, 100)
    y = 2 * np.exp(-t / 10) * np.cos(5.5 * t) + np.random.default_rng(0).normal(0, 0.3, 100)
    with pytest.raises(ValueError, match="second mode"):
        bvm.joint_posterior(
            lambda a, g, w: stats.norm.logpdf(y, a * np.exp(-g * t) * np.cos(w * t), 0.3),
            [stats.norm(0, 5), stats.expon(), stats.expon(scale=5)],
        )


def test_many_small_modes_count_together():
    """Noise has bumps that look like faint lines. Either they do not matter, or it is refused."""
    t, grid, answers = np.linspace(400, 700, 100), np.linspace(400, 700, 20_001), 0

    def shape(m):
        return np.exp(-((t - m) ** 2) / 18)

    priors = [stats.uniform(400, 300), stats.norm(0, AMPLITUDE_SD), stats.norm()]
    for seed in range(20):
        rng = np.random.default_rng(seed)
        y = 5 * shape(rng.uniform(420, 680)) + rng.normal(size=100)
        try:
            post = bvm.joint_posterior(lambda m, h, _, y=y: -((y - h * shape(m)) ** 2) / 2, priors)
        except bvm.IntegrationError as refusal:
            assert "second mode" in str(refusal)
            continue
        answers += 1
        sd = mean_and_sd(grid, log_marginal(y, shape(grid[:, None])))[1]
        assert post.std()[0] == pytest.approx(sd, rel=0.002)
    assert 5 <= answers < 20
