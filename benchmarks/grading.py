"""Time ``bvm grade`` against plain ``nbgrader autograde`` on one class, and compare their marks.

Run from the checkout: ``python -m benchmarks.grading [--students 100]``.
"""

import argparse
import csv
import os
import random
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook

from bvmcourse.grading.masters import Assignment, load_assignment

MASTERS = Path(__file__).parents[1] / "assignments"
ANSWERED = 0.9

# Both graders find their commands in this environment.
ENVIRONMENT = os.environ | {
    "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
}


def seconds(*command: str, folder: Path) -> float:
    """The wall time of a whole command, start-up included."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - start


def write_course(assignment: Assignment, students: int, folder: Path) -> None:
    """An nbgrader course in which each student gives nine in ten of the model answers."""
    rng = random.Random(1)
    notebooks = {"source": assignment.master}
    for number in range(students):
        notebook = nbformat.from_dict(assignment.student_notebooks["en"])
        for cell, master in zip(notebook.cells, assignment.cells, strict=True):
            if master.is_answer and rng.random() < ANSWERED:
                cell.source = master.source
        notebooks[f"submitted/student{number:03}"] = notebook
    for place, notebook in notebooks.items():
        (folder / place / assignment.name).mkdir(parents=True)
        nbformat.write(notebook, folder / place / assignment.name / f"{assignment.name}.ipynb")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--assignment", default="1-information")
    arguments = parser.parse_args()
    name, students = arguments.assignment, arguments.students
    print(f"{students} students, {name}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_course(load_assignment(name, MASTERS), students, folder)
        seconds("nbgrader", "generate_assignment", name, folder=folder)
        times = {"nbgrader autograde": seconds("nbgrader", "autograde", name, folder=folder)}
        with Gradebook(f"sqlite:///{folder}/gradebook.db") as gradebook:
            theirs = {s.student.id: s.score for s in gradebook.assignment_submissions(name)}

        for jobs in ("1", "2"):
            options = ["--masters", str(MASTERS), "--out", f"out{jobs}", "--jobs", jobs]
            label = f"bvm grade --jobs {jobs}"
            times[label] = seconds("bvm", "grade", name, "submitted", *options, folder=folder)
            with (folder / f"out{jobs}" / "grades.csv").open(encoding="utf-8-sig") as table:
                ours = {row["student"]: float(row["total"]) for row in csv.DictReader(table)}
            if ours != theirs:
                raise SystemExit(f"The totals differ:\n{ours}\n{theirs}")

    for label, taken in times.items():
        ratio = times["nbgrader autograde"] / taken
        print(f"{label:20}{taken:8.1f} s{taken / students:7.2f} s each{ratio:6.1f} times as fast")
    print(f"All totals agree; they range from {min(ours.values()):g} to {max(ours.values()):g}.")


if __name__ == "__main__":
    main()
