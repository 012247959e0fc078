"""Spark: Columns, DataFrames and sessions. Each batch is one of pyarrow."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from inspect import signature

import pyarrow as pa
from pyspark import sql
from pyspark.sql import functions
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_schema
from pyspark.sql.types import StructField, StructType

from textcleanse.libraries.base import Cleanser, Joinable, JoinPlan, Lazy, LazyColumn, Part, Session, Work
from textcleanse.libraries.pyarrow import AsText
from textcleanse.libraries.tasks import Task


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _arrow_schema(schema: StructType) -> pa.Schema:
    # Spark 4.1 assumes UTC; later versions must be told.
    zone = {"timezone": "UTC"} if "timezone" in signature(to_arrow_schema).parameters else {}
    return to_arrow_schema(schema, **zone)


def _plain_names(count: int) -> list[str]:
    """Spark looks up a batch's columns by name, which fails on a dot and on a name that is there twice."""
    return [f"c{position}" for position in range(count)]


def _function(pipeline: Cleanser) -> Callable[[sql.Column], sql.Column]:
    task = Task(AsText(pipeline))
    return functions.arrow_udf(lambda values: task(values), "string")  # type: ignore[no-any-return]


class Columns(LazyColumn):
    def apply(self, values: sql.Column, pipeline: Cleanser) -> sql.Column:
        return _function(pipeline)(values)


class DataFrames(Lazy, Joinable):
    def head(self, table: sql.DataFrame, count: int) -> pa.Table:
        if not count:
            return _arrow_schema(table.schema).empty_table()
        return self.collect(table.limit(count), None)

    def collect(self, table: sql.DataFrame, names: Sequence[str] | None) -> pa.Table:
        return (table if names is None else table.select(*map(_quoted, names))).toArrow()

    def map(self, table: sql.DataFrame, work: Work, connection: object) -> sql.DataFrame:
        def field(name: str, part: Part) -> StructField:
            if part.values is not None:
                return StructField(name, from_arrow_type(part.values.type, prefer_timestamp_ntz=True))
            old = table.schema[part.source]
            return StructField(name, old.dataType, old.nullable, old.metadata)

        given_names = table.columns
        schema = StructType(list(map(field, _plain_names(len(work.parts)), work.parts)))
        # Spark takes the types that it would have sent, and a number that becomes text comes back as large_string.
        wanted = _arrow_schema(schema)
        written = [position for position, part in enumerate(work.parts) if part.values is not None]
        task = Task(work.run)

        def cleanse(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                arrays = task(batch.rename_columns(given_names)).columns
                for position in written:
                    arrays[position] = arrays[position].cast(wanted.types[position])
                yield pa.RecordBatch.from_arrays(arrays, wanted.names)

        cleansed = table.toDF(*_plain_names(len(given_names))).mapInArrow(cleanse, schema)
        return cleansed.toDF(*(part.name for part in work.parts))

    def join(self, left: sql.DataFrame, right: sql.DataFrame, plan: JoinPlan) -> sql.DataFrame:
        right = right.toDF(*(plan.right.get(name, name) for name in right.columns))
        if plan.first_only:
            key = plan.keys[0]
            row = f"{key}_row"
            is_first = functions.row_number().over(sql.Window.partitionBy(*plan.keys).orderBy(row)) == 1
            right = right.withColumn(row, functions.monotonically_increasing_id())
            right = right.withColumn(key, functions.when(is_first, functions.col(key))).drop(row)
        return left.join(right, plan.keys, "left_anti" if plan.how == "anti" else plan.how).drop(*plan.keys)


class Sessions(Session):
    def register(self, session: sql.SparkSession, name: str, pipeline: Cleanser) -> None:
        session.udf.register(name, _function(pipeline))


ADAPTERS = {sql.Column: Columns(), sql.DataFrame: DataFrames(), sql.SparkSession: Sessions()}
