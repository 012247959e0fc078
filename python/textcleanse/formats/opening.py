"""Opens a file as the format that it is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from textcleanse.errors import CleanseError, ConfigError, MismatchError
from textcleanse.formats.base import Chunk, Reading, RowFaults, Source
from textcleanse.formats.io.encoding import announced
from textcleanse.formats.io.input import Input
from textcleanse.formats.io.streams import STANDARD_STREAM
from textcleanse.formats.names import FORMATS, SEPARATORS, WORKBOOKS, chosen_format, format_called, split_name
from textcleanse.formats.walk import Place, walk

# Parquet's is followed by the first byte of a page header. A zip that is still one here is a workbook.
_MAGIC = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xls"}


@contextmanager
def open_source(path: str, reading: Reading, fields: Sequence[str] = ()) -> Iterator[Source]:
    """`fields` are names that the file's header is expected to hold."""
    reading.check()
    given = chosen_format(reading.format, "--format", FORMATS) if reading.format else None
    with closing(Input(path)) as input:
        source = _source(input, given or _found_format(input, path), reading, fields)
        try:
            yield source
        except MismatchError as error:
            reason = f"{error.reason}; {source.hint}" if source.hint else error.reason
            raise MismatchError(reason, error.field, error.row, error.rule, error.place) from None


def _found_format(input: Input, path: str) -> str | None:
    """None for text that may be separated by anything."""
    shown = next((format for magic, format in _MAGIC.items() if input.start.startswith(magic)), None)
    if format := shown or format_called(split_name(input.name).extension):
        return format
    if path != STANDARD_STREAM and not path.startswith("/dev/") and not input.is_live:
        raise ConfigError(f"the name does not tell the format; give --format with one of {', '.join(FORMATS)}")
    mark, encoding = announced(input.start)
    start = input.start[len(mark) :].decode(encoding or "utf-8", "ignore")
    return "jsonl" if re.match(r"\s*(\{|\[\s*(\{|\]|$))", start) else None


def _source(input: Input, format: str | None, reading: Reading, fields: Sequence[str]) -> Source:
    if format == "parquet":
        from textcleanse.formats.parquet.source import ParquetSource

        return ParquetSource(input)
    if format in WORKBOOKS:
        from textcleanse.formats.workbook.source import WorkbookSource

        return WorkbookSource(input, reading, fields)
    if format in ("json", "jsonl"):
        from textcleanse.formats.json.source import JsonSource

        return JsonSource(input, format, reading)
    from textcleanse.formats.delimited.source import DelimitedSource

    names_columns = reading.sep or reading.no_header or any(field.strip().lower() != "line" for field in fields[:1])
    if format and (format != "txt" or reading.format or not names_columns):
        return DelimitedSource(input, format, reading, fields)
    # Spreadsheets save tab-separated text as .txt.
    source = DelimitedSource(input, "tsv" if format else "csv", reading, fields)
    source.format = next((name for name, usual in SEPARATORS.items() if usual == source.separator), "csv")
    return source


class WholeFile(NamedTuple):
    # Each column's name and values.
    columns: list[tuple[str, Any]]
    # Each row's line.
    lines: Iterator[int]


def read_columns(source: Source, together: Callable[[list[Any]], Any]) -> WholeFile:
    """Each column is made by `together` from its parts. A row that cannot be read is an error."""
    from textcleanse.formats.convert.values import items
    from textcleanse.formats.json.cells import JsonCells

    source.check_names()
    parts: dict[tuple[str, int], list[Any]] = {}
    size = 0
    starts: list[tuple[int, Iterable[int]]] = []

    def add(chunk: Chunk, place: Place) -> None:
        nonlocal size
        for excerpt, reason in chunk.broken():
            raise CleanseError(f"{place.name(excerpt.offset)}: {reason}")
        faults = RowFaults()
        seen = Counter[str]()
        found = {}
        for name, _, values in chunk.columns(faults):
            seen[name] += 1
            found[name, seen[name]] = items(values) if isinstance(values, JsonCells) else values
            # Records can bring a new key at any time, and lack any.
            if (name, seen[name]) not in parts:
                parts[name, seen[name]] = [[None] * size] if size else []
        for row in sorted(faults.errors):
            raise faults.errors[row].at(place.name(chunk.excerpts([row])[0].offset))
        for key, column in parts.items():
            column.append(found[key] if key in found else [None] * chunk.batch.size)
        size += chunk.batch.size
        starts.append((place.line, chunk.offsets()))

    def taken_apart(chunk: Chunk) -> Chunk:
        """A table keeps the columns that it has been asked for."""
        if chunk.batch.has_schema:
            chunk.batch.all_fields()
        return chunk

    walk(source, taken_apart, add)
    lines = (line + offset for line, offsets in starts for offset in offsets)
    return WholeFile([(name, together(column)) for (name, _), column in parts.items()], lines)
