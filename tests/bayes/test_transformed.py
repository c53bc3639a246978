"""The distribution of g(theta), against distributions that are known in closed form."""

import math

import numpy as np
import pytest
from scipy import integrate, special, stats

import bvmlib as bvm
from bvmlib import plot

Z = bvm.Normal(0, 1)
LEVELS = np.array([1e-3, 0.05, 0.3, 0.55, 0.8, 0.99])


def beta(a, b, **options):
    return bvm.posterior(bvm.Bernoulli(), stats.beta(a, b), [], **options)


def gamma(shape, rate=1.0):
    return bvm.posterior(bvm.Poisson(), stats.gamma(shape, scale=1 / rate), [])


def uniform(end):
    return bvm.normalise(lambda t: 0 * t, (0, end))


def student(df):
    return bvm.normalise(stats.t(df).logpdf)


def assert_agrees(found, exact):
    y = exact.ppf(LEVELS)
    np.testing.assert_allclose(found.cdf(y), LEVELS, rtol=1e-8)
    np.testing.assert_allclose(found.sf(y), 1 - LEVELS, rtol=1e-8)
    np.testing.assert_allclose(found.pdf(y[1:]), exact.pdf(y[1:]), rtol=1e-7)
    np.testing.assert_allclose(found.ppf(LEVELS), y, atol=1e-8 * (y[4] - y[2]), rtol=1e-8)


CLOSED_FORMS = {
    "a pole at the end": (lambda: Z, lambda t: t**2, stats.chi2(1)),
    "a corner": (lambda: bvm.Normal(1, 1), abs, stats.foldnorm(1)),
    "written with if": (lambda: Z, lambda t: t if t > 0 else -t, stats.halfnorm()),
    "written with math": (lambda: Z, math.exp, stats.lognorm(1)),
    "far from the median": (lambda: bvm.Normal(0, 5), np.exp, stats.lognorm(5)),
    "decreasing": (lambda: gamma(4.5), lambda t: 1 / t, stats.invgamma(4.5)),
    "log-odds": (lambda: beta(1, 1), lambda p: math.log(p / (1 - p)), stats.logistic()),
    "a smooth top": (lambda: beta(3, 3), lambda p: 4 * p * (1 - p), stats.beta(3, 0.5)),
    "seven branches": (lambda: uniform(6 * np.pi), np.sin, stats.arcsine(-1, 2)),
    "jumps": (lambda: uniform(3), lambda t: t % 1, stats.uniform()),
    "a heavy tail": (lambda: student(9), np.square, stats.f(1, 9)),
    "twice": (lambda: Z.transform(abs), lambda t: 1 + t * t, stats.chi2(1, loc=1)),
}


@pytest.mark.parametrize(("base", "g", "exact"), CLOSED_FORMS.values(), ids=CLOSED_FORMS)
def test_closed_forms(base, g, exact):
    found = base().transform(g)
    assert_agrees(found, exact)
    moments = found.mean(), found.var(), found.skewness()
    np.testing.assert_allclose(moments, exact.stats("mvs"), rtol=1e-8, atol=1e-9)
    np.testing.assert_allclose(found.support(), exact.support(), atol=1e-14)


@pytest.mark.parametrize("seed", range(12))
def test_a_quadratic_of_a_normal_is_a_noncentral_chi_squared(seed):
    rng = np.random.default_rng(seed)
    sd, factor = 10 ** rng.uniform(-6, 6, 2)
    mean, offset = sd * rng.normal(0, 30), rng.uniform(0.1, 6)
    vertex = mean + offset * sd
    found = bvm.Normal(mean, sd).transform(lambda t: factor * (t - vertex) ** 2)
    exact = stats.ncx2(1, offset**2, scale=factor * sd**2)
    assert_agrees(found, exact)
    assert (found.mean(), found.std()) == pytest.approx((exact.mean(), exact.std()), rel=1e-8)


@pytest.mark.parametrize("seed", range(8))
def test_a_power_of_a_gamma_is_a_generalised_gamma(seed):
    rng = np.random.default_rng(seed)
    shape, power = 10 ** rng.uniform(0, 3), rng.choice([-1, 1]) * rng.uniform(0.2, 3)
    assert_agrees(gamma(shape).transform(lambda t: t**power), stats.gengamma(shape, 1 / power))


