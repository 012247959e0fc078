"""Dask DataFrames."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pandas as pd

from textcleanse.batches.table import TableBatch
from textcleanse.columns.lazy import Task
from textcleanse.engines.base import LazyEngine, Rules
from textcleanse.tables.base import JoinPlan
from textcleanse.tables.pandas import merge, unmatch_repeats


def _numbered(partition: Any, row: str, partition_info: Any = None) -> Any:
    first = partition_info["number"] << 40
    return partition.assign(**{row: range(first, first + len(partition))})


def _firsts_only(partition: Any, row: str, keys: list[str]) -> Any:
    return unmatch_repeats(partition.sort_values(row).drop(columns=row), keys)


class Dask(LazyEngine):
    def head(self, table: Any, count: int) -> Any:
        parts = [table._meta]
        for index in range(table.npartitions):
            if (missing := count - sum(map(len, parts))) > 0:
                parts.append(table.partitions[index].map_partitions(pd.DataFrame.head, missing).compute())
        return pd.concat(parts[1:] or parts)

    def collect(self, table: Any, names: Sequence[str]) -> Any:
        return table[list(dict.fromkeys(names))].compute()

    def map(self, table: Any, rules: Rules, dry_run: TableBatch, connection: Any) -> Any:
        return table.map_partitions(Task(rules.on_table), meta=dry_run.finish(), enforce_metadata=False)

    def join(self, left: Any, right: Any, plan: JoinPlan) -> Any:
        if plan.first_only:
            row = f"{plan.keys[0]}_row"
            right = right.astype(dict.fromkeys(plan.keys, "string"))
            numbered = right.map_partitions(_numbered, row, meta=right._meta.assign(**{row: 0}))
            right = numbered.shuffle(plan.keys).map_partitions(_firsts_only, row, plan.keys, meta=right._meta)
        return merge(left, right, plan)


ENGINE = Dask()
