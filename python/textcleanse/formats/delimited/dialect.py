"""Settles how a delimited file is written: its separator, its quoting and its header."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from textcleanse._native import CsvChunk, line_count
from textcleanse.errors import CleanseError, ConfigError, brief
from textcleanse.formats.base import Reading
from textcleanse.formats.header import SEARCHED_ROWS, Header, find_header, given_header
from textcleanse.formats.io.codecs import Codec
from textcleanse.formats.sample import Sample

_SEPARATORS = ",;\t|"
# The part of the rows that must have the header's cells, if what stands above it is to be taken for titles.
_LEAST_FIT = 0.8


class Dialect(NamedTuple):
    separator: str
    quoting: str

    def parse(self, data: bytes, width: int | None, is_last: bool, is_exact: bool = False) -> CsvChunk:
        return CsvChunk(data, self.separator, self.quoting, width=width, is_last=is_last, is_exact=is_exact)


PLAIN = Dialect("\n", "none")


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
    """The likeliest ways to read the file, which are equally likely. None if no header is in sight."""
    # Excel's hint.
    hint = re.match(rb'"?sep=([ -~\t])"?[,;]*(?:\r\n?|\n)', head.data)
    if reading.sep or hint:
        separators = [_checked(reading.sep) if reading.sep else chr(hint[1][0]) if hint else ""]
    else:
        separators = sorted(_SEPARATORS, key=usual_separator.__ne__)
    skipped = hint.end() if hint else 0
    if reading.header_row:
        skipped = sum(map(len, head.data.splitlines(keepends=True)[: reading.header_row - 1]))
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


def find_quoting(data: bytes, is_whole: bool, separator: str, width: int | None) -> str:
    """Quoting is as in CSV, unless another way explains the file's quotes better."""
    has_backslashes = b'\\"' in data or f"\\{separator}".encode() in data
    if not has_backslashes and (separator != "\t" or b'"' not in data):
        return "csv"
    as_csv = Dialect(separator, "csv").parse(data, width, is_whole)
    if has_backslashes and 2 * _oddities(Dialect(separator, "backslash").parse(data, width, is_whole)) < _oddities(
        as_csv
    ):
        return "backslash"
    # Programs that quote TSV do so wherever a cell has a quote.
    quoted, needing_quotes, stray = as_csv.count_quotes()
    return "none" if separator == "\t" and stray >= max(quoted, 1) and not needing_quotes else "csv"


def _oddities(parsed: CsvChunk) -> int:
    _, _, stray = parsed.count_quotes()
    return stray + len(parsed.broken())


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
    dialect = Dialect(separator, reading.quoting or find_quoting(data, head.is_whole, separator, None))
    parsed = dialect.parse(data, None, head.is_whole)
    rows, gaps = _first_rows(parsed, data, head.codec)
    sample = Sample(rows, gaps)
    if not sample.rows:
        return None
    if reading.no_header:
        return _without_header(dialect, skipped, [len(row.cells) for row in sample.rows])
    header = (given_header if reading.header_row else find_header)(sample, fields)
    start, end = parsed.span(header.at)
    broken = parsed.broken()
    if (
        broken
        and not header.named
        and broken[0][0][0] < line_count(data[:start])
        and not broken[0][0][1].startswith(b"#")
    ):
        # The header may be the very line that is broken.
        return None
    names = [""] * header.has_row_names + rows[header.at]
    below = [row for row in sample.rows if row.at > header.at]
    fit = sum(len(row.cells) == len(names) for row in below) / len(below) if below else 1
    has_several_columns = len(names) > 1
    if header.at != sample.rows[0].at and not header.named:
        # The values of a single column may all hold a comma or a bar, and its name is then no title.
        row = next(row for row in sample.rows if row.at == header.at)
        is_table = (is_usual and not row.is_spaced) or len(names) > 2 or sample.has_gap(sample.rows[0], row)
        has_several_columns &= sample.names_figures(row) or (is_table and fit >= _LEAST_FIT and not header.doubt)
    rival_line = header.rival and 1 + line_count(head.data[: skipped + parsed.span(header.rival)[0]])
    return Layout(
        dialect, names, skipped + start, skipped + end, header, rival_line, len(below), fit, has_several_columns
    )


def _first_rows(parsed: CsvChunk, data: bytes, codec: Codec) -> tuple[dict[int, list[str]], set[int]]:
    """The cells of the first rows, and which of those follow a blank line. Of many comments only the last are taken."""
    first = 0
    while (
        first + 1 < len(parsed) and data.startswith((b"# ", b"##"), parsed.span(first + 1)[0]) and data.startswith(b"#")
    ):
        first += 1
    places = range(first, min(len(parsed), first + SEARCHED_ROWS))
    rows = {at: [cell.decode() if cell.isascii() else codec.text(cell) for cell in parsed.cells(at)] for at in places}
    return rows, {at for at in places[1:] if parsed.span(at)[0] > parsed.span(at - 1)[1]}


def _without_header(dialect: Dialect, start: int, widths: list[int]) -> Layout:
    [(usual, count)] = Counter(widths).most_common(1)
    width = max(usual, widths[0])
    names = [str(number) for number in range(1, width + 1)]
    return Layout(
        dialect, names, start, start, rows_below=len(widths), fit=count / len(widths), has_several_columns=usual > 1
    )


def no_header_error(head: Head, usual_separator: str, reading: Reading) -> CleanseError:
    """Why a whole file gave no layout."""
    dialect = Dialect(_checked(reading.sep or usual_separator), reading.quoting or "csv")
    for (offset, _), reason in dialect.parse(head.data, None, True).broken():
        return CleanseError(f"line {offset + 1}: {reason}")
    return CleanseError(f"the file has no line {reading.header_row}" if reading.header_row else "the file is empty")
