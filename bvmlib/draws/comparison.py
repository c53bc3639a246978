"""Do a sampler's draws follow a given distribution?"""

from collections.abc import Iterator
from functools import partial
from math import comb
from typing import Any

import numpy as np

from bvmlib._numerics.arrays import Array, ignore_fp_errors
from bvmlib.bayes.distribution import Distribution
from bvmlib.draws.gaps import GAPS_OF_A_QUANTITY, Gap, Noise, quantity_gaps
from bvmlib.draws.layout import as_chains, refuse_reordered
from bvmlib.draws.mixing import check_mixing
from bvmlib.draws.quantities import Joint, JointQuantities, Quantity, as_reference
from bvmlib.draws.report import DrawsComparison
from bvmlib.joint import JointPosterior
from bvmlib.messages import translate

# All gaps of a comparison share this chance of a false alarm equally (Bonferroni). It is below
# the 5% promised, because estimates of the effective size are a little too large on average.
ALPHA = 0.03
# The error in the cdf of `JointPosterior.transform`, which rests on weighted points.
TRANSFORM_ERROR = 0.002


@ignore_fp_errors
def compare_draws(draws: Any, reference: Any) -> DrawsComparison:
    r"""Check whether a sampler's draws follow a posterior, a normal limit or another distribution.

    Total variation is :math:`\sup_B |P(B) - Q(B)|`. Here :math:`P(B)` is the share of the draws
    in :math:`B`, and :math:`B` runs over simple sets only: intervals of each parameter and, if
    there are several, sets that show their correlations and their joint shift and spread. So the
    distance is a lower bound on the total variation, up to a noise floor that allows for
    autocorrelation.

    Parameters
    ----------
    draws
        In the order in which they were made, without the warm-up. An array of shape (draws,),
        (chains, draws), (draws, d) or (chains, draws, d); emcee's ``get_chain()``, flat or not;
        what PyMC and ArviZ return; a dict of arrays; or a pandas table. Named variables are
        matched to ``reference.names``, and others are left out.
    reference
        A `Distribution`, a frozen scipy distribution, a `JointNormal` or a `JointPosterior`.

    Returns
    -------
    DrawsComparison
        With ``distance``, ``noise_floor``, ``differs`` and ``where``. It shows as a table and a
        verdict.

    Raises
    ------
    ValueError
        If the shape, the names or the order of the parameters do not fit the reference, or a draw
        is not finite. Also if a chain is stuck, the chains disagree, or they are worth fewer than
        100 independent draws: noise would then hide any difference.

    Examples
    --------
    >>> import numpy as np
    >>> import bvmlib as bvm
    >>> draws = np.random.default_rng(1).normal(size=(4, 1000))
    >>> compare_draws(draws, bvm.Normal(0, 1)).differs
    False
    >>> report = compare_draws(draws + 1, bvm.Normal(0, 1))
    >>> report.differs, round(report.distance, 1)  # the total variation is 0.38
    (True, 0.4)
    """
    reference = as_reference(reference)
    names = ("θ",) if isinstance(reference, Distribution) else reference.names
    chains = as_chains(draws, names)
    effective_draws, r_hat = check_mixing(chains, names)
    _, number, length = chains.shape
    if isinstance(reference, Distribution):
        noise = Noise(ALPHA / GAPS_OF_A_QUANTITY, number, length, effective_draws, 0.0)
        gaps = quantity_gaps(Quantity(names[0], chains[0], reference), noise)
    else:
        gaps = _joint_gaps(chains, reference, effective_draws)
    gap = max(gaps, key=Gap.evidence)
    differs = gap.distance > gap.noise_floor
    if differs and not isinstance(reference, Distribution):
        refuse_reordered(chains, reference, gap.noise_floor)
    return DrawsComparison(
        distance=gap.distance,
        noise_floor=gap.noise_floor,
        differs=differs,
        where=gap.event(),
        share=gap.share,
        probability=gap.probability,
        chains=number,
        draws=length,
        effective_draws=effective_draws,
        r_hat=r_hat,
    )


def _joint_gaps(chains: Array, reference: Joint, effective_draws: float) -> Iterator[Gap]:
    d, number, length = chains.shape
    count = GAPS_OF_A_QUANTITY * (2 * d + 2) + comb(d, 2)
    error = TRANSFORM_ERROR if isinstance(reference, JointPosterior) else 0.0
    noise = Noise(ALPHA / count, number, length, effective_draws, error)
    quantities = JointQuantities(chains, reference)
    for quantity in quantities.profiles():
        yield from quantity_gaps(quantity, noise)
    for first, second, together, probability in quantities.pairs():
        event, size = partial(_pair_event, first, second), partial(noise.size, together)
        share = np.count_nonzero(together) / together.size
        critical_value = noise.critical_value(probability, shows_spread=True)
        yield Gap(event, share, probability, critical_value, size, noise)


def _pair_event(first: str, second: str) -> str:
    return translate(
        "{first} and {second} move together rather than apart (their correlation)",
        first=first,
        second=second,
    )
