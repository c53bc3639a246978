import numpy as np
import pytest
from scipy import stats

import bvmlib as bvm
from bvmlib.explore.explorers.dimension import DIMENSIONS, distances


def one_rate(n):
    """The posterior and its limit when the MLE is 1."""
    return stats.gamma(n + 1, scale=1 / n), stats.norm(1, n**-0.5)


@pytest.mark.parametrize("n", [1, 3, 20, 100, 500, 100_000])
def test_one_parameter_agrees_with_the_engine(n):
    assert distances(n, np.array([1]))[0] == pytest.approx(
        bvm.total_variation(*one_rate(n)), abs=2e-4
    )


def test_two_parameters_agree_with_the_plane_integrator():
    post = bvm.joint_posterior(
        lambda a, b: 20 * (np.log(a * b) - 3 * a - b / 2), bounds=((0, None), (0, None))
    )
    assert distances(20, np.array([2]))[0] == pytest.approx(
        bvm.joint_total_variation(post), abs=1e-4
    )


@pytest.mark.parametrize(("n", "d"), [(2, 5), (20, 30), (100, 100), (20, 200)])
def test_many_parameters_agree_with_simulation(n, d):
    posterior, limit = one_rate(n)
    theta = posterior.rvs((20_000, d), random_state=np.random.default_rng(d))
    terms = np.maximum(0, -np.expm1((limit.logpdf(theta) - posterior.logpdf(theta)).sum(axis=1)))
    assert distances(n, np.array([d]))[0] == pytest.approx(terms.mean(), abs=4 * stats.sem(terms))


def test_the_prediction_holds_for_large_samples():
    figures = bvm.explore.dimension(2000).scene.figures(-1)
    assert float(figures["Total variation"]) == pytest.approx(float(figures["Predicted"]), abs=2e-3)


def test_the_sum_is_drawn_with_its_gamma_density():
    panel, frame = bvm.explore.dimension(20).scene.panels[1], list(DIMENSIONS).index(30)
    z, height = next(track for track in panel.tracks if track.label == "posterior").at(frame).T
    exact = stats.gamma(30 * 21, loc=-np.sqrt(600), scale=1 / np.sqrt(600))
    assert height == pytest.approx(exact.pdf(z))


def test_the_box_for_n_recomputes():
    widget = bvm.explore.dimension().widget()
    widget.n.value = "37"
    widget.complete()
    shown = widget.player.variant.scene.figures(0)["Total variation"]
    assert shown == f"{bvm.total_variation(*one_rate(37)):.3f}"
    widget.close()


@pytest.mark.parametrize("n", [0, 2.5, 10**6])
def test_an_impossible_n_is_refused(n):
    with pytest.raises(ValueError, match="n"):
        bvm.explore.dimension(n)
