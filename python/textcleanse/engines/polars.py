"""Polars LazyFrames."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import polars as pl

from textcleanse.batches.table import TableBatch
from textcleanse.columns.lazy import Task
from textcleanse.engines.base import LazyEngine, Rules
from textcleanse.tables.base import JoinPlan
from textcleanse.tables.polars import LIBRARY


class Polars(LazyEngine):
    def head(self, table: Any, count: int) -> Any:
        return table.head(count).collect() if count else pl.DataFrame(schema=table.collect_schema())

    def collect(self, table: Any, names: Sequence[str]) -> Any:
        return table.select(pl.selectors.by_name(*dict.fromkeys(names))).collect()

    def map(self, table: Any, rules: Rules, dry_run: TableBatch, connection: Any) -> Any:
        # A later filter or selection may be about the very columns that the recipe reads or writes.
        return table.map_batches(
            Task(rules.on_table),
            schema=dry_run.finish().schema,
            streamable=True,
            predicate_pushdown=False,
            projection_pushdown=False,
        )

    def join(self, left: Any, right: Any, plan: JoinPlan) -> Any:
        return LIBRARY.join(left, right, plan)


ENGINE = Polars()
