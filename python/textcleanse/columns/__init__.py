"""Takes values out of whatever holds them, and puts results back in the same kind of thing.

A library is recognised among the modules already loaded, so none is imported for the purpose.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from importlib import import_module
from typing import Any, Protocol

from textcleanse.columns.base import ArrowColumn, Column, Engine, Failures, ListColumn
from textcleanse.errors import CleanseError, row_error

__all__ = ["Adapter", "ArrowColumn", "Column", "Engine", "Failures", "ListColumn", "adapter_for", "cleanse"]

_LIBRARY_CLASSES = {
    "polars": ("Series",),
    "pandas": ("Series", "Index", "Categorical"),
    "pyarrow": ("Array", "ChunkedArray"),
    "numpy": ("ndarray",),
}


# By the function of `lazy` that takes them.
_LAZY_CLASSES = {
    "polars_expression": ("polars", "Expr"),
    "spark_column": ("pyspark.sql", "Column"),
    "dask_series": ("dask.dataframe", "Series"),
}


class Adapter(Protocol):
    def take(self, values: Any) -> Column: ...

    def put(self, column: Column, like: Any) -> Any:
        """`column` in a container of the kind of `like`."""


class _Iterables:
    def take(self, values: Any) -> Column:
        return ListColumn(values if isinstance(values, list) else list(values))

    def put(self, column: Column, like: Any) -> Any:
        return tuple(column.data) if isinstance(like, tuple) else column.data


class _Producers:
    def take(self, values: Any) -> Column:
        return ArrowColumn(values)

    def put(self, column: Column, like: Any) -> Any:
        return column.data


class _OneValue:
    def take(self, values: Any) -> Column:
        return ListColumn([values])

    def put(self, column: Column, like: Any) -> Any:
        return column.data[0]


@lru_cache(maxsize=256)
def adapter_for(kind: type) -> Adapter:
    for name, classes in _LIBRARY_CLASSES.items():
        if (library := sys.modules.get(name)) and issubclass(kind, tuple(getattr(library, cls) for cls in classes)):
            adapter: Any = import_module(f"textcleanse.columns.{name}")
            return adapter  # type: ignore[no-any-return]
    if hasattr(kind, "columns"):
        raise CleanseError(f"a pipeline takes one column, not a whole {kind.__name__}")
    if hasattr(kind, "__arrow_c_stream__") or hasattr(kind, "__arrow_c_array__"):
        return _Producers()
    if issubclass(kind, Iterable) and not issubclass(kind, str | bytes | bytearray | memoryview | Mapping):
        return _Iterables()
    return _OneValue()


@lru_cache(maxsize=256)
def _route(kind: type) -> Callable[[Engine, Any], Any]:
    for name, (module, cls) in _LAZY_CLASSES.items():
        if (library := sys.modules.get(module)) and issubclass(kind, getattr(library, cls)):
            return getattr(import_module("textcleanse.columns.lazy"), name)  # type: ignore[no-any-return]
    return partial(_cleanse_now, adapter_for(kind))


def cleanse(engine: Engine, values: object) -> Any:
    """Cleanse anything that a pipeline can be called on."""
    return _route(type(values))(engine, values)  # type: ignore[arg-type]


def _cleanse_now(adapter: Adapter, engine: Engine, values: object) -> Any:
    try:
        result, failures = adapter.take(values).cleanse(engine)
        if failures:
            raise row_error(failures[0][1], failures[0][0])
    except CleanseError as error:
        name = getattr(values, "name", None)
        if isinstance(adapter, _OneValue):
            raise CleanseError(error.reason) from None
        raise CleanseError(error.reason, name if name and isinstance(name, str) else None, error.row) from None
    return adapter.put(result, values)
