"""Two-parameter models, priors and formulas as students write them."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats

import bvmlib as bvm
from tests.joint import sweep

POSITIVE = (0, None)
HALF_PLANE, QUADRANT = ((None, None), POSITIVE), (POSITIVE, POSITIVE)
NORMALS = np.random.default_rng(0).normal(size=100)


def student(v, s):
    return sweep.WRITTEN_OUT["t"](NORMALS, v, s)


def standard_normal(a, b):
    return -(a * a + b * b) / 2 - np.log(2 * np.pi)


@pytest.mark.parametrize("case", list(sweep.cases(0))[:12], ids=lambda case: case.label)
def test_the_first_cases_of_the_sweep_are_right(case):
    verdict, detail = sweep.judge(case)
    assert verdict == "right", detail


def test_round_off_at_huge_degrees_of_freedom_is_not_taken_for_mass():
    priors = stats.halfcauchy(scale=5), stats.expon()
    written_out = bvm.joint_posterior(student, priors)
    stable = bvm.joint_posterior(lambda v, s: stats.t.logpdf(NORMALS, v, 0, s), priors)
    assert written_out.log_evidence == pytest.approx(stable.log_evidence, abs=1e-6)
    assert written_out.mean()[0] == written_out.marginal(0).mean() == np.inf
    with pytest.raises(ValueError, match="no smooth maximum"):
        written_out.mle()


@pytest.mark.parametrize("prior", [None, lambda v, s: -np.log(v * s)])
def test_nor_does_it_hide_that_a_posterior_is_improper(prior):
    with pytest.raises(bvm.IntegrationError, match="is improper"):
        bvm.joint_posterior(student, prior, QUADRANT)


@pytest.mark.parametrize("seed", range(1, 8))
def test_the_open_tail_is_named_whichever_way_the_round_off_falls(seed):
    x, t = np.random.default_rng(seed).normal(size=100), sweep.WRITTEN_OUT["t"]
    with pytest.raises(bvm.IntegrationError, match="is improper|beyond a = .* still has"):
        bvm.joint_posterior(lambda v, s: t(x, v, s), lambda v, s: -np.log(v * s), QUADRANT)


def test_round_off_under_a_vague_proper_prior_is_not_called_improper():
    with pytest.raises(bvm.IntegrationError, match="loses its digits"):
        bvm.joint_posterior(lambda u, s: student(np.exp(u), s), (stats.norm(0, 10), stats.expon()))


def test_a_formula_is_not_asked_about_absurd_values():
    # scipy's nct aborts Python below 1e-16 degrees of freedom.
    asked = []

    def log_likelihood(v, s):
        asked.extend([np.min(v), np.max(v)])
        return student(v, s)

    post = bvm.joint_posterior(log_likelihood, (stats.lognorm(1, scale=14), stats.expon()))
    post.marginal(0), post.marginal(1), post.cov(), post.credibility(5, 1)
    assert min(asked) > 1e-10 and max(asked) < 1e14


@pytest.mark.parametrize(("exp", "c"), [(np.exp, 1), (math.exp, 1), (lambda a: 10**a, np.log(10))])
def test_nor_is_one_that_takes_the_exponential_of_a_parameter(exp, c):
    asked = []

    def log_likelihood(a, s):
        v = exp(a)
        asked.extend(np.ravel(v)[np.ravel(v) > 0])
        return student(v, s)

    post = bvm.joint_posterior(log_likelihood, (stats.norm(2.6 / c, 1 / c), stats.expon()))
    post.marginal(0), post.marginal(1), post.cov()
    assert min(asked) > 1e-14 and max(asked) < 1e14
    same = bvm.joint_posterior(student, (stats.lognorm(1, scale=np.exp(2.6)), stats.expon()))
    assert post.log_evidence == pytest.approx(same.log_evidence, abs=1e-6)


@pytest.mark.parametrize("order", [1, -1])
def test_a_kink_at_every_observation(order):
    x, points = np.random.default_rng(2).laplace(3, 2, 500), []

    def log_likelihood(*theta):
        m, s = theta[::order]
        points.append(np.size(m))
        return -np.log(s) - abs(x - m) / s

    post = bvm.joint_posterior(log_likelihood, bounds=HALF_PLANE[::order])
    assert sum(points) < 50_000
    # With s integrated out, the density of m is a power of a piecewise linear function.
    knots = np.sort(x)
    total = abs(knots[:, None] - x).sum(axis=1)
    least, n = total.min(), len(x)
    middle = (total[1:] + total[:-1]) / 2
    spread = abs(np.diff(total)) / 2 / middle + 1e-12
    power = 2 * np.sinh((n - 2) * np.arctanh(spread)) * (1 - spread**2) ** (1 - n / 2)
    pieces = np.diff(knots) * (middle / least) ** (1 - n) * power / (2 * spread * (n - 2))
    exact = special.gammaln(n - 1) + (1 - n) * np.log(least) + np.log(pieces.sum())
    assert post.log_evidence == pytest.approx(exact, abs=1e-6)


@pytest.mark.parametrize("order", [1, -1])
def test_a_region_in_many_pieces(order):
    def log_likelihood(*theta):
        a, b = theta[::order]
        return standard_normal(20 * (a - np.round(a)), b)

    post = bvm.joint_posterior(log_likelihood, bounds=((-0.5, 5.5), (None, None))[::order])
    assert post.hpd(0.9).log_threshold == pytest.approx(post.logpdf(0, 0) + np.log(0.1), abs=1e-4)


@pytest.mark.parametrize("height", [5, 1])
def test_a_spectral_line_among_many_lesser_modes(height):
    t = np.arange(400, 700, 2.0)
    y = height * np.exp(-((t - 589.3) ** 2) / 18) + np.random.default_rng(1).normal(size=150)

    def log_likelihood(h, position):
        return -((y - h * np.exp(-((t - position) ** 2) / 18)) ** 2) / 2

    # The height can be integrated out by hand.
    position = np.linspace(400, 700, 6001)
    shape = np.exp(-((t - position[:, None]) ** 2) / 18)
    size = np.linalg.norm(shape, axis=1)
    z = shape @ y / size
    density = np.exp(z * z / 2) / size * (special.ndtr(20 * size - z) - special.ndtr(-z))
    mean = integrate.simpson(position * density) / integrate.simpson(density)
    post = bvm.joint_posterior(log_likelihood, bounds=((0, 20), (400, 700)))
    assert post.mean()[1] == pytest.approx(mean, abs=1e-6 * post.std()[1])


SERIES = pd.Series([4.1, 5.2, 6.6, 4.9, 5.7], index=list("vwxyz"))


def accumulated(m, s):
    total = -5 * np.log(s)
    for value in SERIES:
        total -= (value - m) ** 2 / (2 * s * s)
    return total


@pytest.mark.parametrize(
    ("log_likelihood", "most_calls"),
    [
        (lambda m, s: -np.log(s) - (SERIES - m) ** 2 / (2 * s * s), 1000),
        (lambda m, s: -5 * np.log(s) - ((SERIES - m) ** 2).sum() / (2 * s * s), 1000),
        (accumulated, 1000),
        (lambda m, s: np.array([-5 * math.log(s) - (3.46 + 5 * (m - 5.3) ** 2) / 2 / s**2]), 1e5),
    ],
    ids=["Series", "its sum", "a loop", "plain numbers"],
)
def test_ways_to_write_a_likelihood(log_likelihood, most_calls):
    calls = []
    post = bvm.joint_posterior(
        lambda m, s: calls.append(1) or log_likelihood(m, s), lambda m, s: -np.log(s), HALF_PLANE
    )
    assert post.log_evidence == pytest.approx(np.log(np.pi / 10) / 2 - 2 * np.log(1.73), abs=1e-7)
    assert len(calls) < most_calls


def test_columns_that_agree_only_far_from_the_mode_are_not_trusted():
    def log_likelihood(a, b):
        return standard_normal(a - 50, b) - np.maximum(np.min(a) - 20, 0)

    assert bvm.joint_posterior(log_likelihood).mean() == pytest.approx([49, 0], abs=1e-6)


def test_the_cost_of_a_region_does_not_grow_with_the_data():
    x, points = np.random.default_rng(1).normal(size=1000), []
    post = bvm.joint_posterior(
        lambda m, s: points.append(np.size(m)) or -np.log(s) - ((x - m) / s) ** 2 / 2,
        bounds=HALF_PLANE,
    )
    post.hpd()
    assert sum(points) < 20_000


@pytest.mark.parametrize(
    ("feature", "mass"),
    [
        (lambda a, b: stats.norm.pdf(a, 0.737, 1e-3), stats.norm.pdf(0.737, 0, np.hypot(1, 1e-3))),
        (
            lambda a, b: stats.uniform.pdf(b, 2.1, 2e-3),
            np.diff(special.ndtr([2.1, 2.102]))[0] / 2e-3,
        ),
        (lambda a, b: stats.norm.pdf(a - b, 0.7, 1e-3), stats.norm.pdf(0.7, 0, (2 + 1e-6) ** 0.5)),
        (
            lambda a, b: stats.norm.pdf(a, 0.73, 0.02) * stats.norm.pdf(b, -1.21, 0.02),
            stats.norm.pdf([0.73, -1.21], 0, np.hypot(1, 0.02)).prod(),
        ),
    ],
    ids=["spike", "box", "slanted spike", "spot"],
)
def test_narrow_features_of_a_prior_are_found(feature, mass):
    post = bvm.joint_posterior(standard_normal, lambda a, b: np.log1p(feature(a, b)))
    assert post.log_evidence == pytest.approx(np.log1p(mass), abs=1e-6)


def test_a_prior_that_ends_before_the_likelihood_peaks():
    post = bvm.joint_posterior(standard_normal, lambda a, b: np.where(a > 1, 0, -np.inf))
    assert post.log_evidence == pytest.approx(stats.norm.logsf(1), abs=1e-6)
    assert post.marginal(0).mean() == pytest.approx(stats.truncnorm(1, np.inf).mean(), abs=1e-6)


@pytest.mark.parametrize(
    ("prior", "factor"),
    [
        ((stats.norm(), stats.norm(0, 5)), 1),
        (lambda a, b: standard_normal(a, b / 5) - np.log(5), 1),
        (lambda a, b: standard_normal(a, b / 5) - np.log(2.5), 1),
        (lambda a, b: standard_normal(a, b / 5), 2.5),
    ],
    ids=["pair", "function", "already scaled", "not normalised"],
)
def test_a_prior_of_mass_one_cut_by_the_bounds_is_renormalised(prior, factor):
    cut = bvm.joint_posterior(standard_normal, prior, HALF_PLANE)
    exact = stats.norm.logpdf(0, 0, np.sqrt([2, 26])).sum() + np.log(factor)
    assert cut.log_evidence == pytest.approx(exact, abs=1e-7)


def test_a_huge_variance_is_not_called_infinite():
    post = bvm.joint_posterior(lambda a, b: 0 * a, (stats.lognorm(10), stats.norm()))
    assert post.std() == pytest.approx([stats.lognorm(10).std(), 1], rel=1e-6)


def test_a_mean_is_infinite_if_one_tail_is_heavy():
    post = bvm.joint_posterior(lambda a, b: special.log_expit(-a) - np.log1p(a * a) - b * b)
    assert post.mean()[0] == -np.inf and post.std()[0] == np.inf


def test_information_of_the_whole_sample_has_its_own_name():
    post = bvm.joint_posterior(standard_normal)
    assert bvm.joint_normal_limit(post, total_information=4 * np.eye(2)).std() == pytest.approx(0.5)
    with pytest.raises(AttributeError, match="total_information"):
        post.observed_information()
    with pytest.raises(TypeError, match="total_information"):
        bvm.joint_normal_limit(post, information=np.eye(2))


def test_a_normal_of_three_parameters_agrees_with_scipy():
    cov, point = np.eye(3) + 0.5, np.array([1.0, 0.5, -2.0])
    normal = bvm.JointNormal(np.zeros(3), cov)
    assert normal.logpdf(*point) == pytest.approx(stats.multivariate_normal(cov=cov).logpdf(point))
    level = stats.chi2(3).cdf(point @ np.linalg.solve(cov, point))
    assert normal.credibility(*point) == pytest.approx(level)
    assert normal.hpd(level).log_threshold == pytest.approx(normal.logpdf(*point))
