"""Draws as users hold them give the result of the clean array, or a refusal with the cause."""

import emcee
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

import bvmlib as bvm
from bvmlib.draws.layout import as_chains
from tests.draws.samplers import autoregressive, ensemble, metropolis, standard_normal

R = np.random.default_rng
REFERENCE = bvm.JointNormal([0, 5], [[1, 0], [0, 4]], names=["mu", "tau"])
CLEAN = metropolis(4, 1000, 2, R(0)) * [1, 2] + [0, 5]
MU, TAU = np.moveaxis(CLEAN, -1, 0)
DIMS = ("chain", "draw")
COORDS = {"chain": range(4), "draw": range(1000)}
DATASET = xr.Dataset({"tau": (DIMS, TAU), "other": (DIMS, MU**2), "mu": (DIMS, MU)}, COORDS)
VECTOR = xr.DataArray(CLEAN, dims=(*DIMS, "k"), name="beta")
TABLE = DATASET.to_dataframe()


class ArrayLike:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


JOINT_FORMS = {
    "time first": CLEAN.swapaxes(0, 1),
    "interleaved": CLEAN.swapaxes(0, 1).reshape(-1, 2),
    "interleaved, with part of a step": np.r_[[[9, 9]], CLEAN.swapaxes(0, 1).reshape(-1, 2)],
    "lists": CLEAN.tolist(),
    "array-like": ArrayLike(CLEAN),
    "dict": {"tau": TAU, "note": "text", "mu": MU},
    "dict, time first": {"tau": TAU.T, "mu": MU.T},
    "dict of one vector": {"beta": CLEAN},
    "records": np.rec.fromarrays([TAU, MU], names="tau,mu"),
    "Dataset": DATASET,
    "Dataset, transposed": DATASET.transpose("draw", "chain"),
    "Dataset, stacked": DATASET.stack(sample=DIMS),
    "Dataset, stacked and shuffled": DATASET.stack(sample=DIMS).isel(sample=R(0).permutation(4000)),
    "Dataset, stacked by hand": DATASET.stack(both=("draw", "chain")),
    "Dataset, shuffled": DATASET.isel(draw=R(0).permutation(1000)),
    "Dataset, two runs joined": DATASET.assign_coords(draw=np.arange(1000) % 500),
    "Dataset as an array": DATASET.to_array(),
    "DataTree as a dict": xr.DataTree.from_dict({"posterior": DATASET}).to_dict(),
    "DataTree": xr.DataTree.from_dict({"prior": DATASET + 1, "posterior": DATASET}),
    "group of a DataTree": xr.DataTree.from_dict({"posterior": DATASET}).posterior,
    "vector": VECTOR.transpose("k", "draw", "chain"),
    "labelled vector": VECTOR.assign_coords(k=["mu", "tau"]).sel(k=["tau", "mu"]),
    "ArviZ's labels": VECTOR.assign_coords(k=["b[mu]", "b[tau]"]).isel(k=[1, 0]),
    "table": TABLE,
    "table, transposed": TABLE.T,
    "table with two headers": VECTOR.assign_coords(k=["mu", "tau"]).to_dataframe().unstack(),
    "table with groups": TABLE.rename(columns=lambda key: ("posterior", key)).reset_index(),
    "table of elements": TABLE.rename(columns="beta[{}]".format),
    "table, shuffled": TABLE.reset_index().sample(frac=1, random_state=0),
    "Stan's table": TABLE.rename_axis(["chain__", "iter__"]).reset_index(),
    "table without names": pd.DataFrame(CLEAN.swapaxes(0, 1).reshape(-1, 2)),
}
SINGLE_FORMS = {
    "time first": MU.T,
    "last axis": MU[..., None],
    "interleaved": MU.T.ravel(),
    "column": MU.T.reshape(-1, 1),
    "dict": {"mu": MU},
    "DataArray": DATASET.mu,
    "vector of one": VECTOR.isel(k=[0]),
    "Series": TABLE.mu,
    "table with a row for each chain": DATASET.mu.to_pandas(),
    "Series without chains": pd.Series(MU.T.ravel()),
}


