"""Fixtures for all tests: a browser without a network, and the built site."""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from booktools import browser as chromium
from booktools.editions import SITE

expect.set_options(timeout=120_000)  # or a slow machine would fail an assertion after 5 seconds


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return refuse_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refuse_skip_in_ci((yield))


def refuse_skip_in_ci(report):
    """CI installs every tool, so a skip there would hide a test that no longer runs."""
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI. {report.longrepr[2]}"
    return report


# Playwright keeps an event loop running, which would break later tests that start a kernel.
@pytest.fixture(scope="module")
def browser():
    path = chromium.find_chromium() or pytest.skip(chromium.ADVICE)
    with sync_playwright() as playwright:
        instance = playwright.chromium.launch(executable_path=path)
        yield instance
        instance.close()


@pytest.fixture
def page(browser):
    """A page that fails its test on an outside request or a console error.

    Both are listed in `page.incidents`.
    """
    page = browser.new_page(viewport=chromium.WIDE)
    page.incidents = chromium.watch(page)
    yield page
    page.close()
    assert page.incidents == chromium.Incidents()


@pytest.fixture(scope="session")
def site():
    """The folder of the built site."""
    if not (SITE / "index.html").exists():
        pytest.skip("The book is not built. Run `make book` or `python -m booktools book`.")
    return SITE
