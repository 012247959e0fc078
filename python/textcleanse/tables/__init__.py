"""One small adapter for each library's tables. Each library does its own work on its own columns."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from textcleanse.errors import ConfigError, brief
from textcleanse.tables.base import Kind, Library, Lists

__all__ = ["Kind", "Library", "as_table", "library_of"]

_TABLE_CLASSES = {"polars": ("DataFrame",), "pandas": ("DataFrame",), "pyarrow": ("Table", "RecordBatch")}


def library_of(table: object) -> Library | None:
    """The adapter for a table that is in memory."""
    for name, classes in _TABLE_CLASSES.items():
        if (module := sys.modules.get(name)) and isinstance(table, tuple(getattr(module, cls) for cls in classes)):
            library: Library = import_module(f"textcleanse.tables.{name}").LIBRARY
            return library
    return None


def as_table(data: Any, what: str) -> tuple[Library, Any]:
    """A table to read by column, from a table, a list of mappings or a mapping of lists."""
    if library := library_of(data):
        return library, data
    if isinstance(data, list | tuple) and all(issubclass(kind, Mapping) for kind in set(map(type, data))):
        return Lists(), Lists.of(data)
    if isinstance(data, Mapping) and all(isinstance(values, list) for values in data.values()):
        return Lists(), dict(data)
    raise ConfigError(f"{what} takes a pandas, Polars or pyarrow table or a list of mappings, not {brief(data)}")
