"""Spark DataFrames."""

from __future__ import annotations

from collections.abc import Sequence
from inspect import signature
from typing import Any

import pyarrow as pa
from pyspark.sql import Window, functions
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_schema
from pyspark.sql.types import StructField, StructType

from textcleanse.batches.table import TableBatch
from textcleanse.columns.lazy import Task, spark_function
from textcleanse.engines.base import LazyEngine, Rules
from textcleanse.tables.base import JoinPlan


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _arrow_schema(schema: Any) -> Any:
    # Spark 4.1 assumes UTC; later versions must be told.
    zone = {"timezone": "UTC"} if "timezone" in signature(to_arrow_schema).parameters else {}
    return to_arrow_schema(schema, **zone)


class Spark(LazyEngine):
    def head(self, table: Any, count: int) -> Any:
        return table.limit(count).toArrow() if count else _arrow_schema(table.schema).empty_table()

    def collect(self, table: Any, names: Sequence[str]) -> Any:
        return table.select(*map(_quoted, dict.fromkeys(names))).toArrow()

    def map(self, table: Any, rules: Rules, dry_run: TableBatch, connection: Any) -> Any:
        fields = [
            table.schema[source or 0]
            if values is None
            else StructField(name, from_arrow_type(values.type, prefer_timestamp_ntz=True))
            for name, source, values in dry_run.parts()
        ]
        # Spark takes the types that it would have sent, and a number spelt as text comes back as large_string.
        wanted = _arrow_schema(StructType(fields)).types
        task = Task(rules.on_table)
        changed = [part.values is not None for part in dry_run.parts()]

        def function(batches: Any) -> Any:
            for result in map(task, batches):
                arrays = [
                    a.cast(kind) if is_new else a
                    for a, kind, is_new in zip(result.columns, wanted, changed, strict=True)
                ]
                yield pa.RecordBatch.from_arrays(arrays, result.schema.names)

        return table.mapInArrow(function, StructType(fields))

    def join(self, left: Any, right: Any, plan: JoinPlan) -> Any:
        right = right.toDF(*(plan.right.get(name, name) for name in right.columns))
        if plan.first_only:
            row = f"{plan.keys[0]}_row"
            is_first = functions.row_number().over(Window.partitionBy(*plan.keys).orderBy(row)) == 1
            right = right.withColumn(row, functions.monotonically_increasing_id())
            right = right.withColumn(plan.keys[0], functions.when(is_first, functions.col(plan.keys[0]))).drop(row)
        return left.join(right, plan.keys, "left_anti" if plan.how == "anti" else plan.how).drop(*plan.keys)

    def register(self, pipeline: Any, name: str, session: Any) -> None:
        session.udf.register(name, spark_function(pipeline))


ENGINE = Spark()
