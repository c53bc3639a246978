"""JupyterLite itself, with the kernel, the widgets' front ends and the wheels that bvmlib needs."""

import json
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_core.paths import ENV_JUPYTER_PATH

from booktools.contents import digest
from booktools.editions import BUILD
from booktools.lite import packages

EXTENSIONS = (
    "@jupyterlite/pyodide-kernel-extension",
    "@jupyter-widgets/jupyterlab-manager",
    "anywidget",
)
BUILT_FROM = ("jupyterlite-core", "jupyterlite-pyodide-kernel", "jupyterlab-widgets", "anywidget")
WHEELS = "wheels"


def application(names: list[str]) -> Path:
    """Its folder, with these packages. It is built again only if a version or a tool changes."""
    folder = BUILD / "work/lite"
    packed = sorted({*BUILT_FROM, *names} - packages.FROM_PYODIDE)
    tools = [Path(file).read_bytes() for file in (__file__, packages.__file__)]
    stamp, now = folder / ".built", digest([*(name + version(name) for name in packed), *tools])
    if not (stamp.exists() and stamp.read_text() == now):
        shutil.rmtree(folder, ignore_errors=True)
        _build(folder)
        packages.pack_wheels(folder / WHEELS, names)
        stamp.write_text(now)
    return folder


def _build(folder: Path) -> None:
    installed = Path(ENV_JUPYTER_PATH[0], "labextensions")
    options = {
        "output_dir": str(folder),
        "apps": ["lab"],
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "ignore_sys_prefix": True,  # Other extensions, such as nbgrader's, need a server.
        "federated_extensions": [str(installed / name) for name in EXTENSIONS],
    }
    with TemporaryDirectory() as scratch:
        config = Path(scratch, "jupyter_lite_config.json")
        config.write_text(json.dumps({"LiteBuildConfig": options}))
        command = [sys.executable, "-m", "jupyterlite_core", "build"]
        run = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
    if run.returncode:
        raise ValueError(f"JupyterLite could not be built:\n{run.stdout}{run.stderr}")
