"""A real JupyterLab on loopback, for the tests and the benchmark of the explorers and notebooks."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat
import psutil
from jupyter_core.paths import ENV_JUPYTER_PATH
from playwright.sync_api import Locator, Page

_PATIENCE = 120  # seconds


@dataclass(frozen=True)
class Lab:
    folder: Path
    url: str
    token: str

    def open(self, page: Page, name: str, cells: list[str]) -> "Notebook":
        """Write a notebook of these code cells and open it, with its kernel ready."""
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / f"{name}.ipynb")
        return self.visit(page, name)

    def visit(self, page: Page, name: str) -> "Notebook":
        """Open a notebook that is in the folder, with its kernel ready."""
        page.set_default_timeout(1000 * _PATIENCE)
        page.goto(f"{self.url}lab/workspaces/{name}/tree/{name}.ipynb?token={self.token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )
        return Notebook(page)


@dataclass(frozen=True)
class Notebook:
    page: Page

    def run(self, index: int) -> Locator:
        """Run a cell to its end, and return its output area."""
        self.page.evaluate(
            """async (index) => {
                jupyterapp.shell.currentWidget.content.activeCellIndex = index;
                await jupyterapp.commands.execute("notebook:run-cell");
            }""",
            index,
        )
        return self.page.locator(".jp-CodeCell").nth(index).locator(".jp-OutputArea").first

    def run_all(self) -> None:
        """Choose Run All Cells, and wait for the last."""
        self.page.evaluate("() => jupyterapp.commands.execute('notebook:run-all-cells')")


@contextmanager
def jupyterlab(folder: Path, windowing: bool = False) -> Iterator[Lab]:
    """Serve `folder`, with settings of its own and with every call to the outside turned off.

    With `windowing`, cells that are out of view are not drawn, as for a student.
    """
    token, home = secrets.token_hex(16), folder / ".jupyter"
    notebook = {} if windowing else {"windowingMode": "none"}
    for name, settings in (
        ("notebook-extension/tracker", notebook),
        ("apputils-extension/notification", {"fetchNews": "false"}),
    ):
        file = home / "lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(settings))
    # JupyterLite's kernel is installed for the site. Here it logs an error, even if disabled.
    installed, extensions = Path(ENV_JUPYTER_PATH[0], "labextensions"), home / "extensions"
    shutil.copytree(installed, extensions, ignore=shutil.ignore_patterns("@jupyterlite"))
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(places, str(home))
    environment |= {"JUPYTER_TOKEN": token, "BVM_FACE": "notebook"}
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        f"--LabApp.labextensions_path={extensions}",
    ]
    with open(home / "log", "w") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        # The server writes this file last, once it listens.
        ready, deadline = home / f"jpserver-{server.pid}-open.html", time.monotonic() + _PATIENCE
        while not ready.exists():
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text()}")
            time.sleep(0.1)
        yield Lab(
            folder, json.loads((home / f"jpserver-{server.pid}.json").read_text())["url"], token
        )
    finally:
        _kill_with_kernels(server)


def _kill_with_kernels(server: subprocess.Popen[bytes]) -> None:
    """Jupyter's own shutdown fails, and never ends, if a kernel is still starting."""
    if server.poll() is None:
        root = psutil.Process(server.pid)
        root.suspend()  # or it would restart the kernels
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    server.wait()
