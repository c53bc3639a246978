"""The `{playground}` directive, in each form of the book."""

import pytest
from bs4 import BeautifulSoup
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from booktools.browser import open_page
from booktools.slides.excerpts import PAGE_FURNITURE

STRICT = {"status": None, "warningiserror": True}
PAGE = """# Priors

(play-first)=
```{playground}
:setting: https://example.org/page.html#play-1?model=normal&theta0=-2

First *substitute*.
```

```{playground}
:challenges:

Second substitute.
```
"""


@pytest.fixture
def build(tmp_path):
    def run(builder):
        (tmp_path / "index.md").write_text(PAGE)
        (tmp_path / "conf.py").write_text(
            'project = "book"\nextensions = ["myst_parser", "booktools.extension.playground"]'
        )
        with docutils_namespace():
            app = Sphinx(
                tmp_path, tmp_path, tmp_path / "out", tmp_path / "trees", builder, **STRICT
            )
            app.build()
        return tmp_path / "out"

    return run


def test_print_has_the_substitute_alone(build):
    tex = (build("latex") / "book.tex").read_text()
    assert r"First \sphinxstyleemphasis{substitute}." in tex
    assert "startPlaygrounds" not in tex


def test_a_slide_has_the_substitute_alone(build):
    html = (build("html") / "index.html").read_text("utf-8")
    excerpt = BeautifulSoup(html, "html.parser").find(id="play-first")
    for element in excerpt.select(PAGE_FURNITURE):
        element.extract()
    assert [element.name for element in excerpt.find_all()] == ["div", "p", "em"]
    assert excerpt.text.strip() == "First substitute."


def test_two_on_a_page_each_have_their_setting_and_link(build, page):
    html = build("html") / "index.html"
    roots = BeautifulSoup(html.read_text("utf-8"), "html.parser").select(".bvm-playground")
    assert [len(root.select("[data-challenge]")) for root in roots] == [0, 3]
    open_page(page, f"{html.as_uri()}#play-2?model=bernoulli")
    assert page.locator("[name=model]").evaluate_all("all => all.map(menu => menu.value)") == [
        "normal",
        "bernoulli",
    ]
    assert page.locator("[name=truth]").first.get_attribute("aria-valuetext") == "−2"
