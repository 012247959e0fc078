"""DuckDB relations. A recipe becomes one Arrow function of the columns that it touches."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from inspect import Parameter, Signature
from typing import Any

import duckdb
import pyarrow as pa

from textcleanse.batches.table import TableBatch
from textcleanse.columns.lazy import AsText, Task
from textcleanse.engines.base import LazyEngine, Rules
from textcleanse.errors import CleanseError, ConfigError
from textcleanse.tables.base import JoinPlan


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _create(connection: Any, name: str, function: Any, parameters: list[Any], result: Any) -> None:
    # DuckDB counts a function's parameters by its signature.
    function.__signature__ = Signature(
        [Parameter(f"_{at}", Parameter.POSITIONAL_ONLY) for at in range(len(parameters))]
    )
    connection.create_function(name, function, parameters, result, type="arrow", null_handling="special")


class DuckDB(LazyEngine):
    def head(self, table: Any, count: int) -> Any:
        return table.limit(count).to_arrow_table()

    def collect(self, table: Any, names: Sequence[str]) -> Any:
        return table.project(", ".join(map(_quoted, dict.fromkeys(names)))).to_arrow_table()

    def map(self, table: Any, rules: Rules, dry_run: TableBatch, connection: Any) -> Any:
        connection, parts = connection or duckdb.default_connection(), dry_run.parts()
        # With nothing to read, it still needs a column to count the rows by.
        read = sorted(position for position in dry_run.touched if position is not None) or [0]
        names, written = [table.columns[at] for at in read], [part for part in parts if part.values is not None]
        if not written:
            return table.project(", ".join(_quoted(part.name) for part in parts))
        empty = pa.table([part.values for part in written], names=[f"_{at}" for at in range(len(written))])
        types, name = connection.from_arrow(empty).types, f"textcleanse_{os.urandom(8).hex()}"

        # DuckDB hands over 2,048 rows a call, on which a batch's set-up is a third of the time.
        is_simple = rules.steps and len(rules.steps) == 1 and rules.steps[0][0] in table.columns
        only_pipeline = Task(rules.steps[0][2]) if rules.steps and is_simple and len(read) == 1 else None

        task = Task(rules.on_table)

        def function(*columns: Any) -> Any:
            if only_pipeline:
                # A failure is left to the rule, which words it.
                with suppress(CleanseError):
                    return only_pipeline(columns[0].chunk(0) if columns[0].num_chunks == 1 else columns[0])
            result = task(pa.Table.from_arrays(columns, names))
            arrays = [result.column(part.name) for part in written]
            return (
                arrays[0]
                if len(arrays) == 1
                else pa.StructArray.from_arrays([a.combine_chunks() for a in arrays], empty.column_names)
            )

        returned = (
            types[0] if len(types) == 1 else duckdb.struct_type(dict(zip(empty.column_names, types, strict=True)))
        )
        _create(connection, name, function, [table.types[at] for at in read], returned)
        sources = {part.name: name if len(written) == 1 else f"{name}._{at}" for at, part in enumerate(written)}
        try:
            with_results = table.project(f"*, {name}({', '.join(map(_quoted, names))}) AS {name}")
        except duckdb.CatalogException:
            connection.remove_function(name)
            raise ConfigError(
                "the relation belongs to another DuckDB connection; pass that one as connection="
            ) from None
        return with_results.project(
            ", ".join(f"{sources.get(part.name, _quoted(part.name))} AS {_quoted(part.name)}" for part in parts)
        )

    def join(self, left: Any, right: Any, plan: JoinPlan) -> Any:
        condition = " AND ".join(f"l.{_quoted(key)} = r.{_quoted(key)}" for key in plan.keys)
        if plan.first_only:
            row, rank = (_quoted(f"{plan.keys[0]} {name}") for name in ("row", "rank"))
            window = f"PARTITION BY {', '.join(map(_quoted, plan.keys))} ORDER BY {row}"
            right = right.project(f"*, row_number() OVER () AS {row}")
            right = right.project(f"*, row_number() OVER ({window}) AS {rank}")
            left = left.project(f"*, 1 AS {rank}")
            condition += f" AND l.{rank} = r.{rank}"
        joined = left.set_alias("l").join(right.set_alias("r"), condition, "outer" if plan.how == "full" else plan.how)
        kept = [f"l.{_quoted(name)}" for name in plan.left]
        kept += [f"r.{_quoted(name)} AS {_quoted(new)}" for name, new in plan.right.items() if plan.how != "anti"]
        return joined.project(", ".join(kept))

    def register(self, pipeline: Any, name: str, session: Any) -> None:
        task = Task(AsText(pipeline))
        _create(session, name, lambda values: task(values), ["VARCHAR"], "VARCHAR")


ENGINE = DuckDB()
