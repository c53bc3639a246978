"""What `make test-online` runs, and what the workflow does with its verdict."""

import shlex
import subprocess

import yaml

from booktools.editions import ROOT
from booktools.lite.online import chosen
from bvmcourse.settings import load_course


def test_every_notebook_of_the_first_edition_is_run_and_one_of_the_other(site):
    course = load_course()
    first, *others = course.languages
    folder = site / "lite/files" / first
    paths = [path.relative_to(folder).with_suffix("") for path in folder.rglob("*.ipynb")]
    run = list(chosen(course))
    assert {path for language, path in run if language == first} == {p.as_posix() for p in paths}
    assert [language for language, _ in run if language != first] == others


def test_workflow_publishes_the_book_without_the_button_if_the_test_fails():
    workflow = yaml.safe_load((ROOT / ".github/workflows/pages.yml").read_bytes())
    build, test, fallback, upload = workflow["jobs"]["build"]["steps"][-4:]
    assert (build["run"], test["run"]) == ("make book", "make test-online")
    assert test["continue-on-error"] and "if" not in upload
    assert fallback["if"] == f"steps.{test['id']}.outcome != 'success'"
    for step, command in ((test, "test-online"), (fallback, "book --without-lite")):
        make = [*shlex.split(step["run"].splitlines()[-1]), "--just-print"]
        assert f"booktools {command}\n" in subprocess.check_output(make, cwd=ROOT, text=True)
