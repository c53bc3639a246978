"""How the distance to the normal limit grows with the number of parameters (Chapter 14)."""

import numpy as np
from scipy.special import ndtr

from bvmlib._numerics.arrays import Array
from bvmlib._numerics.special import LOG_SQRT_2PI, log_gamma_density
from bvmlib.explore.explorer import Choice, Explorer
from bvmlib.explore.scenes.scene import Scene
from bvmlib.messages import N_, translate
from bvmlib.models.inputs import as_whole

TITLE = N_("More parameters, the same n")
LARGEST_N = 100_000
DIMENSIONS = np.unique(np.outer([1, 10, 100], [1, 1.5, 2, 3, 4, 5, 6, 8, 10]).astype(int))


def dimension(n: int | None = None) -> Explorer:
    """Let the number of parameters d grow, while each keeps its n observations.

    The parameters are the rates of d exponential samples, with a flat prior. In standard errors
    from the MLE, the posterior is then the same for all data.

    Parameters
    ----------
    n : int, optional
        The size of each sample, up to 100,000. By default a menu.

    Returns
    -------
    Explorer
        It shows itself as the last line of a cell, and ``save`` writes it to a file.

    Raises
    ------
    ValueError
        If `n` is not a whole number in that range.

    Examples
    --------
    >>> import bvmlib as bvm
    >>> bvm.explore.dimension(100).scene.figures(0)["Total variation"]
    '0.027'
    """
    sizes = (100, 20, 500) if n is None else (as_whole(n, "n", 1, LARGEST_N),)
    menu = Choice("n", {str(size): {"n": size} for size in sizes}, live=False)
    return Explorer(_scene, TITLE, {"n": sizes[0]}, [menu], largest_n=LARGEST_N)


def log_posterior_of_sum(z: Array, n: int, d: int) -> Array:
    """The log density of (z_1 + ... + z_d) / √d, where each n + √n z_k is Gamma(n + 1, 1)."""
    total = n * d + np.sqrt(n * d) * z
    logs = log_gamma_density(np.full(z.shape, d * (n + 1.0)), total) + np.log(n * d) / 2
    return np.where(total > 0, logs, -np.inf)


def distances(n: int, dimensions: Array) -> Array:
    """The total variation between the products of d copies of the posterior p and its limit q.

    It is 1 - ∫ min(p, q), and min(p, q) is √(pq) exp(-|λ|/2) with λ = log(p/q). Written as a
    Fourier integral, exp(-|λ|/2) turns the sum over coordinates in λ into a d-th power.
    """
    z, dz = np.linspace(max(-np.sqrt(n), -10), 10, 1501, retstep=True)
    log_p, log_q = log_posterior_of_sum(z[1:], n, 1), -(z[1:] ** 2) / 2 - LOG_SQRT_2PI
    u, du = np.linspace(0, 12, 241, retstep=True)  # the frequency is sinh(u) / 2
    phases = np.exp(0.5j * np.outer(np.sinh(u), log_p - log_q))
    one_coordinate = phases @ np.exp((log_p + log_q) / 2) * dz
    integrand = (one_coordinate ** dimensions[:, None]).real / np.cosh(u)
    return 1 - 2 / np.pi * np.trapezoid(integrand, dx=du)


def _scene(n: int) -> Scene:
    scene = Scene(
        steps=[f"d = {d}" for d in DIMENSIONS],
        slider=N_("Number of parameters"),
        description=N_(
            "As the number of parameters grows, the posterior of each stays close to its normal "
            "limit. That of their sum drifts away, and the total variation of all together rises "
            "towards 1."
        ),
        note=translate("d exponential rates, n = {n} observations for each, flat prior", n=n),
    )
    shift = np.sqrt(DIMENSIONS[-1] / n)
    panels = (
        ("$z_1$", 4, [1] * len(DIMENSIONS)),
        (r"$(z_1 + \cdots + z_d)/\sqrt{d}$", 4 + np.ceil(shift), DIMENSIONS),
    )
    for label, right, counts in panels:
        z = np.linspace(-4, right, int(20 * (right + 4)))
        panel = scene.panel(x=label, y=N_("density"), xlim=(-4, right), ylim=(0, 0.45))
        posteriors = [np.exp(log_posterior_of_sum(z, n, int(d))) for d in counts]
        panel.curve(z, posteriors, "posterior", N_("posterior"))
        panel.curve(z, np.exp(-(z**2) / 2 - LOG_SQRT_2PI), "limit", N_("normal limit"))

    exact, predicted = distances(n, DIMENSIONS), 2 * ndtr(np.sqrt(5 * DIMENSIONS / (12 * n))) - 1
    history = scene.panel(
        x="$d$", y=N_("total variation"), xlim=(0.8, 1200), ylim=(0, 1.04), xscale="log",
        sizes=DIMENSIONS.tolist(),
    )  # fmt: skip
    history.trace(exact, "remainder", N_("all d parameters"))
    history.horizontal(exact[0], "reference", N_("one parameter"))
    scene.readout("d/n", DIMENSIONS / n, ".3g")
    scene.readout(N_("Total variation"), exact)
    scene.readout(N_("Predicted"), predicted)
    scene.rest_at("d = 100")
    return scene
