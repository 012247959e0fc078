"""The two tables of a join, and how each gets its key columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from textcleanse import rows
from textcleanse.batches import intake
from textcleanse.batches.base import Field, Write
from textcleanse.batches.table import TableBatch
from textcleanse.errors import ConfigError, MismatchError, unknown
from textcleanse.libraries.base import Buildable, Joinable, NewColumn, Table
from textcleanse.libraries.registry import adapter
from textcleanse.matching.groups import Texts
from textcleanse.matching.keys import Key, KeyColumns, text_column, texts
from textcleanse.matching.multiple import FIRST
from textcleanse.pipeline.default import Pipeline
from textcleanse.recipe.applying import Rules
from textcleanse.recipe.rules import Cleanse, Rule


def joiner_of(left: Table, right: Table) -> Joinable:
    joiner = adapter(left, Joinable)
    if not joiner or joiner is not adapter(right, Joinable):
        kinds = " and ".join(
            f"{type(table).__module__.partition('.')[0].strip('_')} {type(table).__name__}" for table in (left, right)
        )
        raise ConfigError(f"a join takes two tables of one library, both lazy or both in memory; not {kinds}")
    return joiner


class Side:
    def __init__(self, table: Table, fields: list[str], name: str) -> None:
        self.table = table
        self.fields = fields
        batch = intake.schema_of(table)
        self.names = batch.names()
        for field in fields:
            if field not in self.names:
                raise MismatchError(f"{name} table: {unknown('column', field, self.names)}")
        for found in batch.fetch(fields):
            if (kind := batch.kind(found)) in ("list", "struct", "map"):
                raise MismatchError(f"{name} table: a key must be one value, not a {kind}", found.name)

    def typed_columns(self) -> list[Texts]:
        batch = intake.in_memory(intake.columns_of(self.table, self.fields))
        return [text_column(batch, field) for field in batch.fetch(self.fields)]

    def keying(self, pipelines: Sequence[Pipeline], keys: Sequence[str]) -> Rules:
        """The rules that add the columns `keys`, each made by its own pipeline."""
        steps = zip(self.fields, pipelines, keys, strict=True)
        return Rules([Rule(Cleanse((field,), pipeline, key)) for field, pipeline, key in steps])

    def key_columns(self, keyed: Table, keying: Rules, keys: Sequence[str]) -> KeyColumns:
        """`keyed` is the table with the columns `keys`. Of a lazy one, only the key columns are read."""
        if intake.is_lazy(keyed):
            keyed = keying(intake.columns_of(self.table, self.fields))
        return KeyColumns(keyed, self.fields, keys)


class Numbering(Rules):
    """Adds a column with the number of each row's spelling of its key."""

    def __init__(self, fields: list[str], spellings: Mapping[Key, str], target: str) -> None:
        super().__init__([])
        self._fields = fields
        self._spellings = spellings
        self._target = target

    def on_batch(self, table: Table) -> TableBatch:
        batch = intake.in_memory(table)
        fields = batch.fetch(self._fields)
        typed = zip(*(texts(batch, field, range(batch.size)) for field in fields), strict=True)
        numbers = [self._spellings.get(spelling, FIRST) for spelling in typed]
        add_column(batch, table, fields[0], NewColumn(self._target, "text", numbers))
        return batch


def add_column(batch: TableBatch, table: Table, source: Field, column: NewColumn) -> None:
    assert isinstance(batch.library, Buildable)
    values = batch.library.new_column(column, table)
    batch.store([Write(source, column.name, values, rows.first(batch.size), beside=False)])
