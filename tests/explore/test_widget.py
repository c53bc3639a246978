"""The live explorer, driven from Python. tests/browser/test_lab.py drives it in JupyterLab."""

from dataclasses import replace

import ipywidgets
import numpy as np
import pytest
from scipy import stats

import bvmlib as bvm
from bvmlib.explore.models import EXAMPLES
from bvmlib.explore.priors import FAMILIES, PRIORS


@pytest.fixture
def widget():
    widget = bvm.explore.total_variation(bvm.Poisson(), stats.gamma(2), 3, rng=1, n=30).widget()
    yield widget
    widget.close()


def distance(model, prior, theta0, n, seed=1):
    x = model.sample(theta0, n, seed)
    limit = bvm.normal_limit(model, x, theta0)
    return f"{bvm.total_variation(bvm.posterior(model, prior, x), limit):.4f}"


def shown(widget):
    """The total variation in view: from the preview while there is one."""
    variant = (widget.player.preview or widget.player.picture)["variant"]
    return dict(variant["readouts"])["total variation"][variant["steps"].index(widget.player.step)]


def test_a_change_shows_the_frame_in_view_and_then_all(widget):
    assert (widget.player.step, widget.n.value) == ("n = 10", "10")  # where it rests
    widget.setting.parameters[1].value = "4"
    expected = distance(bvm.Poisson(), stats.gamma(2, scale=1 / 4), 3, 10)
    assert (widget.player.preview["variant"]["steps"], shown(widget)) == (["n = 10"], expected)
    widget.complete()
    assert (widget.player.preview, shown(widget), widget.n.value) == ({}, expected, "10")


def test_work_that_a_later_change_overtook_is_dropped():
    calls, explorer = [], bvm.explore.total_variation(n=30)

    def counted(**values):
        calls.append((values["theta0"], len(values["sizes"]) > 1))
        return explorer.describe(**values)

    widget = replace(explorer, describe=counted).widget()
    calls.clear()
    for theta0 in (4, 5, 6):
        widget.setting.theta0.value = str(theta0)
    for revision in (1, 2, 3, 3):
        widget.complete(revision)
    assert calls == [(4, False), (5, False), (6, False), (6, True)]
    widget.close()


def test_each_control_reaches_the_picture(widget):
    widget.setting.model.value = "Bernoulli"
    widget.complete()
    assert shown(widget) == distance(bvm.Bernoulli(), stats.beta(2, 2), 0.3, 10)
    widget.setting.slider.value = 60  # of a hundred stops from 0 to 0.9
    widget.setting.prior.value = "Jeffreys"
    widget.n.value = "137"
    widget.new_sample.click()
    widget.complete()
    assert shown(widget) == distance(bvm.Bernoulli(), stats.beta(0.5, 0.5), 0.54, 137, seed=2)


@pytest.mark.parametrize(
    ("control", "value", "cause"),
    [
        (lambda widget: widget.setting.theta0, -1, "theta0 = -1"),
        (lambda widget: widget.setting.parameters[0], 0, "shape = 0"),
        (lambda widget: widget.setting.theta0, "2,500", "two ways"),
        (lambda widget: widget.setting.theta0, "2,5,", "not a number"),
        (lambda widget: widget.setting.theta0, "", "not a number"),
        (lambda widget: widget.n, "2,5", "whole"),
        (lambda widget: widget.n, 0, "n = 0"),
        (lambda widget: widget.n, 10**9, "too large"),
    ],
)
def test_an_impossible_setting_keeps_the_picture(widget, control, value, cause):
    picture, before = widget.player.picture, control(widget).value
    control(widget).value = str(value)
    assert cause in widget.message.value
    assert (widget.player.picture, widget.player.preview) == (picture, {})
    assert widget.player.refused
    control(widget).value = before
    assert (widget.message.value, widget.player.refused) == ("", False)


@pytest.mark.parametrize(
    ("theta0", "rate", "n"),
    [("2,5", "0,250", "1.000"), (" 2.5 ", ",25", "1,000"), ("25e-1", ".25", "1 000")],
)
def test_numbers_are_read_as_people_type_them(widget, theta0, rate, n):
    widget.setting.theta0.value, widget.setting.parameters[1].value, widget.n.value = (
        theta0,
        rate,
        n,
    )
    assert shown(widget) == distance(bvm.Poisson(), stats.gamma(2, scale=4), 2.5, 1000)


