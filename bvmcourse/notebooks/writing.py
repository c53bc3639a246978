"""Writing the notebooks of one edition to a folder."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bvmcourse.notebooks import numbers, references
from bvmcourse.notebooks.cells import Cells, has_code
from bvmcourse.notebooks.digests import typed_digest
from bvmcourse.notebooks.files import copy_new, data_files, named_files
from bvmcourse.notebooks.inline import Inline
from bvmcourse.notebooks.literature import Literature
from bvmcourse.notebooks.markdown import Markdown
from bvmcourse.notebooks.source import page_text
from bvmcourse.settings import Course, load_course
from bvmlib.book.myst import parse_page
from bvmlib.book.shared import read_page
from bvmlib.messages import speaking, translate

Notebook = dict[str, Any]

_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


@dataclass(frozen=True)
class Written:
    """What `write_notebooks` did.

    Attributes
    ----------
    folder : pathlib.Path
    new : list of str
        The notebooks that were written.
    kept : list of str
        The files that were left alone, although the course has them otherwise.
    language : str
    """

    folder: Path
    new: list[str]
    kept: list[str]
    language: str = "en"

    def __str__(self) -> str:
        with speaking(self.language):
            count, names = len(self.new), ", ".join(self.kept)
            lines = [translate("Notebooks written to {folder}: {n}.", folder=self.folder, n=count)]
            if self.kept:
                lines.append(
                    translate(
                        "Left as they were (remove one to get a new copy): {names}", names=names
                    )
                )
        return "\n".join(lines)


def has_notebook(page: str, language: str, course: Course | None = None) -> bool:
    """Whether a page becomes a notebook: the front page does, and each that has code to run.

    Parameters
    ----------
    page : str
        The name of its file without the suffix.
    language : str
    course : Course, optional
        By default the installed one.

    Returns
    -------
    bool

    Raises
    ------
    ValueError
        If the page cannot be read.

    Examples
    --------
    >>> has_notebook("glossary", "en")
    False
    """
    course = course or load_course()
    path = course.source(page, language)
    return page == course.pages[0].name or has_code(parse_page(read_page(path), path))


def notebooks(language: str = "en", course: Course | None = None) -> dict[str, Notebook]:
    """The content of each notebook, by file name."""
    course = course or load_course()
    with speaking(language):
        pages = {page: parse_page(page_text(page.name, language, course)) for page in course.pages}
        described = {page: references.describe(page, blocks) for page, blocks in pages.items()}
        targets = {
            k: t for each in described.values() for k, t in references.by_label(each).items()
        }
        names = [p.name for p, blocks in pages.items() if p == course.pages[0] or has_code(blocks)]
        literature = Literature(course.root / "references.bib")
        folders = [course.folder(language), course.folder("en")]
        title = course.translated(course.title, language)
        contents = {}
        for page, blocks in pages.items():
            if page.name in names:
                values = numbers.values(page.name, blocks, language, course)
                inline = Inline(page.name, targets, names, literature, values, folders)
                heading = references.title_of(blocks)
                byline = [title * (not heading or heading.body != title), course.author]
                cells = Cells(Markdown(inline, described[page]), blocks).make(
                    " · ".join(map(_literally, filter(None, byline)))
                )
                about = {"title": title, "authors": [{"name": course.author}] * bool(course.author)}
                contents[f"{page.name}.ipynb"] = {
                    "cells": cells,
                    "metadata": _METADATA | about | {"bvm_digest": typed_digest(cells)},
                    "nbformat": 4,
                    "nbformat_minor": 5,
                }
    return contents


def write_notebooks(
    folder: Path, language: str | None = None, course: Course | None = None
) -> Written:
    """Write the chapters as notebooks, with the files that they read beside them.

    Work is never lost. A notebook that is already there gives way to a newer edition only if
    nobody has typed in it, and a data file never does.

    Parameters
    ----------
    folder : pathlib.Path
        It is made if need be.
    language : str, optional
        By default the first of the course.
    course : Course, optional
        By default the installed one.

    Returns
    -------
    Written

    Raises
    ------
    ValueError
        If `folder` is a file, or a chapter cannot be read.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     write_notebooks(Path(folder)).new[0]
    'index.ipynb'
    """
    course, folder = course or load_course(), folder.expanduser()
    language = language or course.languages[0]
    if folder.exists() and not folder.is_dir():
        with speaking(language):
            raise ValueError(
                translate("{folder} is a file; name a folder for the notebooks", folder=folder)
            )
    contents = notebooks(language, course)
    folder.mkdir(parents=True, exist_ok=True)
    new, kept = [], []
    for name, content in contents.items():
        path = folder / name
        written, now = _digests(path)
        if written == content["metadata"]["bvm_digest"]:
            continue
        if path.exists() and (not written or now != written):
            kept.append(name)
        else:
            text = json.dumps(content, indent=1, ensure_ascii=False) + "\n"
            path.write_text(text, "utf-8", newline="\n")
            new.append(name)
    chapters = course.folder("en")
    text = "".join(cell["source"] for content in contents.values() for cell in content["cells"])
    files = data_files(chapters) | named_files([course.folder(language), chapters], text)
    return Written(folder, new, kept + copy_new(files, folder), language)


def _literally(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#]", lambda mark: f"&#{ord(mark[0])};", text).replace("$", r"\\$")


def _digests(path: Path) -> tuple[str, str]:
    """That of a notebook as it was written and as it is now; empty if it is none of ours."""
    try:
        notebook = json.loads(path.read_bytes())
        return notebook["metadata"]["bvm_digest"], typed_digest(notebook["cells"])
    except (OSError, ValueError, KeyError, TypeError):
        return "", ""
