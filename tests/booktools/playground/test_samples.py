"""The simulated samples have the right distribution, and the axis suits the reader's data."""

import numpy as np
import pytest
from scipy import stats

ALARM = 1e-4  # the level of each test
SIMULATE = "([name, theta0, seed]) => simulate(FAMILIES[name](), theta0, seed)"
LAWS = {
    "bernoulli": stats.bernoulli,
    "poisson": stats.poisson,
    "exponential": lambda rate: stats.expon(scale=1 / rate),
    "normal": stats.norm,
}


def uniformised(x, law):
    """Uniform if `x` follows `law`, also a discrete one."""
    jump = law.pmf(x) if hasattr(law.dist, "pmf") else 0
    return law.cdf(x) - jump * np.random.default_rng(1).random(len(x))


@pytest.mark.parametrize(
    "name, theta0",
    [("bernoulli", 0.3), ("poisson", 0.1), ("poisson", 9.9), ("exponential", 2), ("normal", -1)],
)
def test_observations_follow_the_model_independently(scripts, name, theta0):
    first, second = (np.array(scripts.evaluate(SIMULATE, [name, theta0, s])) for s in (1, 2))
    u = uniformised(np.concatenate([first, second]), LAWS[name](theta0))
    assert len(first) == 10_000
    assert stats.kstest(u, "uniform").pvalue > ALARM
    for a, b in [(first[1:], first[:-1]), (first, second), (first[1:], second[:-1])]:
        assert stats.pearsonr(a, b).pvalue > ALARM
    assert scripts.evaluate(SIMULATE, [name, theta0, 1]) == first.tolist()


def test_new_samples_start_independently(scripts):
    starts = "Array.from({length: 5000}, (_, seed) => uniforms(seed + 1)())"
    u = np.array(scripts.evaluate(starts))
    assert stats.kstest(u, "uniform").pvalue > ALARM
    assert stats.pearsonr(u[1:], u[:-1]).pvalue > ALARM


@pytest.mark.parametrize("count", [1, 10, 11, 200, 10_000])
def test_samples_are_nested_and_end_with_all_values(scripts, count):
    x = np.random.default_rng(count).poisson(3, count)
    samples = scripts.evaluate("text => samplesOf(JSON.parse(text))", str(x.tolist()))
    sizes = [sample["n"] for sample in samples]
    assert (sizes[0], sizes[-1], sizes) == (1, count, sorted(set(sizes)))
    assert [sample["sum"] for sample in samples] == [x[:n].sum() for n in sizes]


@pytest.mark.parametrize("name", ["poisson", "exponential", "normal"])
def test_the_axis_holds_the_estimate(scripts, name):
    rng = np.random.default_rng(1)
    estimates = 10 ** rng.uniform(-6, 9, 200) * (
        rng.choice([-1, 1], 200) if name == "normal" else 1
    )
    cases = [[name, each, abs(each) * 10 ** rng.uniform(-4, 1)] for each in estimates.tolist()]
    lower, upper = np.transpose(scripts.evaluate("all => all.map(c => axisFor(...c))", cases))
    share = (estimates - lower) / (upper - lower)
    assert share.min() >= 0.02 and share.max() <= 0.9
