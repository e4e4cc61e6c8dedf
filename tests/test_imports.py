"""Imports run one way."""

import ast
import graphlib
import subprocess
import sys

import pytest

from regression_utils.locations import PACKAGE

# A part may import only those on its own line or below it.
LAYERS = [
    {"__main__", "cli", "cli_study"},
    {"publish"},
    {"findings"},
    {"plots", "prose"},
    {"plant", "datasets"},
    {"models", "validation"},
    {"linalg"},
    {"conventions", "locations"},
]
DISPLAY_LIBRARIES = {"matplotlib", "IPython", "nbformat", "papermill", "nbconvert"}


def module_name(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                member = f"{node.module}.{alias.name}"
                yield member if member in FILES else node.module


def layer(module):
    return next(n for n, parts in enumerate(LAYERS) if module.split(".")[1] in parts)


FILES = {module_name(path): path for path in PACKAGE.rglob("*.py")}
del FILES["regression_utils"]  # Its lazy exports reach every layer.
IMPORTS = {name: set(imported(path)) for name, path in FILES.items()}


def test_no_module_imports_a_higher_layer():
    upward = [
        (name, other)
        for name, others in IMPORTS.items()
        for other in others & FILES.keys()
        if layer(other) < layer(name)
    ]
    assert not upward


def test_no_modules_import_each_other():
    order = graphlib.TopologicalSorter(IMPORTS).static_order()  # Raises on a cycle.
    assert set(order) >= FILES.keys()


def test_numerical_code_imports_nothing_for_display():
    for name, others in IMPORTS.items():
        if layer(name) > layer("regression_utils.plots"):
            assert not {other.split(".")[0] for other in others} & DISPLAY_LIBRARIES, (
                name
            )


@pytest.mark.parametrize("module", ["regression_utils", "regression_utils.cli"])
def test_starting_up_loads_no_heavy_library(module):
    code = f"import sys, {module}; sys.exit('numpy' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code]) == 0
