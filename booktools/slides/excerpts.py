"""Copy statements, formulas, figures and explorers from the built pages, so nothing runs twice."""

from collections import defaultdict
from copy import copy
from pathlib import Path
from urllib.parse import urlsplit

from bs4 import BeautifulSoup, SoupStrainer, Tag

from booktools.slides.markup import anchor
from booktools.slides.source import Lecture

PAGE_FURNITURE = (
    ".bvm-playground, .bvm-run, .headerlink, figcaption, .cell_input, details.hide, .bvm-self-check"
)


def fill_excerpts(body: BeautifulSoup, lecture: Lecture, site: Path) -> None:
    """Put in each place that `{excerpt}` has marked what the page in `site` shows."""
    by_page = defaultdict(list)
    for place in body.select("div.excerpt"):
        target = lecture.targets[str(place["data-label"])]
        by_page[target.page].append((place, anchor(target), target.block.kind == "heading"))
    for page, places in by_page.items():
        if not (path := site / f"chapters/{page}.html").exists():
            raise ValueError(f"{path} is missing. Build the book first.")
        wanted = SoupStrainer(id=[name for _, name, _ in places])
        parts = BeautifulSoup(path.read_text("utf-8"), "html.parser", parse_only=wanted)
        for place, name, is_heading in places:
            where = f"{lecture.path}:{place['data-line']}: {place['data-label']}"
            if is_heading:
                raise ValueError(f"{where} is a section. Take a statement, formula or figure.")
            if not isinstance(part := parts.find(id=name), Tag):
                raise ValueError(f"{where} is not shown in {path}. Is the book up to date?")
            place.append(_for_slide(part, page))
            _apply_options(place, where)


def _for_slide(original: Tag, page: str) -> Tag:
    part = copy(original)
    for element in part.select(PAGE_FURNITURE):
        element.extract()
    for element in (part, *part.select("div, span, section, figure, a")):
        del element["id"]  # The same excerpt may return on a later slide.
        if element.name == "section":  # which reveal.js would take for a slide
            element.name = "div"
        # The slides lie as deep in the site as the pages, so only links to these must change.
        address = urlsplit(str(element.get("href", "/")))
        if not (address.scheme or address.path.startswith(("/", "../"))):
            path = address.path or f"{page}.html"
            element["href"] = address._replace(path=f"../chapters/{path}").geturl()
    return part


def _apply_options(place: Tag, where: str) -> None:
    """Choose the options of `:menus:`, and check the numbers of `:panels:`."""
    choices, panels = (str(place.get(f"data-{name}", "")).split() for name in ("menus", "panels"))
    menus = [menu.select("option") for menu in place.select(".bvm-choices select")]
    if len(choices) > len(menus):
        raise ValueError(f"{where} has {len(menus)} menus, not {len(choices)}")
    for options, choice in zip(menus, map(int, choices), strict=False):
        if not 1 <= choice <= len(options):
            raise ValueError(f"{where}: a menu has {len(options)} options, not {choice}")
        for number, option in enumerate(options, start=1):
            del option["selected"]
            if number == choice:
                option["selected"] = ""
    count = len(place.select(".bvm-panel, .bvm-figure > div"))
    if not all(1 <= int(panel) <= count for panel in panels):
        raise ValueError(f"{where} has {count} panels to choose from")
