"""Writing `lite`: the application, the notebooks of every edition, and the page around them."""

import json
import re
import shutil
from datetime import UTC, datetime
from mimetypes import guess_type
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from jupyterlite_pyodide_kernel.constants import (
    PYODIDE_CDN_URL,
    PYODIDE_KERNEL_PLUGIN_ID,
    PYODIDE_MJS,
)

from booktools.editions import BUNDLE, Edition
from booktools.lite import FOLDER
from booktools.lite.application import WHEELS, application
from booktools.lite.notices import notices
from booktools.lite.packages import FROM_PYODIDE, needed_by
from booktools.public import write_files
from bvmcourse.settings import Course

STATIC = Path(__file__).parent / "static"
UNUSED = shutil.ignore_patterns(".*", "*.map", "rspack.*")
# Pyodide takes a wheel's address from its worker, in extensions/@jupyterlite/NAME/static.
FROM_WORKER = "../../../../"
START = re.compile(r"await import\(\s*'\.+/config-utils\.js[^']*'\s*\);")

SETTINGS = {
    # Storage is left to its default name, which holds the address of `lite` and nothing else.
    "contentsStorageDrivers": ["asyncStorage"],  # Rather fail than keep work in memory.
    # A restored layout would start a Python for each notebook that was ever left open.
    "enableMemoryStorage": True,
    "workspacesStorageDrivers": ["memoryStorageDriver"],
    "contentsAllJsonFile": "all.json",
    "exposeAppInBrowser": True,
    "settingsOverrides": {
        "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 2},
        # The notebooks ask for the kernel `python3`, and this one is called `python`.
        "@jupyterlab/notebook-extension:tracker": {
            "autoStartDefaultKernel": True,
            "kernelShutdown": True,  # when its notebook closes, for the sake of a tablet's memory
        },
        "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    },
}


def write_lite(site: Path, course: Course, wheel: Path) -> None:
    """Add `lite` to a site that has the zips. It serves what they hold, and so nothing withheld."""
    folder, names = site / FOLDER, sorted({each.name for each in needed_by(wheel)})
    shutil.copytree(application(names), folder, ignore=UNUSED)
    shutil.copytree(STATIC, folder / "course")
    shutil.copy(wheel, folder / WHEELS)
    for language in course.languages:
        unpack_notebooks(site / Edition(language).prefix / BUNDLE, folder / "files" / language)
    write_listings(folder / "files", folder / "api/contents")
    wheels = [f"{WHEELS}/{path.name}" for path in sorted((folder / WHEELS).iterdir())]
    configure(folder, [n for n in names if n in FROM_PYODIDE], wheels)
    about = {
        "languages": course.languages,
        "front": f"chapters/{course.pages[0].name}.ipynb",
        "pages": [page.name for page in course.pages],
        "pyodide": f"{PYODIDE_CDN_URL}/{PYODIDE_MJS}",
        "packages": names,
        "wheels": wheels,
    }
    add_notices(folder / "lab/index.html", course, about)
    # Other pages read their settings from this one. From a file, its own redirection is refused.
    forward = 'location.replace("lab/index.html" + location.search);'
    (folder / "index.html").write_text(_starting_with(forward, folder / "index.html"), "utf-8")


def unpack_notebooks(bundle: Path, folder: Path) -> None:
    """Unpack the folders of a zip, and not the wheel and the steps beside them."""
    with ZipFile(bundle) as archive:
        for member in archive.infolist():
            if member.filename.count("/") > 1:
                member.filename = member.filename.partition("/")[2]
                archive.extract(member, folder)


def _is_other_text(path: Path) -> bool:
    """Whether this is text that JupyterLite would damage, by reading it as plain UTF-8."""
    if not (path.is_file() and (guess_type(path)[0] or "text/").startswith("text/")):
        return False
    content = path.read_bytes()
    return content.decode("utf-8-sig", "replace").encode() != content


def write_listings(files: Path, folder: Path) -> None:
    """List each folder as Jupyter's contents API would, which JupyterLite reads in its place."""
    now = datetime.now(UTC).isoformat(timespec="seconds")

    def model(path: Path) -> dict[str, Any]:
        kind = "directory" if path.is_dir() else "notebook" if path.suffix == ".ipynb" else "file"
        return {
            "name": path.name,
            "path": path.relative_to(files).as_posix(),
            "type": kind,
            "mimetype": "application/octet-stream" if _is_other_text(path) else guess_type(path)[0],
            "size": None if path.is_dir() else path.stat().st_size,
            "created": now,
            "last_modified": now,
            "writable": True,
        }

    for parent in [files, *filter(Path.is_dir, files.rglob("*"))]:
        listing = json.dumps({"content": [model(path) for path in sorted(parent.iterdir())]})
        write_files(folder / parent.relative_to(files), {"all.json": listing})


def configure(folder: Path, names: list[str], wheels: list[str]) -> None:
    """Have the kernel load every package as it starts, and ask no package index."""
    file = folder / "jupyter-lite.json"
    config = json.loads(file.read_bytes())
    settings = config["jupyter-config-data"]
    settings |= SETTINGS
    # Python gets a file of an unknown type byte for byte.
    suffixes = {path.suffix for path in folder.glob("files/**/*") if _is_other_text(path)}
    types = settings["fileTypes"].items()
    settings["fileTypes"] = {k: v for k, v in types if suffixes.isdisjoint(v["extensions"])}
    settings["litePluginSettings"][PYODIDE_KERNEL_PLUGIN_ID] |= {
        "disablePyPIFallback": True,
        "loadPyodideOptions": {"packages": [*names, *(FROM_WORKER + path for path in wheels)]},
    }
    file.write_text(json.dumps(config, indent=2), "utf-8")


def add_notices(page: Path, course: Course, about: dict[str, Any]) -> None:
    """Put the bar of notices in JupyterLab's page. Its script starts JupyterLab when ready."""
    head = '<link rel="stylesheet" href="../course/notices.css">'
    body = [
        *(notices(course, language) for language in course.languages),
        f'<script id="bvm-about" type="application/json">{json.dumps(about)}</script>',
        '<script src="../course/notices.js"></script>',
    ]
    text = _starting_with("", page).replace("</head>", f"{head}</head>")
    page.write_text(text.replace("</body>", "\n".join([*body, "</body>"])), "utf-8")


def _starting_with(script: str, page: Path) -> str:
    text, count = START.subn(script, page.read_text("utf-8"))
    if count != 1:
        raise ValueError("This JupyterLite starts in another way. Install requirements.txt again.")
    return text
