"""The posterior of a function of several parameters."""

import math

import numpy as np
import pytest
from scipy import stats

import bvmlib as bvm

LEVELS = np.array([0.001, 0.025, 0.1, 0.3, 0.5, 0.7, 0.9, 0.975, 0.999])


@pytest.fixture(scope="module", params=[2, 5])
def normals(request):
    return bvm.joint_posterior(lambda theta: -(theta**2) / 2, bounds=[None] * request.param)


@pytest.fixture(scope="module", params=[2, 3])
def rates(request):
    return bvm.joint_posterior(
        lambda a, b, *c: 5 * np.log(a) - a + 11 * np.log(b) - b - sum(x**2 for x in c),
        bounds=[(0, None), (0, None), None][: request.param],
    )


@pytest.mark.parametrize(
    ("g", "exact"),
    [
        (lambda a, b, *_: a, stats.norm()),
        (lambda a, b, *_: 1e6 + a - b, stats.norm(1e6, 2**0.5)),
        (lambda t: np.exp(t[0] / 2), stats.lognorm(0.5)),
        (lambda a, b, *_: b**2, stats.chi2(1)),
        (lambda a, b, *_: math.hypot(a, b), stats.rayleigh()),
        (lambda a, b, *_: a if a > b else b, stats.skewnorm(1)),
        (lambda a, b, *_: np.arctan2(a, b), stats.uniform(-np.pi, 2 * np.pi)),
    ],
)
def test_functions_of_normals(normals, g, exact):
    found = normals.transform(g)
    assert found.cdf(exact.ppf(LEVELS)) == pytest.approx(LEVELS, abs=0.003)
    assert found.mean() == pytest.approx(exact.mean(), abs=0.003 * exact.std())
    assert found.std() == pytest.approx(exact.std(), rel=0.005)
    assert found.ppf(1e-9) >= exact.support()[0]


@pytest.mark.parametrize(
    ("g", "exact"),
    [
        (lambda a, b, *_: a + b, stats.gamma(18)),
        (lambda a, b, *_: a / (a + b), stats.beta(6, 12)),
        (lambda a, b, *_: a / b, stats.betaprime(6, 12)),
    ],
)
def test_functions_of_rates_have_smooth_densities(rates, g, exact):
    found = rates.transform(g)
    assert found.cdf(exact.ppf(LEVELS)) == pytest.approx(LEVELS, abs=0.002)
    assert found.pdf(exact.ppf(LEVELS[2:-2])) == pytest.approx(
        exact.pdf(exact.ppf(LEVELS[2:-2])), 0.02
    )
    assert len(found.modes()) == 1
    assert bvm.total_variation(found, exact) < 0.005


def test_a_ratio_has_quantiles_but_no_mean(normals):
    ratio = normals.transform(lambda a, b, *_: a / b)
    assert ratio.cdf(stats.cauchy.ppf(LEVELS)) == pytest.approx(LEVELS, abs=0.003)
    with pytest.raises(bvm.IntegrationError, match="may be infinite"):
        ratio.mean()
    assert "median" in repr(ratio)


def test_two_modes_of_two_parameters():
    post = bvm.joint_posterior(
        lambda a, b: np.logaddexp(-((a - 6) ** 2) / 2, -((a + 6) ** 2) / 2 - 1) - (b - a) ** 2 / 2
    )
    x, weight = np.linspace(-20, 20, 81), 1 / (1 + np.exp(-1))
    exact = weight * stats.norm.cdf(x, 12, 5**0.5) + (1 - weight) * stats.norm.cdf(x, -12, 5**0.5)
    assert post.transform(lambda a, b: a + b).cdf(x) == pytest.approx(exact, abs=0.003)


def test_heavy_tails_of_two_parameters():
    post = bvm.joint_posterior(lambda a, b: stats.t.logpdf(a, 2) - b**2 / 2)
    with pytest.raises(bvm.IntegrationError, match="order 2"):
        post.transform(lambda a, b: a + b).std()


@pytest.mark.parametrize(
    ("g", "cause"),
    [
        (lambda a, b, *_: a > b, "no density.*sf\\(0\\)"),
        (lambda a, b, *_: np.maximum(a, -2), "equals -2 with probability 0.02"),
        (lambda a, b, *_: 3, "equals 3"),
        (lambda a, b, *_: np.log(a + 3), "NaN where the posterior has mass"),
        (lambda a, b, *_: a * np.arange(4), "one number, not 4"),
        ("a", "must be a function"),
    ],
)
def test_refusal_names_the_cause(normals, g, cause):
    with pytest.raises(ValueError, match=cause):
        normals.transform(g)
