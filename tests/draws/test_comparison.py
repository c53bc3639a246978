import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import bvmlib as bvm
from bvmlib.draws.gaps import LEVELS, _kuiper_critical_value
from bvmlib.draws.mixing import effective_size
from bvmlib.messages import speaking
from tests.draws.samplers import autoregressive, metropolis, standard_normal

R = np.random.default_rng
NORMAL = standard_normal(1)


def assert_estimates(report, total_variation, size):
    """Within four standard errors of a share, and the step between two quantiles."""
    assert report.differs
    assert report.distance == pytest.approx(total_variation, abs=2 / np.sqrt(size) + 0.003)


@pytest.mark.parametrize(
    "sampled",
    [stats.norm(0.1), stats.norm(1), stats.norm(50), stats.norm(0, 1.1), stats.norm(1, 2)],
)
def test_the_distance_estimates_total_variation(sampled):
    report = bvm.compare_draws(sampled.rvs(100_000, random_state=1), NORMAL)
    assert_estimates(report, bvm.total_variation(sampled, NORMAL), 100_000)


def test_a_posterior_is_told_from_its_limit():
    model, x = bvm.Poisson(), [1, 0, 3, 2]
    post, limit = bvm.posterior(model, bvm.flat_prior(), x), bvm.normal_limit(model, x)
    draws = stats.gamma(7, scale=1 / 4).rvs((4, 5000), random_state=1)
    assert not bvm.compare_draws(draws, post).differs
    assert_estimates(bvm.compare_draws(draws, limit), bvm.total_variation(post, limit), 20_000)


@pytest.mark.parametrize("d", [2, 3])
def test_a_joint_posterior_is_told_from_its_limit(d):
    """The log ratios of Dirichlet shares, which are skewed and correlated."""
    counts = np.array([6, 9, 12, 15][: d + 1])

    def log_likelihood(*logits):
        total = 1 + sum(np.exp(each) for each in logits)
        return sum(k * t for k, t in zip(counts, logits, strict=False)) - counts.sum() * np.log(
            total
        )

    post = bvm.joint_posterior(log_likelihood, bounds=[(None, None)] * d, names=list("abc"[:d]))
    shares = R(0).dirichlet(counts, (4, 10_000))
    draws = np.log(shares[..., :-1] / shares[..., -1:])
    assert not bvm.compare_draws(draws, post).differs
    report = bvm.compare_draws(draws, bvm.joint_normal_limit(post))
    assert report.differs
    assert report.distance - report.noise_floor < bvm.joint_total_variation(post)
    draws[..., 0] = R(1).permuted(draws[..., 0], axis=1)  # the same marginals, but independent
    assert bvm.compare_draws(draws, post).differs


def test_a_joint_posterior_without_moments():
    post = bvm.joint_posterior(lambda a, b: -1.5 * np.log1p(a**2 + b**2))
    draws = stats.multivariate_t([0, 0], df=1).rvs(5000, random_state=1)
    assert not bvm.compare_draws(draws, post).differs


def test_small_shifts_of_many_parameters_add_up():
    draws = R(0).normal(0.1, size=(40_000, 20))
    report = bvm.compare_draws(draws, standard_normal(20))
    assert_estimates(report, 2 * stats.norm.cdf(0.1 * 20**0.5 / 2) - 1, len(draws))
    assert "shift of the mean" in report.where


def spoil(z, fault):
    a, b, c = z.T
    return np.transpose(
        {
            "skew": [a, b, (R(1).gamma(4, size=len(z)) - 4) / 2],
            "scale": [1.1 * a, 1.1 * b, 1.1 * c],
            "correlation": [a, b, 0.2 * a + 0.96**0.5 * c],
        }[fault]
    )


@pytest.mark.parametrize(
    ("fault", "where"), [("skew", "c "), ("scale", "Mahalanobis"), ("correlation", "a and c")]
)
def test_where_the_difference_lies(fault, where):
    report = bvm.compare_draws(spoil(R(0).normal(size=(40_000, 3)), fault), standard_normal(3))
    assert report.differs and where in report.where


def test_draws_beside_a_narrow_ridge():
    def cov(noise):  # of a, b and a + b + noise
        return [[1, 0, 1], [0, 1, 1], [1, 1, 2 + noise**2]]

    draws = R(0).multivariate_normal(np.zeros(3), cov(0.02), 10_000)
    report = bvm.compare_draws(draws, bvm.JointNormal(np.zeros(3), cov(0.01)))
    assert_estimates(report, bvm.total_variation(stats.norm(0, 2), NORMAL), len(draws))


def test_the_reported_set_holds_the_reported_share():
    draws = R(0).normal(0.3, 1.4, 5000)
    report = bvm.compare_draws(draws, NORMAL)
    low, high = (float(word) for word in report.where.split()[3::2])
    assert np.mean((low < draws) & (draws < high)) == pytest.approx(report.share, abs=0.005)
    assert NORMAL.cdf(high) - NORMAL.cdf(low) == pytest.approx(report.probability, abs=0.005)


