"""Which columns a join is on, and how each pair of them is cleansed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from textcleanse import engines, ops
from textcleanse.base_pipeline import BasePipeline
from textcleanse.batches.base import as_text
from textcleanse.batches.table import TableBatch
from textcleanse.errors import CleanseError, ConfigError, MismatchError, unknown
from textcleanse.options import Choice
from textcleanse.pipeline import Pipeline
from textcleanse.tables import library_of
from textcleanse.tables.base import How, JoinPlan

Keys = str | Sequence[str] | None
HOW = Choice("inner", "left", "full", "anti")

# The two signs go first, since NFKC would spell them as letters.
JOIN_KEY = Pipeline(
    [
        ops.RemoveChars("™℠"),
        ops.Normalize("NFKC"),
        ops.RemoveInvisible(),
        ops.FoldLatin(),
        ops.Casefold(),
        ops.ReplacePunctuation(keep=""),
        ops.RemoveSpaces(separate_digits=True),
    ]
)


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


def key_pipeline(key: BasePipeline | Sequence[Any], both_text: bool) -> Pipeline:
    """Punctuation means something in a number, so that is only trimmed. An empty key becomes null."""
    key = key if isinstance(key, BasePipeline) else Pipeline(key)
    return Pipeline([*(key.operations if both_text else ["trim"]), "null_if"], max_length=key.max_length)


def plan_join(left: list[str], right: list[str], key_count: int, how: How) -> JoinPlan:
    taken, renamed = {*left, *right}, {}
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


class Sides:
    """The two tables of a join. Index 0 is the left one."""

    def __init__(
        self, left: Any, right: Any, on: Keys, left_on: Keys, right_on: Keys, key: BasePipeline | Sequence[Any]
    ) -> None:
        self.tables, self.fields = (left, right), key_fields(on, left_on, right_on)
        joiners = [library_of(table) or engines.for_table(table) for table in self.tables]
        if not joiners[0] or joiners[0] is not joiners[1] or hasattr(left, "read_next_batch"):
            kinds = " and ".join(
                f"{type(table).__module__.partition('.')[0].strip('_')} {type(table).__name__}" for table in self.tables
            )
            raise ConfigError(f"a join takes two tables of one library, both lazy or both in memory; not {kinds}")
        self.joiner, self._engine = joiners[0], engines.for_table(left)
        batches = [_batch(self._engine.head(table, 0) if self._engine else table) for table in self.tables]
        self.names = [batch.names() for batch in batches]
        is_text = [_check_keys(*side) for side in zip(batches, self.fields, ("left", "right"), strict=True)]
        self.pipelines = [key_pipeline(key, a and b) for a, b in zip(*is_text, strict=True)]

    def key_values(self, side: int) -> list[list[str | None]]:
        """Each key column as it stands, in text."""
        table, fields = self.tables[side], self.fields[side]
        batch, columns = _batch(self._engine.collect(table, fields) if self._engine else table), []
        for field in batch.fetch(fields):
            text, failures = batch.cleanse(field, as_text(), 0)
            if failures:
                raise CleanseError("a key must be text, a number or a date", field.name, failures[0][0])
            columns.append(as_text()(batch.library.items(text, range(batch.size))))
        return columns


def _batch(table: Any) -> TableBatch:
    library = library_of(table)
    assert library
    return TableBatch(library, table)


def _check_keys(batch: TableBatch, fields: list[str], side: str) -> list[bool]:
    """Whether each key column holds text."""
    for name in fields:
        if name not in batch.names():
            raise MismatchError(f"{side} table: {unknown('column', name, batch.names())}")
    found = batch.fetch(fields)
    for field in found:
        if batch.kind(field) in ("list", "struct"):
            raise MismatchError(f"{side} table: a key must be one value, not a {batch.kind(field)}", field.name)
    return [batch.kind(field) == "text" or (batch.kind(field) == "objects" and not batch.size) for field in found]
