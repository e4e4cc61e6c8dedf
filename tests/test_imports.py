"""Imports run one way."""

import ast
import graphlib
import subprocess
import sys

import pytest

from regression_utils.locations import PACKAGE

# A part may import itself and the parts on the lines below its own.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"publish"},
    {"plant.report"},
    {"plots"},
    {"prose"},
    {"datasets"},
    {"plant.study"},
    {"plant", "sources"},
    {"models", "validation"},
    {"linalg"},
    {"conventions", "locations"},
]
# A Study shows itself and writes its report, importing the report only when asked.
LAZY = ("plant.study", "plant.report")
DISPLAY_LIBRARIES = {"matplotlib", "IPython", "nbformat", "papermill", "nbconvert"}


def module_name(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def part(module):
    """Return the longest name in LAYERS that holds a module, or None."""
    holders = (
        name
        for names in LAYERS
        for name in names
        if f"{module}.".startswith(f"regression_utils.{name}.")
    )
    return max(holders, key=len, default=None)


def layer(module):
    assert part(module), f"{module} has no place in LAYERS"
    return next(n for n, names in enumerate(LAYERS) if part(module) in names)


def named_modules(node):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            member = f"{node.module}.{alias.name}"
            yield member if member in FILES else node.module


def imported(module):
    tree = ast.parse(FILES[module].read_text("utf-8"))
    return {
        other
        for node in ast.walk(tree)
        for other in named_modules(node)
        if node in tree.body or (part(module), part(other)) != LAZY
    }


FILES = {module_name(path): path for path in PACKAGE.rglob("*.py")}
del FILES["regression_utils"]  # Its lazy exports reach every layer.
IMPORTS = {name: imported(name) for name in FILES}


def test_a_part_imports_only_itself_and_lower_layers():
    faults = [
        (name, other)
        for name, others in IMPORTS.items()
        for other in others & FILES.keys()
        if part(other) != part(name) and layer(other) <= layer(name)
    ]
    assert not faults


def test_no_modules_import_each_other():
    order = graphlib.TopologicalSorter(IMPORTS).static_order()  # Raises on a cycle.
    assert set(order) >= FILES.keys()


def test_numerical_code_imports_nothing_for_display():
    for name, others in IMPORTS.items():
        if layer(name) > layer("regression_utils.prose"):
            assert not {other.split(".")[0] for other in others} & DISPLAY_LIBRARIES, (
                name
            )


@pytest.mark.parametrize("module", ["regression_utils", "regression_utils.cli"])
def test_starting_up_loads_no_heavy_library(module):
    code = f"import sys, {module}; sys.exit('numpy' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code]) == 0


def test_the_censored_fit_loads_no_slow_library():
    code = (
        "import sys, regression_utils.linalg.censored;"
        "sys.exit(bool({'sklearn', 'scipy.stats', 'pandas'} & sys.modules.keys()))"
    )
    assert subprocess.call([sys.executable, "-c", code]) == 0
