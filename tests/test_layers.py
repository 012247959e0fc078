"""Imports point one way."""

import ast
from pathlib import Path

import textcleanse

PACKAGE = Path(textcleanse.__file__).parent
# A module may import from the parts on earlier lines. It belongs to the longest of these names that it starts with.
LAYERS = """
_native errors rows
settings extras
reasons
ops display libraries
pipeline.base pipeline.estimator pipeline.calling pipeline.explanation
pure
pipeline
batches
ids formats
dictionary
recipe
matching
files
reports
cli
__init__ __main__
"""
RANK = {name: rank for rank, line in enumerate(LAYERS.split("\n")) for name in line.split()}
MODULES = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
FRAME_LIBRARIES = {"numpy", "pandas", "polars", "duckdb", "dask", "pyspark"}


def part_of(module):
    return max((name for name in RANK if f"{module}.".startswith(f"{name}.")), key=len)


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_module_imports_from_a_layer_above_it():
    upward = set()
    for module, path in MODULES.items():
        own = part_of(module)
        for name in imported(path):
            if not name.startswith("textcleanse."):
                continue
            other = part_of(name.removeprefix("textcleanse."))
            is_same_folder = other.split(".")[0] == own.split(".")[0]
            if RANK[other] > RANK[own] or (RANK[other] == RANK[own] and not is_same_folder):
                upward.add((module, name))
    # An operation may name its dictionary by a path, and reading a file needs all that is below `dictionary`.
    assert len(MODULES) > 50 and upward == {("ops.entries", "textcleanse.dictionary.Dictionary")}


def test_only_adapters_import_a_frame_library():
    users = {name for name, path in MODULES.items() if FRAME_LIBRARIES & {one.split(".")[0] for one in imported(path)}}
    assert {name.split(".")[0] for name in users} == {"libraries"}


def test_an_init_defines_nothing():
    inits = [path for name, path in MODULES.items() if name.endswith(".__init__")]
    nodes = [node for path in inits for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    assert inits and not any(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in nodes)
