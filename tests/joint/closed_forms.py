"""Posteriors of three or more parameters whose evidence and marginals are known exactly."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

POSITIVE = (0, None)


class Case(NamedTuple):
    arguments: dict[str, Any]
    log_evidence: float
    marginals: list[Any]  # scipy distributions

    @property
    def mean(self):
        return np.array([marginal.mean() for marginal in self.marginals])

    @property
    def sd(self):
        return np.array([marginal.std() for marginal in self.marginals])


def normal_regression(n, d, seed, units=(1, 0.01, 1000)):
    """With unknown variance v and prior 1/v: t's for the coefficients, an inverse gamma for v."""
    rng, p = np.random.default_rng(seed), d - 1
    x = np.column_stack([np.ones(n), rng.normal(1, 1, (n, p - 1))])
    y = x @ rng.normal(size=p) + rng.normal(0, 2, n)
    x = x * np.resize(units, p)
    beta = np.linalg.lstsq(x, y)[0]
    squares, half, gram = ((y - x @ beta) ** 2).sum(), (n - p) / 2, x.T @ x
    scales = np.sqrt(np.diag(np.linalg.inv(gram)) * squares / (n - p))

    def log_likelihood(theta):
        return -((y - x @ theta[:-1]) ** 2 / theta[-1] + np.log(2 * np.pi * theta[-1])) / 2

    return Case(
        {
            "log_likelihood": log_likelihood,
            "prior": lambda theta: -np.log(theta[-1]),
            "bounds": [None] * p + [POSITIVE],
        },
        special.gammaln(half) - half * np.log(np.pi * squares) - np.linalg.slogdet(gram)[1] / 2,
        [*map(stats.t, [n - p] * p, beta, scales), stats.invgamma(half, scale=squares / 2)],
    )


def independent_rates(mean_count, d, seed):
    """Poisson counts in unequal exposures, each rate with a gamma prior."""
    rng = np.random.default_rng(seed)
    counts, exposures = rng.poisson(mean_count, d), np.resize([1, 0.01, 1000], d)

    def log_likelihood(*rates):
        terms = zip(counts, exposures, rates, strict=True)
        return sum(k * np.log(t * r) - t * r - special.gammaln(k + 1) for k, t, r in terms)

    return Case(
        {
            "log_likelihood": log_likelihood,
            "prior": [stats.gamma(2, scale=10 / t) for t in exposures],
        },
        stats.nbinom.logpmf(counts, 2, 1 / 11).sum(),
        [stats.gamma(k + 2, scale=1 / (1.1 * t)) for k, t in zip(counts, exposures, strict=True)],
    )


def dirichlet(mean_count, d, seed):
    """A multinomial with a flat prior. Outside the simplex the formula is NaN."""
    counts = np.random.default_rng(seed).poisson(mean_count, d + 1)
    alpha = counts + 1

    def log_likelihood(*p):
        return sum(k * np.log(x) for k, x in zip(counts, [*p, 1 - sum(p)], strict=True))

    return Case(
        {"log_likelihood": log_likelihood, "bounds": [(0, 1)] * d},
        special.gammaln(alpha).sum() - special.gammaln(alpha.sum()),
        [stats.beta(a, alpha.sum() - a) for a in alpha[:-1]],
    )


def group_log_odds(n, d, seed):
    """A logistic regression on groups of n: differences of logits of independent betas.

    These have no scipy distribution, but their cumulants are polygamma functions.
    """
    rng = np.random.default_rng(seed)
    yes = rng.binomial(n, rng.uniform(0.3, 0.7, d))
    no, units = n - yes, np.resize([1, 0.01, 1000], d)
    x = np.column_stack([np.ones(d), np.eye(d)[:, 1:]]) * units
    inverse = np.linalg.inv(x)
    mean = inverse @ (special.digamma(yes) - special.digamma(no))
    variance = inverse**2 @ (special.polygamma(1, yes) + special.polygamma(1, no))
    return Case(
        {
            "log_likelihood": lambda beta: yes * (x @ beta) - n * np.logaddexp(0, x @ beta),
            "bounds": [None] * d,
        },
        special.betaln(yes, no).sum() - np.log(units).sum(),
        list(map(stats.norm, mean, np.sqrt(variance))),  # only the moments are exact
    )


def one_point_at_a_time(case):
    """The same posterior, from a function that takes plain numbers only."""
    function = case.arguments["log_likelihood"]
    plain = {"log_likelihood": lambda theta: function(np.array([float(x) for x in theta]))}
    return case._replace(arguments=case.arguments | plain)


def errors(post, case):
    """Of the means and standard deviations, in standard deviations, and of the log evidence.

    The second array has the stated standard errors, in the same units.
    """
    found = post.mean(), post.std(), post.log_evidence
    exact, units = (case.mean, case.sd, case.log_evidence), np.r_[case.sd, case.sd, 1]
    stated = np.hstack([value.standard_error for value in found])
    return (np.hstack(found) - np.hstack(exact)) / units, stated / units
