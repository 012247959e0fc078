"""Which columns a join is on, and how each pair of them is cleansed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from textcleanse import ops
from textcleanse.batches import intake
from textcleanse.batches.base import Field, as_text
from textcleanse.batches.table import TableBatch
from textcleanse.errors import CleanseError, ConfigError
from textcleanse.libraries.base import How, JoinPlan, Values
from textcleanse.matching.groups import Groups, Texts, from_arrow, from_list, group_rows
from textcleanse.ops.options import Choice
from textcleanse.pipeline.base import BasePipeline
from textcleanse.pipeline.default import Pipeline

Keys = str | Sequence[str] | None
HOW = Choice("inner", "left", "full", "anti")

# A row's values in the key columns.
Key = tuple[str | None, ...]

JOIN_KEY = Pipeline([ops.JoinKey()])


def key_fields(on: Keys, left_on: Keys, right_on: Keys) -> tuple[list[str], list[str]]:
    if (on is None) == (left_on is None) or (left_on is None) != (right_on is None):
        raise ConfigError("a join needs either on, or both left_on and right_on")
    left, right = (
        [str(keys)] if isinstance(keys, str | int) else list(map(str, keys or ()))
        for keys in ((on, on) if on is not None else (left_on, right_on))
    )
    if not left or len(left) != len(right):
        raise ConfigError(
            f"a join needs as many keys on the left as on the right, and at least one; not {len(left)} and {len(right)}"
        )
    return left, right


def key_pipeline(key: BasePipeline | Sequence[Any]) -> Pipeline:
    """An empty key becomes null."""
    key = key if isinstance(key, BasePipeline) else Pipeline(key)
    return Pipeline([*key.operations, "null_if"], max_length=key.max_length)


def plan_join(left: list[str], right: list[str], key_count: int, how: How) -> JoinPlan:
    taken = {*left, *right}
    renamed = {}
    for name in right:
        new = name
        while new in left or (new != name and new in taken):
            new += "_right"
        renamed[name] = new
        taken.add(new)
    prefix = "textcleanse_key"
    while any(name.lower().startswith(prefix) for name in taken):
        prefix += "_"
    return JoinPlan([f"{prefix}{number}" for number in range(key_count)], how, left, renamed)


class KeyColumns:
    """One side's keys in memory, as they were typed and as they are cleansed."""

    def __init__(self, table: Any, typed: Sequence[str], cleansed: Sequence[str]) -> None:
        self._batch = intake.in_memory(table)
        self.size = self._batch.size
        self._typed = self._batch.fetch(typed)
        self._cleansed = self._batch.fetch(cleansed)

    def typed(self, rows: Sequence[int]) -> list[Key]:
        return list(zip(*(texts(self._batch, field, rows) for field in self._typed), strict=True))

    def keys(self, rows: Sequence[int]) -> list[Key]:
        return list(zip(*(texts(self._batch, field, rows) for field in self._cleansed), strict=True))

    @cached_property
    def by_key(self) -> Groups:
        return self._group(self._cleansed)

    @cached_property
    def by_spelling(self) -> Groups:
        return self._group(self._typed)

    def _group(self, fields: list[Field]) -> Groups:
        return group_rows([text_column(self._batch, field) for field in fields])


def _spelt(batch: TableBatch, field: Field) -> Values:
    text, failures = batch.cleanse(field, as_text(), 0)
    if failures:
        raise CleanseError("a key must be text, a number or a date", field.name, failures[0][0])
    return text


def texts(batch: TableBatch, field: Field, rows: Sequence[int]) -> list[str | None]:
    """A key column's values in these rows, which are in order."""
    found: list[str | None] = as_text()(batch.library.items(_spelt(batch, field), rows))
    return found


def text_column(batch: TableBatch, field: Field) -> Texts:
    """A whole key column."""
    if batch.kind(field) == "text" and (column := from_arrow(batch.arrow(field))) is not None:
        return column
    text = _spelt(batch, field)
    column = from_arrow(batch.library.arrow(text))
    return from_list(as_text()(batch.library.items(text, range(batch.size)))) if column is None else column
