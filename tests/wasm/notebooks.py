"""All that must run on wasm32, as notebooks: the source of each code cell, by its label."""

from pathlib import Path

import jupytext

import bvmlib as bvm
from bvmcourse.grading.masters import assignment_names, load_assignment
from bvmcourse.grading.release import released_notebook
from bvmcourse.notebooks.source import page_text
from bvmcourse.notebooks.writing import notebooks as chapter_notebooks
from bvmcourse.settings import load_course
from bvmlib.book.myst import directives, parse_page

MASTERS = Path(__file__).parents[2] / "assignments"


def code_cells(notebook):
    return {c["id"]: c["source"] for c in notebook["cells"] if c["cell_type"] == "code"}


def chapters():
    """Each notebook as it is handed out, and then the code in its folded solutions."""
    for file, notebook in chapter_notebooks("en").items():
        name = Path(file).stem
        solutions = directives(parse_page(page_text(name, "en", solutions=True)), "solution")
        cells = directives(solutions, "code-cell")
        folded = {cell.option("name") or f"line-{cell.start}": cell.body for cell in cells}
        yield name, code_cells(notebook) | folded
    # The other editions have the same code, so one page will do to try their messages.
    for language in set(load_course().languages) - {"en"}:
        file, notebook = next(iter(chapter_notebooks(language).items()))
        yield f"{Path(file).stem}-{language}", code_cells(notebook)


def assignments():
    """Each released notebook, with the master's solutions and hidden tests filled in."""
    for name in assignment_names(MASTERS):
        assignment = load_assignment(name, MASTERS)
        released = code_cells(released_notebook(assignment, "en", load_course()))
        yield f"assignment-{name}", released | code_cells(assignment.master)


def explorers():
    for name in bvm.explore.__all__:
        yield (
            f"explorer-{name}",
            {
                "open": "import bvmlib as bvm\nfrom tests.wasm import controls\n"
                f"widget = bvm.explore.{name}().widget()",
                "change": "previews = controls.change_each(widget)",
                "complete": "frames = controls.complete(widget)",
            },
        )


def own_experiments():
    """What a student may try and no chapter does. The cells assert their own results."""
    notebook = jupytext.read(Path(__file__).with_name("experiments.md"))
    yield "experiments", {cell.metadata["name"]: cell.source for cell in notebook.cells[1:]}


def all_notebooks():
    return dict([*chapters(), *explorers(), *assignments(), *own_experiments()])
