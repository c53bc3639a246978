"""The integral of exp(surface) over the plane: along v for each u, and then along u.

Every line finds its own mode and width, so a slanted ridge, a bend or a funnel costs no more
than a round hill.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bvmlib._numerics.arrays import Array, Indices, blocks, ignore_fp_errors, pad_rows
from bvmlib._numerics.integrand import IntegrationError
from bvmlib._numerics.modes import Modes
from bvmlib.joint._plane.lines import STRETCH, WEIGHTS, Lines, SinhMap, integrate_lines, line_modes
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import Surface
from bvmlib.messages import translate

# From the position u of each line and the lines themselves to one array of values for each
# quantity wanted.
Summary = Callable[[Array, Lines], list[Array]]

TOLERANCE = 1e-7
DEPTH = 32.0  # for a line this far below the whole, in log mass, Laplace's estimate will do
LOOSEST = 1e-4
MOST_PANELS = 100_000
# The columns of the table that `integrate_across` gives. The summaries come last.
LOG_INTEGRAL, CENTRE, UNDEFINED, ROUGH, SUMMARY = range(5)


def too_rough() -> IntegrationError:
    """The refusal of a function that no number of panels will fit."""
    return IntegrationError(
        translate(
            "the density cannot be integrated to six digits: it is too rough, or has lost its "
            "digits to round-off. Compute it in double precision; centring the data may also help."
        )
    )


class PlaneIntegral(NamedTuple):
    """A double integral, with the fraction of it that each source of error may have missed."""

    log_value: float
    averages: Array  # of the summaries, weighted by the integrand
    undefined: float
    rough: float


@ignore_fp_errors
def conditional_modes(surface: Surface, modes: Sequence[Mode], u: Array) -> Modes:
    """The modes in v that hold any mass, on the line at each `u`."""
    reach = surface.axes[1].reach
    places, widths = map(np.array, zip(*(mode.along(u) for mode in modes), strict=True))
    places = np.clip(places, *reach)
    heights = surface(u, places) if len(modes) > 1 else np.zeros(places.shape)
    best = np.fmax(heights, -np.inf).argmax(axis=0)
    return line_modes(
        lambda rows, v: surface(u[rows, None], v),
        places[best, np.arange(len(u))],
        widths[best],
        reach,
        surface.winding,
    ).with_mass()


@ignore_fp_errors
def integrate_across(
    surface: Surface,
    modes: Sequence[Mode],
    u: Array,
    tolerance: float,
    depth: float = DEPTH,
    summary: Summary = lambda u, lines: [],
) -> Array:
    """For each u a row: the log integral along v, the mode in v, the two errors, the summaries."""
    axis, main = surface.axes[1], modes[0]
    found = conditional_modes(surface, modes, u)
    centre, width = found.main()
    laplace = np.fmax(surface(u, centre) + np.log(np.sqrt(2 * np.pi) * width), -np.inf)
    log_share = laplace + np.log(np.hypot(u - main.point[0], main.spread[0])) - main.log_mass
    wanted = log_share > -depth
    if surface.remembers:  # rounded, so that most lines have the same nodes
        width = main.spread[1] * 2 ** np.round(np.log2(width / main.spread[1]))
        centre = main.point[1] + 2 * width * np.round((centre - main.point[1]) / (2 * width))
    kept = u[wanted]

    places = [pad_rows(found.rows, found.place, len(u))[wanted]]
    widths = [pad_rows(found.rows, found.width, len(u))[wanted]]
    for mode in modes if len(modes) > 1 else []:
        place, spread = mode.along(kept[:, None])
        places.append(
            np.where(abs(kept[:, None] - mode.point[0]) < 9 * mode.spread[0], place, np.nan)
        )
        widths.append(np.full(place.shape, spread))
    sinh = SinhMap(centre[wanted], STRETCH * width[wanted], axis.reach)
    edges = sinh.first_edges(np.hstack(places), np.hstack(widths), np.array(axis.breakpoints))
    # A line with little mass needs few digits, and the surface may well have few there.
    allowed = np.maximum(
        np.fmin(tolerance / 100 / np.exp(log_share[wanted]), LOOSEST), tolerance / 10
    )
    lines = integrate_lines(lambda rows, v: surface(kept[rows, None], v), sinh, edges, allowed)

    columns = [lines.log_integrals, sinh.centre, lines.undefined, lines.rough]
    columns += summary(kept, lines)
    table = np.zeros((len(u), len(columns)))
    table[:, LOG_INTEGRAL], table[:, CENTRE] = laplace, centre
    table[wanted] = np.column_stack(columns)
    # A line on which nothing was found may still hold a narrow ridge, so its integral is unknown,
    # unless the function is known to have a jump at which it may have ended.
    if not surface.axes[0].breakpoints:
        table[np.isnan(centre), LOG_INTEGRAL] = np.nan
    return table


def outer_line(surface: Surface, modes: Sequence[Mode]) -> tuple[SinhMap, Array]:
    """The map of the u axis, and the edges of its first panels."""
    axis, main = surface.axes[0], modes[0]
    sinh = SinhMap(main.point[:1], STRETCH * main.spread[:1], axis.reach)
    places, widths = np.transpose([(mode.point[0], mode.spread[0]) for mode in modes])
    return sinh, sinh.first_edges(places[None], widths[None], np.array(axis.breakpoints))


@ignore_fp_errors
def integrate_plane(
    surface: Surface,
    modes: Sequence[Mode],
    tolerance: float,
    summary: Summary,
    kinked: bool = False,
) -> PlaneIntegral:
    """Integrate exp(surface), and average the summaries of its lines.

    With `kinked` the one summary is a fraction that need not be smooth in u. The panels are then
    fitted to the integrand times (1 + fraction), so that they close in on its kinks.
    """
    seen: dict[float, Array] = {}
    panels = 0

    def counted(u: Array, lines: Lines) -> list[Array]:
        nonlocal panels
        panels += len(lines.x)
        if panels > MOST_PANELS:
            raise too_rough()
        return summary(u, lines)

    def table_at(u: Array) -> Array:
        new = [x for x in u.ravel().tolist() if x not in seen]
        for part in (new[block] for block in blocks(len(new), 132)):
            table = integrate_across(surface, modes, np.array(part), tolerance, summary=counted)
            seen.update(zip(part, table, strict=True))
        return np.array([seen[x] for x in u.ravel().tolist()])

    def along_u(_: Indices, u: Array) -> Array:
        table = table_at(u)
        extra = np.log1p(table[:, SUMMARY]) if kinked else 0
        return (table[:, LOG_INTEGRAL] + extra).reshape(u.shape)

    outer = integrate_lines(along_u, *outer_line(surface, modes), np.array([tolerance]))
    weights = (outer.shares * WEIGHTS).ravel()
    table, weights = table_at(outer.x.ravel()[weights > 0]), weights[weights > 0]
    weights = weights / (1 + table[:, SUMMARY]) if kinked else weights
    undefined, rough, *averages = weights @ table[:, UNDEFINED:] / weights.sum()
    return PlaneIntegral(
        log_value=float(outer.log_integrals[0] + np.log(weights.sum())),
        averages=np.array(averages),
        undefined=outer.undefined[0] + undefined,
        rough=outer.rough[0] + rough,
    )
