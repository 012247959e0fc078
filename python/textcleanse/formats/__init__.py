"""One reader and writer for each file format, chosen by a file's name."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib import import_module
from typing import Any

from textcleanse.errors import CleanseError, ConfigError, located, unknown
from textcleanse.formats.base import Columns, Reading, Source
from textcleanse.formats.output import STANDARD_STREAM
from textcleanse.formats.streams import COMPRESSIONS, ByteReader
from textcleanse.options import Count

# Each format's module and class.
FORMATS = {
    "csv": ("csv", "CsvSource"),
    "tsv": ("csv", "CsvSource"),
    "txt": ("csv", "CsvSource"),
    "jsonl": ("json", "JsonSource"),
    "json": ("json", "JsonSource"),
    "parquet": ("parquet", "ParquetSource"),
    "xlsx": ("xlsx", "XlsxSource"),
}
_OTHER_NAMES = {
    "tab": "tsv",
    "psv": "csv",
    "text": "txt",
    "log": "txt",
    "ndjson": "jsonl",
    "pq": "parquet",
    "xlsm": "xlsx",
}
_MAGIC = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx"}


def split_name(path: str) -> tuple[str, str | None]:
    """A name's extension without its dot, and the compression that follows it."""
    stem, extension = os.path.splitext(path.lower())
    if extension in COMPRESSIONS:
        return os.path.splitext(stem)[1][1:], COMPRESSIONS[extension]
    return extension[1:], None


def format_called(name: str) -> str | None:
    return name if name in FORMATS else _OTHER_NAMES.get(name)


def chosen_format(given: str, flag: str) -> str:
    if not (format := format_called(split_name(f"_.{given}")[0])):
        raise ConfigError(f"{flag}: {unknown('format', given, FORMATS)}")
    return format


@contextmanager
def open_source(path: str, reading: Reading, fields: Sequence[str] = ()) -> Iterator[tuple[str, Source]]:
    """The file's format and its source. `fields` are names that its header is expected to hold."""
    with located("--header-row"):
        Count(1, None).check(reading.header_row)
    format = chosen_format(reading.format, "--format") if reading.format else format_called(split_name(path)[0])
    with closing(ByteReader(path)) as data:
        if data.start.startswith(b"\xd0\xcf\x11\xe0"):
            raise CleanseError("this is an old xls workbook, or one with a password; save it as xlsx or CSV")
        if not reading.format:
            format = next(
                (name for magic, name in _MAGIC.items() if data.start.startswith(magic) and not data.start.isascii()),
                format,
            )
        if not format and (path == STANDARD_STREAM or data.is_live):
            format = "jsonl" if data.start.lstrip().startswith((b"{", b"[{", b"[\n", b"[\r")) else "csv"
        if not format:
            raise ConfigError(f"the name does not tell the format; give --format with one of {', '.join(FORMATS)}")
        if (
            format == "txt"
            and not reading.format
            and (reading.sep or any(field.strip().lower() != "line" for field in fields[:1]))
        ):
            # Spreadsheets save tab-separated text under this extension.
            format = "tsv"
        module, name = FORMATS[format]
        with closing(
            getattr(import_module(f"textcleanse.formats.{module}"), name)(data, format, reading, fields)
        ) as source:
            yield format, source


def read_columns(source: Source, together: Callable[[list[Any]], Any]) -> tuple[Columns, Sequence[int]]:
    """A file's columns, each made by `together` from its parts, and each row's line. A broken row is an error."""
    from array import array

    parts: dict[tuple[str, int], list[Any]] = {}
    line, lines = source.first_line, array("q")
    for make in source.chunks():
        chunk, seen = make(), Counter[str]()
        for excerpt, reason in chunk.broken():
            raise CleanseError(f"{source.unit} {line + excerpt.offset}: {reason}")
        found = {}
        for name, values in chunk.columns([]):
            seen[name] += 1
            found[name, seen[name]] = values
            # Records can bring a new key at any time, and lack any.
            parts.setdefault((name, seen[name]), [[None] * len(lines)] if lines else [])
        for key, column in parts.items():
            column.append(found[key] if key in found else [None] * chunk.batch.size)
        lines.extend(map(line.__add__, chunk.offsets()))
        line += chunk.extent()
    return [(name, together(column)) for (name, _), column in parts.items()], lines
