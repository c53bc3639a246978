"""statistics.js gives bvmlib's figures, within 1e-3."""

import numpy as np
import pytest
from scipy import stats

import bvmlib as bvm
from tests.booktools.playground.handle import MODELS, drawn_prior, library_figures

FIGURES = """([setting, axis, sample, theta0]) => {
    const family = FAMILIES[setting.model]();
    const exact = posterior(family, priorOf(setting, axis), sample);
    const limit = normalLimit(family, sample, theta0 ?? undefined);
    return exact && {
        estimate: [family.mle(sample)],
        distance: limit ? [totalVariation(exact, limit)] : [],
        credible: credibleInterval(exact),
        wald: waldInterval(family, sample) ?? [],
    };
}"""
KNOTS = np.arange(101)
each_model = pytest.mark.parametrize("name", MODELS)


def figures(scripts, name, shape, x, theta0=None):
    sample = {"n": len(x), "sum": float(np.sum(x))}
    return scripts.evaluate(FIGURES, [{"model": name, **shape}, MODELS[name][1], sample, theta0])


def assert_agrees(scripts, name, heights, x, theta0):
    model, axis = MODELS[name]
    got = figures(scripts, name, {"prior": "drawn", "heights": heights.tolist()}, x, theta0)
    for figure, value in library_figures(model, drawn_prior(heights, axis), x, theta0).items():
        assert got[figure] == pytest.approx(value, abs=1e-3), (figure, len(x), theta0)


def stroke(rng):
    corners = rng.integers(2, 15)
    return np.interp(KNOTS, np.linspace(0, 100, corners), rng.uniform(1, 1000, corners))


def distance_to(truth):
    return abs(KNOTS - truth)


DRAWINGS = {
    "a stroke": lambda rng, truth: stroke(rng),
    "a scribble": lambda rng, truth: rng.integers(0, 1001, 101) * (rng.random(101) < 0.7),
    "zero at theta0": lambda rng, truth: stroke(rng) * np.minimum(distance_to(truth) / 5, 1),
    "zero around theta0": lambda rng, truth: stroke(rng) * (distance_to(truth) > rng.integers(40)),
    "one spike": lambda rng, truth: 1000 * (rng.integers(101) == KNOTS),
}


@each_model
@pytest.mark.parametrize("kind", DRAWINGS)
def test_random_drawings(scripts, name, kind):
    model, (lower, upper) = MODELS[name]
    rng = np.random.default_rng([list(MODELS).index(name), list(DRAWINGS).index(kind)])
    for n in (1, 2, *np.round(10 ** rng.uniform(0.5, 4, 4)).astype(int), 10_000):
        truth = rng.integers(1, 100)
        theta0 = float(lower + (upper - lower) * truth / 100)
        heights, x = np.ceil(DRAWINGS[kind](rng, truth)), model.sample(theta0, n, rng=rng)
        assert_agrees(scripts, name, heights, x, theta0 if rng.random() < 0.7 else None)


@pytest.mark.parametrize("name, value", [("bernoulli", 0), ("bernoulli", 1), ("poisson", 0)])
@pytest.mark.parametrize("n", [1, 10_000])
@pytest.mark.parametrize("theta0", [0.3, None])
def test_estimate_on_the_boundary(scripts, name, value, n, theta0):
    assert_agrees(scripts, name, stroke(np.random.default_rng(n)), np.full(n, value), theta0)


def test_mass_at_both_ends_of_a_gap(scripts):
    """At 0.2 and 9 the likelihood is equally high, and falls 15 times as fast at one of them."""
    heights = np.where((KNOTS < 2) | (KNOTS > 90), 1000, 0)
    for n in (10, 1000):
        total = round(n * (9 - 0.2) / np.log(9 / 0.2))
        assert_agrees(scripts, "poisson", heights, np.bincount(np.arange(total) % n), 2.3)


@each_model
@pytest.mark.parametrize("n", [1, 100, 10_000])
def test_presets_are_the_named_curves(scripts, name, n):
    model, (lower, upper) = MODELS[name]
    centre, width, theta0 = lower + (upper - lower) * np.array([0.8, 0.03, 0.3]) - [0, lower, 0]
    x = model.sample(theta0, n, rng=n)
    for preset, law in {"bell": stats.norm, "heavy": stats.cauchy}.items():
        prior = bvm.Prior(law(centre, width).logpdf, (lower, upper))
        got = figures(scripts, name, {"prior": preset, "centre": 80, "width": 3}, x, float(theta0))
        for figure, value in library_figures(model, prior, x, theta0).items():
            assert got[figure] == pytest.approx(value, abs=1e-3), (preset, figure)


def test_limit_outside_the_parameter_space_counts(scripts):
    """One failure and a flat prior give Beta(1, 2), while half of N(0, 0.21) is negative."""
    theta = np.linspace(-5, 5, 1_000_001)
    gap = abs(stats.beta.pdf(theta, 1, 2) - stats.norm.pdf(theta, 0, np.sqrt(0.21)))
    got = figures(scripts, "bernoulli", {"prior": "flat"}, [0], 0.3)
    assert got["distance"] == pytest.approx([np.trapezoid(gap, theta) / 2], abs=1e-4)
    assert got["credible"] == pytest.approx(stats.beta.interval(0.95, 1, 2), abs=1e-4)


def test_a_pile_at_an_edge_has_its_width(scripts):
    """Beyond a zero at 2 the posterior is nearly Gamma(2) with rate n(2 − mean)."""
    shape = {"prior": "drawn", "heights": np.where(KNOTS > 70, 1000, 0).tolist()}
    got = figures(scripts, "normal", shape, np.zeros(10_000), 0)
    ends = np.array(got["credible"]) - 2
    assert ends == pytest.approx(stats.gamma.interval(0.95, 2, scale=1 / 20_000), rel=1e-3)
    assert got["distance"] == pytest.approx([1])


@each_model
def test_a_prior_that_is_zero_everywhere_has_no_posterior(scripts, name):
    assert figures(scripts, name, {"prior": "drawn", "heights": [0] * 101}, [1, 0, 1]) is None
