"""Posteriors of three to twenty parameters against closed forms."""

import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import bvmlib as bvm
from bvmlib.joint.weighted import SETS
from tests.joint import closed_forms

RNG = np.random.default_rng(3)
X = np.column_stack([np.ones(300), RNG.normal(size=(300, 2))])
Y = 1.0 * (RNG.random(300) < special.expit(X @ [0.3, 1, -0.5]))
COV = np.array([[4, 1.2, -0.3], [1.2, 1, 0], [-0.3, 0, 0.25]])


def logistic(eta):
    return Y * eta - np.logaddexp(0, eta)


def bowl(a, b, c):
    return -(a**2 + b**2 + c**2) / 2


@pytest.fixture(scope="module")
def regression():
    return bvm.joint_posterior(lambda a, b, c: logistic(a + b * X[:, 1] + c * X[:, 2]))


@pytest.mark.parametrize(
    ("family", "size", "d"),
    [
        (closed_forms.normal_regression, 25, 3),
        (closed_forms.normal_regression, 200, 10),
        (closed_forms.independent_rates, 4, 4),
        (closed_forms.independent_rates, 40, 10),
        (closed_forms.dirichlet, 10, 3),
        (closed_forms.dirichlet, 100, 10),
    ],
)
def test_closed_forms(family, size, d):
    case = family(size, d, seed=1)
    post = bvm.joint_posterior(**case.arguments)
    assert abs(closed_forms.errors(post, case)[0]).max() < 0.002
    levels = np.array([0.001, 0.025, 0.3, 0.5, 0.8, 0.975])
    for k in (0, d - 1):
        assert post.marginal(k).cdf(case.marginals[k].ppf(levels)) == pytest.approx(
            levels, abs=0.002
        )


def test_one_skew_parameter_among_nearly_normal_ones():
    # Its exponential tail holds a part of the variance that a narrow proposal never meets.
    counts = np.array([159, 14, 93, 182, 87, 69])
    post = bvm.joint_posterior(lambda t: counts * t - np.exp(t), bounds=[None] * 6)
    assert post.std() / np.sqrt(special.polygamma(1, counts)) == pytest.approx(1, abs=0.002)


def test_twenty_parameters_in_unequal_units():
    case = closed_forms.group_log_odds(200, 20, seed=1)
    errors, stated = closed_forms.errors(bvm.joint_posterior(**case.arguments), case)
    assert stated.max() < 0.002
    assert (abs(errors) < stats.t.isf(1e-5, SETS - 1) * stated).all()


def test_the_stated_errors_cover():
    ratios = []
    for seed in range(15):
        for case in (
            closed_forms.group_log_odds(100, 4, seed),
            closed_forms.dirichlet(60, 3, seed),
            closed_forms.normal_regression(200, 3, seed),
            closed_forms.normal_regression(600, 5, seed),  # with a polynomial for the likelihood
        ):
            errors, stated = closed_forms.errors(bvm.joint_posterior(**case.arguments), case)
            ratios.append(abs(errors) / stated)
    # The results of one posterior share their points, so each posterior counts once.
    covered = [(each < stats.t.isf(0.025, SETS - 1)).mean() for each in ratios]
    assert np.mean(covered) > 0.95 - 3 * (0.95 * 0.05 / len(covered)) ** 0.5
    assert np.median(np.hstack(ratios)) > stats.t.isf(0.25, SETS - 1) / 3  # nor much too wide


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(3, 12), st.integers(0, 10**6))
def test_any_normal_in_any_units(d, seed):
    rng = np.random.default_rng(seed)
    units = 10 ** rng.uniform(-3, 3, d)
    mean, root = rng.normal(0, 30, d) * units, np.eye(d) + np.tril(rng.normal(0, 0.7, (d, d)), -1)
    whiten = np.linalg.inv(root) / units
    post = bvm.joint_posterior(
        lambda theta: -((whiten @ theta - whiten @ mean) ** 2) / 2, bounds=[None] * d
    )
    sd = np.linalg.norm(root, axis=1) * units
    assert (post.mean() - mean) / sd == pytest.approx(0, abs=0.002)
    assert post.std() / sd == pytest.approx(1, abs=0.002)
    assert post.log_evidence == pytest.approx(np.log(units * (2 * np.pi) ** 0.5).sum(), abs=0.002)
    assert bvm.joint_total_variation(post) < 0.002


