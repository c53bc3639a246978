"""Beyond two parameters, a posterior that importance sampling cannot give is refused."""

import numpy as np
import pytest
from scipy import special, stats

import bvmlib as bvm

RNG = np.random.default_rng(1)
X = np.column_stack([np.ones(200), RNG.normal(size=(200, 3))])
COIN, IN_GROUP = RNG.random(200) < 0.5, np.arange(200) < 20
Z = RNG.normal(1 + 2 * X[:, 1])
CLUSTERS = np.r_[RNG.normal(0, 1, 60), RNG.normal(5, 1, 40)]
EFFECTS, ERRORS = np.array([28, 8, -3, 7, -1.0]), np.array([15, 10, 16, 11, 9.0])
COUNTS = RNG.negative_binomial(1, 0.2, 200)
POSITIVE = (0, None)


def logistic(y, *columns):
    x = np.column_stack([X, *columns])
    names = list("abcdef")[: x.shape[1]]
    return {"log_likelihood": lambda b: y * (x @ b) - np.logaddexp(0, x @ b), "names": names}


def bowl(*theta):
    return -sum(x**2 for x in theta) / 2


def two_normals(centre, weight, sd=1.0):
    def log_density(*theta):
        second = bowl(*((x - c) / sd for x, c in zip(theta, centre, strict=True)))
        return np.logaddexp(bowl(*theta), second + np.log(weight / sd ** len(centre)))

    return {"log_likelihood": log_density, "bounds": [None] * len(centre)}


def mixture(w, a, b):
    return np.log(w * stats.norm.pdf(CLUSTERS, a) + (1 - w) * stats.norm.pdf(CLUSTERS, b))


def hierarchical(mu, tau, *theta):
    groups = zip(EFFECTS, ERRORS, theta, strict=True)
    return sum(bowl((y - t) / s, (t - mu) / tau) - np.log(tau) for y, s, t in groups)


def naive_logistic(a, b, c):
    p, y = special.expit(a + b * X[:, 1] + c * X[:, 2]), X[:, 1] > X[:, 2]
    return y * np.log(p) + (1 - y) * np.log(1 - p)


def negative_binomial(a, b, r):
    return stats.nbinom.logpmf(COUNTS, r, r / (r + np.exp(a + b * X[:, 1])))


def only(log_likelihood, **options):
    return {"log_likelihood": log_likelihood, **options}


CASES = {
    "separated": (logistic(X[:, 1] + X[:, 2] > 0.3), "separated data"),
    "separated, written naively": (only(naive_logistic), "separated data"),
    "one group separated": (logistic(COIN | IN_GROUP, IN_GROUP), "direction of e\\. .*separated"),
    "the reference group separated": (logistic(COIN | IN_GROUP, ~IN_GROUP), "of a, e\\. .*separ"),
    "collinear": (logistic(COIN, 3 * X[:, 1] + 1), "ridge.*determine a, b, e\\."),
    "collinear in large units": (logistic(COIN, 1000 * X[:, 1]), "ridge.*determine b, e\\."),
    "unused": (only(lambda a, b, c: bowl(a, b) + 0 * c), "ridge.*determine c\\."),
    "product": (only(lambda a, b, c: bowl(Z - a - b * c * X[:, 1])), "ridge"),
    "sign": (only(lambda a, b, c: bowl(Z - a - b * b * X[:, 1] - c * X[:, 2])), "second mode"),
    "labels": (only(mixture, prior=[stats.uniform(), *[stats.norm(0, 9)] * 2]), "second mode"),
    "near": (two_normals([2.5, -2, 2], 1), "second mode.*sampler"),
    "light and far": (two_normals([40, -25, 10, 31], 0.01), "second mode"),
    "narrow": (two_normals([8] * 6, 1, 0.3), "second mode"),
    "ten dimensions": (two_normals(np.linspace(-7, 8, 10), 0.3), "second mode"),
    "pointed to": (two_normals([9, -4, 2], 1, 0.01) | {"near": [9, -4, 2]}, "second mode"),
    "spike in the prior": (
        only(
            lambda a, b, c: bowl(a, b - a, c),
            prior=lambda a, b, c: np.log(stats.norm.pdf(a, 1.3, 0.003) + stats.norm.pdf(a, 0, 9)),
        ),
        "second mode at a = 1.3",
    ),
    "endless plateau": (only(negative_binomial, bounds=[None, None, POSITIVE]), "r goes to inf"),
    "prior 1/tau": (
        only(
            lambda m, tau, s: stats.norm.logpdf(EFFECTS, m, np.hypot(tau, s)) + bowl(s - 5),
            prior=lambda m, tau, s: -np.log(tau),
            bounds=[None, POSITIVE, POSITIVE],
        ),
        "improper",
    ),
    "negated": (only(lambda a, b, c: -bowl(a - 1, b, c)), "not minus that"),
    "wide base": (two_normals([0] * 5, 0.01, 100), "heavy tail.*sampler"),
    "Cauchy": (only(lambda a, b, c: -2 * np.log1p(a * a + b * b + c * c)), "heavy tail.*sampler"),
    "funnel": (only(lambda v, a, b: bowl(v / 3) - v + bowl(a, b) * np.exp(-v)), "heavy tail"),
    "hierarchical": (only(hierarchical, bounds=[None, POSITIVE, *[None] * 5]), "funnel.*sampler"),
    "on an edge": (
        only(lambda a, b, c: bowl(a - 1, b, c), prior=lambda a, b, c: np.where(a < b, 0, -np.inf)),
        "edge.*sampler",
    ),
    "NaN with mass": (only(lambda a, b, c: bowl(a, b, c) + 0 * np.log(b + 2)), "NaN"),
    "NaN everywhere": (only(lambda a, b, c: np.nan * a), "NaN at every point"),
    "a product that underflows": (
        only(lambda a, b, c: np.log(np.prod(stats.norm.pdf(np.tile(Z, 9), a + b + c)))),
        "logarithm of a product",
    ),
    "a product that underflows in the tails": (
        only(lambda a, b, c: np.log(np.exp(bowl(a, b, c) - 740))),
        "underflows",
    ),
    "too many": (only(bowl, bounds=[None] * 21), "21 parameters, and the limit is 20"),
    "too few names": (only(lambda a, b, c: bowl(a, b, c), names=["a", "b"]), "each of the 3"),
    "too few priors": (only(lambda a, b, c: a, prior=[stats.norm()] * 2), "list of 3 independent"),
    "too few bounds": (only(lambda a, b, c: a, bounds=[POSITIVE] * 2), "one \\(low, high\\) for"),
}


