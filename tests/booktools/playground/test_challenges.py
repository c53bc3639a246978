"""Every challenge can be solved in every model, and none by doing nothing."""

import numpy as np
import pytest

from tests.booktools.playground.handle import MODELS

# The challenges that are solved at some n.
SOLVED = """changes => {
    const {truth} = MODELS[changes.model];
    const experiment = new Experiment({...USUAL_SETTING, truth, ...changes});
    const views = [0, 9, 14, 22, 35, 48].map(frame => experiment.view(frame));
    return Object.keys(CHALLENGES).filter(name => views.some(view => judge(name, view).isSolved));
}"""
each_model = pytest.mark.parametrize("model", MODELS)


@each_model
def test_no_preset_solves_one_as_it_opens(scripts, model):
    for seed in range(1, 6):
        for prior in ("bell", "heavy", "flat"):
            assert scripts.evaluate(SOLVED, {"model": model, "seed": seed, "prior": prior}) == []
        for truth in (1, 10, 90, 99):
            flat = {"model": model, "seed": seed, "prior": "flat", "truth": truth}
            assert scripts.evaluate(SOLVED, flat) == []


@each_model
def test_each_can_be_solved(scripts, model):
    knots = np.arange(101)
    assert scripts.evaluate(SOLVED, {"model": model, "centre": 100, "width": 3}) == ["slow"]
    notch = {"model": model, "truth": 50, "prior": "drawn"}
    notch["heights"] = np.where(abs(knots - 50) < 3, 0, 1000).tolist()
    solved = [scripts.evaluate(SOLVED, notch | {"seed": seed}) for seed in range(1, 11)]
    assert all("never" in each and "slow" not in each for each in solved)
    assert any("humps" in each for each in solved)


@each_model
def test_the_history_that_is_judged_is_close_to_the_figures(scripts, model):
    gap = """changes => {
        const experiment = new Experiment({...USUAL_SETTING, ...changes});
        return Math.max(...experiment.history.map(
            ({distance}, frame) => Math.abs(distance - experiment.view(frame).distance)));
    }"""
    heights = np.random.default_rng(1).integers(0, 1001, 101).tolist()
    assert scripts.evaluate(gap, {"model": model, "prior": "drawn", "heights": heights}) < 0.01
