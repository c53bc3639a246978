"""Building the site: every edition, with its slides, its notebooks, its zip and its PDF."""

import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from booktools import prose_numbers
from booktools.assignments import released, write_assignments
from booktools.bundle import build_wheel, write_downloads
from booktools.contents import Contents, contents_of, digest
from booktools.editions import BUILD, ROOT, SITE, Edition
from booktools.lite.site import write_lite
from booktools.pdf import is_current
from booktools.slides.deck import write_slides
from booktools.slides.source import languages_with_slides
from booktools.sphinx_run import run_editions
from bvmcourse.settings import Course, load_course
from bvmlib.book.myst import parse_page

# The build's own records, source maps, and builds of MathJax that the pages do not load.
UNUSED = shutil.ignore_patterns(
    ".*", "*.map", "mml-*.js", "tex-mml-*", "tex-svg*", "tex-chtml-full*"
)
PUBLISHED = BUILD / "work/published.txt"


def what_is_out(course: Course) -> set[str]:
    return {
        *(f"edition {language}" for language in course.languages),
        *(f"page {page.name}" for page in course.pages),
        *(f"solutions {name}" for name in course.solutions),
        *(f"assignment {name}" for name in released(course)),
    }


def withdraw_site(out: set[str]) -> None:
    """A failed build leaves the last site in place, but not one that has what is now withheld."""
    if not (PUBLISHED.exists() and set(PUBLISHED.read_text("utf-8").splitlines()) <= out):
        shutil.rmtree(SITE, ignore_errors=True)


def build_pages(editions: list[Contents], downloads: dict[str, object]) -> bool:
    """Run Sphinx on each edition in which anything has changed since its last clean run."""
    patterns = ("_config.yml", "_static/**/*", "booktools/**/*", "bvmcourse/**/*.py")
    paths = sorted(path for pattern in patterns for path in ROOT.glob(pattern))
    tools = [path.read_bytes() for path in paths if path.is_file() and path.suffix != ".pyc"]
    outdated = {}
    for contents in editions:
        edition = Edition(contents.language)
        stamp = edition.work("html") / "html/.clean"
        now = digest([contents.digest(), repr(downloads), *tools])
        if not (stamp.exists() and stamp.read_text() == now):
            stamp.unlink(missing_ok=True)
            outdated[edition] = stamp, now
    if outdated and not run_editions(list(outdated), "html", site_downloads=downloads):
        return False
    for stamp, now in outdated.values():
        stamp.write_text(now)
    return True


def parse_pages(editions: list[Contents]) -> None:
    """Fill the parser's cache for the notebooks, while this process only waits for Sphinx."""
    for contents in editions:
        for text in contents.texts.values():
            parse_page(text)


def assemble(scratch: Path, contents: Contents, wheel: Path, with_pdf: bool) -> None:
    """Put one edition's pages, slides and downloads in `scratch/html`."""
    edition = Edition(contents.language)
    site = scratch / "html" / edition.prefix
    shutil.copytree(edition.work("html") / "html", site, ignore=UNUSED, dirs_exist_ok=True)
    write_downloads(site, contents, wheel, scratch / "assignments" / edition.language)
    if edition.language in languages_with_slides(contents.course):
        write_slides(site, contents)
    if with_pdf:
        shutil.copy(edition.pdf, site)
    elif edition.pdf.exists():
        print(f"{edition.pdf.name} is out of date, so the site leaves it out: make pdf")


def build_site(lite: bool = True) -> bool:
    """Build into `_build/html`; true if no page gave a warning.

    Without `lite` the notebooks do not run in the browser, whatever `_config.yml` says.
    """
    course = load_course()
    lite = lite and course.run_in_browser
    withdraw_site(out := what_is_out(course))
    editions = [contents_of(course, language) for language in course.languages]
    printed = [contents.language for contents in editions if is_current(contents)]
    downloads = {
        "pdf_languages": printed,
        "slide_languages": languages_with_slides(course),
        "assignments": released(course),
        "lite": lite,
    }
    BUILD.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=BUILD) as name:
        scratch = Path(name)
        with ThreadPoolExecutor(1) as meanwhile:
            assignments = meanwhile.submit(write_assignments, scratch / "assignments", course)
            meanwhile.submit(parse_pages, editions)
            if not build_pages(editions, downloads):
                return False
            assignments.result()
        prose_numbers.update()
        wheel = build_wheel(scratch, editions)
        with ProcessPoolExecutor(len(editions)) as pool:
            jobs = [
                pool.submit(assemble, scratch, c, wheel, c.language in printed) for c in editions
            ]
            for job in jobs:
                job.result()
        if lite:
            write_lite(scratch / "html", course, wheel)
        if SITE.exists():
            shutil.rmtree(SITE)
        PUBLISHED.write_text("\n".join(sorted(out)), "utf-8")
        (scratch / "html").rename(SITE)
    print(f"The book is ready. Open {(SITE / 'index.html').as_uri()}")
    return True