@pytest.mark.parametrize("method", ["auto", "numerical"])
def test_half_a_million_observations(method):
    post = bvm.posterior(bvm.Bernoulli(), stats.uniform(), [0, 1], [250_000] * 2, method=method)
    assert_agrees(post.transform(lambda p: 4 * p * (1 - p)), stats.beta(250_001, 0.5))
    log_odds = post.transform(special.logit)
    assert log_odds.var() == pytest.approx(2 * special.polygamma(1, 250_001), rel=1e-8)


@pytest.mark.parametrize("shapes", [(0.5, 10.5), (3, 3), (40, 2)])
def test_the_density_is_right_at_the_points_where_g_was_sampled(shapes):
    log_odds = beta(*shapes).transform(special.logit)
    y = log_odds.batch.branches.y
    y = y[np.abs(y) < 10]
    exact = shapes[0] * y - sum(shapes) * np.logaddexp(0, y) - special.betaln(*shapes)
    np.testing.assert_allclose(log_odds.logpdf(y), exact, atol=1e-8)


@pytest.mark.parametrize(
    ("base", "g", "inverse", "slope"),
    [
        (lambda: Z, np.exp, np.log, np.exp),
        (lambda: Z, lambda t: np.exp(t) - 1, np.log1p, np.exp),
        (lambda: gamma(1), lambda t: np.log(1 + t), np.expm1, lambda t: 1 / (1 + t)),
        (lambda: gamma(1), lambda t: 5 + 2 * t, lambda y: (y - 5) / 2, lambda t: 2),
    ],
)
def test_the_density_next_to_theta_zero(base, g, inverse, slope):
    y = g(np.array([0, 1e-200, 1e-15, 1e-11, 1e-8, 1e-6, 1e-4, 1e-3]))
    exact = base().pdf(inverse(y)) / slope(inverse(y))
    np.testing.assert_allclose(base().transform(g).pdf(y), exact, rtol=1e-8)


def test_the_density_next_to_a_singularity_of_g():
    y = np.array([1e-90, 1e-30, 1e-9, 1e-3])
    for power in (0.5, 1.01, 2):
        found = gamma(1).transform(lambda t, power=power: t**power)
        np.testing.assert_allclose(found.pdf(y), stats.weibull_min(1 / power).pdf(y), rtol=5e-8)


@pytest.mark.parametrize("side", [-1, 1])
def test_the_density_where_g_levels_off(side):
    found, y = bvm.Normal(0, 3).transform(np.tanh), side * (1 - np.geomspace(1e-10, 1e-3, 50))
    exact = stats.norm(0, 3).pdf(np.arctanh(y)) / ((1 - y) * (1 + y))
    np.testing.assert_allclose(found.pdf(y), exact, rtol=1e-2)
    assert len(found.modes()) == 2


def test_far_tails_keep_their_digits():
    square = Z.transform(np.square)
    assert square.sf(900) == pytest.approx(2 * special.ndtr(-30), rel=1e-8, abs=0)
    assert square.isf(2 * special.ndtr(-30)) == pytest.approx(900, rel=1e-8)
    assert square.cdf(1e-60) == pytest.approx(1e-30 * np.sqrt(2 / np.pi), rel=1e-8, abs=0)
    assert square.logpdf(1e4) == pytest.approx(stats.chi2(1).logpdf(1e4), rel=1e-8)


def test_a_reciprocal_across_zero():
    base = stats.norm(1, 1)
    found = bvm.Normal(1, 1).transform(lambda t: 1 / t)
    assert found.support() == (-np.inf, np.inf)
    exact = base.cdf(0) - base.cdf(-0.5), base.cdf(0), base.cdf(0) + base.sf(0.5)
    assert found.cdf([-2, 0, 2]) == pytest.approx(exact, rel=1e-8)
    assert found.sf(1e30) == pytest.approx(base.pdf(0) * 1e-30, rel=1e-8, abs=0)
    ends = np.ravel(found.hpd(0.9))
    assert base.pdf(1 / ends) / ends**2 == pytest.approx([found.pdf(ends[0])] * 4, rel=1e-7)
    assert np.diff(found.cdf(ends))[::2].sum() == pytest.approx(0.9, abs=1e-8)
    assert np.isnan(found.mean())


