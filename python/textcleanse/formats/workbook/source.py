"""Finds the table in a workbook."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from textcleanse._native import Sheet, Workbook
from textcleanse.batches.names import match_name
from textcleanse.errors import CleanseError, ConfigError, listed, unknown
from textcleanse.formats.base import Chunk, Reading, Source, Writing
from textcleanse.formats.header import SEARCHED_ROWS, Header, find_header, given_header
from textcleanse.formats.io.input import Input
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.names import WRITTEN_WORKBOOKS, split_name
from textcleanse.formats.sample import Sample
from textcleanse.formats.workbook.chunk import SheetChunk, Table
from textcleanse.formats.workbook.writer import WorkbookWriter
from textcleanse.libraries.spelling import spell


class _Candidate(NamedTuple):
    sheet: str
    header: Header


class WorkbookSource(Source):
    unit = "row"

    def __init__(self, input: Input, reading: Reading, fields: Sequence[str]) -> None:
        if not input.start.startswith((b"PK", b"\xd0\xcf")):
            raise CleanseError("not a workbook; if it is text under another name, say which kind with --format")
        self._book = Workbook(input.read_at(0, input.size()))
        is_xlsm = self._book.kind == "xlsx" and split_name(input.name).extension == "xlsm"
        super().__init__(input, "xlsm" if is_xlsm else self._book.kind)
        self._reading = reading
        self._chosen = self._choose(fields)
        for name, header in self._chosen:
            if header.doubt and reading.asks:
                raise CleanseError(f"sheet {name!r}, row {header.at + 1}: {header.doubt}")
            if len(self._book.sheet_names()) > 1 or header.at:
                what = "the table starts" if reading.no_header else "the header is"
                self.notes.append(f"{what} in row {header.at + 1} of the sheet {name!r}")
            if header.rival is not None:
                self.hint = f"if the header is in row {header.rival + 1}, use --header-row {header.rival + 1}"

    def _choose(self, fields: Sequence[str]) -> list[_Candidate]:
        reading, names = self._reading, self._book.sheet_names()
        asked = [reading.sheet] if isinstance(reading.sheet, str) else list(reading.sheet or ())
        # No sheet's name can hold a star.
        is_every = "*" in asked
        if asked and not is_every:
            names = list(dict.fromkeys(_sheet_called(name, names) for name in asked))
        found = [_Candidate(name, header) for name in names if (header := self._header(name, reading, fields))]
        if not found:
            raise CleanseError(f"row {reading.header_row} is empty" if reading.header_row else "the workbook is empty")
        if asked and not is_every:
            return found
        most_named = max(header.named for _, header in found)
        fitting = [one for one in found if one.header.named == most_named]
        if is_every:
            if passed := [one.sheet for one in found if one not in fitting]:
                self.notes.append(f"these sheets lack a named field, and were left alone: {listed(passed)}")
            return fitting
        if len(fitting) > 1 and (most_named or not fields or reading.no_header):
            raise CleanseError(
                f"the sheet could be {' or '.join(repr(one.sheet) for one in fitting)}; say which with --sheet"
            )
        return fitting[:1]

    def _chunk(self, name: str, header: Header) -> SheetChunk:
        reading, sheet = self._reading, self._book.sheet(name)
        width = sheet.width(header.at)
        given = [str(number) for number in range(1, width + 1)] if reading.no_header else _texts(sheet, header.at)
        names = given + [""] * (width - len(given))
        table = Table(name, sheet, names, header.at, not reading.no_header, reading.uncalculated)
        return SheetChunk(table, len(self._chosen) > 1)

    def _header(self, name: str, reading: Reading, fields: Sequence[str]) -> Header | None:
        skipped = (reading.header_row or 1) - 1
        head = self._book.head(name, skipped + SEARCHED_ROWS)
        places = [row for row in head.rows() if row >= skipped][:SEARCHED_ROWS]
        rows = {row: _texts(head, row) for row in places}
        width = max(map(len, rows.values()), default=0)
        gaps = {row for row in places[1:] if row - 1 not in rows}
        sample = Sample({row: cells + [""] * (width - len(cells)) for row, cells in rows.items()}, gaps)
        if not sample.rows or (reading.header_row and sample.rows[0].at != skipped):
            return None
        if reading.no_header:
            return Header(places[0])
        return given_header(sample, fields) if reading.header_row else find_header(sample, fields, not reading.asks)

    def chunks(self, least_rows: int = 0) -> Iterator[Callable[[], Chunk]]:
        return (partial(self._chunk, name, header) for name, header in self._chosen)

    def check_names(self) -> None:
        if len(self._chosen) > 1:
            raise ConfigError("several sheets can only be written from xlsx to xlsx; for this, give one --sheet")

    def writer(self, out: Sink, writing: Writing) -> WorkbookWriter | None:
        if writing.format not in WRITTEN_WORKBOOKS:
            return None
        if self.format not in WRITTEN_WORKBOOKS:
            self.notes.append(f"of an {self.format} workbook only the table's values are written")
            return None
        return WorkbookWriter(self._book, out, writing.format, self.notes)


def _sheet_called(name: str, names: list[str]) -> str:
    if not (found := match_name(name, names)):
        raise ConfigError(f"--sheet: {unknown('sheet', name, names)}")
    return found


def _texts(sheet: Sheet, row: int) -> list[str]:
    return [spell(value) or "" for value in sheet.row(row, False)]
