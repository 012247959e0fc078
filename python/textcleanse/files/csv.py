"""Comma-separated UTF-8, streamed in chunks of whole rows."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from typing import BinaryIO

from textcleanse._native import ArrowData, CsvChunk
from textcleanse.columns import ArrowColumn, ListColumn
from textcleanse.errors import MAX_VALUE_BYTES, REASONS, CleanseError, ConfigError, unknown
from textcleanse.pipeline import ENGINE, Pipeline

CHUNK_BYTES = 1 << 20
COMMA = ord(",")


def cleanse_csv(source: BinaryIO, out: BinaryIO, fields: list[str], pipeline: Pipeline) -> int:
    """Cleanse `fields`, copy all other bytes, and return the number of rows."""
    pending = source.read(CHUNK_BYTES)
    body = pending.removeprefix(codecs.BOM_UTF8)
    head = CsvChunk(body, COMMA, None, len(pending) < CHUNK_BYTES)
    if not len(head):
        raise CleanseError("the file has no header row")
    names, header_end = head.cells(0), head.span(0)[1] + len(pending) - len(body)
    for field in fields:
        if field not in names:
            raise ConfigError(unknown("column", field, names))
    out.write(pending[:header_end])
    line, rows = head.excerpts([0])[0][0] + 2, 0
    for chunk in _chunks(source, pending[header_end:], len(names)):
        for (before, _), reason in chunk.broken():
            raise CleanseError(f"line {line + before}: {reason}")
        outputs = [
            (at, _cleanse(chunk, at, pipeline, name, rows) if name in fields else None) for at, name in enumerate(names)
        ]
        out.write(chunk.splice(list(outputs), []))
        line, rows = line + chunk.lines, rows + len(chunk)
    return rows


def _chunks(source: BinaryIO, pending: bytes, width: int) -> Iterator[CsvChunk]:
    while True:
        more = source.read(max(CHUNK_BYTES, len(pending)))
        pending += more
        chunk = CsvChunk(pending, COMMA, width, not more)
        try:
            pending[: chunk.consumed].decode()
        except UnicodeDecodeError:
            raise CleanseError("the file is not UTF-8") from None
        yield chunk
        pending = pending[chunk.consumed :]
        if not more:
            return
        if len(pending) > MAX_VALUE_BYTES:
            raise CleanseError(f"a row is longer than the limit of {MAX_VALUE_BYTES >> 20} MiB")


def _cleanse(chunk: CsvChunk, at: int, pipeline: Pipeline, name: str, first_row: int) -> ArrowData:
    cells = chunk.column(at)
    result, failures = (ArrowColumn(cells) if ENGINE == "rust" else ListColumn(cells.to_list())).cleanse(pipeline)
    for row, key in failures:
        raise CleanseError(REASONS[key], name, first_row + row)
    data: ArrowData = result.data if ENGINE == "rust" else ArrowData.from_list(result.data)
    return data
