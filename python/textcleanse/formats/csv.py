"""Delimited text, and plain text with one value a line."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import BinaryIO, NamedTuple

from textcleanse._native import ArrowData, CsvChunk, line_count
from textcleanse.batches.table import TableBatch
from textcleanse.errors import CleanseError, ConfigError, brief
from textcleanse.formats.base import Chunk, Columns, Reading, Source, TextChunk, Writer, without
from textcleanse.formats.cells import CellTable, TextCells
from textcleanse.formats.encoding import TextReader, TextWriter
from textcleanse.formats.header import SEARCHED_ROWS, find_header
from textcleanse.formats.streams import ByteReader
from textcleanse.tables.base import Part

_PLAIN = ord("\n")
_HEAD_BYTES = 64 << 10
_LIBRARY = TextCells()


class _Header(NamedTuple):
    separator: int
    names: list[str]
    # Its bytes.
    start: int
    end: int
    # Higher for a likelier reading.
    merit: tuple[int, bool, float, int] = (0, False, 0, 0)


def _separator(given: str) -> int:
    text = {"\\t": "\t", "tab": "\t"}.get(given, given)
    if len(text) != 1 or not text.isascii() or text in '"\r\n':
        raise ConfigError(f"--sep: must be one ASCII character other than a quote, or 'tab'; not {brief(given)}")
    return ord(text)


def _read_header(
    head: bytes, is_whole: bool, separator: int, fields: Sequence[str], line: int | None
) -> _Header | None:
    """The header as it is with this separator."""
    skipped = sum(map(len, head.splitlines(keepends=True)[: line - 1])) if line else 0
    chunk = CsvChunk(head[skipped:], separator, None, is_whole)
    if not (rows := [chunk.cells(row) for row in range(min(len(chunk), SEARCHED_ROWS))]):
        return None
    at, named = find_header(rows[:1] if line else rows, fields)
    start, end = chunk.span(at)
    if (broken := chunk.broken()) and not named and broken[0][0][0] < chunk.excerpts([at])[0][0]:
        # The header may be the very line that is broken.
        return None
    width = len(rows[at])
    fitting = sum(len(cells) == width for cells in rows[at:]) / len(rows[at:])
    return _Header(
        separator,
        rows[at],
        skipped + start,
        skipped + end,
        (named, width > 1, fitting if at == 0 or named else fitting - 1, width),
    )


class CsvSource(Source):
    def __init__(self, data: ByteReader, format: str, reading: Reading, fields: Sequence[str]) -> None:
        super().__init__()
        self.is_live, self.progress, self.close = data.is_live, data.progress, data.close  # type: ignore[method-assign]
        self._text = TextReader(data, reading.encoding, self.notes)
        self._pending = self._text.read()
        self.header = _Header(_PLAIN, ["line"], 0, 0) if format == "txt" else self._find_header(format, reading, fields)
        self.titles, self.header_bytes = (
            self._pending[: self.header.start],
            self._pending[self.header.start : self.header.end],
        )
        self._pending, self._text_columns = self._pending[self.header.end :], dict[int, bool]()
        self.first_line = 1 + line_count(self.titles + self.header_bytes)
        if self.titles.strip():
            self.notes.append(
                f"the header is on line {1 + line_count(self.titles)}; if that is wrong, use --header-row"
            )

    def _find_header(self, format: str, reading: Reading, fields: Sequence[str]) -> _Header:
        separators = [_separator(reading.sep)] if reading.sep else list(b"\t,;|" if format == "tsv" else b",;\t|")
        size = _HEAD_BYTES
        while True:
            is_whole = self._text.is_done and size >= len(self._pending)
            found = [
                _read_header(self._pending[:size], is_whole, sep, fields, reading.header_row) for sep in separators
            ]
            best = max(filter(None, found), key=lambda header: header.merit, default=None)
            if best and not any(best.merit[:2]) and None in found:
                # It is one column only because the likelier reading breaks at a quote.
                best = None
            has_enough = is_whole or line_count(self._pending[:size]) >= SEARCHED_ROWS + (reading.header_row or 0)
            # A live stream is not kept waiting for rows that would only confirm the header.
            if best and (has_enough or size > 16 * _HEAD_BYTES or (self.is_live and (best.merit[0] or not fields))):
                return self._unambiguous(best, found)
            if is_whole:
                for (offset, _), reason in CsvChunk(self._pending, separators[0], None, True).broken():
                    raise CleanseError(f"line {offset + 1}: {reason}")
                raise CleanseError(
                    f"the file has no line {reading.header_row}" if reading.header_row else "the file is empty"
                )
            if size >= len(self._pending):
                self._pending = self._text.more(self._pending)
            size = min(4 * size, max(len(self._pending), _HEAD_BYTES))

    def _unambiguous(self, best: _Header, found: list[_Header | None]) -> _Header:
        for other in found:
            if other and other is not best and other.merit == best.merit and len(best.names) > 1:
                line, choices = (
                    1 + line_count(self._pending[: best.start]),
                    f"{chr(best.separator)!r} or {chr(other.separator)!r}",
                )
                raise CleanseError(f"line {line}: the separator could be {choices}; say which with --sep")
        return best

    def chunks(self, least_rows: int = 0) -> Iterator[Callable[[], Chunk]]:
        while line_count(self._pending) <= least_rows and least_rows and not self._text.is_done:
            self._pending += self._text.read()
        is_first = True
        while True:
            parsed = CsvChunk(self._pending, self.header.separator, len(self.header.names), self._text.is_done)
            # The first chunk decides what "*" means and where IDs are, so it waits for rows.
            if self._text.is_done or (len(parsed) >= max(least_rows, 1) if is_first else parsed.consumed):
                yield partial(_CsvChunk, self, parsed, self._text_columns)
                self._pending, is_first = self._pending[parsed.consumed :], False
            if self._text.is_done:
                return
            self._pending = (
                self._text.more(self._pending)
                if not is_first or not len(parsed)
                else self._pending + self._text.read(len(self._pending))
            )

    def writer(self, out: BinaryIO, drops_rows: bool) -> Writer:
        return _CsvWriter(self, TextWriter(self._text, out))


class _CsvChunk(TextChunk):
    batch: TableBatch

    def __init__(self, source: CsvSource, parsed: CsvChunk, text_columns: dict[int, bool]) -> None:
        self._parsed: CsvChunk = parsed
        self._is_plain = source.header.separator == _PLAIN
        self._table = CellTable(source.header.names, len(parsed), parsed.column, text_columns)
        self.batch = TableBatch(_LIBRARY, self._table)

    def render(self, rejected: list[int]) -> tuple[list[Part], bytes, int]:
        parts = self.batch.parts()
        if self._is_plain and [part.source for part in parts] != [0]:
            raise ConfigError("plain text has one value a line, and no room for other columns; write CSV or JSON Lines")
        text = self._parsed.splice([(part.source, part.values) for part in parts], rejected)
        if self._is_plain and line_count(text) > self.extent():
            raise CleanseError("a result holds a line break, which plain text cannot; write CSV or JSON Lines")
        return [part._replace(values=None) for part in parts], text, self.extent()

    def columns(self, rejected: list[int]) -> Columns:
        columns = [
            (name, self._table.column(source or 0) if values is None else values)
            for name, source, values in self.batch.parts()
        ]
        kept = list(without(rejected, self.batch.size)) if rejected else None
        return (
            columns if kept is None else [(name, ArrowData.from_list(values.items(kept))) for name, values in columns]
        )


class _CsvWriter(Writer):
    def __init__(self, source: CsvSource, out: TextWriter) -> None:
        self._source, self._out, self._has_begun = source, out, False

    def write(self, rendered: tuple[list[Part], bytes, int]) -> None:
        parts, text, lines = rendered
        if not self._has_begun:
            source, self._has_begun = self._source, True
            header = CsvChunk(source.header_bytes, source.header.separator, len(source.header.names), True)
            names = [(part.source, ArrowData.from_list([part.name]) if part.source is None else None) for part in parts]
            self._out.write(source.titles + header.splice(names, []), source.first_line - 1)
        self._out.write(text, lines)
