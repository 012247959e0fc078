"""Tables that are lazy or spread over machines. Each engine maps the in-memory code over its own batches."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any

from textcleanse.engines.base import LazyEngine
from textcleanse.errors import ConfigError, brief

_TABLE_CLASSES = {
    "polars": ("polars", "LazyFrame"),
    "duckdb": ("duckdb", "DuckDBPyRelation"),
    "dask": ("dask.dataframe", "DataFrame"),
    "spark": ("pyspark.sql", "DataFrame"),
    "reader": ("pyarrow", "RecordBatchReader"),
}
_SESSION_CLASSES = {"duckdb": ("duckdb", "DuckDBPyConnection"), "spark": ("pyspark.sql", "SparkSession")}


def _find(classes: dict[str, tuple[str, str]], value: object) -> LazyEngine | None:
    for name, (module, cls) in classes.items():
        if (library := sys.modules.get(module)) and isinstance(value, getattr(library, cls)):
            engine: LazyEngine = import_module(f"textcleanse.engines.{name}").ENGINE
            return engine
    return None


def for_table(table: object) -> LazyEngine | None:
    return _find(_TABLE_CLASSES, table)


def register(pipeline: Any, name: str, session: Any) -> None:
    """Make `pipeline` the SQL function `name` in a DuckDB connection or a Spark session."""
    if not (engine := _find(_SESSION_CLASSES, session)):
        raise ConfigError(f"a function is registered in a DuckDB connection or a Spark session, not {brief(session)}")
    engine.register(pipeline, name, session)
