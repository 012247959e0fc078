"""A pipeline as a function in SQL."""

from __future__ import annotations

from textcleanse.errors import ConfigError, brief
from textcleanse.libraries.base import Session
from textcleanse.libraries.registry import adapter
from textcleanse.pipeline.base import BasePipeline


def register(pipeline: BasePipeline, name: str, session: object) -> None:
    """Make `pipeline` the SQL function `name` in a DuckDB connection or a Spark session."""
    if not isinstance(pipeline, BasePipeline):
        raise ConfigError(f"a SQL function is made of a pipeline, not {brief(pipeline)}; call a recipe on the table")
    library = adapter(session, Session)
    if not library:
        raise ConfigError(f"a function is registered in a DuckDB connection or a Spark session, not {brief(session)}")
    library.register(session, name, pipeline)
