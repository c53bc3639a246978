"""The playground's scripts by themselves, and its page as Sphinx builds it."""

import subprocess
import sys

import pytest

from booktools.editions import ROOT
from booktools.playground.markup import SCRIPTS, asset
from bvmlib._render import player
from tests.booktools.playground.handle import Playground

SOURCES = {"en": "chapters/playground.md", "nl": "translations/nl/chapters/playground.md"}


@pytest.fixture(scope="module")
def scripts(browser):
    """An empty page in which the scripts' names are defined."""
    page = browser.new_page()
    page.add_script_tag(content="\n".join([player.asset("player.js"), *map(asset, SCRIPTS)]))
    yield page
    page.close()


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    """The address of the page in a language. It is built alone, so the course may omit it."""
    built = {}

    def build(language="en"):
        if language not in built:
            out = tmp_path_factory.mktemp(language)
            preview = ["-m", "booktools.preview", SOURCES[language], out, "--no-screenshots"]
            subprocess.run([sys.executable, *preview], cwd=ROOT, check=True)
            built[language] = (out / "html/chapters/playground.html").as_uri()
        return built[language]

    return build


@pytest.fixture
def playground(page, address):
    page.route("**/mathjax/**", lambda route: route.fulfill(body=""))  # slow, and not at issue
    return Playground(page, address()).open()
