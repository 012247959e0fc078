"""Columns that are computed later, by an engine's own threads or workers."""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from textcleanse.errors import CleanseError


class Task:
    """A function on batches, as an engine runs it: on one thread, and built once in each worker.

    Building can mean a dictionary of a million entries, and an engine may unpickle a task for every partition.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._pickled, self._token = function, b"", os.urandom(16).hex()
        self.__name__ = "textcleanse"

    def __call__(self, *batch: Any) -> Any:
        native = sys.modules.get("textcleanse._native")
        was_alone = native and native.work_alone(True)
        try:
            return self._function(*batch)
        except CleanseError as error:
            # Where the batch stands in the whole is the engine's secret.
            raise error.moved(None) from None
        finally:
            if native:
                native.work_alone(was_alone)

    def __reduce__(self) -> tuple[Any, ...]:
        self._pickled = self._pickled or pickle.dumps(self._function)
        return _arrive, (self._token, self._pickled)

    def __dask_tokenize__(self) -> str:
        return self._token


@lru_cache(maxsize=8)
def _arrive(token: str, pickled: bytes) -> Task:
    task = Task(pickle.loads(pickled))
    task._token, task._pickled = token, pickled
    return task


class AsText:
    """A pipeline for an engine that must be told the result's type before it knows the input's."""

    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline

    def __call__(self, values: Any) -> Any:
        import pyarrow as pa

        result = self._pipeline(values)
        if pa.types.is_nested(result.type):
            raise CleanseError(
                "this function gives text, not lists; to cleanse a column of lists, use tc.cleanse on the table"
            )
        return result if result.type == pa.string() else result.cast(pa.string())


def polars_expression(pipeline: Any, expression: Any) -> Any:
    if pipeline.max_length is None and not any(
        getattr(step, "missing", None) == "error" for step in pipeline.operations
    ):
        return expression.map_batches(Task(pipeline), is_elementwise=True)
    # Polars learns a function's type by calling it on made-up values, which must not fail. So one
    # function only reports a failure beside its results, and a second raises it.
    reported = expression.map_batches(Task(partial(_with_reason, pipeline)), is_elementwise=True)
    return reported.map_batches(_raise_or_unpack, is_elementwise=True)


def _with_reason(pipeline: Any, series: Any) -> Any:
    import polars as pl

    try:
        result, reason = pipeline(series), ""
    except CleanseError as error:
        result, reason = pipeline(series.clear()).clear(len(series)), error.reason
    return result.to_frame("result").with_columns(reason=pl.lit(reason)).to_struct(series.name)


def _raise_or_unpack(series: Any) -> Any:
    if reason := series.struct.field("reason").max():
        raise CleanseError(reason, series.name)
    return series.struct.field("result")


def spark_function(pipeline: Any) -> Any:
    from pyspark.sql.functions import arrow_udf

    task = Task(AsText(pipeline))
    return arrow_udf(lambda values: task(values), "string")


def spark_column(pipeline: Any, column: Any) -> Any:
    return spark_function(pipeline)(column)


def dask_series(pipeline: Any, series: Any) -> Any:
    return series.map_partitions(Task(pipeline), meta=pipeline(series._meta), enforce_metadata=False)
