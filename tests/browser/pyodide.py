"""Pyodide from local files: npm's runtime, and PyPI's wheels of the versions in its lock file."""

import base64
import hashlib
import json
import os
import pickle
import secrets
import shutil
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml
from jupyterlite_pyodide_kernel.constants import PYODIDE_CDN_URL, PYODIDE_LOCK, PYODIDE_VERSION
from packaging.utils import canonicalize_name, parse_wheel_filename
from wheel.wheelfile import WheelFile

from booktools.browser import is_outside
from booktools.lite.driver import QuietHandler
from booktools.lite.packages import FROM_PYODIDE, PURE
from bvmlib._render.frames import FrameRenderer
from bvmlib._render.stills import overview

# PyPI has no wheels of these for Pyodide, or not of its versions.
STAND_INS = {
    "scipy": "scipy", "matplotlib": "matplotlib", "pandas": "pandas", "pillow": "PIL",
    "contourpy": "contourpy", "pyyaml": None,
}  # fmt: skip
NUMPY = "2.6.0"  # PyPI has none for Pyodide that is as old as Pyodide's own.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bvm-pyodide"
REMOTE = f"/{secrets.token_hex(16)}"


def cached(name, write):
    """A folder that `write` fills once, and that is never seen half full."""
    folder = CACHE / f"{PYODIDE_VERSION}-{name}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=CACHE) as scratch:
            written = write(Path(scratch))
            if not folder.exists():
                written.rename(folder)
    return folder


def runtime():
    """The folder of npm's package."""

    def download(scratch):
        npm = shutil.which("npm") or pytest.skip("The test of the kernel needs npm, for Pyodide.")
        subprocess.run([npm, "pack", f"pyodide@{PYODIDE_VERSION}"], cwd=scratch, check=True)
        with tarfile.open(next(scratch.glob("*.tgz"))) as archive:
            archive.extractall(scratch, filter="data")
        return scratch / "package"

    return cached("runtime", download)


def lock_file():
    return json.loads((runtime() / PYODIDE_LOCK).read_bytes())


def wheels(lock):
    """PyPI's wheels of what the kernel and bvmlib take from Pyodide."""
    names = [*(FROM_PYODIDE - STAND_INS.keys()), "micropip", "jedi"]
    for name in names:
        names += set(map(canonicalize_name, lock["packages"][name]["depends"])) - set(names)
    pins = sorted(
        f"{n}=={NUMPY if n == 'numpy' else lock['packages'][n]['version']}" for n in names
    )

    def download(scratch):
        target = [
            f"--platform=pyemscripten_{lock['info']['abi_version']}_wasm32",
            f"--python-version={lock['info']['python']}",
        ]
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        subprocess.run([*pip, *target, "--dest=wheels", *pins], cwd=scratch, check=True)
        return scratch / "wheels"

    return list(cached(hashlib.sha256(repr(pins).encode()).hexdigest()[:8], download).iterdir())


def stand_in(folder, name, version):
    if module := STAND_INS[name]:
        code = Path(__file__).with_name("stand_in.py").read_text().replace("/PATH", REMOTE)
        files = {
            "stand_in.py": code,
            f"{module}/__init__.py": "import stand_in\nstand_in.stand_in_for(__name__)\n",
        }
    else:  # PyYAML does without its compiled part.
        sources = Path(yaml.__file__).parent.glob("*.py")
        files = {f"yaml/{path.name}": path.read_text("utf-8") for path in sources}
    about = f"{name}-{version}.dist-info"
    files[f"{about}/METADATA"] = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    files[f"{about}/WHEEL"] = PURE
    with WheelFile(path := folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for member, text in files.items():
            archive.writestr(member, text)
    return path


def write_distribution(folder):
    """Fill `folder` as Pyodide's own server is, as far as the notebooks need."""
    shutil.copytree(runtime(), folder, dirs_exist_ok=True)
    lock = lock_file()
    packages = lock["packages"]
    paths = [Path(shutil.copy(path, folder)) for path in wheels(lock)]
    paths += [stand_in(folder, name, packages[name]["version"]) for name in STAND_INS]
    for path in paths:
        name = parse_wheel_filename(path.name)[0]
        sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
        packages[name] |= {"file_name": path.name, "sha256": sha256}
        if name in STAND_INS:
            packages[name]["depends"] = []
    (folder / PYODIDE_LOCK).write_text(json.dumps(lock))
    return folder


class Network:
    """Answers a browser context's requests for Pyodide from `folder`, and aborts all others.

    Files whose name starts with one of `blocked` are out of reach.
    """

    def __init__(self, context, folder):
        self.folder, self.blocked = folder, ()
        self.for_pyodide, self.elsewhere = [], []
        self.held = None
        context.route(is_outside, self.answer)

    @contextmanager
    def holding(self):
        """Keep Python starting, by answering only afterwards."""
        self.held = []
        yield
        routes, self.held = self.held, None
        for route in routes:
            self.answer(route)

    def answer(self, route):
        if self.held is not None:
            return self.held.append(route)
        place, _, name = route.request.url.rpartition("/")
        if place != PYODIDE_CDN_URL:
            self.elsewhere.append(route.request.url)
            return route.abort()
        self.for_pyodide.append(name)
        if name.startswith(self.blocked) or not (self.folder / name).is_file():
            return route.abort()
        route.fulfill(path=self.folder / name, headers={"Access-Control-Allow-Origin": "*"})


class RemoteHandler(QuietHandler):
    """Also answers `stand_in.remote`, at an address that only this test's kernel knows."""

    def do_POST(self):
        if self.path != REMOTE:
            return self.send_error(404)
        body = self.rfile.read(int(self.headers["Content-Length"]))
        module, name, arguments, options = pickle.loads(base64.b64decode(body))
        result = getattr(import_module(module), name)(*arguments, **options)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(base64.b64encode(pickle.dumps(result)))


# A cell that hands the kernel's calls of matplotlib to this Python. All else is bvmlib's own.
DRAW_REMOTELY = """\
from types import SimpleNamespace
from stand_in import remote
from bvmlib._render import artists, frames, stills

artists.bounds = remote("bvmlib._render.artists", "bounds")
frames.draw_axes = remote("bvmlib._render.axes_svg", "draw_axes")
paths, still = remote("tests.browser.pyodide", "paths"), remote("tests.browser.pyodide", "still")
frames.Frames.paths = lambda self, histories=True: paths(self.scene, histories)
stills.overview = lambda scene: SimpleNamespace(to_base64=lambda dpi: still(scene))
"""


def paths(scene, histories):
    return FrameRenderer().render(scene).paths(histories)


def still(scene):
    return overview(scene).to_base64(dpi=100)
