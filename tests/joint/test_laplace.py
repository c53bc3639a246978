"""Laplace's approximation against Stirling's series, and where it is exact."""

import numpy as np
import pytest
from scipy import special, stats

import bvmlib as bvm


@pytest.mark.parametrize("n", [10, 100, 1000])
def test_the_error_is_that_of_stirlings_formula(n):
    # With a flat prior the evidence of an exponential sample is n! / sum(x)^(n + 1).
    post = bvm.posterior(bvm.Exponential(), bvm.flat_prior(), np.linspace(1, 3, n))
    assert post.log_evidence - bvm.laplace_evidence(post) == pytest.approx(1 / (12 * n), rel=1e-3)


@pytest.mark.parametrize("d", [2, 3, 7])
def test_several_rates_give_stirlings_formula_for_each(d):
    counts = np.arange(20, 20 + d)
    post = bvm.joint_posterior(
        lambda *rates: sum(special.xlogy(k, r) - r for k, r in zip(counts, rates, strict=True)),
        bounds=[(0, None)] * d,
    )
    stirling = (counts * np.log(counts) - counts + np.log(2 * np.pi * counts) / 2).sum()
    assert bvm.laplace_evidence(post) == pytest.approx(stirling, abs=1e-5)


def test_a_prior_that_the_bounds_cut_is_scaled_as_in_the_evidence():
    one = bvm.posterior(bvm.Poisson(), stats.norm(0, 5), [2], [5000])
    two = bvm.joint_posterior(
        lambda a, b: 5000 * (2 * np.log(a) - a - b**2), [stats.norm(0, 5)] * 2, [(0, None), None]
    )
    for post in (one, two):
        assert bvm.laplace_evidence(post) == pytest.approx(post.log_evidence, abs=1e-3)


def test_a_posterior_as_the_prior():
    first = bvm.posterior(bvm.Poisson(), stats.gamma(2), [3, 1, 4])
    post = bvm.posterior(bvm.Poisson(), first, [3], [5000])
    assert bvm.laplace_evidence(post) == pytest.approx(post.log_evidence, abs=1e-3)


@pytest.mark.parametrize(
    ("post", "cause"),
    [
        (lambda: bvm.posterior(bvm.Bernoulli(), stats.uniform(), [1, 1]), "boundary"),
        (lambda: bvm.posterior(bvm.Poisson(), stats.uniform(), [3, 4]), "positive and finite"),
        (lambda: bvm.posterior(bvm.LaplaceLocation(), stats.norm(), [1, 2, 4]), "curvature"),
        (lambda: bvm.Normal(0, 1), "bvm.posterior or bvm.joint_posterior, not Normal"),
    ],
)
def test_refusal_names_the_cause(post, cause):
    with pytest.raises(ValueError, match=cause):
        bvm.laplace_evidence(post())