def test_total_variation_when_one_parameter_is_skew():
    # The other parameters are exactly normal and independent, so the distance is that of the rate.
    post = bvm.joint_posterior(
        lambda a, rate, c, d: 9 * np.log(rate) - 3 * rate - (a**2 + (c - a) ** 2 + d**2) / 2,
        bounds=[None, (0, None), None, None],
    )
    rate = np.linspace(-10, 30, 400_001)
    gap = abs(stats.gamma.pdf(rate, 10, scale=1 / 3) - stats.norm.pdf(rate, 3, 1))
    assert bvm.joint_total_variation(post) == pytest.approx(np.trapezoid(gap, rate) / 2, abs=0.002)


def test_total_variation_to_a_shifted_normal():
    distance = bvm.joint_total_variation(
        bvm.joint_posterior(bowl), bvm.JointNormal([0.6, 0, 0.8], np.eye(3))
    )
    assert distance == pytest.approx(2 * stats.norm.cdf(0.5) - 1, abs=0.002)


def test_a_multivariate_prior_and_no_data():
    post = bvm.joint_posterior(lambda *theta: 0, stats.multivariate_t([1, 2, 3], COV, df=12))
    sd = np.sqrt(np.diag(COV))
    assert post.log_evidence == pytest.approx(0, abs=0.002)
    assert post.cov() / np.outer(sd, sd) == pytest.approx(1.2 * COV / np.outer(sd, sd), abs=0.005)
    assert post.correlation() == pytest.approx(COV / np.outer(sd, sd), abs=0.002)
    # The squared distance from the centre is 3 times an F variable.
    point = np.array([1, 2, 3]) + np.linalg.cholesky(COV) @ [1, 1, 2]
    level = stats.f.cdf(6 / 3, 3, 12)
    assert post.credibility(*point) == post.credibility(point) == pytest.approx(level, abs=0.002)
    assert post.hpd(level + 0.005).contains(*point) and not post.hpd(level - 0.005).contains(point)


def test_the_mle_and_its_information(regression):
    p = special.expit(X @ regression.mle())
    assert X.T @ (Y - p) == pytest.approx(0, abs=1e-5)
    assert regression.total_information() == pytest.approx((X.T * p * (1 - p)) @ X, rel=1e-5)


FRAME = pd.DataFrame(X, columns=["one", "x", "z"])


@pytest.mark.parametrize(
    "log_likelihood",
    [
        lambda beta: logistic(X @ beta),
        lambda beta: logistic(beta @ X.T).sum(),
        lambda beta: logistic(np.dot(X, beta)),
        lambda beta: logistic(beta[0] + X[:, 1:] @ beta[1:]),
        lambda beta: logistic(FRAME @ beta),
        lambda beta: logistic(sum(b * x for b, x in zip(beta, X.T, strict=True))),
        lambda *beta: logistic(X @ beta),
        lambda *beta: logistic(np.hstack(beta) @ X.T).sum(axis=-1),
        lambda a, b, c: stats.bernoulli.logpmf(Y, special.expit(a + b * FRAME.x + c * FRAME.z)),
    ],
)
def test_however_the_likelihood_is_written(regression, log_likelihood):
    post = bvm.joint_posterior(log_likelihood, names=FRAME.columns)
    assert post.names == ("one", "x", "z")
    assert (post.mean() - regression.mean()) / post.std() == pytest.approx(0, abs=0.003)


@pytest.mark.parametrize(
    "prior",
    [
        [stats.norm(0, 2)] * 3,
        stats.multivariate_normal(np.zeros(3), 4),
        lambda theta: stats.norm.logpdf(theta, 0, 2),
        lambda theta: -(theta @ theta) / 8 - 1.5 * np.log(8 * np.pi),
        lambda theta: -np.sum(theta**2) / 8 - 1.5 * np.log(8 * np.pi),
        lambda a, b, c: math.log(math.prod(stats.norm.pdf([a, b, c], 0, 2))),
    ],
)
def test_however_the_prior_is_written(prior):
    post = bvm.joint_posterior(lambda a, b, c: bowl(a - 5, b, c), prior)
    assert post.mean() == pytest.approx([4, 0, 0], abs=0.002)
    assert post.log_evidence == pytest.approx(-1.5 * np.log(5) - 2.5, abs=0.002)


@pytest.mark.parametrize("prior", [[stats.norm()] * 3, lambda theta: stats.norm.logpdf(theta)])
def test_a_prior_that_the_bounds_cut_has_mass_one_again(prior):
    post = bvm.joint_posterior(lambda a, b, c: 0, prior, [None, (0, None), (-1, 1)])
    assert post.log_evidence == pytest.approx(0, abs=0.002)