@pytest.mark.parametrize(
    ("base", "g", "mean", "variance"),
    [
        (lambda: gamma(1), np.exp, np.inf, np.inf),
        (lambda: gamma(10), np.exp, np.inf, np.inf),
        (lambda: gamma(3, 1.5), math.exp, 27, np.inf),
        (lambda: student(6), math.exp, np.inf, np.inf),
        (lambda: student(1), lambda t: -np.exp(t), -np.inf, np.inf),
        (lambda: gamma(2), lambda t: 1 / t, 1, np.inf),
        (lambda: uniform(np.pi), np.tan, np.nan, np.nan),
        (lambda: bvm.Normal(100, 1), lambda t: 1 / t, np.nan, np.nan),
        (lambda: bvm.Normal(1e6, 1), lambda t: t / (t - 3), np.nan, np.nan),
        (lambda: bvm.Normal(100, 1), lambda t: -1 / (t - 3) ** 2, -np.inf, np.inf),
        (lambda: bvm.Normal(0, 0.01), np.tan, np.nan, np.nan),
        (lambda: beta(900, 100), lambda p: 1 / (2 * p - 1), np.nan, np.nan),
    ],
)
def test_moments_that_do_not_exist(base, g, mean, variance):
    found = base().transform(g)
    np.testing.assert_allclose([found.mean(), found.var()], [mean, variance], rtol=1e-8)


@pytest.mark.parametrize(
    ("g", "variance_exists"), [(lambda t: np.log(abs(t)), True), (lambda t: abs(t) ** -0.6, False)]
)
def test_a_weak_pole_leaves_the_mean(g, variance_exists):
    found = bvm.Normal(100, 1).transform(g)
    assert found.mean() == pytest.approx(stats.norm(100).expect(g, lb=90, ub=110), rel=1e-8)
    assert np.isfinite(found.var()) == variance_exists


def test_a_mean_beyond_overflow_is_refused():
    with pytest.raises(ValueError, match="floating-point"):
        bvm.Normal(0, 30).transform(np.exp).mean()


def test_a_sine_with_many_branches():
    found = bvm.Normal(0.3, 2).transform(math.sin)
    turns = 2 * np.pi * np.arange(-9, 10)
    arcs = stats.norm(0.3, 2).cdf([turns + np.pi / 6, turns + 5 * np.pi / 6])
    assert found.sf(0.5) == pytest.approx(np.sum(arcs[1] - arcs[0]), rel=1e-8)
    assert found.mean() == pytest.approx(np.sin(0.3) * np.exp(-2), rel=1e-8)


def test_a_jump_leaves_a_gap():
    found = Z.transform(lambda t: t if t < 0.3 else t + 1)
    assert found.pdf([0.2, 0.8, 1.5]) == pytest.approx([Z.pdf(0.2), 0, Z.pdf(0.5)], rel=1e-8)
    assert found.cdf(0.8) == pytest.approx(Z.cdf(0.3), rel=1e-8)
    assert found.mean() == pytest.approx(Z.sf(0.3), rel=1e-8)


@pytest.mark.parametrize(
    ("base", "g", "exact"),
    [
        (lambda: Z, np.square, [(0, stats.chi2(1).ppf(0.9))]),
        (lambda: beta(1, 1), special.logit, [(-np.log(19), np.log(19))]),
        (lambda: uniform(np.pi), np.tan, [stats.cauchy().interval(0.9)]),
        (lambda: student(1), lambda t: 1 / t, [stats.cauchy().interval(0.9)]),
        (lambda: Z, special.ndtr, [(0.05, 0.95)]),
        (lambda: Z, lambda t: 2 * special.ndtr(-abs(t)), [(0.05, 0.95)]),
        (lambda: gamma(1), lambda t: 5 + np.exp(-t), [(5.05, 5.95)]),
        (lambda: beta(2, 1), np.square, [(0.05, 0.95)]),
        (lambda: uniform(3), lambda t: abs(t - 1), [(0, 1.7)]),
    ],
)
def test_highest_density_sets(base, g, exact):
    np.testing.assert_allclose(base().transform(g).hpd(0.9), exact, rtol=1e-7)


def test_total_variation_from_a_normal():
    exact, normal = stats.ncx2(1, 4), stats.norm(4, 4)
    overlap, _ = integrate.quad(
        lambda y: min(exact.pdf(y), normal.pdf(y)), 0, 60, epsabs=1e-10, limit=200
    )
    distance = bvm.total_variation(bvm.Normal(2, 1).transform(np.square), bvm.Normal(4, 4))
    assert distance == pytest.approx(1 - overlap, abs=1e-7)


