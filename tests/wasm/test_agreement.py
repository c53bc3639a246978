import json

import numpy as np
import pytest
from matplotlib.figure import Figure

import bvmlib as bvm
from tests.wasm.agreement import differences
from tests.wasm.values import plain


def differ(a, b):
    return any(differences(*(json.loads(json.dumps(plain(each))) for each in (a, b))))


def drawn(y):
    figure = Figure()
    figure.add_subplot().plot([0, 1], [0, y])
    return figure


@pytest.mark.parametrize(
    "form",
    [
        float,
        drawn,
        lambda x: f"the mean is {x:.6f}",
        lambda x: {"a": [(1, x)]},
        lambda x: np.r_[0, x, np.zeros(1000)],
        lambda x: bvm.Normal(x, 1),
        lambda x: bvm.convergence(bvm.NormalMean(), bvm.flat_prior(), [x, 1]),
    ],
)
def test_round_off_passes_and_a_wrong_fourth_digit_does_not(form):
    assert not differ(form(0.1234565 - 1e-12), form(0.1234565 + 1e-12))
    assert differ(form(0.1234), form(0.1235))


@pytest.mark.parametrize(
    "a, b",
    [
        ("n = 12", "n = 13"),
        ("✓ 0.5", "✗ 0.5"),
        ("1.5", "−1.5"),
        (1.0, np.nan),
        (np.inf, -np.inf),
        ([1], [1, 1]),
        ({"a": 1}, {"b": 1}),
    ],
)
def test_different_results(a, b):
    assert differ(a, b) and not differ(a, a) and not differ(b, b)
