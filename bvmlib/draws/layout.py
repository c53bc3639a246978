"""Find out how an array of draws is laid out: its time, its chains and its parameters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from arviz_stats.base import array_stats
from scipy.optimize import linear_sum_assignment

from bvmlib._numerics.arrays import Array
from bvmlib.draws.labels import without_labels
from bvmlib.draws.quantities import Joint
from bvmlib.messages import translate
from bvmlib.models.inputs import refuse_where

SHORTEST_CHAIN = 20
# A correlation counts as real from this many standard errors.
CLEAR = 5.0
# The layout shows in this many draws, so no more are searched.
SEARCHED = 2**17


def as_chains(draws: Any, names: Sequence[str]) -> Array:
    """The draws as an array of shape (parameters, chains, draws)."""
    array, dimension = without_labels(draws, names), len(names)
    reason = translate("values must be finite, not NaN or infinite")
    refuse_where(~np.isfinite(array), array, "draws", reason)
    shape = array.shape
    if dimension == 1 and array.ndim in (1, 2):
        array = array[..., None]
    if array.ndim not in (2, 3) or array.shape[-1] != dimension:
        raise ValueError(
            translate(
                "the draws have shape {shape}, but the reference has dimension {d}, which needs "
                "(draws, {d}) or (chains, draws, {d}). From emcee, pass get_chain(discard=...)",
                shape=shape,
                d=dimension,
            )
        )
    chains = np.moveaxis(array[None] if array.ndim == 2 else array, -1, 0)
    if chains[0].size >= SHORTEST_CHAIN:
        chains = chains.swapaxes(1, 2) if _time_comes_first(chains) else chains
        chains = _separate_walkers(chains[:, 0]) if chains.shape[1] == 1 else chains
    if not chains.size or chains.shape[2] < SHORTEST_CHAIN:
        raise ValueError(translate("the draws have shape {shape}: too few to compare", shape=shape))
    return np.ascontiguousarray(chains)


def refuse_reordered(chains: Array, reference: Joint, noise_floor: float) -> None:
    """Parameters that fit far better in another order were mixed up, not sampled wrongly."""
    levels, names = np.array([[0.15], [0.5], [0.85]]), reference.names
    quantiles = np.transpose([np.quantile(values, levels[:, 0]) for values in chains])
    misfit = np.array([abs(reference.marginal(k).cdf(quantiles) - levels).max(0) for k in names])
    own, best = linear_sum_assignment(misfit - noise_floor * np.eye(len(names)))
    before, after = (np.where(own == best, 0, misfit[own, order]) for order in (own, best))
    if before.max() > 3 * after.max():
        worst = before.argmax()
        raise ValueError(
            translate(
                "the parameters seem to be in another order: the draws given for {given} fit "
                "{name}. Pass them in the reference's order, [{names}]",
                given=names[best[worst]],
                name=names[worst],
                names=", ".join(names),
            )
        )


def _scores(values: Array) -> Array:
    """Standardised with the tails clipped, so that correlations exist however heavy those are."""
    clipped = np.clip(values, *np.quantile(values, [0.05, 0.95]))
    return (clipped - clipped.mean()) / clipped.std() if np.ptp(clipped) else 0 * clipped


def _time_comes_first(chains: Array) -> bool:
    """Time is the axis along which neighbours are alike or, if there is none, the longer one."""
    _, rows, columns = chains.shape
    if min(rows, columns) >= SHORTEST_CHAIN:
        scores = np.array([_scores(values) for values in chains[:, :256, :256]])
        down = abs(np.mean(scores[:, 1:] * scores[:, :-1]))
        across = abs(np.mean(scores[:, :, 1:] * scores[:, :, :-1]))
        if abs(down - across) > CLEAR * np.sqrt(2 / scores[0].size):
            return bool(down > across)
    return rows > columns


def _separate_walkers(series: Array) -> Array:
    """The chains that take turns in one series, as in emcee's ``get_chain(flat=True)``.

    A draw is then most like the previous one of its own walker, and not like its neighbour.
    """
    last = series[:, -SEARCHED:]
    length = last.shape[1]
    covariance = np.mean([array_stats.autocov(_scores(values)) for values in last], axis=0)
    walkers = 1 + int(covariance[1 : length // 2 + 1].argmax())
    peak, nearer = covariance[walkers], covariance[1:walkers]
    if peak - covariance[1] < CLEAR * np.sqrt(2 / length) or peak <= abs(nearer).max():
        walkers = 1
    whole_steps = series[:, series.shape[1] % walkers :]
    return whole_steps.reshape(len(series), -1, walkers).swapaxes(1, 2)
