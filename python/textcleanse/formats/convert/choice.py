"""The writer for each format."""

from __future__ import annotations

import pickle
import tempfile
import weakref
from collections.abc import Container
from typing import Any

from textcleanse._native import ArrowData
from textcleanse.formats.base import Chunk, RowFaults, Source, Writer, Writing
from textcleanse.formats.convert.base import Columns, ColumnWriter
from textcleanse.formats.convert.text import NewDelimited, NewJson, NewLines
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.names import SEPARATORS, WORKBOOKS


def column_writer(out: Sink, writing: Writing) -> ColumnWriter[Any]:
    if writing.format == "parquet":
        from textcleanse.formats.convert.parquet import NewParquet

        return NewParquet(out, writing)
    if writing.format in WORKBOOKS:
        from textcleanse.formats.convert.workbook import NewWorkbook

        return NewWorkbook(out, writing)
    if writing.format in SEPARATORS:
        return NewDelimited(out, writing)
    return NewLines(out, writing) if writing.format == "txt" else NewJson(out, writing)


def write_table(table: Columns, out: Sink, writing: Writing, noun: str, were_delimited: Container[str] = ()) -> None:
    """Write a table that is whole in memory. A spreadsheet would have run formulas that `were_delimited` already."""
    writer = column_writer(out, writing)
    faults = RowFaults()

    def converted(name: str, values: Any) -> Any:
        return writer.checked(name, values, lambda: range(table.size if name in were_delimited else 0), faults)

    values = list(map(converted, table.names, table.values))
    for row in sorted(faults.errors):
        raise faults.errors[row].at(f"row {row + 1} of {noun}")
    writer.write(writer.prepare(table._replace(values=values)))
    writer.finish()


def converter(source: Source, out: Sink, writing: Writing) -> Writer[Any]:
    source.check_names()
    writer = column_writer(out, writing)
    return writer if source.is_typed or isinstance(writer, NewJson) else _Spooled(writer)


class _Spooled(Writer[Columns]):
    """Holds the chunks in a temporary file until all their columns, and the types of those, are known."""

    def __init__(self, writer: ColumnWriter[Any]) -> None:
        self._writer = writer
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        # A run that fails never calls `finish`.
        weakref.finalize(self, self._file.close)
        self._count = 0
        self._names: dict[str, None] = {}

    def render(self, chunk: Chunk, rejected: list[int]) -> Columns:
        columns = self._writer.kept_columns(chunk, rejected)
        return columns._replace(values=[one.to_list() if isinstance(one, ArrowData) else one for one in columns.values])

    def write(self, rendered: Columns) -> None:
        self._names |= dict.fromkeys(rendered.names)
        self._writer.foresee(rendered)
        pickle.dump(rendered, self._file)
        self._count += 1

    def finish(self) -> None:
        with self._file:
            self._file.seek(0)
            for _ in range(self._count):
                names, values, size = pickle.load(self._file)
                by_name = dict(zip(names, values, strict=True))
                filled = [by_name.get(name) or [None] * size for name in self._names]
                self._writer.write(self._writer.prepare(Columns(list(self._names), filled, size)))
        self._writer.finish()
