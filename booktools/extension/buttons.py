"""The buttons above a page: the other edition, the downloads, the source and Binder."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

from booktools.editions import BUNDLE, ROOT, Edition, editions
from booktools.repository import Repository, binder_address, repository_at
from bvmcourse.notebooks import has_notebook
from bvmcourse.settings import load_course
from bvmlib.messages import translate

OWN_NAMES = {"en": "English", "nl": "Nederlands"}


def link(url: str, **looks: str) -> dict[str, str]:
    """A button in the form that the theme takes."""
    return {"type": "link", "url": url, **looks}


def repository_of(config: Config) -> Repository | None:
    """The repository that `_config.yml` names, if it names one."""
    options = config.html_theme_options
    try:
        return repository_at(options["repository_url"], options["repository_branch"])
    except ValueError as refusal:
        raise ConfigError(str(refusal)) from None


def add_buttons(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    buttons: list[dict[str, Any]] = []
    if page in app.env.found_docs:
        name = page.removeprefix("chapters/")
        buttons += repository_buttons(app.config, name)
        if app.config.site_downloads:
            downloads = [
                link(
                    context["pathto"](path, 1),
                    icon=f"fas {icon}",
                    text=text,
                    label="download-source-button",
                )
                for path, icon, text in downloads_of(app.config, name)
            ]
            group = {
                "icon": "fas fa-download",
                "tooltip": translate("Download"),
                "label": "downloads",
            }
            buttons.append({"type": "group", "buttons": downloads, **group})
    context["header_buttons"] = buttons


def repository_buttons(config: Config, page: str) -> Iterator[dict[str, str]]:
    if not (repository := repository_of(config)):
        return
    name, branch = repository
    if has_notebook(page, config.language):
        yield link(
            binder_address(repository, config.language, page),
            icon="fas fa-rocket",
            tooltip=translate("Run this page on Binder"),
        )
    source = load_course().source(page, config.language).relative_to(ROOT).as_posix()
    yield link(
        f"https://github.com/{name}/blob/{branch}/{quote(source)}",
        icon="fab fa-github",
        tooltip=translate("Source of this page"),
    )


def downloads_of(config: Config, page: str) -> Iterator[tuple[str, str, str]]:
    """(path, icon, text) of each file that a page offers."""
    if has_notebook(page, config.language):
        yield f"notebooks/{page}.ipynb", "fa-code", translate("This page as a notebook")
    if config.site_downloads["assignments"]:
        yield BUNDLE, "fa-file-zipper", translate("All notebooks and assignments")
    else:
        yield BUNDLE, "fa-file-zipper", translate("All notebooks")
    if config.language in config.site_downloads["pdf_languages"]:
        yield Edition(config.language).pdf.name, "fa-file-pdf", translate("The whole book as a PDF")


def add_counterparts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    if not app.config.site_downloads:
        return
    edition = Edition(app.config.language)
    top = edition.site_root(page)
    context["counterparts"] = [
        (other.language, OWN_NAMES[other.language], f"{top}{other.prefix}{page}.html")
        for other in editions()
        if other != edition
    ]


def configure(app: Sphinx, config: Config) -> None:
    repository_of(config)  # Refuse a bad address before any chapter runs.
    config.templates_path = [str(ROOT / "booktools/templates"), *config.templates_path]
    config.html_theme_options["article_header_end"] = ["editions", "article-header-buttons"]


def setup(app: Sphinx) -> None:
    # Set by `python -m booktools book`, which puts the editions and the downloads in place.
    app.add_config_value("site_downloads", {}, "html")
    app.connect("config-inited", configure)
    # Before the theme drops templates that come out empty, and after it adds its own buttons.
    app.connect("html-page-context", add_counterparts, priority=400)
    app.connect("html-page-context", add_buttons, priority=600)
