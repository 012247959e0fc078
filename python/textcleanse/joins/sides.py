"""The two tables of a join, and how each gets its key columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from textcleanse import engines, rows
from textcleanse.batches.base import Write
from textcleanse.batches.table import TableBatch
from textcleanse.errors import ConfigError, MismatchError, unknown
from textcleanse.joins.keys import Key, KeyColumns, table_batch, texts
from textcleanse.joins.multiple import FIRST
from textcleanse.pipeline import Pipeline
from textcleanse.recipe import Rules
from textcleanse.recipe.rules import Cleanse, Rule
from textcleanse.tables import library_of


def joiner_of(left: Any, right: Any) -> Any:
    joiners = [library_of(table) or engines.for_table(table) for table in (left, right)]
    if not joiners[0] or joiners[0] is not joiners[1] or hasattr(left, "read_next_batch"):
        kinds = " and ".join(
            f"{type(table).__module__.partition('.')[0].strip('_')} {type(table).__name__}" for table in (left, right)
        )
        raise ConfigError(f"a join takes two tables of one library, both lazy or both in memory; not {kinds}")
    return joiners[0]


class Side:
    def __init__(self, table: Any, fields: list[str], name: str) -> None:
        self.table = table
        self.fields = fields
        self._engine = engines.for_table(table)
        batch = table_batch(self._engine.head(table, 0) if self._engine else table)
        self.names = batch.names()
        for field in fields:
            if field not in self.names:
                raise MismatchError(f"{name} table: {unknown('column', field, self.names)}")
        for found in batch.fetch(fields):
            if (kind := batch.kind(found)) in ("list", "struct"):
                raise MismatchError(f"{name} table: a key must be one value, not a {kind}", found.name)

    def _in_memory(self) -> Any:
        """It has at least the key columns."""
        return self._engine.collect(self.table, self.fields) if self._engine else self.table

    def typed_columns(self) -> list[list[str | None]]:
        batch = table_batch(self._in_memory())
        return [texts(batch, field, range(batch.size)) for field in batch.fetch(self.fields)]

    def keying(self, pipeline: Pipeline, keys: Sequence[str]) -> Rules:
        """The rules that add the columns `keys`."""
        return Rules([Rule(Cleanse((field,), pipeline, key)) for field, key in zip(self.fields, keys, strict=True)])

    def key_columns(self, keyed: Any, pipeline: Pipeline, keys: Sequence[str]) -> KeyColumns:
        """`keyed` is the table with the columns `keys`. Of a lazy one, only the key columns are read."""
        table = self.keying(pipeline, keys)(self._in_memory()) if self._engine else keyed
        return KeyColumns(table, self.fields, keys)


class Numbering(Rules):
    """Adds a column with the number of each row's spelling of its key."""

    def __init__(self, fields: list[str], spellings: Mapping[Key, str], target: str) -> None:
        super().__init__([])
        self._fields = fields
        self._spellings = spellings
        self._target = target

    def on_batch(self, table: Any) -> TableBatch:
        batch = table_batch(table)
        fields = batch.fetch(self._fields)
        typed = zip(*(texts(batch, field, range(batch.size)) for field in fields), strict=True)
        numbers = batch.library.text_column([self._spellings.get(spelling, FIRST) for spelling in typed], table)
        batch.store([Write(fields[0], self._target, numbers, rows.first(batch.size), beside=False)])
        return batch
