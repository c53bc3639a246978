"""The wheels that are packed from the installed packages."""

import subprocess
import sys
from importlib.metadata import distribution
from zipfile import ZipFile

import pytest

from booktools.lite.packages import pack_wheel, requirements


def test_requirements_go_down_to_what_pyodide_has():
    names = {each.name for each in requirements(distribution("anywidget"))}
    assert names == {"ipywidgets", "comm", "ipython", "traitlets", "psygnal", "typing-extensions"}


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("psygnal", "from psygnal import Signal"),
        ("babel", "from bvmlib.messages import catalogue; assert catalogue('nl')"),
    ],
)
def test_wheel_is_small_and_works_without_what_was_left_out(tmp_path, name, use):
    wheel = pack_wheel(tmp_path, name)
    assert wheel.stat().st_size < 1e6
    with ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    assert list(tmp_path.rglob("*.so")) == []
    code = f"import sys; sys.path.insert(0, sys.argv[1]); {use}; print(sys.modules[{name!r}])"
    assert str(tmp_path) in subprocess.check_output([sys.executable, "-c", code, tmp_path]).decode()


def test_compiled_package_is_refused_with_the_way_out(tmp_path):
    with pytest.raises(ValueError, match="kiwisolver has compiled code.*FROM_PYODIDE"):
        pack_wheel(tmp_path, "kiwisolver")
