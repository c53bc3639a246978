"""The packages that the kernel loads: Pyodide's own by name, and wheels of the rest.

The wheels are packed from what is installed, so they need no network and have the pinned versions.
"""

import re
from collections.abc import Iterable
from importlib.metadata import Distribution, PathDistribution, distribution
from pathlib import Path
from zipfile import Path as ZipPath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from wheel.wheelfile import WheelFile

# Pyodide's distribution has these, and loads what they need in their turn.
FROM_PYODIDE = {
    "contourpy", "ipython", "matplotlib", "numpy", "pandas", "pillow", "pyyaml", "scipy", "tqdm",
    "traitlets", "typing-extensions",
}  # fmt: skip
FRONT_ENDS = {"jupyterlab-widgets", "widgetsnbextension"}  # The application has them instead.
ENVIRONMENT = {"sys_platform": "emscripten", "platform_system": "Emscripten", "extra": ""}

UNUSED = re.compile(
    r"^\.\./|__pycache__|/(tests|labextension|nbextension)/"
    r"|^babel/locale-data/(?!(root|en|en_US|en_US_POSIX|nl|nl_NL)\.dat)"  # 30 MB of other languages
    r"|\.dist-info/(RECORD|WHEEL|INSTALLER|REQUESTED|direct_url\.json)$"
    r"|__mypyc\."
)
COMPILED = re.compile(r"(\.[^./]+)?\.(so|pyd)$")
PURE = "Wheel-Version: 1.0\nGenerator: booktools\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def requirements(package: Distribution) -> list[Requirement]:
    """All that `package` needs in the browser, down to the packages that Pyodide has."""
    found = []
    for each in map(Requirement, package.requires or ()):
        each.name = canonicalize_name(each.name)
        if each.name not in FRONT_ENDS and (not each.marker or each.marker.evaluate(ENVIRONMENT)):
            found.append(each)
            if each.name not in FROM_PYODIDE:
                found += requirements(distribution(each.name))
    return found


def needed_by(wheel: Path) -> list[Requirement]:
    """The `requirements` of a wheel."""
    (about,) = (path for path in ZipPath(wheel).iterdir() if path.name.endswith(".dist-info"))
    return requirements(PathDistribution(about))


def pack_wheel(folder: Path, name: str) -> Path:
    """Write an installed package as a pure wheel, without the modules compiled for speed."""
    package = distribution(name)
    files = {str(file): file for file in package.files or () if not UNUSED.search(str(file))}
    for path in list(filter(COMPILED.search, files)):
        if COMPILED.sub(".py", path) not in files:
            raise ValueError(
                f"{name} has compiled code, which cannot run in a browser. If Pyodide has the "
                "package, add it to FROM_PYODIDE in booktools/lite/packages.py. If not, write "
                "`run_in_browser: false` under `course:` in _config.yml."
            )
        del files[path]
    about = next(path for path in files if path.endswith(".dist-info/METADATA")).partition("/")[0]
    target = folder / f"{about.removesuffix('.dist-info')}-py3-none-any.whl"
    with WheelFile(target, "w") as archive:
        for path, file in files.items():
            archive.writestr(path, file.read_binary())
        archive.writestr(f"{about}/WHEEL", PURE)
    return target


def pack_wheels(folder: Path, names: Iterable[str]) -> None:
    """Write a wheel of each of these packages that Pyodide lacks."""
    folder.mkdir(parents=True)
    for name in sorted(set(names) - FROM_PYODIDE):
        pack_wheel(folder, name)