@pytest.mark.parametrize("d", [3, 7])
def test_as_many_points_in_a_call_as_parameters(d):
    x = np.eye(d)[[*range(d)] * 2]
    post = bvm.joint_posterior(
        lambda *beta: -((x @ np.array(beta)) ** 2) / 2,
        lambda *beta: stats.norm.logpdf(beta),
        [None] * d,
    )
    points = np.random.default_rng(d).normal(size=(d, d))
    exact = stats.norm.logpdf(points, 0, 3**-0.5).sum(axis=0)
    assert post.logpdf(*points) == pytest.approx(exact, abs=0.002)


@pytest.mark.parametrize(
    "log_likelihood",
    [
        lambda t: -((np.arange(4.0) - t) ** 2) / 2,
        lambda t: -((np.arange(8) % 4 - t[np.arange(8) % 4]) ** 2) / 4,
        lambda t: -(t[0] ** 2 + ((t[1:] - [1, 2, 3]) ** 2).sum()) / 2,
        lambda t: -(t - np.arange(len(t))) @ (t - np.arange(4)) / 2,
    ],
)
def test_a_vector_is_given_many_points_at_once(log_likelihood):
    post = bvm.joint_posterior(log_likelihood, bounds=[None] * 4)
    assert post.log_likelihood.vectorised
    assert post.mean() == pytest.approx(range(4), abs=0.002)


@pytest.mark.parametrize(("n", "d"), [(30, 3), (60, 5)])
def test_a_slow_formula_is_asked_about_few_points(n, d):
    case = closed_forms.normal_regression(n, d, seed=2)
    post = bvm.joint_posterior(**closed_forms.one_point_at_a_time(case).arguments)
    assert abs(closed_forms.errors(post, case)[0]).max() < 0.002
    assert post.evaluations < post.density.sample.size / 2


def test_a_likelihood_that_levels_off_far_below_its_maximum_keeps_the_priors_tail():
    def log_likelihood(a, b, r):
        return bowl(a, b, 0) + np.logaddexp(-20 * np.log(r) ** 2, -60)

    post = bvm.joint_posterior(log_likelihood, [stats.norm(), stats.norm(), stats.lomax(1.5)])
    assert post.mean()[2] == pytest.approx(post.marginal("r").mean(), abs=0.001)
    assert post.transform(lambda a, b, r: 2 * r).mean() == pytest.approx(2 * post.mean()[2], 0.002)
    for light in (lambda a, b, r: a, lambda a, b, r: np.log(r), lambda a, b, r: 1 / r):
        assert 0 < post.transform(light).std() < 1
    for moment in (post.std, post.marginal("r").std, post.transform(lambda a, b, r: a + r).std):
        with pytest.raises(bvm.IntegrationError, match="order 2 .* may be infinite"):
            moment()


def test_the_same_each_time_and_only_the_digits_it_has(regression):
    again = bvm.joint_posterior(lambda a, b, c: logistic(a + b * X[:, 1] + c * X[:, 2]))
    assert again.mean().tolist() == regression.mean().tolist()
    mean = regression.mean()
    assert repr(mean) in repr(regression)
    texts = [*str(mean).strip("[]").split(", "), str(regression.log_evidence)]
    errors = [*mean.standard_error, regression.log_evidence.standard_error]
    for text, error in zip(texts, errors, strict=True):
        assert error <= 10.0 ** -len(text.split(".")[1]) < 10 * error


def test_a_moment_that_does_not_exist_is_refused_but_not_the_quantiles():
    post = bvm.joint_posterior(
        lambda a, b, v: -(a**2 + b**2) / 2 + stats.invgamma.logpdf(v, 1.5),
        bounds=[None, None, (0, None)],
    )
    with pytest.raises(bvm.IntegrationError, match="of v may be infinite"):
        post.std()
    assert stats.invgamma.cdf(post.marginal("v").median(), 1.5) == pytest.approx(0.5, abs=0.002)
    assert "median" in repr(post)


@pytest.mark.parametrize("total", [lambda terms: terms, np.sum, lambda terms: terms.sum(axis=-1)])
def test_memory_does_not_grow_with_points_times_observations(total):
    x = np.random.default_rng(1).normal(size=(3, 20_000))
    tracemalloc.start()
    try:
        post = bvm.joint_posterior(
            lambda a, b, c: total(-((x[0] - a - b * x[1] - c * x[2]) ** 2) / 2)
        )
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * 20_000 * post.evaluations / 10


def test_coverage_of_an_exactly_normal_posterior():
    samples = []

    def sample(rng):
        samples.append(rng.normal(size=3))
        return samples[-1]

    study = bvm.joint_coverage(
        lambda x, a, b, c: bowl(a - x[0], b - x[1], c - x[2]), None, (0, 0, 0), sample, 0.9, 4, 1
    )
    exact = stats.chi2.cdf(np.square(samples).sum(axis=1), 3)
    assert study.credibilities == pytest.approx(exact, abs=0.002)
