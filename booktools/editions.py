"""Where the sources of each edition are, and where its products go."""

from dataclasses import dataclass
from pathlib import Path

from bvmcourse.settings import load_course
from bvmlib.messages import LANGUAGES

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "_build"
SITE = BUILD / "html"
BUNDLE = "bernstein-von-mises.zip"


@dataclass(frozen=True)
class Edition:
    """The book in one language."""

    language: str

    @property
    def source(self) -> Path:
        """The folder that holds this edition's `chapters`."""
        return load_course().folder(self.language).parent

    @property
    def prefix(self) -> str:
        """The edition's place within the site."""
        return "" if self.language == load_course().languages[0] else f"{self.language}/"

    @property
    def pdf(self) -> Path:
        """Where `make pdf` puts this edition."""
        return BUILD / "pdf" / f"bernstein-von-mises-{self.language}.pdf"

    def site_root(self, page: str) -> str:
        """The way from a page, such as `chapters/index`, up to the root of the whole site."""
        return "../" * (self.prefix + page).count("/")

    def work(self, builder: str) -> Path:
        """The folder for executed pages and other intermediate files."""
        return BUILD / "work" / f"{self.language}-{builder}"

    def record(self, page: Path, kind: str) -> Path:
        """The file of the numbers that a page showed in the last build of the site."""
        return self.work("html") / "doctrees/records" / f"{page.stem}.{kind}"

    def pages(self) -> list[Path]:
        """The sources of the pages that `_toc.yml` lists."""
        course = load_course()
        return [course.source(page.name, self.language) for page in course.pages]


ENGLISH = Edition("en")


def editions() -> list[Edition]:
    """The editions of the course. The first is the root of the site."""
    return [Edition(language) for language in load_course().languages]


def edition_of(page: Path) -> Edition:
    """The edition to which a source file belongs."""
    for edition in map(Edition, LANGUAGES):
        if page.resolve() in edition.source.glob("chapters/*.md"):
            return edition
    raise ValueError(f"{page} is not a page in chapters/ or translations/*/chapters/")
