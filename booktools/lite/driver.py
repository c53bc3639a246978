"""Using a site's `lite` in Chromium as a student does, for `make test` and `make test-online`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from playwright.sync_api import Page

from booktools.lab import Notebook

PATIENCE = 600  # seconds, for Python to start or for a chapter to run
WIDGET = "application/vnd.jupyter.widget-view+json"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(folder: Path, handler: type[QuietHandler] = QuietHandler) -> Iterator[str]:
    """The address of a plain web server for `folder`, on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=str(folder))) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def click_run(page: Page, chapter: str) -> Page:
    """Go to the address of a chapter and press its button; returns the tab that opens."""
    page.goto(chapter)
    with page.context.expect_page() as opened:
        page.locator("a.btn-run-in-browser").click()
    return opened.value


def await_notebook(page: Page) -> Notebook:
    """Wait until JupyterLab shows the notebook that the address names."""
    page.set_default_timeout(1000 * PATIENCE)
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady")
    return Notebook(page)


def await_python(page: Page) -> str:
    """Wait until Python has started or failed; returns the name of what the bar says."""
    page.set_default_timeout(1000 * PATIENCE)
    waiting = ", ".join(f'[data-python="{state}"]' for state in ("", "starting", "slow"))
    bar = page.locator(f".bvm-notices[data-python]:not({waiting})")
    return str(bar.get_attribute("data-python"))


def outputs(page: Page) -> list[dict]:
    """Those of the notebook in view, as they would be saved."""
    return page.evaluate(
        "jupyterapp.shell.currentWidget.model.toJSON().cells.flatMap((cell) => cell.outputs ?? [])"
    )


def chapter_faults(page: Page) -> list[str]:
    """Run the notebook in view. Returns its errors, numerical warnings and dead widgets."""
    if (state := await_python(page)) != "ready":
        return [f"Python did not start: {state}"]
    await_notebook(page).run_all()
    faults = [
        f"{each['ename']}: {each['evalue']}"
        if each["output_type"] == "error"
        else "".join(each["text"])
        for each in outputs(page)
        if each["output_type"] == "error"
        # Such as an overflow. A warning that comes with other versions costs no button.
        or (each.get("name") == "stderr" and "RuntimeWarning" in "".join(each["text"]))
    ]
    return faults + [f"The widget of cell {index + 1} is dead" for index in _dead_widgets(page)]


def _dead_widgets(page: Page) -> list[int]:
    """The cells whose widget does not appear when scrolled to, or whose explorer has no picture."""
    return page.evaluate(
        """async (type) => {
            const notebook = jupyterapp.shell.currentWidget.content, dead = [];
            for (const [index, cell] of notebook.widgets.entries()) {
                const shown = cell.model.toJSON().outputs?.filter((each) => each.data?.[type]);
                if (!shown?.length) continue;
                await notebook.scrollToItem(index);
                const part = "image/png" in shown[0].data ? ".bvm-panel path" : "";
                const isAlive = () =>
                    cell.node.querySelector(`.jp-OutputArea-output > .jupyter-widgets ${part}`);
                for (let tries = 0; tries < 200 && !isAlive(); tries++)
                    await new Promise((resolve) => setTimeout(resolve, 100));
                if (!isAlive()) dead.push(index);
            }
            return dead;
        }""",
        WIDGET,
    )


def handing_in_list(page: Page) -> str:
    """Run the assignment in view. Returns the list of its last cell, or nothing if it has none."""
    if await_python(page) != "ready":
        return ""
    await_notebook(page).run_all()
    cells = page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
    shown = next(cell["outputs"] for cell in cells if cell["id"] == "bvm-check")
    return "".join("".join(each.get("data", {}).get("text/markdown", "")) for each in shown)