@pytest.mark.parametrize("form", JOINT_FORMS)
def test_forms_of_several_parameters(form):
    assert bvm.compare_draws(JOINT_FORMS[form], REFERENCE) == bvm.compare_draws(CLEAN, REFERENCE)


@pytest.mark.parametrize("form", SINGLE_FORMS)
def test_forms_of_one_parameter(form):
    reference = standard_normal(1)
    assert bvm.compare_draws(SINGLE_FORMS[form], reference) == bvm.compare_draws(MU, reference)


@pytest.mark.parametrize("kind", [dict, xr.Dataset])
def test_a_scalar_beside_a_vector(kind):
    draws = autoregressive(0, 2, 500, 3, R(1)) + [1, 2, 3]
    variables = {"b": ((*DIMS, "k"), draws[..., 1:]), "a": (DIMS, draws[..., 0])}
    held = {key: v for key, (_, v) in variables.items()} if kind is dict else kind(variables)
    reference = bvm.JointNormal([1, 2, 3], np.eye(3), names=["a", "b[0]", "b[1]"])
    assert bvm.compare_draws(held, reference) == bvm.compare_draws(draws, reference)


@pytest.mark.parametrize("lossy", [MU.astype(np.float32), MU.round(4)])
def test_fewer_digits(lossy):
    report, clean = (bvm.compare_draws(x, standard_normal(1)) for x in (lossy, MU))
    assert report.distance == pytest.approx(clean.distance, abs=1e-3)
    assert report.noise_floor == pytest.approx(clean.noise_floor, rel=0.05)


@pytest.mark.parametrize("decimals", [2, 3, 4])
def test_rounding_is_not_taken_for_resampling(decimals):
    assert bvm.compare_draws(R(0).normal(size=20_000).round(decimals), stats.norm()).chains == 1


def test_emcee_flat_or_not():
    chain = ensemble(16, 1200, 2, R(0))
    report = bvm.compare_draws(chain, standard_normal(2))
    assert (report.chains, report.draws, report.differs) == (16, 1200, False)
    assert bvm.compare_draws(chain.reshape(-1, 2), standard_normal(2)) == report


def test_walkers_are_found_in_a_short_thinned_flat_chain():
    """Read as one chain, its draws would pass for independent."""
    runs = [autoregressive(0.45, 32, 25, 1, R(k)).swapaxes(0, 1).ravel() for k in range(50)]
    assert {as_chains(flat, ["θ"]).shape for flat in runs} == {(1, 32, 25)}


def test_more_walkers_than_steps():
    draws = autoregressive(0.4, 300, 100, 1, R(0))[..., 0]
    reports = [bvm.compare_draws(x, standard_normal(1)) for x in (draws, draws.T, draws.T.ravel())]
    assert {(report.chains, report.draws) for report in reports} == {(300, 100)}


@pytest.mark.parametrize("rho", [-0.9, -0.5, 0, 0.9])
def test_one_chain_stays_one(rho):
    draws = autoregressive(rho, 1, 10_000, 1, R(0)).ravel()
    assert bvm.compare_draws(draws, standard_normal(1)).chains == 1


def test_scipy_references():
    def distance(draws, reference):
        return pytest.approx(bvm.compare_draws(draws, reference).distance, abs=1e-3)

    for reference in (stats.norm(), stats.Normal(), stats.multivariate_normal(0, 1)):
        assert bvm.compare_draws(MU, reference).distance == distance(MU, standard_normal(1))
    joint = stats.multivariate_normal([0, 5], [1, 4])
    assert bvm.compare_draws(CLEAN, joint).distance == distance(CLEAN, REFERENCE)


def test_the_draws_are_left_as_they_were():
    draws = np.moveaxis(np.array([MU, TAU]), 0, -1)  # laid out so that no copy is needed
    bvm.compare_draws(draws, REFERENCE)
    assert np.array_equal(draws, CLEAN)


