"""The plane integrator's parts, each against a closed form."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from bvmlib.joint._plane.interpolant import interpolated
from bvmlib.joint._plane.lines import SinhMap, integrate_lines, line_modes
from bvmlib.joint._plane.modes import search_modes
from bvmlib.joint._plane.window import find_window
from bvmlib.joint.newton import Mode, mode_and_hessian, newton_ascent
from bvmlib.joint.surface import Axis, Surface

REAL, POSITIVE = Axis("a", -np.inf, np.inf), Axis("b", 0, np.inf)
NO_HINTS = np.empty((0, 2))
UNIT_MODE = Mode(np.zeros(2), np.eye(2), 0.0)


@pytest.fixture(autouse=True)
def _overflow_is_routine():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize("bounds", [(-np.inf, np.inf), (2, np.inf), (-np.inf, 2), (-1, 5)])
def test_an_axis_has_its_inverse_and_its_slope(bounds):
    axis, u = Axis("a", *bounds), np.linspace(-4, 4, 9)
    assert axis.free(axis.value(u)) == pytest.approx(u)
    slope = (axis.value(u + 1e-5) - axis.value(u - 1e-5)) / 2e-5
    assert np.exp(axis.log_slope(u)) == pytest.approx(slope, rel=1e-7)


def test_noise_is_told_from_steepness():
    points = np.column_stack([np.zeros(8), np.linspace(29, 33, 8)])
    noisy = Surface(lambda a, b: special.gammaln(b + 0.5) - special.gammaln(b), (REAL, POSITIVE))
    steep = Surface(lambda a, b: -special.gammaln(b), (REAL, POSITIVE))
    assert noisy.noise(points).min() > 1e-3
    assert steep.noise(points).max() == 0


@settings(max_examples=20, derandomize=True, deadline=None)
@given(place=st.floats(-1e4, 1e4), power=st.floats(-3, 3))
def test_a_line_finds_its_mode_from_a_poor_guess(place, power):
    sd = 10.0**power
    found = line_modes(
        lambda _, x: -(((x - place) / sd) ** 2) / 2, np.zeros(1), np.ones(1), (-1e6, 1e6), False
    )
    (centre,), (width,) = found.main()
    assert abs(centre - place) < sd and 0.3 < width / sd < 2


def test_lines_with_light_and_heavy_tails_in_one_batch():
    power = np.array([0.75, 1, 3, 50])
    sinh = SinhMap(np.zeros(4), np.ones(4), (-1e40, 1e40))
    edges = sinh.first_edges(np.empty((4, 0)), np.empty((4, 0)), np.empty(0))
    lines = integrate_lines(
        lambda rows, x: -power[rows, None] * np.log1p(x * x), sinh, edges, np.full(4, 1e-9)
    )
    assert lines.log_integrals == pytest.approx(special.betaln(0.5, power - 0.5), abs=1e-8)


@pytest.mark.parametrize("dimension", [2, 5])
def test_mode_and_hessian_in_any_dimension(dimension):
    rng = np.random.default_rng(dimension)
    root, centre = rng.normal(size=(dimension, dimension)), rng.uniform(1, 9, dimension)

    def log_function(*theta):
        return -np.log(np.cosh((np.transpose(theta) - centre) @ root)).sum(axis=1)

    surface = Surface(log_function, (POSITIVE,) * dimension, is_density=False)
    (mode,) = newton_ascent(surface, np.log(centre[None]) + 0.2, 0.1 * np.eye(dimension)[None], [])
    point, hessian = mode_and_hessian(surface, mode)
    assert point == pytest.approx(centre, abs=1e-5)
    assert hessian == pytest.approx(-root @ root.T, abs=1e-4)


def test_every_mode_of_a_row_is_found():
    surface = Surface(lambda a, b: 30 * np.cos(a) - a * a / 50 - b * b, (REAL, REAL))
    turns = {round(mode.point[0] / (2 * np.pi)) for mode in search_modes(surface, NO_HINTS)}
    assert turns >= set(range(-5, 6))


@pytest.mark.parametrize(("power", "diverges"), [(1.0, True), (1.02, False), (2.0, None)])
def test_the_window_closes_only_on_a_tail_that_runs_out(power, diverges):
    surface = Surface(lambda a, b: -a * a / 2 - power * np.log1p(b), (REAL, POSITIVE))
    tails = find_window(surface, [UNIT_MODE]).open_tails
    expected = [] if diverges is None else [(1, 1, diverges)]
    assert [(tail.axis, tail.side, tail.diverges) for tail in tails] == expected


@pytest.mark.parametrize("kink", [0, 1])
def test_the_interpolant_is_as_good_as_the_function(kink):
    def log_function(a, b):
        return -(a * a + b * b) / 2 + np.sin((a + b) / 5) - kink * abs(a - 0.3)

    quick = interpolated(Surface(log_function, (REAL, REAL)), [UNIT_MODE]).log_function
    a, b = np.random.default_rng(1).normal(0, 3, (2, 500))
    assert quick(a, b) == pytest.approx(log_function(a, b), abs=2e-8)