@pytest.mark.parametrize(("arguments", "cause"), CASES.values(), ids=CASES)
def test_refusal_names_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        bvm.joint_posterior(**arguments)


@pytest.mark.parametrize("seed", range(12))
def test_a_narrow_second_mode_is_seen_in_any_direction(seed):
    rng = np.random.default_rng(seed)
    direction = rng.normal(size=3)
    centre = direction / np.linalg.norm(direction) * rng.uniform(8, 200)
    with pytest.raises(ValueError, match="second mode"):
        bvm.joint_posterior(**two_normals(centre, 0.3, 0.2))


def test_a_sum_of_logarithms_may_lie_where_a_product_would_underflow():
    post = bvm.joint_posterior(lambda a, b, c: bowl(a, b, c) - 740)
    assert post.log_evidence == pytest.approx(1.5 * np.log(2 * np.pi) - 740, abs=0.002)


def test_a_mode_without_mass_is_left_out():
    post = bvm.joint_posterior(**two_normals([9, 9, 9], 1e-9))
    assert post.std() == pytest.approx([1, 1, 1], abs=0.002)


def test_the_larger_mode_is_found_from_the_smaller():
    post = bvm.joint_posterior(**two_normals([9, 9, 9], 1e9))
    assert post.mean() == pytest.approx([9, 9, 9], abs=0.002)


def test_an_order_between_the_parameters_leaves_one_mode():
    post = bvm.joint_posterior(
        lambda a, b, c: bowl(a + 2, b, c), lambda a, b, c: np.where(a < b, 0, -np.inf)
    )
    assert post.log_evidence == pytest.approx(
        1.5 * np.log(2 * np.pi) + stats.norm.logcdf(2**0.5), abs=0.002
    )


def test_a_proper_prior_mends_a_ridge_but_gives_no_mle():
    post = bvm.joint_posterior(lambda a, b, c: bowl(a + b, c), [stats.norm()] * 3)
    assert post.std() ** 2 == pytest.approx([2 / 3, 2 / 3, 1 / 2], abs=0.002)
    with pytest.raises(ValueError, match="no smooth maximum"):
        bvm.joint_total_variation(post)


def test_a_proper_prior_mends_separation_but_gives_no_mle():
    separated = logistic(X[:, 1] + X[:, 2] > 0.3)
    post = bvm.joint_posterior(**separated, prior=[stats.norm()] * 4)
    with pytest.raises(ValueError, match="no smooth maximum"):
        bvm.laplace_evidence(post)


def test_regions_are_drawn_for_two_parameters_only():
    with pytest.raises(ValueError, match="two parameters, not 3"):
        bvm.plot_regions(bvm.plot.figure()[1], bvm.JointNormal(np.zeros(3), np.eye(3)))
