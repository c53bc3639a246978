"""Time the marking page in Chromium, on a graded class: from a key to the next answer on screen.

Run from the checkout: ``python -m benchmarks.marking [--students 300] [--keep DIR]``.
"""

import argparse
import base64
import io
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from booktools.browser import find_chromium
from bvmcourse.grading.masters import load_assignment

MASTERS = Path(__file__).parents[1] / "assignments"
ASSIGNMENT = "1-information"
BVM = [sys.executable, "-c", "import sys; from bvmcourse.cli import main; sys.exit(main())"]
ANSWERS = 50
READING_SECONDS = 1

# From the key's own time stamp until the frame with the next answer has been drawn.
STOPWATCH = """() => addEventListener("keydown", (event) => {
    const frame = () => new Promise(requestAnimationFrame);
    const waiting = event.key === "Enter"
        ? () => document.querySelector("#work").ariaBusy === "true"
        : () => !document.querySelector("#saved").textContent.includes("Saved");
    window.elapsed = (async () => {
        do await frame(); while (waiting());
        await new Promise(setTimeout);
        return performance.now() - event.timeStamp;
    })();
})"""


def phone_photo() -> str:
    """A JPEG of 12 megapixels and about 3 MB, in base64."""
    grain = np.random.default_rng(0).normal(200, 7, (3024, 4032)).astype(np.uint8)
    jpeg = io.BytesIO()
    Image.fromarray(grain).convert("RGB").save(jpeg, "JPEG", quality=80)
    return base64.b64encode(jpeg.getvalue()).decode()


def write_class(students: int, folder: Path) -> None:
    """Everyone gives the model's written answers. One in ten also pastes a photo into the first."""
    assignment, photo = load_assignment(ASSIGNMENT, MASTERS), phone_photo()
    folder.mkdir()
    for number in range(students):
        notebook = nbformat.from_dict(assignment.student_notebooks["en"])
        cells = {cell.id: cell for cell in notebook.cells}
        written = [master for master in assignment.cells if master.kind == "written"]
        for master in written:
            cells[master.id].source = f"{master.source.split('===')[0]} So $n={number}$."
        if number % 10 == 0:
            cells[written[0].id].source += "\n\n![](attachment:image.jpg)"
            cells[written[0].id].attachments = {"image.jpg": {"image/jpeg": photo}}
        nbformat.write(notebook, folder / f"student{number:03}.ipynb")


def milliseconds(page: Page, key: str) -> float:
    page.keyboard.press(key)
    return page.evaluate("window.elapsed")


def report(what: str, times: list[float]) -> None:
    median, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"{what}: median {median:.0f} ms, 95% within {high:.0f} ms, longest {max(times):.0f} ms")


def mark(address: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        start = time.perf_counter()
        page.goto(address)
        page.wait_for_selector("#work[aria-busy=false]")
        print(f"First answer: {time.perf_counter() - start:.1f} s")
        page.evaluate(STOPWATCH)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        saves, moves, used = [], [], []
        for _ in range(ANSWERS):
            page.wait_for_timeout(1000 * READING_SECONDS)
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            used += [1000 * m["value"] for m in metrics if m["name"] == "TaskDuration"]
            saves.append(milliseconds(page, "f"))
            moves.append(milliseconds(page, "Enter"))
        report("Save confirmed", saves)
        report("Next answer", moves)
        # Unlike the times on the clock, this one hardly grows on a busy machine.
        report("Processor time of the page, for each answer", list(np.diff(used)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the graded class for reruns")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        handed_in, out = Path(scratch, "in"), Path(scratch, "out")
        graded = arguments.keep or Path(scratch, "graded")
        if not graded.exists():
            write_class(arguments.students, handed_in)
            options = ["--out", graded, "--masters", MASTERS]
            subprocess.run([*BVM, "grade", ASSIGNMENT, handed_in, *options], check=True)
        shutil.copytree(graded, out, ignore=shutil.ignore_patterns("feedback"))
        command = [*BVM, "mark", out, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                mark(server.stdout.readline().split()[-1])
            finally:
                start = time.perf_counter()
                server.send_signal(signal.SIGINT)
                server.communicate()
        print(f"Export at Ctrl-C: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
