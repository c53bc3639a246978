"""The search page and its index, which holds the text of every passage as a reader sees it.

Sphinx's own search finds only pages, needs a server for its excerpts, and stems Dutch one way in
Python and another in the browser. Here `search.js` does all the stemming.
"""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, NavigableString, Tag
from sphinx.application import Sphinx
from sphinx.search import IndexBuilder

from booktools.contents import digest
from booktools.extension.staging import course_of
from bvmlib.messages import translate

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
PASSAGES = (*HEADINGS, "p", "li", "dt", "dd", "pre", "summary", "caption", "figcaption", "div")
NOT_TEXT = (
    ".headerlink, .viewcode-link, div.math, .cell summary, .bvm-explorer, .bvm-self-check, "
    ".bvm-functions, .bvm-run, .toctree-wrapper, .sd-summary-state-marker, .citation > .label"
)
ARTICLE = re.compile(r"(?s)<article\b.*</article>")
BULK = re.compile(r'(?s)<(svg|script|style)\b.*?</\1>|data-variants="[^"]*"')


def passage_of(text: NavigableString) -> Tag:
    """The row, or else the nearest block, that holds some text."""
    parents = list(text.parents)
    rows = (tag for tag in parents if tag.name == "tr")
    return next(rows, None) or next(tag for tag in parents if tag.name in (*PASSAGES, "article"))


def kind_of(passage: Tag) -> str:
    """What `search.js` weighs a passage by."""
    classes = passage.get_attribute_list("class")
    if passage.name in HEADINGS or "sig" in classes:  # or the signature of a function
        return "heading"
    if passage.name == "pre" or passage.find_parent(class_="cell_output"):
        return "text" if passage.find_parent("figcaption") else "code"
    if passage.find_parent(class_=("solution", "hint", "bvm-reason", "bvm-option")):
        return "answer"
    is_title = passage.name in ("dt", "summary") or "admonition-title" in classes
    return "title" if is_title else "text"


def index_page(html: str, known: dict[str, Any] | None = None) -> tuple[str, list[list[str]]]:
    """A page in which each passage has an id, and the [id, kind, text] of each.

    `known` remembers the passages of an article by its digest, and gains this one's.
    """
    article = ARTICLE.search(html)
    assert article is not None
    # Pictures and scripts are most of a page. Blanks keep the positions of the rest.
    source = BULK.sub(lambda bulk: " " * len(bulk[0]), article[0])
    known, key = {} if known is None else known, digest([source, Path(__file__).read_bytes()])
    new_ids, entries = known[key] = known.pop(key, None) or find_passages(source)
    pieces, done = [], 0
    for offset, name in new_ids:
        pieces += [html[done : article.start() + offset], f' id="{name}"']
        done = article.start() + offset
    return "".join(pieces) + html[done:], entries


def find_passages(source: str) -> tuple[list[tuple[int, str]], list[list[str]]]:
    """Where in an article to insert which id, and the [id, kind, text] of each passage."""
    soup = BeautifulSoup(source, "html.parser")
    for element in soup.select(NOT_TEXT):
        element.extract()
    found: dict[int, tuple[Tag, list[str]]] = {}
    for text in soup.find_all(string=True):
        if type(text) is NavigableString:  # and not a comment
            passage = passage_of(text)
            opens_cell = (
                text.parent and text.parent.name in ("td", "th") and not text.previous_sibling
            )
            found.setdefault(id(passage), (passage, []))[1].append(" " * bool(opens_cell) + text)
    line_starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
    entries: list[list[str]] = []
    new_ids = []
    for passage, parts in found.values():
        if words := " ".join("".join(parts).split()):
            name = str(passage.get("id") or f"passage-{len(entries)}")
            entries.append([name, kind_of(passage), words])
            if not passage.get("id"):
                start = line_starts[(passage.sourceline or 1) - 1] + (passage.sourcepos or 0)
                new_ids.append((start + len(passage.name) + 1, name))
    return sorted(new_ids), entries


def write_index(app: Sphinx, failure: Exception | None) -> None:
    """As a script, which a page may load even from a file."""
    if failure or app.builder.format != "html":
        return
    # Parsing every page again would be a third of the time after editing one.
    record, pages = app.doctreedir / "passages.json", []
    known = json.loads(record.read_bytes()) if record.exists() else {}
    for page in course_of(app.config).pages:
        path = app.outdir / f"chapters/{page.name}.html"
        html, passages = index_page(path.read_text("utf-8"), known)
        path.write_text(html, "utf-8")
        pages.append({"address": f"chapters/{page.name}.html", "passages": passages})
    record.write_text(json.dumps(dict(list(known.items())[-len(pages) :])))
    language = IndexBuilder(app.env, app.config.language, {}, "").context_for_searchtool()
    (app.outdir / "searchindex.js").write_text(
        f"var Stemmer;\n{language['search_language_stemming_code']}\n"
        f"var stopWords = {language['search_language_stop_words']};\n"
        f"var bookPages = {json.dumps(pages, ensure_ascii=False)};\n",
        "utf-8",
    )


def search_page(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    words = {
        "found": translate("Sections found: {count}", count="{count}"),
        "nothing": translate("Nothing was found. Try fewer words, or the start of a word."),
        "more": translate("Show more"),
    }
    yield "search", {"search_words": words, "mathjax_path": app.config.mathjax_path}, "search.html"


def replace_own_search(app: Sphinx) -> None:
    app.builder.search = False  # type: ignore[attr-defined]


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", replace_own_search)
    app.connect("html-collect-pages", search_page)
    app.connect("build-finished", write_index)
