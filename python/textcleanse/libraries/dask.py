"""Dask: Series, indexes and DataFrames. Each partition is one of pandas."""

from __future__ import annotations

from collections.abc import Sequence

import dask.dataframe as dd
import pandas as pd
from dask.dataframe.utils import clear_known_categories, has_known_categories

from textcleanse.libraries.base import Cleanser, Joinable, JoinPlan, Lazy, LazyColumn, Work
from textcleanse.libraries.pandas import merge, unmatch_repeats
from textcleanse.libraries.tasks import Task

# More rows than any partition has.
_PARTITION_ROWS = 1 << 40


def _has_unknown_categories(empty: pd.Series) -> bool:
    """Dask marks those by a made-up category, which a pipeline would turn into one that looks real."""
    return isinstance(empty.dtype, pd.CategoricalDtype) and not has_known_categories(empty)


class Columns(LazyColumn):
    def apply(self, values: dd.Series, pipeline: Cleanser) -> dd.Series:
        empty = pipeline(values._meta)
        if _has_unknown_categories(values._meta):
            empty = clear_known_categories(empty)
        # The divisions are values of the index, and say in which partition each is.
        is_index = isinstance(values, dd.Index)
        return values.map_partitions(Task(pipeline), meta=empty, enforce_metadata=False, clear_divisions=is_index)


class DataFrames(Lazy, Joinable):
    def head(self, table: dd.DataFrame, count: int) -> pd.DataFrame:
        heads: list[pd.DataFrame] = []
        for index in range(table.npartitions):
            missing = count - sum(map(len, heads))
            if missing <= 0:
                break
            heads.append(table.partitions[index].map_partitions(pd.DataFrame.head, missing).compute())
        return pd.concat(heads) if heads else table._meta

    def collect(self, table: dd.DataFrame, names: Sequence[str] | None) -> pd.DataFrame:
        labels = [label for label in table.columns if names is None or str(label) in names]
        return table[labels].compute()

    def map(self, table: dd.DataFrame, work: Work, connection: object) -> dd.DataFrame:
        empty = work.empty_result
        if any(_has_unknown_categories(table._meta.iloc[:, position]) for position in work.touched):
            columns = zip(empty.dtypes.items(), work.parts, strict=True)
            written = [label for (label, dtype), part in columns if dtype == "category" and part.values is not None]
            empty = clear_known_categories(empty, written, index=False)
        return table.map_partitions(Task(work.run), meta=empty, enforce_metadata=False)

    def join(self, left: dd.DataFrame, right: dd.DataFrame, plan: JoinPlan) -> dd.DataFrame:
        if plan.first_only:
            row = f"{plan.keys[0]}_row"
            right = right.astype(dict.fromkeys(plan.keys, "string"))
            numbered = right.map_partitions(_numbered, row, meta=right._meta.assign(**{row: 0}))
            right = numbered.shuffle(plan.keys).map_partitions(_firsts_only, row, plan.keys, meta=right._meta)
        return merge(left, right, plan)


def _numbered(partition: pd.DataFrame, row: str, partition_info: dict[str, int]) -> pd.DataFrame:
    first = partition_info["number"] * _PARTITION_ROWS
    return partition.assign(**{row: range(first, first + len(partition))})


def _firsts_only(partition: pd.DataFrame, row: str, keys: list[str]) -> pd.DataFrame:
    return unmatch_repeats(partition.sort_values(row).drop(columns=row), keys)


ADAPTERS = {dd.Series: Columns(), dd.DataFrame: DataFrames()}
