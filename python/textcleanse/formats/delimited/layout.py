"""Settles a delimited file's separator and header. Each separator is tried, and the readings are compared."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import dropwhile
from typing import NamedTuple

from textcleanse._native import CsvChunk, line_count
from textcleanse.batches.names import name_key
from textcleanse.errors import CleanseError, ConfigError, brief
from textcleanse.formats.base import Reading
from textcleanse.formats.delimited.quoting import Dialect, find_quoting
from textcleanse.formats.header import SEARCHED_ROWS, Header, count_named, find_header, given_header
from textcleanse.formats.io.codecs import Codec
from textcleanse.formats.sample import Row, Sample

_SEPARATORS = ",;\t|"
# The part of the rows that must have the header's cells, if what stands above it is to be taken for titles.
_LEAST_FIT = 0.8
_LAST_COMMENTS = 3


class Head(NamedTuple):
    """The start of a file."""

    data: bytes
    is_whole: bool
    codec: Codec


class Layout(NamedTuple):
    """One way to read a file."""

    dialect: Dialect
    names: list[str]
    # The bytes of the header. Titles stand before them.
    start: int = 0
    end: int = 0
    header: Header = Header(0)
    # The line of the header's rival.
    rival_line: int | None = None
    rows_below: int = 0
    # The part of those that have the header's number of cells.
    fit: float = 1
    has_several_columns: bool = False


def _named_fields(layout: Layout) -> int:
    return layout.header.named


def _has_several_columns(layout: Layout) -> bool:
    return layout.has_several_columns


def _fit(layout: Layout) -> float:
    return layout.fit


def _nearness_to_top(layout: Layout) -> int:
    return -layout.start


def _width(layout: Layout) -> int:
    return len(layout.names)


# Why one separator is likelier than another, the weightiest reason first.
_REASONS: tuple[Callable[[Layout], float], ...] = (_named_fields, _has_several_columns, _fit, _nearness_to_top, _width)


def find_layouts(head: Head, usual_separator: str, reading: Reading, fields: Sequence[str]) -> list[Layout]:
    """The likeliest ways to read the file, which are equally likely. It has none if no header is in sight."""
    # Excel's hint.
    hint = re.match(rb'"?sep=([ -~\t])"?[,;]*(?:\r\n?|\n)', head.data)
    if reading.sep:
        separators = [_checked(reading.sep)]
    elif hint:
        separators = [hint[1].decode()]
    else:
        separators = sorted(_SEPARATORS, key=usual_separator.__ne__)
    skipped = hint.end() if hint else 0
    if reading.header_row:
        skipped = sum(map(len, head.data.splitlines(keepends=True)[: reading.header_row - 1]))
    if head.is_whole and not (skipped or reading.no_header) and (plain := _plain(head, separators, reading, fields)):
        return [plain]
    # Separators that the file lacks all give the same rows.
    absent = [separator for separator in separators if separator.encode() not in head.data]
    tried = [separator for separator in separators if separator not in absent[1:]]
    found = [_read(head, skipped, separator, separator == usual_separator, reading, fields) for separator in tried]
    layouts = [layout for layout in found if layout]
    for reason in _REASONS:
        most = max(map(reason, layouts), default=0)
        layouts = [layout for layout in layouts if reason(layout) == most]
    if layouts and len(layouts[0].names) == 1:
        # It may be one column only because the likelier reading breaks at a quote.
        return [] if None in found and not layouts[0].header.named else layouts[:1]
    return layouts


def _plain(head: Head, separators: list[str], reading: Reading, fields: Sequence[str]) -> Layout | None:
    """A shortcut, since weighing all readings is most of the time that a small file takes.

    The first line is plainly the header if it holds a named field and one kind of separator, no line near it holds
    a field, and the next is as wide.
    """
    first, *below = head.data.split(b"\n", SEARCHED_ROWS)[:SEARCHED_ROWS]
    present = [separator for separator in separators if separator.encode() in first]
    if len(present) != 1 or not fields or len(below) < 2 or not first.isascii() or b"\\" in head.data:
        return None
    squeezed = b"".join(below).lower().translate(None, b" \t\r")
    if any(not key.isascii() or key.encode() in squeezed for key in map(name_key, fields)):
        return None
    dialect = Dialect(present[0], reading.quoting or "csv")
    parsed = dialect.parse(b"%s\n%s\n" % (first, below[0]), None, True)
    if len(parsed) != 2 or len(parsed.cells(0)) != len(parsed.cells(1)):
        return None
    names = [cell.decode() for cell in parsed.cells(0)]
    named = count_named(names, fields)
    return Layout(dialect, names, 0, parsed.span(0)[1], Header(0, named)) if named and len(names) > 1 else None


def _checked(given: str) -> str:
    separator = {"\\t": "\t", "tab": "\t"}.get(given, given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise ConfigError(f"--sep: must be one ASCII character other than a quote, or 'tab'; not {brief(given)}")
    return separator


def _read(
    head: Head, skipped: int, separator: str, is_usual: bool, reading: Reading, fields: Sequence[str]
) -> Layout | None:
    """The file as it reads with this separator."""
    data = head.data[skipped:]
    dialect = Dialect(
        separator, reading.quoting or find_quoting(data, head.is_whole, separator, None, not reading.asks)
    )
    parsed = dialect.parse(data, None, head.is_whole)
    sample = _sample(parsed, data, head.codec)
    if not sample.rows:
        return None
    if reading.no_header:
        return _without_header(dialect, sample, parsed, skipped)
    header = given_header(sample, fields) if reading.header_row else find_header(sample, fields, not reading.asks)
    start, end = parsed.span(header.at)
    for (offset, text), _ in parsed.broken()[:1]:
        if not header.named and offset < line_count(data[:start]) and not text.startswith(b"#"):
            # The header may be the very line that is broken.
            return None
    row = next(row for row in sample.rows if row.at == header.at)
    names, below = [""] * header.has_row_names + list(row.cells), sample.below(row)
    fit = sum(len(other.cells) == len(names) for other in below) / len(below) if below else 1
    return Layout(
        dialect,
        names,
        start=skipped + start,
        end=skipped + end,
        header=header,
        rival_line=header.rival and 1 + line_count(head.data[: skipped + parsed.span(header.rival)[0]]),
        rows_below=len(below),
        fit=fit,
        has_several_columns=len(names) > 1 and _is_table(sample, row, header, fit, is_usual),
    )


def _is_table(sample: Sample, row: Row, header: Header, fit: float, is_usual_separator: bool) -> bool:
    """A title may hold a comma. And a single column's values may all hold a comma or a bar, under a name without."""
    first = sample.rows[0]
    if header.named:
        return True
    if row is first:
        return any(len(other.cells) > 1 for other in sample.below(row)) or not row.is_spaced or row is sample.rows[-1]
    is_set_apart = first.reads_as_title or sample.has_gap(first, row)
    is_likely = len(row.cells) > 2 or (not row.is_spaced and (is_usual_separator or is_set_apart))
    return sample.names_figures(row) or (is_likely and fit >= _LEAST_FIT and not header.doubt)


