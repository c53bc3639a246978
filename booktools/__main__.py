"""The commands behind the Makefile. They work without make, on Windows too."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from booktools import parity
from booktools.editions import ROOT, SITE, editions
from booktools.pdf import build_pdfs
from booktools.public import write_public_copy
from booktools.website import build_site
from bvmcourse.notebooks import write_notebooks
from bvmlib.messages import LANGUAGES


def run_module(*arguments: str, folder: Path = ROOT) -> bool:
    """Run `python -m ...` in a folder; true if it succeeds."""
    print("python -m", *arguments, flush=True)
    return subprocess.run([sys.executable, "-m", *arguments], cwd=folder).returncode == 0


def run_eslint() -> bool:
    """Lint the JavaScript. Only CI insists, so that a lecturer can do without Node."""
    if not (npm := shutil.which("npm")):
        print("eslint did not run: it needs Node 20.19 or newer, with npm.", file=sys.stderr)
        return not os.environ.get("CI")
    install = ["install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
    steps = (install, ["exec", "--no", "--", "eslint", "."])
    print("eslint .", flush=True)
    return all(subprocess.run([npm, *step], cwd=ROOT).returncode == 0 for step in steps)


def run_tests() -> bool:
    """Every check runs, so that one fault does not hide the others."""
    results = [
        run_module("ruff", "check"),
        run_module("ruff", "format", "--check"),
        run_module("mypy"),
        run_eslint(),
        build_site(),
        run_module("pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"),
    ]
    return all(results)


def print_book() -> bool:
    """Build the PDFs, and let a site that has been built offer them."""
    return build_pdfs() and (not SITE.exists() or build_site())


def report_messages() -> bool:
    from booktools import catalogue  # It takes seconds to load, and `book` does without.

    return catalogue.report()


def test_online() -> bool:
    from booktools.lite.online import check_online  # `book` does without Playwright and IPython.

    return check_online()


def open_lab(language: str | None) -> bool:
    language = language or editions()[0].language
    folder = ROOT / "notebooks" / language
    print(write_notebooks(folder, language))
    return run_module("jupyterlab", "index.ipynb", folder=folder)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m booktools", description=__doc__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, run, purpose in [
        ("book", build_site, "execute the chapters and build the site in _build/html"),
        ("pdf", print_book, "build the PDFs in _build/pdf, and add them to the site"),
        ("public", write_public_copy, "write a copy of the repository that is safe to publish"),
        ("test", run_tests, "run ruff, mypy, eslint, the chapters and pytest"),
        ("test-online", test_online, "run the built site's notebooks on the real Pyodide"),
        ("lab", open_lab, "open the chapters as notebooks in JupyterLab"),
        ("parity", parity.report, "compare translated pages with the English"),
        ("messages", report_messages, "list what the Dutch catalogue lacks"),
    ]:
        commands.add_parser(name, help=purpose, description=purpose).set_defaults(run=run)
    commands.choices["book"].add_argument(
        "--without-lite", dest="lite", action="store_false", help="leave out “Run in the browser”"
    )
    commands.choices["lab"].add_argument(
        "--language", choices=LANGUAGES, help="default: the first of the course"
    )
    commands.choices["public"].add_argument("folder", type=Path, help="new, or an earlier copy")
    commands.choices["parity"].add_argument("pages", nargs="*", type=Path, help="default: all")
    commands.choices["parity"].add_argument(
        "--accept",
        action="store_true",
        help="record that their Dutch has been looked at",
    )
    options = vars(parser.parse_args())
    try:
        return 0 if options.pop("run")(**options) else 1
    except ValueError as refusal:
        print(refusal, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
