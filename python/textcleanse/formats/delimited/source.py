"""Reads a delimited file a chunk at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from textcleanse._native import line_count
from textcleanse.errors import CleanseError
from textcleanse.formats.base import Chunk, Reading, Source, Writing
from textcleanse.formats.cells import TextColumns
from textcleanse.formats.delimited.chunk import DelimitedChunk
from textcleanse.formats.delimited.layout import Head, Layout, find_layouts, no_header_error
from textcleanse.formats.delimited.quoting import PLAIN, QuoteWatch, find_quoting
from textcleanse.formats.delimited.writer import DelimitedWriter
from textcleanse.formats.header import SEARCHED_ROWS
from textcleanse.formats.io.input import Input
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.io.text import CHUNK_BYTES, TextReader, TextWriter
from textcleanse.formats.names import SEPARATORS

_HEAD_BYTES = 64 << 10
# How many seconds a pipe is given to bring the rows that the header is judged by.
_PATIENCE = 0.1


class DelimitedSource(Source):
    def __init__(self, input: Input, format: str, reading: Reading, fields: Sequence[str]) -> None:
        super().__init__(input, format)
        self._text = TextReader(input, reading.encoding, self.notes, decodes_cells=True)
        self._pending = self._text.read()
        self._layout = Layout(PLAIN, ["line"]) if format == "txt" else self._settle(reading, fields)
        self._titles = self._pending[: self._layout.start]
        self._header = self._pending[self._layout.start : self._layout.end]
        self._pending = self._pending[self._layout.end :]
        self._header_codec = self._text.codec
        self._text_columns = TextColumns()
        self._watch: QuoteWatch | None = None
        if reading.asks and not reading.quoting and format != "txt":
            self._watch = QuoteWatch(self._layout.dialect, len(self._layout.names), self._header.startswith(b'"'))
        self.first_line = 1 + line_count(self._titles + self._header)
        if self._titles.strip() and not reading.header_row and self._header:
            self.notes.append(
                f"the header is on line {1 + line_count(self._titles)}; if that is wrong, use --header-row"
            )
        if self._layout.header.has_row_names:
            self.notes.append("the header is one cell short of every row, so the first column has no name")
        if rival := self._layout.rival_line:
            self.hint = f"if the header is on line {rival}, use --header-row {rival}"

    @property
    def separator(self) -> str:
        return self._layout.dialect.separator

    def _settle(self, reading: Reading, fields: Sequence[str]) -> Layout:
        layout, *others = self._find_layouts(reading, fields)
        line = 1 + line_count(self._pending[: layout.start])
        separator = layout.dialect.separator
        if others:
            choices = f"{separator!r} or {others[0].dialect.separator!r}"
            raise CleanseError(f"line {line}: the separator could be {choices}; say which with --sep")
        if 0 in self._pending[layout.start : layout.end] and separator != "\0":
            raise CleanseError(f"line {line} holds zero bytes; if it is UTF-16, use --encoding utf-16-le or utf-16-be")
        if layout.header.doubt and reading.asks:
            raise CleanseError(f"line {line}: {layout.header.doubt}")
        if reading.quoting:
            return layout
        # The first quotes may stand far below the rows that the header was judged by.
        quoting = find_quoting(
            self._pending[layout.start :], self._text.is_done, separator, len(layout.names), not reading.asks
        )
        return layout._replace(dialect=layout.dialect._replace(quoting=quoting))

    def _find_layouts(self, reading: Reading, fields: Sequence[str]) -> list[Layout]:
        size, wanted_lines = _HEAD_BYTES, SEARCHED_ROWS + (reading.header_row or 0)
        while not self._text.is_done and len(self._pending) < CHUNK_BYTES and self._has_more_soon(wanted_lines):
            self._pending += self._text.read(CHUNK_BYTES - len(self._pending))
        while True:
            head = Head(self._pending[:size], self._text.is_done and size >= len(self._pending), self._text.codec)
            layouts = find_layouts(head, SEPARATORS[self.format], reading, fields)
            if layouts and (head.is_whole or size > CHUNK_BYTES or self._is_enough(layouts[0], fields)):
                return layouts
            if head.is_whole:
                raise no_header_error(head, SEPARATORS[self.format], reading)
            if size >= len(self._pending):
                self._pending = self._text.more(self._pending)
            size = min(4 * size, max(len(self._pending), _HEAD_BYTES))

    def _has_more_soon(self, wanted_lines: int) -> bool:
        if not self.input.is_live:
            return True
        return self.input.has_more_soon(_PATIENCE if line_count(self._pending) < wanted_lines else 0)

    def _is_enough(self, layout: Layout, fields: Sequence[str]) -> bool:
        """A live stream is not kept waiting for rows that would only confirm the header."""
        if self.input.is_live and (layout.header.named or not fields or not layout.end):
            return layout.rows_below > 0
        return layout.rows_below >= SEARCHED_ROWS // 3

    def chunks(self, least_rows: int = 0) -> Iterator[Callable[[], Chunk]]:
        while least_rows and line_count(self._pending) <= least_rows and not self._text.is_done:
            self._pending += self._text.read()
        layout, is_first = self._layout, True
        self._text.size_chunks(self.chunk_bytes, len(layout.names))
        while True:
            is_last = self._text.is_done
            if self._watch:
                self._watch.settle(self._pending, is_last)
                layout = layout._replace(dialect=self._watch.dialect)
            parsed = layout.dialect.parse(self._pending, len(layout.names), is_last, layout.header.has_row_names)
            # The first chunk decides what "*" means and where IDs are, so it waits for rows.
            if is_last or (len(parsed) >= max(least_rows, 1) if is_first else parsed.consumed):
                if self._watch and (doubt := self._watch.doubt(parsed, self._pending, is_last)):
                    raise CleanseError(f"line {self._text.line_of(self._pending[doubt.position :])}: {doubt.reason}")
                yield partial(DelimitedChunk, parsed, layout, self._text.codec, self._text_columns)
                self._pending = self._pending[parsed.consumed :]
                is_first = False
            if is_last:
                return
            if is_first and len(parsed):
                self._pending += self._text.read(len(self._pending))
            else:
                self._pending = self._text.more(self._pending)

    def check_names(self) -> None:
        if not self._header_codec.is_sound(self._header):
            raise CleanseError(
                f"line {self.first_line - 1}: the header is not {self._header_codec.name}; "
                "fix it, or name the file's encoding with --encoding"
            )

    def writer(self, out: Sink, writing: Writing) -> DelimitedWriter | None:
        if writing.format != self.format:
            return None
        text = TextWriter(out, self._text.mark)
        return DelimitedWriter(text, self._layout, self._titles, self._header, writing.formulas)