def test_drawing_sampling_and_printing():
    square = Z.transform(np.square)
    y, height = plot.density(plot.figure()[1], square).get_data()
    np.testing.assert_allclose(height, stats.chi2(1).pdf(y), rtol=1e-8)
    assert stats.kstest(square.rvs(5000, rng=1), stats.chi2(1).cdf).pvalue > 1e-3
    assert repr(square).startswith("Distribution(mean=1, sd=1.41421,")


def test_a_marginal_and_the_same_posterior_in_other_parameters():
    def log_likelihood(mu, sigma):
        return stats.norm.logpdf([0.3, 1.9, -0.4, 1.1, 2.6, 0.8], mu, sigma)

    post = bvm.joint_posterior(log_likelihood, lambda mu, s: -np.log(s), ((None, None), (0, None)))
    direct = bvm.joint_posterior(lambda mu, log_sigma: log_likelihood(mu, np.exp(log_sigma)))
    found, exact = post.marginal(1).transform(np.log), direct.marginal(1)
    assert found.interval() == pytest.approx(exact.interval(), abs=1e-5)
    assert found.mean() == pytest.approx(exact.mean(), abs=1e-5)


@pytest.mark.parametrize(
    "g",
    [
        lambda t: np.exp(np.float32(t)),
        lambda t: np.exp(np.float32(t).astype(float)),
        lambda t: np.where(t > 1.4, np.exp(np.float32(t)), np.exp(t)),
        lambda t: np.round(np.exp(t), 7),
        lambda t: np.round(np.exp(t), 10),
        lambda t: np.exp(t + 1e9 - 1e9),
        lambda t: (np.exp(t + 1e-7) - np.exp(t - 1e-7)) / 2e-7,
    ],
)
def test_a_rounded_function_has_probabilities_but_no_density(g):
    found, exact = bvm.Normal(1, 0.2).transform(g), stats.lognorm(0.2, scale=np.e)
    assert found.interval() == pytest.approx(exact.interval(0.95), rel=1e-6)
    assert found.cdf(3) == pytest.approx(exact.cdf(3), abs=1e-6)
    for needs_density in (found.hpd, found.modes, lambda: found.pdf(3)):
        with pytest.raises(ValueError, match="rounded or noisy.*float64"):
            needs_density()


def test_corners_and_double_precision_are_not_rounding():
    base, table = bvm.Normal(1, 0.2), np.linspace(-9, 9, 180_001)
    exact = stats.lognorm(0.2, scale=np.e).pdf(3)
    interpolated = base.transform(lambda t: np.interp(t, table, np.exp(table)))
    assert interpolated.pdf(3) == pytest.approx(exact, rel=1e-4)
    assert base.transform(lambda t: np.exp(t) + 1e7).pdf(1e7 + 3) == pytest.approx(exact, rel=1e-4)


def test_trouble_without_mass_is_forgiven():
    logarithm = bvm.Normal(10, 1).transform(math.log)
    assert logarithm.cdf(2.2) == pytest.approx(special.ndtr(np.exp(2.2) - 10), rel=1e-8)
    assert Z.transform(lambda t: np.expm1(t) / t).median() == pytest.approx(1, rel=1e-8)
    assert bvm.Normal(0, 5).transform(special.expit).mean() == pytest.approx(0.5, rel=1e-8)


@pytest.mark.parametrize(
    ("base", "g", "cause"),
    [
        (lambda: bvm.Normal(4, 1), np.log, "NaN or fails at -"),
        (lambda: Z, math.sqrt, "NaN or fails at -"),
        (lambda: Z, lambda t: t > 0, "atom.*cdf"),
        (lambda: Z, lambda t: 3, "equals 3"),
        (lambda: bvm.Normal(5, 1), lambda t: max(t, 0), "equals 0"),
        (lambda: bvm.Normal(50, 1), lambda t: round(t, 4), "atom"),
        (lambda: Z, lambda t: np.sin(1000 * t), "turns more than 1,000"),
        (lambda: student(1), np.sin, "turns more than 1,000"),
        (lambda: gamma(0.01), np.log, "closer to 0"),
        (lambda: Z, lambda t: np.exp(1j * t), "complex"),
        (lambda: Z, lambda t: float(t) ** 0.5, "complex"),
        (lambda: bvm.Normal(4, 1), np.emath.sqrt, "NaN or fails at -"),
        (lambda: Z, lambda a, b: a, "missing 1 required"),
        (lambda: Z, 2.0, "must be a function"),
    ],
)
def test_refusals_name_the_cause(base, g, cause):
    with pytest.raises(ValueError, match=cause):
        base().transform(g)
