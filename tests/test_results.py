import numpy as np
import pandas as pd
import pytest

from bvmlib.results import Estimates

VALUES = np.array([1.234567, 0, -3.456789])
MEAN = Estimates(VALUES, np.array([0.002, 0.02, 0.0002]))


def test_parts_print_the_digits_that_their_errors_support():
    a, b, c = MEAN
    assert (repr(a), str(b), f"{c}", f"{c:.5f}") == ("1.23", "0.0", "-3.457", "-3.45679")
    assert MEAN[-1].standard_error == 0.0002
    parts = MEAN[1:], MEAN[[2, 0]], MEAN[MEAN > 0], MEAN[MEAN > 9]
    assert list(map(repr, parts)) == ["[0.0, -3.457]", "[-3.457, 1.23]", "[1.23]", "[]"]
    table = Estimates(np.full((2, 2), np.pi), np.array([[0.1, 0.01], [0.001, 1]]))
    assert repr([table[0, 1], table[1][0], table[:, 0]]) == "[3.14, 3.142, [3.1, 3.142]]"


def test_parts_compute_as_those_of_a_plain_array():
    a, b, c = MEAN
    assert (a * 1, c.round(5), ~(a > 0)) == (1.234567, -3.45679, False)
    with pytest.warns(RuntimeWarning):
        assert a / b == np.inf
    table = pd.DataFrame({"array": MEAN, "list": list(MEAN)})
    assert table.equals(pd.DataFrame({"array": VALUES, "list": VALUES}))
    assert MEAN.copy()[0] == VALUES[0] and np.shares_memory(MEAN[1:], MEAN)
