"""Run the built site's notebooks on the real Pyodide, which comes from the internet."""

import time
from collections.abc import Iterator

from playwright.sync_api import BrowserContext, Error, sync_playwright

from booktools.assignments import released
from booktools.browser import ADVICE, find_chromium
from booktools.editions import SITE, Edition
from booktools.lite import FOLDER, notebook_address
from booktools.lite.driver import chapter_faults, click_run, handing_in_list, serving
from bvmcourse.handing_in import BLANK, UNKNOWN
from bvmcourse.notebooks import has_notebook
from bvmcourse.settings import Course, load_course


def chosen(course: Course) -> Iterator[tuple[str, str]]:
    """(language, path) of the first edition's notebooks, and of the first chapter of any other.

    The editions have the same code.
    """
    for language in course.languages:
        pages = [page.name for page in course.pages if has_notebook(page.name, language, course)]
        if language == course.languages[0]:
            yield from ((language, f"chapters/{name}") for name in pages)
            yield from ((language, f"assignments/{name}") for name in released(course))
        else:
            yield from ((language, f"chapters/{name}") for name in pages[1:2])


def faults_of(context: BrowserContext, site: str, language: str, path: str) -> list[str]:
    """Open one notebook of the site at the address `site`, and run it."""
    page = context.new_page()
    try:
        if path.startswith("chapters/"):
            return chapter_faults(click_run(page, f"{site}{Edition(language).prefix}{path}.html"))
        page.goto(site + notebook_address(language, f"{path}.ipynb"))
        found = handing_in_list(page)
        is_right = BLANK in found and UNKNOWN not in found
        return [] if is_right else [f"The check before handing in shows: {found or 'nothing'}"]
    except Error as error:
        return [error.message]
    finally:
        for tab in context.pages:
            tab.close()


def check_site(context: BrowserContext, site: str, notebooks: list[tuple[str, str]]) -> bool:
    """Report on the notebooks in turn, up to the first that fails; true if none does."""
    for language, path in notebooks:
        start = time.monotonic()
        faults = faults_of(context, site, language, path)
        verdict = "FAILED" if faults else "passed"
        print(f"{language}/{path} {verdict} in {time.monotonic() - start:.0f} s", flush=True)
        if faults:
            print(*faults, sep="\n")
            return False
    return True


def check_online() -> bool:
    """True if the site in `_build/html` may offer its button."""
    course = load_course()
    if not course.run_in_browser:
        print("There is nothing to test: _config.yml turns run_in_browser off.")
        return True
    if not (SITE / FOLDER).exists():
        raise ValueError(f"There is no {SITE / FOLDER}. Run `make book` first.")
    if not (chromium := find_chromium()):
        raise ValueError(ADVICE)
    with serving(SITE.parent) as address, sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=chromium).new_context()
        return check_site(context, f"{address}{SITE.name}/", list(chosen(course)))