@pytest.mark.parametrize(
    ("sampler", "d", "runs"),
    [
        (partial(autoregressive, 0, 1, 500), 1, 200),
        (partial(autoregressive, -0.5, 2, 500), 1, 100),
        (partial(autoregressive, 0.9, 4, 2000), 1, 100),
        (partial(metropolis, 4, 1000), 1, 50),
        (partial(autoregressive, 0.5, 2, 1000), 2, 30),
    ],
)
def test_false_alarms(sampler, d, runs):
    rng, reference = R(0), standard_normal(d)
    alarms = sum(bvm.compare_draws(sampler(d, rng), reference).differs for _ in range(runs))
    assert alarms <= stats.binom(runs, 0.05).isf(0.001)


def test_the_critical_value_against_simulated_bridges():
    runs, size = 40_000, 10_000
    shares = R(0).multinomial(size, np.diff(LEVELS), runs).cumsum(axis=1) / size
    ranges = np.ptp(shares - LEVELS[1:], axis=1) * np.sqrt(size)
    exceeded = np.mean(ranges > _kuiper_critical_value(0.02))
    assert 0.01 < exceeded < 0.02 + 4 * np.sqrt(0.02 / runs)


def test_the_effective_size_against_the_arcsine_law():
    time = 1 + 4 / np.pi * np.arcsin(0.9 ** np.arange(1, 500)).sum()
    signs = autoregressive(0.9, 4, 100_000, 1, R(0))[..., 0] > 0
    assert effective_size(signs) == pytest.approx(signs.size / time, rel=4 * np.sqrt(2 / 200))


def test_an_ensemble_gets_room_for_errors_in_spread_only():
    draws = R(0).normal(size=16_000)

    def floor_ratio(x):
        few, many = (bvm.compare_draws(x.reshape(k, -1), NORMAL) for k in (4, 16))
        assert few.differs and few.where == many.where
        return many.noise_floor / few.noise_floor

    # The effective sizes are within a few per cent of the number of draws.
    assert floor_ratio(1.1 * draws) == pytest.approx(1.25**0.5, abs=0.04)
    assert floor_ratio(draws + 0.1) == pytest.approx(1, abs=0.04)


def test_copies_of_a_chain_add_nothing():
    chain = autoregressive(0.5, 1, 4000, 1, R(0))[..., 0]
    one, four = (bvm.compare_draws(x, NORMAL) for x in (chain, chain.repeat(4, axis=0)))
    assert four.effective_draws == pytest.approx(one.effective_draws, rel=0.3)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.floats(-6, 6), min_size=2, max_size=2), st.floats(-1000, 1000))
def test_units_do_not_matter(log_scales, shift):
    scale, correlation = 10 ** np.array(log_scales), np.array([[1, 0.8], [0.8, 1]])
    z = R(0).multivariate_normal([0.2, 0], correlation, 1000)
    plain = bvm.compare_draws(z, bvm.JointNormal([0, 0], correlation))
    reference = bvm.JointNormal(shift * scale, correlation * np.outer(scale, scale))
    report = bvm.compare_draws((z + shift) * scale, reference)
    assert report.distance == pytest.approx(plain.distance, abs=2e-3)


WALK = metropolis(4, 2000, 1, R(0))[..., 0]
LONG = R(0).normal(size=(4, 20_000))
LAST = np.array([[0], [0], [0], [1]])


@pytest.mark.parametrize(
    ("draws", "message"),
    [
        (np.ones(500), "never moves from 1"),
        (WALK * (1 - LAST), "chain 3 .* stuck"),
        (WALK + 3 * LAST, "disagree"),
        (LONG + 0.2 * LAST, r"disagree about θ \(R-hat 1.00"),
        (LONG * (1 + 0.2 * LAST), "disagree"),
        (np.sort(LONG[0]), "disagree"),
        (WALK + 20 * np.exp(-np.arange(2000) / 200), "warm-up"),
        (autoregressive(0.99, 4, 1000, 1, R(0)), "longer"),
        (LONG[0, :60], "the 60 draws of θ are worth only"),
        (R(0).permutation(WALK.ravel()), "shuffled or resampled"),
        (R(0).choice(LONG[0], 20_000), "shuffled or resampled"),
    ],
)
def test_poor_mixing_is_no_all_clear(draws, message):
    with pytest.raises(ValueError, match=message):
        bvm.compare_draws(draws, NORMAL)


def test_a_slow_parameter_does_not_hide_a_fault_in_a_quick_one():
    slow = autoregressive(0.99, 4, 10_000, 1, R(0))
    draws = np.concatenate([slow, R(1).normal(0.1, size=slow.shape)], axis=2)
    report = bvm.compare_draws(draws, standard_normal(2))
    assert report.differs and report.noise_floor < 1 / np.sqrt(report.effective_draws)


def test_the_report_in_words():
    report = bvm.DrawsComparison(0.1234, 0.0567, True, "<b> is above 1", 0.6234, 0.5, 4, 90, 312, 1)
    assert "distance: 0.12\nnoise floor: 0.06\n" in repr(report)
    assert "effective draws: 310" in repr(report) and "coarse" in repr(report)
    assert "&lt;b&gt; is above 1: 0.62 of the time" in report._repr_html_()
    with speaking("nl"):
        assert "ligt: in een fractie" in repr(bvm.compare_draws(LONG + 1, NORMAL))


def test_the_import_stays_light():
    script = "import sys, bvmlib; assert not {'arviz_stats', 'bvmlib.draws'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