def test_a_named_prior_shows_its_parameters_until_one_is_changed(widget):
    setting = widget.setting
    setting.prior.value = "confident and wrong"
    shape, rate = (box.read() for box in setting.parameters)
    assert (shape - 1) / rate > 2 * 3
    assert shown(widget) == distance(bvm.Poisson(), stats.gamma(shape, scale=1 / rate), 3, 10)
    setting.parameters[0].value = "5"
    assert setting.prior.value == "gamma"
    assert shown(widget) == distance(bvm.Poisson(), stats.gamma(5, scale=1 / rate), 3, 10)


@pytest.mark.parametrize("name", bvm.explore.__all__)
def test_the_notebook_has_every_option_of_the_page(name):
    explorer = getattr(bvm.explore, name)()
    widget = explorer.widget()
    menus = dict(widget.menus)
    if widget.setting:
        menus |= {
            "Model": widget.setting.model,
            "Prior": widget.setting.prior,
            "Sample": widget.sample,
        }
    for choice in explorer.choices:
        *_, last = choice.options
        if choice.label == "n":
            widget.n.value = last
        elif len(choice.options) > 1:
            assert set(choice.options) <= {value for _, value in menus[choice.label].options}
            menus[choice.label].value = last
    widget.complete()
    scene, expected = widget.player.variant.scene, explorer.describe(**explorer.variants()[-1])
    assert (scene.note, scene.readouts) == (expected.note, expected.readouts)
    widget.close()


def test_a_generator_serves_as_the_seed_of_new_samples():
    widget = bvm.explore.failures(rng=np.random.default_rng(1)).widget()
    for _ in range(4):
        widget.new_sample.click()
    assert (widget.message.value, widget.sample.value) == ("", "5")
    widget.close()


def test_moving_the_slider_does_not_hide_a_message(widget):
    widget.setting.theta0.value = "-1"
    widget.player.step = "n = 30"
    assert "theta0 = -1" in widget.message.value


def test_own_data_and_prior_survive_a_visit_to_another_model():
    prior = bvm.Prior(lambda theta: -(theta**3), (0, 20))
    widget = bvm.explore.total_variation(bvm.Poisson(), prior, data=[4, 0, 3]).widget()
    picture = widget.player.picture
    assert widget.setting.shown == ["model", "prior"]
    widget.setting.model.value = "Bernoulli"
    assert "[0] = 4" in widget.message.value
    widget.setting.model.value = "Poisson"
    widget.complete()
    assert (widget.player.picture, widget.message.value) == (picture, "")
    widget.close()


def test_a_message_stays_text():
    prior = stats.gamma(2)
    model = bvm.scipy_model(stats.poisson, bounds=(0, 9), name="<img>")
    widget = bvm.explore.total_variation(model, prior, 3, n=2).widget()
    widget.setting.theta0.value = "10"
    assert "&lt;img&gt;" in widget.message.value and "<img>" not in widget.message.value
    widget.close()


@pytest.mark.parametrize("name", bvm.explore.__all__)
def test_every_explorer_answers_its_controls_and_frees_its_widgets(name):
    alive = ipywidgets.widgets.widget._instances
    before = set(alive)
    widget = getattr(bvm.explore, name)().widget()
    picture = widget.player.picture
    for menu in widget.menus.values():
        menu.index = len(menu.options) - 1
    if "seed" in widget.values:
        widget.new_sample.click()
    elif not widget.menus:
        widget.n.value = "30"
    widget.complete()
    assert widget.message.value == ""
    assert widget.player.picture != picture
    widget.close()
    assert set(alive) == before


@pytest.mark.parametrize("model", EXAMPLES)
def test_every_model_and_prior_of_the_menus_has_its_proof(model):
    widget = bvm.explore.proof(n=1000).widget()
    widget.setting.model.value = model
    for prior in (*PRIORS, *FAMILIES):
        widget.setting.prior.value = prior
        assert widget.message.value == "", prior
    widget.close()
