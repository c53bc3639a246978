"""Every chapter, explorer and assignment solution runs on wasm32, with the native results."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.wasm import platforms
from tests.wasm.agreement import differences
from tests.wasm.notebooks import all_notebooks

NOTEBOOKS = all_notebooks()


@pytest.fixture(scope="module")
def runs(request, tmp_path_factory):
    """The records of both platforms, for the notebooks that were selected, as with -k."""
    selected = [item for item in request.session.items if "runs" in item.fixturenames]
    notebooks = {name: NOTEBOOKS[name] for name in (i.callspec.params["name"] for i in selected)}
    here, there = tmp_path_factory.mktemp("native"), tmp_path_factory.mktemp("wasm")
    for folder in (here, there):
        platforms.prepare(folder, notebooks)
    with ThreadPoolExecutor() as pool:
        native = pool.submit(platforms.run_natively, here)
        wasm = platforms.run_on_wasm(there)
        return native.result(), wasm


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_runs_with_the_native_results(name, runs):
    native, wasm = (records[name] for records in runs)
    assert list(native) == list(wasm) == list(NOTEBOOKS[name]) != []
    faults = []
    for label in native:
        faults += [f"{label}, natively: {error}" for error in native[label]["errors"]]
        faults += [f"{label}, on wasm32: {error}" for error in wasm[label]["errors"]]
        new_warnings = set(wasm[label]["warnings"]) - set(native[label]["warnings"])
        faults += [f"{label}, on wasm32 only: {warning}" for warning in new_warnings]
        faults += differences(native[label]["results"], wasm[label]["results"], label)
    assert not faults, "\n".join(faults[:10])
