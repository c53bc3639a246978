"""Stands in, inside Pyodide, for the compiled packages that only its own distribution has.

Their modules import, and hold classes that do nothing. What a test needs of them is computed by
the test's own Python: see `remote`.
"""

import pickle
import sys
from base64 import b64decode, b64encode
from importlib.machinery import ModuleSpec
from types import ModuleType

ADDRESS = "/PATH"


def remote(module, name):
    """The function of this name in the test's own Python."""

    def call(*arguments, **options):
        from js import XMLHttpRequest

        request = XMLHttpRequest.new()
        request.open("POST", ADDRESS, False)
        request.send(b64encode(pickle.dumps((module, name, arguments, options))).decode())
        return pickle.loads(b64decode(request.responseText))

    return call


class Inert(type):
    """A class that can be derived from, called and indexed, to no effect."""

    def __getattr__(cls, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return Inert(name, (), {})

    def __call__(cls, *_, **__):
        return cls

    def __getitem__(cls, _):
        return cls


class Module(ModuleType):
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        if self.__name__ in ("scipy.special", "scipy.integrate", "scipy.linalg"):
            return remote(self.__name__, name)
        if self.__name__ == "scipy":
            return __import__(f"scipy.{name}", fromlist=["*"])
        return Inert(name, (), {})


class Finder:
    def __init__(self, package):
        self.package = package

    def find_spec(self, name, *_):
        if name.startswith(f"{self.package}."):
            return ModuleSpec(name, self, is_package=True)

    def create_module(self, spec):
        return Module(spec.name)

    def exec_module(self, module):
        pass


def stand_in_for(package):
    sys.modules[package].__class__ = Module
    sys.meta_path.insert(0, Finder(package))
