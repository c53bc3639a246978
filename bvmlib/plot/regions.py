"""Draw the credible regions of a two-parameter distribution."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bvmlib._render.palette import style
from bvmlib._render.tracks import level_curves
from bvmlib.messages import translate

GRID_POINTS = 160


def plot_regions(
    ax: Axes,
    distribution: Any,
    levels: float | Sequence[float] = (0.5, 0.95),
    role: str | int = "posterior",
    **options: Any,
) -> Line2D:
    """Outline the highest-density regions of a joint posterior or its normal limit.

    They are drawn within the axis limits if those were set, and otherwise within 4.5 standard
    deviations of the mean.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The panel to draw in.
    distribution : JointPosterior or JointNormal
        Of two parameters.
    levels : float or sequence of float
        The probabilities of the regions.
    role : str or int
        As for `plot.style`.
    **options
        Keywords for ``ax.plot``, such as ``label``.

    Returns
    -------
    matplotlib.lines.Line2D

    Raises
    ------
    ValueError
        If the variance is infinite and the axis limits are not set.

    Examples
    --------
    >>> import bvmlib as bvm
    >>> outline = plot_regions(bvm.plot.figure()[1], bvm.JointNormal([0, 0], [[2, 1], [1, 1]]))
    """
    if (count := distribution.dimension) != 2:
        raise ValueError(
            translate("regions can be drawn for two parameters, not {count}", count=count)
        )
    if ax.get_autoscalex_on() or ax.get_autoscaley_on():
        a, b = slanted_grid(distribution, np.linspace(-4.5, 4.5, GRID_POINTS))
    else:
        a, b = np.meshgrid(
            *(np.linspace(*span, GRID_POINTS) for span in (ax.get_xlim(), ax.get_ylim()))
        )
    thresholds = [distribution.hpd(level).log_threshold for level in np.atleast_1d(levels)]
    points = level_curves(a, b, distribution.logpdf(a, b), thresholds)
    (outline,) = ax.plot(*points.T, **style(role) | options)
    return outline


def slanted_grid(distribution: Any, z: np.ndarray) -> np.ndarray:
    """A grid at `z` standard deviations. It leans with the correlation, to resolve thin regions."""
    covariance = distribution.cov()
    if not np.isfinite(covariance).all():
        raise ValueError(
            translate("this distribution has no finite variance: set both axis limits first")
        )
    return distribution.mean()[:, None, None] + np.tensordot(
        np.linalg.cholesky(covariance), np.meshgrid(z, z), 1
    )
