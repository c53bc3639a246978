"""The slowest cells and explorers on wasm32: python -m benchmarks.wasm

It needs tests/wasm/requirements.txt, and a quiet machine: wasm32 has no clock for CPU time.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.wasm import platforms
from tests.wasm.notebooks import all_notebooks

SLOWEST = 8


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        platforms.prepare(folder, all_notebooks())
        runs = platforms.run_on_wasm(folder), platforms.run_natively(folder)
    wasm, native = (
        {(name, label): cell["seconds"] for name in run for label, cell in run[name].items()}
        for run in runs
    )
    print(f"{'seconds':50} {'wasm32':>7} {'native':>7}")
    rows = {name: [key for key in wasm if key[0] == name] for name in runs[0]}
    rows |= {"/".join(key): [key] for key in sorted(wasm, key=lambda key: -wasm[key])[:SLOWEST]}
    for name, keys in (rows | {"in all": list(wasm)}).items():
        print(f"{name:50}", *(f"{sum(each[key] for key in keys):7.1f}" for each in (wasm, native)))


if __name__ == "__main__":
    main()
