"""The time of one update of the playground, in Chromium: python -m benchmarks.playground"""

import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from booktools.browser import ADVICE, WIDE, find_chromium, watch
from booktools.playground.markup import MODELS, fragment
from bvmlib._render.player import document

REPEATS = 20

# Each kind of event, on the control that takes it. Reading a height forces the layout.
UPDATES = """(root, [selector, values, repeats]) => {
    const control = root.querySelector(selector);
    for (let k = 0; k < repeats; k++) {
        const value = values[k % values.length];
        if (control.matches("div")) {
            control.dispatchEvent(new KeyboardEvent("keydown", {key: value}));
        } else {
            control.value = value;
            control.dispatchEvent(new Event("input", {bubbles: true}));
        }
        root.offsetHeight;
    }
}"""
# The browser's own time to lay out a long text would drown the playground's.
WITHOUT_TEXT_LAYOUT = """box => Object.defineProperty(box, "value", {value: "", writable: true})"""


def milliseconds(page: Page, selector: str, values: list[str]) -> float:
    """CPU time of the page's thread for one update."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def clock() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    root = page.locator(".bvm-playground")
    root.evaluate(UPDATES, [selector, values, 2])
    start = clock()
    root.evaluate(UPDATES, [selector, values, REPEATS])
    return 1000 * (clock() - start) / REPEATS


def measure(page: Page, address: str, model: str) -> dict[str, float]:
    rng = np.random.default_rng(1)
    scribble = "".join(np.base_repr(h, 36).zfill(2) for h in rng.integers(0, 1001, 101)).lower()
    page.goto("about:blank")
    page.goto(f"{address}#play-1?model={model}&n=10000&prior=drawn&drawing={scribble}")
    draw = (".bvm-drawing-area", ["ArrowUp", "ArrowDown"])
    times = {
        "A step of n": milliseconds(page, ".bvm-controls input", ["0", "48"]),
        "Drawing": milliseconds(page, *draw),
        "Dragging θ₀": milliseconds(page, "[name=truth]", ["98", "99"]),
    }
    page.locator("[name=prior]").select_option("bell")
    times["A preset's slider"] = milliseconds(page, "[name=width]", ["3", "50"])
    page.locator("[name=own]").click()
    page.locator("[name=data]").evaluate(WITHOUT_TEXT_LAYOUT)
    for count in (1000, 10_000, 100_000):
        x = rng.integers(2, size=count) if model in ("bernoulli", "poisson") else rng.random(count)
        column = "\r\n".join(f"{each:.6g}".replace(".", ",") for each in x)
        times[f"Reading {count:,} pasted numbers"] = milliseconds(page, "[name=data]", [column])
        assert page.locator(".bvm-step > span").first.text_content() == f"n = {count}"
    times["Drawing with those 100,000"] = milliseconds(page, *draw)
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        file = Path(folder) / "playground.html"
        file.write_text(document("Playground", fragment()), "utf-8")
        if not (path := find_chromium()):
            raise SystemExit(ADVICE)
        page = playwright.chromium.launch(executable_path=path).new_page(viewport=WIDE)
        watch(page)
        rows = [measure(page, file.as_uri(), model) for model in MODELS]
    print("| Update | Slowest model (ms) |\n|---|---|")
    for update in rows[0]:
        print(f"| {update} | {max(row[update] for row in rows):.1f} |")


if __name__ == "__main__":
    main()
