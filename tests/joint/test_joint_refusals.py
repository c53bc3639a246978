"""A two-parameter posterior that cannot be right is refused, with the cause."""

import numpy as np
import pytest
from scipy import special, stats

import bvmlib as bvm

HALF_PLANE = ((None, None), (0, None))
DOSE = np.array([-0.86, -0.30, -0.05, 0.73])
X = np.random.default_rng(1).normal(2, 1, 20)


def bowl(a, b):
    return -a * a - b * b


def stable(deaths):
    return lambda a, b: 5 * special.log_expit(-a - b * DOSE) + np.array(deaths) * (a + b * DOSE)


def with_scipy(deaths):
    return lambda a, b: stats.binom.logpmf(deaths, 5, special.expit(a + b * DOSE))


@pytest.mark.parametrize("written", [stable, with_scipy])
@pytest.mark.parametrize("deaths", [[0, 0, 5, 5], [0, 0, 3, 5], [5, 2, 0, 0], [0, 0, 0, 0]])
def test_separated_data_under_a_flat_prior(written, deaths):
    with pytest.raises(bvm.IntegrationError, match="improper.*separated data"):
        bvm.joint_posterior(written(deaths))


def test_separated_data_under_a_proper_prior_have_a_posterior_but_no_mle():
    post = bvm.joint_posterior(stable([0, 0, 5, 5]), (stats.norm(0, 1e4), stats.norm(0, 1e4)))
    # At this scale the likelihood is the indicator of a wedge.
    wedge = (np.arctan(0.30) - np.arctan(0.05)) / (2 * np.pi)
    assert np.exp(post.log_evidence) == pytest.approx(wedge, rel=0.005)
    with pytest.raises(ValueError, match="no smooth maximum.*separated"):
        bvm.joint_normal_limit(post)


@pytest.mark.parametrize(
    ("log_likelihood", "options", "cause"),
    [
        (lambda a, b: -((X - a - b) ** 2), {}, "improper"),
        (lambda a, b: 0, {}, "improper"),
        (lambda m, s: stats.norm.logpdf([1, 2], m, s), {"bounds": HALF_PLANE}, "improper"),
        (lambda m, s: stats.norm.logpdf([1, 1, 1], m, s), {"bounds": HALF_PLANE}, "improper"),
        (
            lambda m, tau: stats.norm.logpdf(4 * X, m, np.hypot(1, tau)) - np.log(tau) / len(X),
            {"bounds": HALF_PLANE, "names": ("m", "tau")},
            "improper.*tau goes to 0",
        ),
        (lambda a, b: np.logaddexp(-((9 * X - a) ** 2), -((9 * X - b) ** 2)), {}, "improper"),
        (lambda a, b: 20 * np.cos(5 * a) - a * a / 200 - b * b, {}, "more than 24 modes"),
        (lambda a, b: -((X - a * b) ** 2), {}, "cannot tell the parameters apart"),
        (lambda a, b: stats.uniform.logpdf(X, a, b - a), {}, "edge in bounds"),
        (lambda a, b: bowl(a, b) + 0 * np.log(b + 1), {}, "NaN"),
        (lambda a, b: np.nan * a, {}, "NaN at every point"),
        (lambda a, b: bowl(a, b) + 1e-3 * np.sin(1e9 * a * b), {}, "too rough"),
        (lambda theta: -theta, {}, "at least two parameters"),
        (lambda a, b: -a.real(), {}, "log-likelihood fails"),
        (X, {}, "must be a function"),
        (bowl, {"bounds": (0, 1)}, "one \\(low, high\\) for each"),
        (bowl, {"bounds": ((0, 1), (2, 2))}, "bounds of b"),
        (bowl, {"prior": stats.norm()}, "list of 2 independent priors"),
        (bowl, {"prior": (stats.norm(), stats.uniform(-3)), "bounds": HALF_PLANE}, "b has no mass"),
        (bowl, {"names": "ab"}, "one name for each"),
        (bowl, {"near": (0, -1), "bounds": HALF_PLANE}, "not inside"),
    ],
)
def test_refusal_names_the_cause(log_likelihood, options, cause):
    with pytest.raises(ValueError, match=cause):
        bvm.joint_posterior(log_likelihood, **options)


def test_nan_where_there_is_no_mass_is_forgiven():
    post = bvm.joint_posterior(lambda a, b: bowl(a, b) + 0 * np.log(b + 5.5))
    assert post.log_evidence == pytest.approx(np.log(np.pi), abs=1e-9)


@pytest.mark.parametrize(
    "log_likelihood",
    [lambda a, b: bowl(a, b + 1), lambda m, s: -abs(X[:19] - m) / s - np.log(s)],
    ids=["boundary", "kink"],
)
def test_no_normal_limit_without_a_smooth_interior_maximum(log_likelihood):
    with pytest.raises(ValueError, match="no smooth maximum"):
        bvm.joint_normal_limit(bvm.joint_posterior(log_likelihood, bounds=HALF_PLANE))


def test_bad_questions_to_a_good_posterior():
    post = bvm.joint_posterior(bowl)
    for question, cause in [
        (lambda: post.hpd(95), "level"),
        (lambda: post.marginal("c"), "'a', 'b'"),
        (lambda: post.credibility(np.nan, 0), "finite"),
        (lambda: bvm.joint_normal_limit(post, [[1, 2], [2, 1]]), "positive definite"),
        (lambda: bvm.joint_total_variation(post, stats.norm()), "JointNormal"),
        (lambda: bvm.joint_posterior(lambda a, b: 0, bounds=((0, 1), (0, 1))).hpd(), "constant"),
    ]:
        with pytest.raises(ValueError, match=cause):
            question()


def test_a_coverage_study_stops_at_a_sample_without_a_posterior():
    with pytest.raises(ValueError, match="simulated sample 1.*improper"):
        bvm.joint_coverage(lambda x, a, b: stable(x)(a, b), None, (0, 9), lambda rng: [0, 0, 5, 5])
