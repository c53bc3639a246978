"""Imports run one way, between the parts of bvmlib and inside each of them."""

import ast
import graphlib
from pathlib import Path

import pytest

# A part uses only the parts listed before it.
LAYERS = [
    "messages",
    "book",
    "results",
    "_numerics",
    "models",
    "bayes",
    "asymptotics",
    "studies",
    "joint",
    "draws",
    "datasets",
    "_render",
    "plot",
    "explore",
    "checks",
]
ROOT = Path(__file__).parents[1]
PACKAGES = ["bvmlib", "bvmcourse", "booktools"]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
}


def imports(module):
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module}.{alias.name}"
                yield name if name in MODULES else node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def part_of(module):
    return ".".join(module.split(".")[:2])


def test_every_part_is_listed():
    parts = {part_of(module) for module in MODULES if module.startswith("bvmlib.")}
    assert parts == {f"bvmlib.{layer}" for layer in LAYERS}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    allowed = {f"bvmlib.{each}" for each in LAYERS[: LAYERS.index(layer) + 1]}
    if layer == LAYERS[-1]:
        allowed.add("bvmlib")  # the last may use the public names, as students do
    for module in (module for module in MODULES if part_of(module) == f"bvmlib.{layer}"):
        ours = {part_of(name) for name in imports(module) if name.split(".")[0] in PACKAGES}
        assert ours <= allowed, module


def test_no_import_cycle():
    graph = {module: set(imports(module)) - {module} for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) >= len(MODULES)


def test_no_part_uses_the_private_names_of_another():
    def defined(node):
        if isinstance(node, ast.FunctionDef):
            return node.name
        stored = isinstance(getattr(node, "ctx", None), ast.Store)
        return getattr(node, "attr", getattr(node, "id", None)) if stored else None

    owners = {}
    for module, tree in MODULES.items():
        for name in filter(None, map(defined, ast.walk(tree))):
            owners.setdefault(name, set()).add(part_of(module))
    foreign = [
        (module, node.attr)
        for module, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
        and node.attr.startswith("_")
        and not node.attr.endswith("_")
        and ast.unparse(node.value) not in ("self", "super()")
        and part_of(module) not in owners.get(node.attr, {part_of(module)})
    ]
    assert foreign == []