@pytest.mark.parametrize("order", [[1, 0, 2, 3], [1, 2, 0, 3], [3, 1, 2, 0], [2, 1, 0, 3]])
def test_parameters_in_another_order(order):
    """Also if only their spreads tell them apart, and the reference is a little off."""
    means, sds = np.array([0, 1, 0, 50]), np.array([1, 1, 2, 1])
    reference = bvm.JointNormal(means + 0.03, np.diag(sds**2))
    draws = (means + sds * autoregressive(0.5, 4, 2000, 4, R(0)))[..., order]
    with pytest.raises(ValueError, match=r"another order.*\[a, b, c, d\]"):
        bvm.compare_draws(draws, reference)


@pytest.mark.parametrize("shift", [[1, 0], [0, -1], [0.2, 0.2], [30, -30]])
def test_a_wrong_mean_is_not_taken_for_another_order(shift):
    draws = autoregressive(0, 4, 1000, 2, R(0)) + [0, 1] + shift
    assert bvm.compare_draws(draws, bvm.JointNormal([0, 1], np.eye(2))).differs


class MultiTrace:
    varnames = ["tau", "mu"]


class OtherTable(ArrayLike):
    columns = ["tau", "mu"]


@pytest.mark.parametrize(
    ("draws", "reference", "message"),
    [
        (CLEAN, stats.norm(), r"shape \(4, 1000, 2\).*dimension 1"),
        (CLEAN, standard_normal(3), "dimension 3"),
        (CLEAN[0].T, REFERENCE, r"needs \(draws, 2\)"),
        (MU[0], REFERENCE, "dimension 2"),
        ([], stats.norm(), "too few"),
        (np.empty((0, 50)), stats.norm(), "too few"),
        (1.0, stats.norm(), r"shape \(\)"),
        (MU[:, :10], stats.norm(), "too few"),
        ([[1.0] * 50, [2.0] * 60], stats.norm(), "equal length"),
        (np.where(np.arange(1000) == 7, np.nan, MU), stats.norm(), r"draws\[0, 7\] = nan"),
        (DATASET, stats.norm(), r"one parameter.*tau, other, mu"),
        (TABLE, stats.norm(), "one parameter"),
        (DATASET, standard_normal(2), r"tau, other, mu.*\[a, b\]"),
        ({"mu": MU, "sigma": TAU}, REFERENCE, r"mu, sigma.*mu, tau"),
        ({"mu": MU[:2].T}, REFERENCE, r"\[mu\].*mu, tau"),
        (VECTOR.assign_coords(k=["tau", "nu"]), REFERENCE, r"beta\[tau\], beta\[nu\]"),
        ({"mu": MU, "tau": TAU.T}, REFERENCE, "one shape"),
        (xr.DataArray(CLEAN), REFERENCE, "name them chain and draw"),
        (DATASET.stack(sample=DIMS).isel(sample=slice(0, None, 3)), REFERENCE, "selection"),
        (TABLE.iloc[:-1], REFERENCE, "differ in length"),
        (VECTOR.to_dataframe(), REFERENCE, "one row for each draw"),
        (CLEAN[..., ::-1], REFERENCE, "given for (mu fit tau|tau fit mu)"),
        (VECTOR, bvm.JointNormal([0, 5], np.eye(2), ["s", "beta[0]"]), "exactly once"),
        (xr.DataTree.from_dict({"prior": DATASET}), REFERENCE, r"groups \[prior\]"),
        (MultiTrace(), REFERENCE, "to_inference_data"),
        (OtherTable(CLEAN[0]), REFERENCE, "to_pandas"),
        (emcee.EnsembleSampler(4, 2, np.sum), REFERENCE, "get_chain"),
        (stats.norm(), MU, "The order is"),
        (MU, stats.norm, "unfrozen"),
        (MU, stats.poisson(3), "discrete"),
    ],
)
def test_refusals(draws, reference, message):
    with pytest.raises(ValueError, match=message):
        bvm.compare_draws(draws, reference)
