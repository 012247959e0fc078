"""Reads JSON a chunk at a time, and writes it again."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from textcleanse._native import JsonChunk, line_count
from textcleanse.errors import CleanseError
from textcleanse.formats.base import Chunk, Reading, RowFaults, Source, TextChunk, Writer, Writing
from textcleanse.formats.io.codecs import Codec
from textcleanse.formats.io.input import Input
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.io.text import TextReader, TextWriter, bad_byte
from textcleanse.formats.json.batch import JsonBatch
from textcleanse.libraries.base import Part

# A document is read whole, and positions in it have 32 bits.
from textcleanse.settings import MAX_JSON_DOCUMENT_BYTES


class JsonSource(Source):
    def __init__(self, input: Input, format: str, reading: Reading) -> None:
        super().__init__(input, format)
        self._text = TextReader(input, reading.encoding, self.notes, decodes_cells=False)
        self._pending = self._text.read()
        while not (input.is_live or self._text.is_done) and len(self._pending) < 1 << 16:
            self._pending += self._text.read()
        # Logs are often saved as `.json`, and arrays or indented objects as `.jsonl`.
        first, _, rest = self._pending.lstrip().partition(b"\n")
        is_log = first.startswith(b"{") and first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{")
        is_document = re.match(rb"\s*(\[\s*(\{|\]\s*$|$)|\{[ \t]*[\r\n])", self._pending)
        self._by_line = is_log if format == "json" else not is_document
        # A document is one chunk.
        self.is_typed = not self._by_line
        self.format = "jsonl" if self._by_line else "json"

    def chunks(self, least_rows: int = 0) -> Iterator[Callable[[], Chunk]]:
        if not self._by_line:
            yield self._chunk(self._read_whole())
            return
        pending, text = self._pending, self._text
        text.size_chunks(self.chunk_bytes, pending.lstrip().partition(b"\n")[0].count(b'":'))
        while not text.is_done:
            if least_rows and line_count(pending) <= least_rows:
                pending = pending + text.read(max(len(pending), 1 << 16)) if line_count(pending) else text.more(pending)
                continue
            # A CR at the very end may be half of a CRLF.
            if end := 1 + (at if (at := pending.rfind(b"\n")) >= 0 else pending.rfind(b"\r", 0, -1)):
                yield self._chunk(pending, end)
            pending, least_rows = text.more(pending[end:]), 0
        yield self._chunk(pending)

    def _chunk(self, text: bytes, end: int | None = None) -> Callable[[], Chunk]:
        return partial(_JsonChunk, text, end, self._by_line, self._text.codec)

    def _read_whole(self) -> bytes:
        parts, size = [self._pending], len(self._pending)
        while not self._text.is_done:
            parts.append(self._text.read())
            if (size := size + len(parts[-1])) > MAX_JSON_DOCUMENT_BYTES:
                raise CleanseError("a JSON document is read whole, and this one is larger than 2 GiB; use JSON Lines")
        return b"".join(parts)

    def writer(self, out: Sink, writing: Writing) -> _JsonWriter | None:
        return _JsonWriter(TextWriter(out, self._text.mark)) if writing.format == self.format else None


class _JsonChunk(TextChunk):
    batch: JsonBatch

    def __init__(self, text: bytes, end: int | None, by_line: bool, codec: Codec) -> None:
        self.parsed = JsonChunk(text, by_line, end)
        self.codec = codec
        self.batch = JsonBatch(self.parsed, by_line, bad_byte(codec))

    def json_lines(self, faults: RowFaults) -> bytes:
        parsed = self.batch.parsed
        faults.add(parsed.undecodable_rows(), bad_byte(self.codec), None)
        return parsed.record_lines(faults.rejected)

    def columns(self, faults: RowFaults) -> list[Part]:
        return self.batch.columns(faults)


class _Rendered(NamedTuple):
    text: bytes
    codec: Codec
    lines: int


class _JsonWriter(Writer[_Rendered]):
    def __init__(self, out: TextWriter) -> None:
        self._out = out

    def render(self, chunk: Chunk, rejected: list[int]) -> _Rendered:
        assert isinstance(chunk, _JsonChunk)
        text = chunk.batch.edited()
        if text is None or rejected or chunk.parsed.broken():
            text = chunk.batch.parsed.leave_out(rejected)
        return _Rendered(text, chunk.codec, chunk.extent())

    def write(self, rendered: _Rendered) -> None:
        self._out.write(*rendered)
