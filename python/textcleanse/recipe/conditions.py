"""The `if` of a rule: a CEL expression. The extension parses and evaluates it, and here it meets a batch."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from textcleanse import _native, rows
from textcleanse.batches.base import Batch, Field
from textcleanse.errors import ConfigError, MismatchError, Unbuildable, brief, unknown
from textcleanse.libraries.spelling import Unspellable, as_cell, spell
from textcleanse.ops.options import whole_text
from textcleanse.rows import Rows

_MISTAKES = {
    "syntax": "{source}: {detail}",
    "function": "{source}: there is no function {detail}",
    "ctx": "{source}: name a field of ctx, as in ctx.level or ctx['unit price']",
    "not_boolean": "{source} does not give true or false",
    "mismatch": "{source} mixes text with a number or a boolean; convert one with int(), double() or string()",
}
# The fields under it tell a handler about the failure that it handles.
_FAILURE = "_ingest"


class Read(NamedTuple):
    # The field's name, with those of the objects that it is in.
    path: list[str]
    # Whether it asks only if the field is there.
    is_test: bool

    @property
    def name(self) -> str:
        return ".".join(self.path)


class Source(NamedTuple):
    """Where a read finds its values in a batch."""

    read: Read
    # None for what a handler is told about a failure.
    field: Field | None
    # Under which the value is, if the field holds maps.
    keys: Sequence[str] = ()


class Input(NamedTuple):
    """As the extension takes a column."""

    # A list, or Arrow memory.
    values: object
    keys: Sequence[str] = ()
    # Whether the condition sees only if there is a value that is not null.
    is_test: bool = False


class Verdicts(NamedTuple):
    holding: Rows
    # The rows in which it cannot be evaluated, and why in one of them.
    failing: Rows
    reason: Callable[[int], str]


class Condition:
    def __init__(self, source: str) -> None:
        self._shown = brief(source)
        try:
            self.compiled = _native.Condition(source)
        except Unbuildable as error:
            mistake, detail = error.args
            detail = detail if detail.isprintable() else ascii(detail)
            raise ConfigError(_MISTAKES[mistake].format(source=self._shown, detail=detail)) from None
        self._reads = [Read(*read) for read in self.compiled.reads()]

    def sources(self, batch: Batch) -> list[Source]:
        """One for each read. In a table, it is an error if a column is missing or has the wrong type."""
        fields = batch.fetch([read.name for read in self._reads])
        sources = []
        for number, (read, field) in enumerate(zip(self._reads, fields, strict=True)):
            if read.path[0] == _FAILURE and len(read.path) > 1:
                sources.append(Source(read, None))
            elif batch.has_schema and field.values is None:
                sources.append(_in_map(batch, read) or _missing(batch, read, field))
            else:
                if batch.has_schema and not read.is_test:
                    self._check_kind(number, batch.kind(field))
                sources.append(Source(read, field))
        return sources

    def _check_kind(self, number: int, kind: str) -> None:
        if self.compiled.takes(number, kind):
            return
        name = self._reads[number].name
        written = name if re.fullmatch(r"[^\W\d]\w*(\.[^\W\d]\w*)*", name) else f"ctx[{name!r}]"
        if kind == "text":
            advice = f"the column holds text; to compare it with a number, write int({written}) or double({written})"
        else:
            advice = f"the column does not hold text; to compare it with text, write string({written})"
        raise MismatchError(f"if {self._shown}: {advice}", name)

    def evaluate(
        self,
        batch: Batch,
        sources: list[Source],
        chosen: Rows,
        about_failure: Callable[[str], list[str | None]],
        is_private: Callable[[], bool],
    ) -> Verdicts:
        """`about_failure` gives the column for a name such as `_ingest.on_failure_message`.

        `is_private` says whether a reason must not show the values.
        """
        inputs = [
            _input(batch, source, source.field)
            if source.field
            else Input(about_failure(source.read.name), (), source.read.is_test)
            for source in sources
        ]
        bitmap = rows.bitmap(chosen, batch.size)
        holding, reasons = self.compiled.evaluate(inputs, bitmap, batch.size, batch.blank_is_null, _plain)
        return Verdicts(
            rows.of_bitmap(holding),
            rows.at(reasons, batch.size) if reasons else 0,
            lambda row: f"if {self._shown} cannot be evaluated{'' if is_private() else reasons[row]}",
        )


def _in_map(batch: Batch, read: Read) -> Source | None:
    for length in range(1, len(read.path)):
        [parent] = batch.fetch([".".join(read.path[:length])])
        if parent.values is not None and batch.kind(parent) == "map":
            return Source(read, parent, read.path[length:])
    return None


def _missing(batch: Batch, read: Read, field: Field) -> Source:
    if not read.is_test:
        raise MismatchError(f"if: {unknown('column', read.name, batch.names())}")
    return Source(read, field)


def _input(batch: Batch, source: Source, field: Field) -> Input:
    is_test = source.read.is_test
    # In a record a null is there. A table has a null where a record would have nothing.
    if field.values is None or (is_test and not batch.has_schema):
        present = rows.bitmap(rows.first(batch.size) & ~field.absent, batch.size)
        return Input(_native.ArrowData.from_bitmap(present, batch.size) if is_test else [None] * batch.size)
    column = batch.arrow(field)
    if column is not None and _native.Condition.reads_arrow(data := _native.ArrowData(column)):
        return Input(data, source.keys, is_test)
    return Input(batch.items(field, range(batch.size)), source.keys, is_test)


def _plain(value: Any) -> object:
    """A value of a type that the extension does not know, as one that it does. Times are their ISO 8601 text."""
    if isinstance(value, str):
        return whole_text(value)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, Decimal):
        return None if value.is_nan() else float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if (cell := as_cell(value)) is not None:
        return list(cell)
    if type(value).__module__ == "numpy" and value.dtype.kind in "biuf":
        return value.item()
    try:
        return spell(value)
    except Unspellable:
        return NotImplemented
