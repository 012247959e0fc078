"""Workbooks. openpyxl reads the values; `sheet_xml` puts the changed ones into a copy of the file."""

from __future__ import annotations

import io
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, time
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from textcleanse.batches.table import TableBatch
from textcleanse.columns.spelling import spell
from textcleanse.errors import CleanseError, ConfigError, unknown
from textcleanse.formats import sheet_xml
from textcleanse.formats.base import Chunk, Columns, Excerpt, Reading, Source, Writer, need, without
from textcleanse.formats.cells import CellTable, ListCells
from textcleanse.formats.header import SEARCHED_ROWS, filled, find_header
from textcleanse.formats.streams import ByteReader
from textcleanse.tables.base import match_name

openpyxl = need("openpyxl", "xlsx", "a workbook")

# A workbook is held in memory, and a small one can unpack to any size.
_MAX_UNPACKED_BYTES = 1 << 30


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return sheet_xml.unescape(cell)
    # A workbook has no type for a day.
    return cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell


def _rows(sheet: Any, most: int | None = None) -> list[list[Any]]:
    # The size that a sheet states is often wrong.
    sheet.reset_dimensions()
    return [list(map(_value, row)) for row in islice(sheet.iter_rows(values_only=True), most)]


def _header(rows: list[list[Any]], fields: Sequence[str], given: int | None) -> tuple[int, int]:
    """The header's place among the rows, and how many fields it names; -1 if there is none."""
    searched = range(given - 1, min(given, len(rows))) if given else range(len(rows))
    texts = {at: cells for at in searched if filled(cells := [spell(cell) or "" for cell in rows[at]])}
    if not texts:
        return 0, -1
    at, named = find_header(list(texts.values()), fields)
    return list(texts)[at], named


class XlsxSource(Source):
    unit, is_typed = "row", False

    def __init__(self, data: ByteReader, format: str, reading: Reading, fields: Sequence[str]) -> None:
        super().__init__()
        self.raw = b"".join(iter(partial(data.read, 1 << 20), b""))
        data.close()
        try:
            with zipfile.ZipFile(io.BytesIO(self.raw)) as archive:
                if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                    raise CleanseError("the workbook unpacks to more than the limit of 1 GiB; save the sheet as CSV")
            with warnings.catch_warnings():
                # It warns of what it would lose in saving, and it never saves.
                warnings.simplefilter("ignore")
                book = openpyxl.load_workbook(io.BytesIO(self.raw), read_only=True, data_only=True)
                sheet, self.header_at = self._choose(book.worksheets, reading, fields)
                rows, self.sheet_path = _rows(sheet), sheet._worksheet_path
        except (CleanseError, ConfigError):
            raise
        except Exception as error:
            # openpyxl passes on whatever its zip and XML readers raise.
            raise CleanseError(f"not an xlsx workbook, or a damaged one: {error}") from None
        # By row number from 1, without the blank rows.
        self.rows = {
            at + 1: row for at, row in enumerate(rows) if at > self.header_at and any(cell is not None for cell in row)
        }
        header = rows[self.header_at]
        width = max(at + 1 for row in (header, *self.rows.values()) for at, cell in enumerate(row) if cell is not None)
        self.names = [spell(cell) or "" for cell in (header + [None] * width)[:width]]
        if len(book.worksheets) > 1 or self.header_at:
            self.notes.append(f"the header is in row {self.header_at + 1} of the sheet {sheet.title!r}")

    def _choose(self, sheets: list[Any], reading: Reading, fields: Sequence[str]) -> tuple[Any, int]:
        if reading.sheet is not None:
            titles = [sheet.title for sheet in sheets]
            if not (title := match_name(reading.sheet, titles)):
                raise ConfigError(f"--sheet: {unknown('sheet', reading.sheet, titles)}")
            sheets = [sheets[titles.index(title)]]
        headers = [
            _header(_rows(sheet, SEARCHED_ROWS + (reading.header_row or 0)), fields, reading.header_row)
            for sheet in sheets
        ]
        most_named = max((named for _, named in headers), default=-1)
        fitting = [(sheet, at) for sheet, (at, named) in zip(sheets, headers, strict=True) if named == most_named]
        if most_named < 0:
            raise CleanseError(f"row {reading.header_row} is empty" if reading.header_row else "the workbook is empty")
        if len(fitting) > 1 and (most_named or not fields):
            raise CleanseError(
                f"the sheet could be {' or '.join(repr(sheet.title) for sheet, _ in fitting)}; say which with --sheet"
            )
        return fitting[0]

    def chunks(self, least_rows: int = 0) -> Iterator[Callable[[], Chunk]]:
        yield partial(_SheetChunk, self)

    def writer(self, out: BinaryIO, drops_rows: bool) -> Writer:
        return _BookWriter(self, out)


class _SheetChunk(Chunk):
    batch: TableBatch

    def __init__(self, source: XlsxSource) -> None:
        self._source, self._numbers = source, list(source.rows)
        self._table = CellTable(source.names, len(source.rows), self._take, {})
        self.batch = TableBatch(ListCells(), self._table)

    def _take(self, position: int) -> list[Any]:
        return [row[position] if position < len(row) else None for row in self._source.rows.values()]

    def extent(self) -> int:
        return max(self._numbers, default=0)

    def excerpts(self, rows: list[int]) -> list[Excerpt]:
        return [Excerpt(self._numbers[row] - 1, self._source.rows[self._numbers[row]]) for row in rows]

    def columns(self, rejected: list[int]) -> Columns:
        kept = without(rejected, self.batch.size)
        columns = [
            (name, self._table.column(source or 0) if values is None else values)
            for name, source, values in self.batch.parts()
        ]
        return [(name, [values[row] for row in kept]) for name, values in columns]

    def render(self, rejected: list[int]) -> sheet_xml.Changes:
        header, parts = self._source.header_at + 1, self.batch.parts()
        changes = sheet_xml.Changes(len(self._source.names), {}, [], {self._numbers[row] for row in rejected})
        for position in set(range(changes.width)) - {part.source for part in parts}:
            changes.removed[position] = {header, *self._numbers}
        last_source = -1
        for name, source, values in parts:
            if source is None:
                changes.added.append((last_source, {header: name} | dict(zip(self._numbers, values, strict=True))))
                continue
            last_source = source
            if values is not None:
                # A number or a date whose text stays the same stays a number or a date.
                cells = zip(self._numbers, self._table.column(source), values, strict=True)
                changes.replaced[source] = {number: new for number, old, new in cells if spell(old) != spell(new)}
        return changes


class _BookWriter(Writer):
    def __init__(self, source: XlsxSource, out: BinaryIO) -> None:
        self._source, self._out = source, out

    def write(self, rendered: sheet_xml.Changes) -> None:
        self._out.write(sheet_xml.rewrite(self._source.raw, self._source.sheet_path, rendered, self._source.notes))
