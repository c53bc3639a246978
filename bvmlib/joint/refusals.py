"""Why a joint posterior is refused, in words."""

from collections.abc import Sequence

import numpy as np

from bvmlib._numerics.arrays import Array
from bvmlib._numerics.integrand import IntegrationError
from bvmlib.joint._plane.integral import (
    PlaneIntegral,
    too_rough,
)
from bvmlib.joint._plane.modes import MOST_MODES
from bvmlib.joint._plane.window import OpenTail
from bvmlib.joint.newton import Mode
from bvmlib.joint.surface import Axis, Surface
from bvmlib.messages import translate

MOST_ERROR = 1e-6


class SamplingError(IntegrationError):
    """The posterior may well be proper, but importance sampling cannot find its integrals."""


def check_accuracy(integral: PlaneIntegral) -> None:
    """Raise unless the integral is good to six digits."""
    if not integral.undefined + integral.rough <= MOST_ERROR:
        raise undefined() if integral.undefined > MOST_ERROR / 4 else too_rough()


def why_open(tails: Sequence[OpenTail], surface: Surface) -> IntegrationError:
    """The refusal of a posterior whose mass does not run out."""
    tail = max(tails, key=lambda tail: (tail.diverges, tail.log_share))
    axis = surface.axes[tail.axis]
    if tail.noisy and tail.log_share < np.inf:
        return IntegrationError(
            translate(
                "the formula loses its digits to round-off beyond {name} = {edge:.3g}, where the "
                "posterior still has mass. Narrow the bounds, or use a prior with a lighter tail.",
                name=axis.name,
                edge=axis.value(np.array(tail.edge)),
            )
        )
    return endless(axis, tail.side)


def endless(axis: Axis, side: int) -> IntegrationError:
    """The mass diverges towards the lower (0) or upper (1) end of an axis."""
    return IntegrationError(
        translate(
            "the posterior is improper, or too nearly so to compute: its mass does not run out as "
            "{name} goes to {bound:g}. {causes}",
            name=axis.name,
            bound=(axis.low, axis.high)[side],
            causes=_causes_of_improper(),
        )
    )


def undefined() -> IntegrationError:
    """The formula has no value at points that matter."""
    return IntegrationError(
        translate(
            "the log-likelihood or log prior turns NaN or -inf where the posterior still has mass. "
            "Give the range of each parameter in bounds, and avoid log(0) by using "
            "scipy.special.log_expit or xlogy. An improper posterior can also end this way. "
            "{causes}",
            causes=_causes_of_improper(),
        )
    )


def _causes_of_improper() -> str:
    return translate(
        "Usual causes are separated data in a logistic regression, too few distinct observations, "
        "and parameters that the data cannot tell apart. Use a proper prior."
    )


def orders_disagree(axes: Sequence[Axis]) -> IntegrationError:
    """The two orders of integration found different mass."""
    return IntegrationError(
        translate(
            "the posterior has modes or winding ridges that could not all be followed: "
            "integrating over {first} first and over {second} first gives different results. "
            "Give near=, a list of points at the modes, or narrow the bounds.",
            first=axes[0].name,
            second=axes[1].name,
        )
    )


def no_mass() -> IntegrationError:
    """The search found no point to start from."""
    return IntegrationError(
        translate(
            "likelihood times prior is zero or NaN at every point tried. Check the data for "
            "missing values and the bounds, and write the logarithm of a product as a sum of "
            "logarithms. Or give near=, a point where it is positive."
        )
    )


def underflow() -> IntegrationError:
    """The likelihood is near the smallest float at its maximum."""
    return IntegrationError(
        translate(
            "the likelihood underflows to 0 where the posterior still has mass. Write the "
            "logarithm of a product as a sum of logarithms."
        )
    )


def too_many_modes() -> IntegrationError:
    """The search gave up before it had all the modes."""
    return IntegrationError(
        translate(
            "the posterior has more than {most} modes with mass, or a curved ridge along which "
            "the data cannot tell the parameters apart, so part of it may be missed. Narrow "
            "the bounds or choose other parameters.",
            most=MOST_MODES,
        )
    )


