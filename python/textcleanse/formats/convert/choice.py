"""The writer for each format."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

from textcleanse.formats.base import RowFaults, Source, Writer, Writing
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
    if source.is_typed or isinstance(writer, NewJson):
        return writer
    from textcleanse.formats.convert.spool import Spooled

    return Spooled(writer)
