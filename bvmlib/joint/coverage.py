"""The coverage of joint credible regions, by simulation (Chapter 12)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvmlib._numerics.integrand import IntegrationError
from bvmlib.joint.inputs import as_point
from bvmlib.joint.normal import joint_normal_limit
from bvmlib.joint.posterior import joint_posterior
from bvmlib.messages import translate
from bvmlib.models.inputs import Seed, as_choice, as_generator, as_level, as_whole
from bvmlib.results import Result
from bvmlib.studies.progress import progress

MOST_REPLICATIONS = 100_000  # about an hour's work


@dataclass(frozen=True, repr=False, eq=False)
class JointCoverage(Result):
    """The share of simulated regions that contained theta0, with its Monte Carlo standard error.

    `credibilities` has, for each sample, the level of the smallest region that contains theta0.
    So ``(credibilities <= level).mean()`` is the coverage at any other level.
    """

    estimate: float
    standard_error: float
    level: float
    replications: int
    credibilities: np.ndarray = field(repr=False)


def joint_coverage(
    log_likelihood: Callable[..., Any],
    prior: Any,
    theta0: ArrayLike,
    sample: Callable[[np.random.Generator], Any],
    level: float = 0.95,
    replications: int = 1000,
    rng: Seed = None,
    *,
    bounds: Any = None,
    region: str = "hpd",
) -> JointCoverage:
    """Estimate how often the region of a joint posterior contains `theta0`.

    Parameters
    ----------
    log_likelihood
        A function of (x, a, b, ...), for data x.
    prior, bounds
        As for `joint_posterior`.
    theta0
        The true (a, b, ...).
    sample
        ``sample(rng)`` draws one data set x.
    level, replications, rng
        The probability of the region, the number of samples, and a seed or generator.
    region
        ``"hpd"`` for the posterior's highest-density region, ``"wald"`` for the Wald ellipse.

    Returns
    -------
    JointCoverage

    Raises
    ------
    ValueError
        At the first sample that has no such region: leaving it out would bias the result.

    Examples
    --------
    >>> study = joint_coverage(
    ...     lambda x, a, b: -((x[0] - a) ** 2 + (x[1] - b) ** 2) / 2,
    ...     None,
    ...     (0, 0),
    ...     lambda rng: rng.normal(size=2),
    ...     replications=5,
    ...     rng=1,
    ... )
    >>> study.estimate
    1.0
    """
    truth = as_point(theta0, max(np.size(theta0), 2))
    level, generator = as_level(level), as_generator(rng)
    bounds = [None] * len(truth) if bounds is None else bounds
    replications = as_whole(replications, "replications", 1, MOST_REPLICATIONS)
    wald = as_choice(region, "region", ("hpd", "wald")) == "wald"
    if not (callable(log_likelihood) and callable(sample)):
        raise ValueError(
            translate("log_likelihood(x, a, b) and sample(rng) must both be functions")
        )

    credibilities = np.empty(replications)
    with progress(replications, "sample") as report:
        for k in range(replications):
            try:
                post = joint_posterior(partial(log_likelihood, sample(generator)), prior, bounds)
                credibilities[k] = (joint_normal_limit(post) if wald else post).credibility(*truth)
            except ValueError as error:
                kind = IntegrationError if isinstance(error, IntegrationError) else ValueError
                raise kind(
                    translate("in simulated sample {number}, {error}", number=k + 1, error=error)
                ) from error
            report(k + 1)
    estimate = float(np.mean(credibilities <= level))
    error_of_estimate = float(np.sqrt(estimate * (1 - estimate) / replications))
    return JointCoverage(estimate, error_of_estimate, level, replications, credibilities)
