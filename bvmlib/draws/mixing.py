"""How many independent draws the chains are worth, and whether they agree with each other.

The effective sample size and R-hat are those of arviz-stats (Vehtari, Gelman, Simpson, Carpenter
and Bürkner, 2021).
"""

from collections.abc import Sequence

import numpy as np
from arviz_stats.base import array_stats
from scipy.special import chdtri

from bvmlib._numerics.arrays import Array, Mask
from bvmlib.messages import translate

FEWEST_EFFECTIVE = 100
LARGEST_R_HAT = 1.1
# Long chains are averaged in batches, of which at least this many remain: in all, and in a chain.
BATCHES, BATCHES_IN_CHAIN = 4000, 200
# A variance from Geyer's window has about one degree of freedom for so many effective draws.
DRAWS_PER_DEGREE = 5


def effective_size(inside: Mask) -> float:
    """How many independent draws would estimate the probability of a set as well as these do.

    `inside` says for each chain and draw whether it is in the set. The result is NaN if that
    never changes.
    """
    means = _batch_means(inside)
    variance = _variance_of_mean(means)
    if len(means) > 1:
        # Chains may depend on each other, as the walkers of an ensemble do. Only their average
        # shows that. It is one series, so its estimate is noisy and counts if clearly larger.
        together = _variance_of_mean(means.mean(axis=0, keepdims=True), method="identity")
        freedom = max(means.var() / np.float64(variance) / len(means) / DRAWS_PER_DEGREE, 3)
        if together > variance * chdtri(freedom, 0.01) / freedom:
            variance = together
    share = means.mean()
    return float(np.minimum(share * (1 - share) / np.float64(variance), inside.size))


def check_mixing(chains: Array, names: Sequence[str]) -> tuple[float, float]:
    """The smallest effective size and the largest R-hat, if the chains can be compared at all."""
    sizes, r_hats = [], []
    for name, values in zip(names, chains, strict=True):
        _refuse_stuck(values, name)
        thinned = values[:, :: _batch_length(values)]
        r_hats.append(_r_hat(thinned))
        low, median, high = np.quantile(thinned, [0.16, 0.5, 0.84])
        sets = [values <= median, (low < values) & (values <= high)]
        sizes.append(float(np.nan_to_num(np.min([effective_size(each) for each in sets]))))
        if r_hats[-1] > LARGEST_R_HAT or any(_disagree(each, 2 * len(names)) for each in sets):
            raise ValueError(
                translate(
                    "the chains, or their first and second halves, disagree about {name} (R-hat "
                    "{r_hat:.3f}), so the sampler has not converged. Discard the warm-up and run "
                    "it longer. The draws were read as {chains} × {length} (chains × draws)",
                    name=name,
                    r_hat=r_hats[-1],
                    chains=len(values),
                    length=values.shape[1],
                )
            )
    if min(sizes) < FEWEST_EFFECTIVE:
        raise ValueError(
            translate(
                "the {count} draws of {name} are worth only {size} independent ones, and a "
                "comparison needs {fewest}. Discard the warm-up and run the sampler longer",
                count=chains[0].size,
                name=names[int(np.argmin(sizes))],
                size=int(min(sizes)),
                fewest=FEWEST_EFFECTIVE,
            )
        )
    _refuse_shuffled(chains[0], sizes[0])
    return min(sizes), max(r_hats)


def _refuse_stuck(values: Array, name: str) -> None:
    stuck = np.ptp(values, axis=1) == 0
    if stuck.any():
        raise ValueError(
            translate(
                "{name} never moves from {value:g} in chain {chain} (counting from 0): the "
                "sampler is stuck. Check its starting point and its step size",
                name=name,
                value=values[stuck.argmax(), 0],
                chain=stuck.argmax(),
            )
        )


def _refuse_shuffled(values: Array, size: float) -> None:
    """Out of order, repeated values look independent and the effective size is far too large."""
    distinct, counts = np.unique(values, return_counts=True)
    largest_size = 1 / np.sum((counts / values.size) ** 2)
    in_a_row = np.count_nonzero(values[:, 1:] == values[:, :-1])
    if size < 1.25 * largest_size or 2 * in_a_row >= values.size - len(distinct):
        return
    steps = np.diff(distinct)
    rounded = np.isclose(steps[1:], steps[:-1], rtol=1e-3, atol=0).mean() > 0.02
    if not rounded:
        raise ValueError(
            translate(
                "many values return far apart, so the draws seem shuffled or resampled, and their "
                "noise cannot be judged. Pass them in the order in which they were made"
            )
        )


def _disagree(inside: Mask, tests: int) -> bool:
    """Whether the half chains differ by far more than their own autocorrelation explains.

    Such a difference lowers the effective size, and so would hide behind the noise floor that it
    raises. In long chains that happens well before R-hat looks large.
    """
    halves = _halves(_batch_means(inside))
    shares = halves.mean(axis=1, keepdims=True)
    # The factor 2 is there because centring a short chain hides some of its autocorrelation.
    between = shares.var() / (2 * chdtri(len(halves) - 1, 1e-3 / tests))
    # What even independent draws would explain needs no effective size.
    return bool(
        between > inside.var() / inside.size
        and between > _variance_of_mean(halves - shares, method="identity")
    )


def _r_hat(values: Array) -> float:
    return float(array_stats.rhat(values if len(values) > 1 else _halves(values)))


def _halves(values: Array) -> Array:
    return values[:, values.shape[1] % 2 :].reshape(2 * len(values), -1)


def _batch_length(values: Array | Mask) -> int:
    return max(1, min(values.size // BATCHES, values.shape[1] // BATCHES_IN_CHAIN))


def _batch_means(inside: Mask) -> Array:
    """A shorter series whose mean is just as uncertain."""
    length = _batch_length(inside)
    return inside[:, inside.shape[1] % length :].reshape(len(inside), -1, length).mean(axis=2)


def _variance_of_mean(series: Array, method: str = "mean") -> float:
    return float(series.var() / array_stats.ess(series, method=method))