def _sample(parsed: CsvChunk, data: bytes, codec: Codec) -> Sample:
    """The first rows. Of many comments only the last few are taken, so that the table is in sight."""

    def starts_with(row: int, *starts: bytes) -> bool:
        return data.startswith(starts, parsed.span(row)[0])

    table = next((row for row in range(len(parsed)) if not starts_with(row, b"#")), 0)
    first = 0
    while first < table - _LAST_COMMENTS and (
        starts_with(first, b"# ", b"##") or len(parsed.cells(first)) != len(parsed.cells(table))
    ):
        first += 1
    places = range(first, min(len(parsed), first + SEARCHED_ROWS))
    return Sample(
        {at: [cell.decode() if cell.isascii() else codec.text(cell) for cell in parsed.cells(at)] for at in places},
        gaps={at for at in places[1:] if parsed.span(at)[0] > parsed.span(at - 1)[1]},
        quoted={at for at in places if starts_with(at, b'"')},
    )


def _without_header(dialect: Dialect, sample: Sample, parsed: CsvChunk, skipped: int) -> Layout:
    """Only comments stand above the rows."""
    rows = list(dropwhile(lambda row: row.cells[0].startswith("# "), sample.rows)) or sample.rows
    [(usual, count)] = Counter(len(row.cells) for row in rows).most_common(1)
    names = [str(number + 1) for number in range(max(usual, len(rows[0].cells)))]
    start = skipped + (0 if rows[0] is sample.rows[0] else parsed.span(rows[0].at)[0])
    return Layout(
        dialect, names, start, start, rows_below=len(rows), fit=count / len(rows), has_several_columns=usual > 1
    )


def no_header_error(head: Head, usual_separator: str, reading: Reading) -> CleanseError:
    """Why a whole file gave no layout."""
    dialect = Dialect(_checked(reading.sep or usual_separator), reading.quoting or "csv")
    for (offset, _), reason in dialect.parse(head.data, None, True).broken():
        return CleanseError(f"line {offset + 1}: {reason}")
    return CleanseError(f"the file has no line {reading.header_row}" if reading.header_row else "the file is empty")
