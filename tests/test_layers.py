"""Imports point one way."""

import ast
from pathlib import Path

import textcleanse

PACKAGE = Path(textcleanse.__file__).parent
# A module may import from its own package, and from those on earlier lines.
LAYERS = """
_native errors rows
extras options
entries id_format operation
ops display
columns explanation
base_pipeline
pure
pipeline
tables
batches ids
formats engines
dictionary
recipe
joins
files
reports
cli
__init__ __main__
"""
RANK = {name: rank for rank, line in enumerate(LAYERS.split("\n")) for name in line.split()}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module == "textcleanse":
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("textcleanse."):
            yield node.module.split(".")[1]


def test_no_module_imports_from_a_layer_above_it():
    owners = {path: path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")}
    upward = {
        (own, name)
        for path, own in owners.items()
        for name in imported(path)
        if name != own and RANK[name] >= RANK[own]
    }
    assert len(owners) > 50 and not upward
