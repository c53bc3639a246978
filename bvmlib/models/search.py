"""Where to look for the modes of a likelihood about which nothing is known."""

from collections.abc import Callable

import numpy as np

from bvmlib._numerics.arrays import Array, BatchFunction, Indices, pad_rows
from bvmlib._numerics.modes import Modes, find_modes, fine_points, scan_points
from bvmlib._numerics.roots import find_roots
from bvmlib.messages import translate
from bvmlib.models.samples import Samples, Term

_FEW_HINTS = 16
_FINEST = 8000  # points on each side of 0


def find_likelihood_modes(
    likelihood: BatchFunction, bounds: tuple[float, float], samples: Samples, leads: Array
) -> Modes:
    """Try `leads`, each order of magnitude, and the data in case theta is on their scale."""

    def search(most: int) -> Modes:
        hints = _data_hints(samples, most)
        shared = np.broadcast_to(leads, (len(hints), leads.shape[1]))
        return find_modes(likelihood, *bounds, np.hstack([hints, shared]))

    modes = search(_FEW_HINTS)
    # Several modes among a few observations suggest more among the rest.
    rivals = modes.within(samples.n / 2 + 20).sum() > modes.size
    if rivals and samples.values.shape[1] > _FEW_HINTS:
        modes = search(max(64, min(1000, 20_000_000 // samples.n)))
    return modes


def _data_hints(samples: Samples, most: int) -> Array:
    hints = samples.breakpoints(most)
    if samples.values.shape[1] > min(most, 100):
        return hints
    # Few observations may each have a mode, which only the valleys between will show.
    between = hints[:, :-1, None] + np.diff(hints)[:, :, None] * np.arange(1, 6) / 6
    return np.hstack([hints, between.reshape(len(hints), -1)])


def leads_from_fine_grid(
    likelihood: BatchFunction, bounds: tuple[float, float], thinned: Samples, stride: int
) -> Array:
    """The modes of a thinned sample's `likelihood`, and the valleys between them.

    A few observations are cheap enough to try thousands of values. That finds the twin modes of
    a parameter that is not identifiable.
    """

    def search(*hints: Array) -> tuple[Modes, Array]:
        modes = find_modes(likelihood, *bounds, np.concatenate(hints, axis=None)[None])
        places = modes.place[modes.within(1000 * thinned.n)]
        return modes, np.append(places, (places[1:] + places[:-1]) / 2)

    modes, leads = search(fine_points(*bounds)[::stride], thinned.breakpoints(_FEW_HINTS))
    if modes.within(2).sum() > 100 / stride**0.5 and not np.isfinite(bounds).all():
        raise ValueError(
            translate(
                "the likelihood keeps returning to its maximum, as a periodic one does, so theta "
                "is not identifiable; narrow bounds= to one period or a few"
            )
        )
    levels_off = modes.end_heights.max() > modes.top()[0] - 25
    if thinned.indivisible and (len(modes.place) > 1 or levels_off):
        modes, leads = search(leads, _highest_of_finest_grid(likelihood, bounds, stride))
    # Far from 0 those points are coarse, so look again around the main mode.
    centre, width = modes.main()
    around = centre + width * np.outer([-1, 1], np.geomspace(1, 1e4, 150)[::stride])
    return search(leads, around)[1][None]


def _highest_of_finest_grid(
    likelihood: BatchFunction, bounds: tuple[float, float], stride: int
) -> Array:
    """With a second column theta can be a position or a period, which fits in one narrow place."""
    (low, high), size = bounds, _FINEST // stride

    def scan(grid: Array) -> tuple[Array, Array]:
        grid = np.sort(grid[(grid > low) & (grid < high)])
        return grid, np.fmax(likelihood(np.zeros(1, np.intp), grid[None])[0], -np.inf)

    origin = low if low > -np.inf else high if high < np.inf else 0.0
    distances = (
        np.geomspace(1e-3, 1, size) * (high - low)
        if np.isfinite(high - low)
        else np.geomspace(0.01, 1e4, size)
    )
    grid, heights = scan(origin + np.outer([-1, 1], distances))
    changes = np.flatnonzero(heights[1:] != heights[:-1])
    if len(changes):
        even = scan(np.linspace(grid[changes[0]], grid[changes[-1] + 1], size))
        return np.vstack([_around_highest_peaks(grid, heights), _around_highest_peaks(*even)])
    if heights[0] == -np.inf:
        return np.empty(0)
    raise ValueError(
        translate(
            "the likelihood is the same for every theta tried. If theta is a position in another "
            "column, give the range of that column as bounds="
        )
    )


def _around_highest_peaks(grid: Array, heights: Array) -> Array:
    peaks = 1 + np.flatnonzero((heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:]))
    peaks = peaks[np.argsort(-heights[peaks])[:_FEW_HINTS]]
    return np.column_stack([grid[peaks - 1], grid[peaks], grid[peaks + 1]])


def leads_from_support(log_density: Term, bounds: tuple[float, float], samples: Samples) -> Array:
    """For a support that moves with theta: values that the extreme observations may both allow.

    Each of the two is possible on an interval of theta, so try between the ends of those.
    """
    extremes = samples if samples.indivisible else Samples(samples.ordered.values[:, [0, -1]])
    size, grid = len(extremes.values), np.append(scan_points(*bounds, 1e9), fine_points(*bounds))
    # The support may lie at some distance from theta, or at some multiple of it.
    middle, span = samples.median()[:, None], np.ptp(extremes.values, axis=1)[:, None]
    around = middle + span * np.arange(-20, 20, 0.25), middle * 1.2 ** np.arange(-20, 20)
    grid = np.sort(np.hstack([np.tile(grid, (size, 1)), *around]))
    grid = grid.clip(*np.nextafter(bounds, bounds[::-1]))
    ends = [_ends_of_possible(log_density, extremes, pick, grid) for pick in (np.min, np.max)]
    ordered = np.sort(np.hstack(ends))
    return (ordered[:, 1:] + ordered[:, :-1]) / 2


def _ends_of_possible(
    log_density: Term, samples: Samples, pick: Callable[..., Array], grid: Array
) -> Array:
    """The values of theta at which the picked observation of each sample becomes impossible."""

    def ruled_out(x: Array, theta: Array) -> Array:
        picked = x == pick(x, axis=-1, keepdims=True)
        return np.where(picked & ~(log_density(x, theta) > -np.inf), 1.0, 0.0)

    def sign(rows: Indices, theta: Array) -> Array:
        return np.where(samples.total(ruled_out, rows, theta) > 0, -1.0, 1.0)

    signs = sign(np.arange(len(grid)), grid)
    rows, k = np.nonzero(np.diff(signs))
    brackets = grid[rows, k], grid[rows, k + 1], signs[rows, k], signs[rows, k + 1]
    places = find_roots(lambda j, theta: sign(rows[j], theta[:, None])[:, 0], *brackets)
    return pad_rows(rows, places, len(grid))
