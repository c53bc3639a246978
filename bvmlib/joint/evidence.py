"""The evidence, the integral of likelihood times prior, by the method that suits the dimension."""

from dataclasses import replace

from numpy.typing import ArrayLike

from bvmlib._numerics.arrays import ignore_fp_errors
from bvmlib.bayes.normalise import log_mass_within
from bvmlib.joint import refusals
from bvmlib.joint._plane.quadrature import normalise_plane
from bvmlib.joint._sampling.importance import normalise_by_sampling
from bvmlib.joint.density import JointDensity
from bvmlib.joint.formula import Formula
from bvmlib.joint.inputs import as_hints
from bvmlib.joint.prior import JointPrior, flat_logpdf, uncut_axes
from bvmlib.joint.surface import Axis, LogFunction, Surface
from bvmlib.messages import translate
from bvmlib.models.calling import FAILURES


def normalise_joint(
    log_posterior: LogFunction, log_likelihood: Formula, prior: JointPrior, near: ArrayLike | None
) -> JointDensity:
    """Quadrature gives six digits for two parameters. Beyond that it would take too long."""
    surface = Surface(log_posterior, log_likelihood.axes)
    normalise = normalise_plane if len(surface.axes) == 2 else normalise_by_sampling
    return normalise(surface, log_likelihood, prior, as_hints(near, surface))


@ignore_fp_errors
def log_mass_left(prior: JointPrior) -> float:
    """The log probability that the prior gives to the bounds; 0 if it is no probability density."""
    if prior.parts:
        return sum(map(log_mass_within, prior.parts, ((a.low, a.high) for a in prior.axes)))

    def log_integral(axes: tuple[Axis, ...]) -> float:
        flat = Formula(lambda *theta: 0 * theta[0], axes, "")
        return normalise_joint(prior.logpdf, flat, replace(prior, axes=axes), None).log_integral

    normalised = False
    try:
        if prior.logpdf is not flat_logpdf and (uncut := uncut_axes(prior)) != prior.axes:
            total = log_integral(uncut)
            error = 10 * getattr(total, "standard_error", 0)
            normalised = abs(total) < refusals.MOST_ERROR + error
    except refusals.SamplingError as refusal:
        raise refusals.SamplingError(
            translate(
                "the bounds cut the prior, and how much of it they leave could not be computed. "
                "For the evidence, give the prior as a list with one prior for each parameter."
            )
        ) from refusal
    except FAILURES:  # it is improper, or not defined beyond the bounds
        pass
    return log_integral(prior.axes) if normalised else 0.0
