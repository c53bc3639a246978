"""Opening built pages in Chromium, cut off from the network."""

import shutil
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from playwright.sync_api import Page, Route

ADVICE = "Chromium is not on PATH. On Debian or Ubuntu: sudo apt install chromium"
WIDE = {"width": 1280, "height": 900}
PHONE = {"width": 375, "height": 800}


def find_chromium() -> str | None:
    """The path of Chromium, under any of the names that systems give it."""
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@dataclass
class Incidents:
    """What a page did that it should not."""

    outside_requests: list[str] = field(default_factory=list)
    console_errors: list[str] = field(default_factory=list)


def is_outside(url: str) -> bool:
    """Whether a request for this address would leave the machine."""
    parts = urlsplit(url)
    local = parts.hostname in ("127.0.0.1", "localhost", "::1")
    return not local and parts.scheme not in ("file", "data", "blob", "about")


def watch(page: Page) -> Incidents:
    """Abort and record requests that leave this machine, and record errors."""
    incidents = Incidents()

    def abort(route: Route) -> None:
        incidents.outside_requests.append(route.request.url)
        route.abort()

    errors = incidents.console_errors
    page.route(is_outside, abort)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on(
        "console",
        lambda m: errors.append(f"{m.text} {m.location['url']}") if m.type == "error" else None,
    )
    return incidents


def open_page(page: Page, url: str) -> None:
    """Go to `url` and wait until its formulas are typeset and fitted."""
    page.goto(url)
    page.evaluate("async () => { await window.pageReady; await document.fonts.ready }")


def open_dropdowns(page: Page) -> None:
    """Show the hints, the solutions and the folded sections."""
    page.locator("details.sd-dropdown, details.bvm-option").evaluate_all(
        "all => all.forEach(one => one.open = true)"
    )
    reveal = "boxes => boxes.forEach(box => box.classList.remove('toggle-hidden'))"
    page.locator(".toggle-hidden").evaluate_all(reveal)
    page.evaluate("window.fitToColumn?.()")


def unrendered_maths(page: Page) -> list[str]:
    """Formulas that MathJax skipped or did not understand, and TeX left in the prose."""
    return page.evaluate(
        r"""() => {
        const faults = [];
        for (const formula of document.querySelectorAll("article .math"))
            if (!formula.querySelector("mjx-container")) faults.push(formula.textContent);
        const errors = 'mjx-assistive-mml merror, mjx-assistive-mml [mathcolor="red"]';
        for (const error of document.querySelectorAll(errors)) faults.push(error.textContent);
        const prose = document.querySelector("article").cloneNode(true);
        prose.querySelectorAll(".math, mjx-container, pre, code, .sig, script, style, svg")
            .forEach((element) => element.remove());
        return faults.concat(prose.textContent.match(/.{0,30}(\$|\\[a-zA-Z(]).{0,30}/g) ?? []);
    }"""
    )


def scrolling_formulas(page: Page) -> list[str]:
    """The start of each formula that is too wide for the column, even broken and scaled."""
    return page.locator(".bvm-too-wide").evaluate_all(
        """all => all.map(one => MathJax.startup.document.getMathItemsWithin(one)[0].math
            .replace(/\\s+/g, " ").trim().slice(0, 100))"""
    )


def overflow(page: Page) -> int:
    """By how many pixels the page, or its text column, is wider than its place."""
    return page.evaluate(
        """Math.max(...[document.documentElement, document.querySelector(".bd-article-container")]
            .map((element) => element.scrollWidth - element.clientWidth))"""
    )
