"""Writes a delimited file again, with every byte as it was but those of the changed cells."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from textcleanse._native import ArrowData, line_count
from textcleanse.errors import CleanseError, ConfigError
from textcleanse.formats.base import Chunk, RowFaults, Writer
from textcleanse.formats.delimited.chunk import DelimitedChunk
from textcleanse.formats.delimited.layout import Layout
from textcleanse.formats.delimited.quoting import PLAIN
from textcleanse.formats.formulas import guard_cells, guard_name
from textcleanse.formats.io.codecs import Codec
from textcleanse.formats.io.text import TextWriter, unencodable
from textcleanse.libraries.base import Part


class Output(NamedTuple):
    """A column as `CsvChunk.splice` takes it."""

    source: int | None
    values: ArrowData | None
    # The source's text. A cell that still has it keeps its bytes.
    old: ArrowData | None = None


class _Rendered(NamedTuple):
    # Without their values.
    parts: list[Part]
    text: bytes
    codec: Codec
    lines: int


class DelimitedWriter(Writer[_Rendered]):
    def __init__(self, out: TextWriter, layout: Layout, titles: bytes, header: bytes, formulas: str) -> None:
        self._out = out
        self._layout = layout
        self._titles = titles
        self._header = header
        self._formulas = formulas
        self._has_begun = False

    def render(self, chunk: Chunk, rejected: list[int]) -> _Rendered:
        assert isinstance(chunk, DelimitedChunk)
        parts, faults = chunk.batch.parts(), RowFaults(rejected)
        if self._layout.dialect == PLAIN and [part.source for part in parts] != [0]:
            raise ConfigError("plain text has one value a line, and no room for other columns; write CSV or JSON Lines")
        outputs = [self._output(chunk, part, len(parts) == 1, faults) for part in parts]
        faults.raise_any()
        try:
            text = chunk.parsed.splice(outputs, rejected, chunk.codec.encode_cells)
        except UnicodeEncodeError:
            for part, output in zip(parts, outputs, strict=True):
                _find_unencodable(part.name, output, chunk.codec, faults)
            raise faults from None
        return _Rendered([part._replace(values=None) for part in parts], text, chunk.codec, chunk.extent())

    def _output(self, chunk: DelimitedChunk, part: Part, is_alone: bool, faults: RowFaults) -> Output:
        if part.values is None:
            return Output(part.source, None)
        values, dialect = part.values, chunk.dialect
        if dialect != PLAIN:
            values = guard_cells(part.name, values, self._formulas, partial(chunk.formula_rows, part), faults)
        if dialect == PLAIN:
            reason = "the result holds a line break, which plain text cannot; write CSV or JSON Lines"
            faults.add(chunk.parsed.unfit_rows(values, is_alone), reason, part.name)
        elif dialect.quoting == "none":
            reason = "the result needs quotes, and the file has no quoting; use --quoting csv, or write another format"
            faults.add(chunk.parsed.unfit_rows(values, is_alone), reason, part.name)
        # In UTF-8 a text has one spelling, so comparing would only cost time.
        if part.source is None or (chunk.codec.decode_cells is None and chunk.parsed.is_utf8()):
            return Output(part.source, values)
        return Output(part.source, values, chunk.table.column(part.source).values)

    def write(self, rendered: _Rendered) -> None:
        if not self._has_begun:
            self._has_begun = True
            self._write_top(rendered.parts, rendered.codec)
        self._out.write(rendered.text, rendered.codec, rendered.lines)

    def _write_top(self, parts: list[Part], codec: Codec) -> None:
        # R's header has no cell for the first column.
        lacking = int(self._layout.header.has_row_names)
        outputs = [
            Output(None if part.source is None else part.source - lacking, self._new_name(part))
            for part in parts
            if part.source is None or part.source >= lacking
        ]
        header = self._layout.dialect.parse(self._header, len(self._layout.names) - lacking, True)
        try:
            top = self._titles + header.splice(outputs, [], codec.encode_cells) if self._header else self._titles
        except UnicodeEncodeError as error:
            raise CleanseError(f"the header: {unencodable(error.object[error.start], codec)}") from None
        self._out.write(top, codec, line_count(top))

    def _new_name(self, part: Part) -> ArrowData | None:
        if part.source is not None and part.name == self._layout.names[part.source]:
            return None
        return ArrowData.from_list([guard_name(part.name, self._formulas)])


def _find_unencodable(name: str, output: Output, codec: Codec, faults: RowFaults) -> None:
    if output.values is None or codec.encode_cells is None:
        return
    texts = output.values.to_list()
    olds = output.old.to_list() if output.old is not None else [None] * len(texts)
    for row, (text, old) in enumerate(zip(texts, olds, strict=True)):
        try:
            if text and text != old:
                codec.encode_cells(text.encode())
        except UnicodeEncodeError as error:
            faults.add([row], unencodable(error.object[error.start], codec), name)
