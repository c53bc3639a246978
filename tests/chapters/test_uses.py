"""The claims of the chapter on what the theorem is for, each against an independent route."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

import bvmlib as bvm

TEXT = (Path(__file__).parents[2] / "chapters/14-uses.md").read_text("utf-8")
DOCTORS = bvm.datasets.british_doctors()


@pytest.fixture(scope="module")
def page():
    """The variables of the chapter's own cells."""
    names = {}
    for cell in ("imports", "coin-variance", "doctors", "rate-ratio", "importance", "metropolis"):
        exec(re.search(rf"(?ms)^:name: {cell}$.*?^$(.*?)^```", TEXT)[1], names)
    return names


def test_the_delta_method_converges_like_one_over_root_n(page):
    small, large = (
        bvm.total_variation(*page["variance_of_a_toss"](n // 5, n)) for n in (10**3, 10**5)
    )
    assert small / large == pytest.approx(10, rel=0.03)


def test_a_flat_function_gives_the_square_of_a_normal(page):
    n, heads = 10**6, 500_300
    exact, normal = page["variance_of_a_toss"](heads, n)
    delta_n = np.sqrt(n) * (heads / n - 0.5)  # with g'' = -2 and i = 4
    square = stats.ncx2(1, 4 * delta_n**2, scale=1 / 4)
    levels = np.array([0.05, 0.5, 0.95])
    assert exact.sf(0.25 - square.ppf(levels) / n) == pytest.approx(levels, abs=1e-5)
    assert bvm.total_variation(exact, normal) > 0.3
    assert exact.interval()[1] < 0.25


@pytest.mark.parametrize("n", [100, 10_000])
def test_the_errors_of_laplace_and_bic(n):
    """Exponential data with MLE 2 and a Gamma(2, 1) prior; the constants follow from Stirling."""
    post = bvm.posterior(bvm.Exponential(), stats.gamma(2), np.full(n, 0.5))
    exact = special.gammaln(n + 2) - (n + 2) * np.log(n / 2 + 1)
    assert n * (exact - bvm.laplace_evidence(post)) == pytest.approx(-11 / 12, abs=2 / n)
    bic = -2 * (n * np.log(2) - n) + np.log(n)
    limit = stats.gamma(2).logpdf(2) + np.log(2 * np.pi * 4) / 2
    assert exact + bic / 2 == pytest.approx(limit, abs=1 / n)


@pytest.mark.parametrize(("n", "tau"), [(10**4, 1), (10**4, 10), (10**8, 1)])
def test_the_bayes_factor(n, tau):
    mle = 3 / np.sqrt(n)
    exact = stats.norm.pdf(mle, 0, n**-0.5) / stats.norm.pdf(mle, 0, np.sqrt(tau**2 + 1 / n))
    formula = np.exp(-9 / 2) / stats.norm.pdf(mle, 0, tau) * np.sqrt(n / (2 * np.pi))
    assert formula == pytest.approx(exact, rel=1e-4)


def test_the_published_figures_for_the_doctors(page):
    assert (DOCTORS.deaths.sum(), DOCTORS.person_years.sum()) == (731, 181_467)
    mle, errors = page["post"].mle(), page["limit"].std()
    assert mle == pytest.approx([-10.79176, 2.37648, -0.19768, 1.44097, -0.30755], abs=1e-5)
    assert errors == pytest.approx([0.45008, 0.20795, 0.02737, 0.37220, 0.09704], abs=1e-5)
    saturated = stats.poisson.logpmf(DOCTORS.deaths, DOCTORS.deaths)
    assert 2 * np.sum(saturated - page["log_likelihood"](*mle)) == pytest.approx(1.63537, abs=1e-5)


def test_the_doctors_posterior_against_gauss_hermite(page):
    nodes, weights = special.roots_hermitenorm(9)
    index = np.indices([9] * 5).reshape(5, -1).T
    z, root = nodes[index], np.linalg.cholesky(page["limit"].cov())
    beta = page["limit"].mean() + z @ root.T
    logs = page["log_likelihood"](*beta.T[:, :, None]).sum(axis=1) + (z**2).sum(axis=1) / 2
    mass = weights[index].prod(axis=1) * np.exp(logs) * np.linalg.det(root)
    mean, sd = mass @ beta / mass.sum(), page["limit"].std()
    assert np.all(np.abs(page["post"].mean() - mean) < 0.005 * sd)
    ratio = mass @ np.exp(beta[:, 3] + beta[:, 4]) / mass.sum()
    assert page["ratio"].mean() == pytest.approx(ratio, rel=3e-3)
    # The chapter's own importance sampler, within its Monte Carlo error.
    w, draws = page["weights"] / page["weights"].sum(), page["draws"]
    assert page["weights"].mean() == pytest.approx(mass.sum(), abs=4 * stats.sem(page["weights"]))
    assert np.all(np.abs(w @ draws - mean) < 4 * np.sqrt(w**2 @ (draws - mean) ** 2))


def test_only_the_right_chain_and_the_posterior_agree(page):
    differs = [
        bvm.compare_draws(page[chain], page[reference]).differs
        for chain in ("right", "wrong")
        for reference in ("limit", "post")
    ]
    assert differs == [True, False, True, True]


@pytest.mark.parametrize("n", [20, 100, 500])
def test_the_distance_is_near_one_half_at_d_equal_to_n(n):
    scene = bvm.explore.dimension(n).scene
    figures = scene.figures(scene.steps.index(f"d = {n}"))
    assert float(figures["Total variation"]) == pytest.approx(0.5, abs=0.06)