def on_edge_of_likelihood(where: str) -> IntegrationError:
    """The search stopped where the likelihood ends."""
    return IntegrationError(
        translate(
            "the posterior is highest at {point}, where the likelihood drops to zero. If that "
            "is an end of the parameter's range, give that edge in bounds. If the formula "
            "overflows there, the posterior is improper. {causes}",
            point=where,
            causes=_causes_of_improper(),
        )
    )


def no_maximum(where: str) -> IntegrationError:
    """The search went on without coming to a mode."""
    return IntegrationError(
        translate(
            "the posterior is improper: it stays level or keeps rising as far as {point}. {causes}",
            point=where,
            causes=_causes_of_improper(),
        )
    )


def level_direction(surface: Surface, mode: Mode, direction: Array, both: bool) -> IntegrationError:
    """The surface does not fall in this direction or, if `both`, in its opposite either."""
    # Each parameter's move, in units of its spread with the others held fixed.
    moves = abs(direction) * np.hypot.reduce(mode.inverse_frame)
    names = ", ".join(
        a.name for a, x in zip(surface.axes, moves, strict=True) if x > moves.max() / 30
    )
    if both:
        return IntegrationError(
            translate(
                "the posterior is improper: it is level along a ridge, because the data do not "
                "determine {names}. Drop a parameter (is one covariate a "
                "combination of others?) or use a proper prior.",
                names=names,
            )
        )
    return IntegrationError(
        translate(
            "the posterior is improper, or too nearly so to compute: it does not fall off in one "
            "direction of {names}. Usual causes are separated data in a logistic regression, and "
            "a group without events. Use a proper prior that is not very wide.",
            names=names,
        )
    )


def second_mode(first: str, second: str) -> SamplingError:
    """Two modes hold mass, and the proposal covers only one."""
    return SamplingError(
        translate(
            "the posterior has a mode at {first} and a second mode at {second}, so it is not near "
            "one normal distribution. Choose one by the bounds, or use a sampler that moves "
            "between modes, such as sequential Monte Carlo or MCMC with tempering.",
            first=first,
            second=second,
        )
    )


def curved_ridge(first: str, second: str) -> IntegrationError:
    """Two points are equally high, and neither is a strict maximum."""
    return IntegrationError(
        translate(
            "the posterior has a ridge, on which lie both {first} and {second}: the data cannot "
            "tell the parameters apart. Drop a parameter, or use a proper prior and an MCMC "
            "sampler.",
            first=first,
            second=second,
        )
    )


def heavy_tails(pareto_k: float | None) -> SamplingError:
    """A few of the importance weights outweigh the rest, or would if the sample went further."""
    shape = f" (Pareto k = {pareto_k:.2f})" if pareto_k and pareto_k > 0.7 else ""
    return SamplingError(
        translate(
            "the importance weights have a heavy tail{shape}: the posterior is too far from its "
            "normal limit. Usual causes are few observations for so many parameters, nearly "
            "separated data, a bent ridge or a funnel. Check that the posterior is proper, and use "
            "an MCMC sampler, such as PyMC's.",
            shape=shape,
        )
    )


def on_edge(where: str) -> SamplingError:
    """The search stopped where the density ends."""
    return SamplingError(
        translate(
            "the posterior is highest at {point}, at an edge beyond which it is zero or NaN. If "
            "that is an end of a parameter's range, give it in bounds. For a constraint such as "
            "a < b, take b - a as a parameter, or use an MCMC sampler. If the formula overflows "
            "there, the posterior is improper, as for separated data.",
            point=where,
        )
    )


def keeps_rising(where: str) -> IntegrationError:
    """The search went uphill without end."""
    return IntegrationError(
        translate(
            "the posterior density has no maximum: it keeps rising as far as {point}. Check that "
            "the function gives the log-likelihood, and not minus that. Otherwise the posterior is "
            "improper, or it is a funnel, as in a hierarchical model. For a funnel, use an MCMC "
            "sampler, such as PyMC's.",
            point=where,
        )
    )


def too_noisy() -> IntegrationError:
    """The search ended in round-off."""
    return IntegrationError(
        translate(
            "the log-likelihood or log prior is too rough to have a maximum: it is random, or has "
            "lost its digits to round-off. Compute it in double precision; centring the data may "
            "also help."
        )
    )
