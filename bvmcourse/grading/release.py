"""Writing the notebooks that students work in."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from bvmcourse.grading.masters import Assignment, assignment_names, digest, load_assignment
from bvmcourse.grading.submissions import sealed
from bvmcourse.notebooks.digests import typed_digest
from bvmcourse.settings import Course, load_course
from bvmlib.messages import speaking, translate

RELEASE_FORMAT = 1
HEADING = re.compile(r"^#{2,} +(.+)", re.MULTILINE)


def release(
    out: Path,
    masters: Path = Path("assignments"),
    language: str | None = None,
    names: Sequence[str] | None = None,
) -> list[Path]:
    """Write ``out/<assignment>.ipynb`` for the masters `names`, or for all; return the paths.

    The language is by default the course's first. An earlier release is replaced, unless someone
    has worked in it: then nothing is written.
    """
    root = masters.resolve().parent
    course = load_course(root) if (root / "_toc.yml").exists() else load_course()
    language = language or course.languages[0]
    notebooks = {}
    for name in assignment_names(masters) if names is None else names:
        assignment = load_assignment(name, masters)
        path = out / f"{assignment.name}.ipynb"
        if path.exists() and not _is_untouched_release(path):
            raise ValueError(f"{path} holds someone's work; move it, or release to another folder")
        notebooks[path] = released_notebook(assignment, language, course)
        if gap := assignment.untranslated.get(language):
            print(f"{path.name} has the master's own text, since {gap}", file=sys.stderr)

    out.mkdir(parents=True, exist_ok=True)
    for path, notebook in notebooks.items():
        nbformat.write(notebook, path)
    return list(notebooks)


def released_notebook(assignment: Assignment, language: str, course: Course) -> NotebookNode:
    """The student's notebook, between the course's name and the check before handing in."""
    notebook = nbformat.from_dict(assignment.student_notebooks[language])
    with speaking(language):
        opening = [*_byline(course, language), _start()]
        notebook.cells = [*opening, *notebook.cells, *_check(assignment, language)]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            # With this tag an error does not stop Run All, which therefore reaches the check.
            cell.metadata.tags = ["raises-exception"]
    notebook.metadata.bvm.update(format=RELEASE_FORMAT, released=_contents(notebook))
    notebook.metadata.bvm_digest = typed_digest(notebook.cells)
    if course.author:
        notebook.metadata.authors = [{"name": course.author}]
    return notebook


def _byline(course: Course, language: str) -> list[NotebookNode]:
    text = " · ".join(filter(None, [course.translated(course.title, language), course.author]))
    literal = re.sub(r"([\\`*_\[\]<>&#$~])", r"\\\1", text)
    return [_fixed_cell("bvm-byline", f"*{literal}*", is_code=False)] if text else []


def _start() -> NotebookNode:
    purpose = translate("Lets Run All go on after an error")
    lines = [f"# {purpose}", "from bvmcourse.handing_in import continue_after_errors", ""]
    return _fixed_cell("bvm-start", "\n".join([*lines, "continue_after_errors()"]), is_code=True)


def _check(assignment: Assignment, language: str) -> list[NotebookNode]:
    heading = translate("Check before handing in")
    text = translate(
        "Save the notebook, then choose *Kernel → Restart Kernel and Run All Cells*. The last cell "
        "lists every question as passed, failed or blank. If no list appears, run that cell "
        "yourself. Hand in this file, with any photos or PDF that your answers refer to."
    )
    lines = [f"# {heading}", "from bvmcourse.handing_in import Test, Written, check", ""]
    lines += ["check(", f"    {assignment.name!r},", f"    {language!r},"]
    title = ""
    for cell in assignment.cells:
        source = cell.released[language]
        if cell.kind == "prose":
            title = [title, *HEADING.findall(source)][-1]
        elif cell.kind == "test":
            lines.append(f"    Test({title or cell.id!r}, {source!r}),")
        elif cell.kind == "written":
            lines.append(f"    Written({title or cell.id!r}, {cell.id!r}, {source!r}),")
        if cell.is_question:
            title = ""
    code = _fixed_cell("bvm-check", "\n".join([*lines, ")"]), is_code=True)
    return [_fixed_cell("bvm-check-text", f"## {heading}\n\n{text}", is_code=False), code]


def _fixed_cell(name: str, source: str, is_code: bool) -> NotebookNode:
    new_cell = new_code_cell if is_code else new_markdown_cell
    metadata: dict[str, object] = {"editable": False, "deletable": False}
    if is_code:
        metadata["jupyter"] = {"source_hidden": True}
    return new_cell(sealed(source, is_code), id=name, metadata=metadata)


def _contents(notebook: NotebookNode) -> str:
    return digest([cell.source for cell in notebook.cells])


def _is_untouched_release(path: Path) -> bool:
    try:
        notebook = nbformat.read(path, as_version=4)
        return notebook.metadata.bvm.released == _contents(notebook)
    except (ValueError, AttributeError, nbformat.ValidationError):
        return False
