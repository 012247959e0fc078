"""Finds how a delimited file writes quotes, and stops the run where later rows say otherwise."""

from __future__ import annotations

from typing import NamedTuple

from textcleanse._native import CsvChunk

_JOINS_ROWS = (
    "a quote opens here and joins lines that each look like a row; "
    "use --quoting none if quotes are data, or --quoting csv if these lines are one cell"
)
_ESCAPED_QUOTE = "a backslash stands before a quote; use --quoting backslash if it escapes it, or else --quoting csv"
_QUOTED_AS_CSV = "a cell is quoted as in CSV, unlike those before it; use --quoting csv, or else --quoting {}"


class Dialect(NamedTuple):
    separator: str
    quoting: str

    def parse(self, data: bytes, width: int | None, is_last: bool, is_exact: bool = False) -> CsvChunk:
        return CsvChunk(data, self.separator, self.quoting, width=width, is_last=is_last, is_exact=is_exact)


PLAIN = Dialect("\n", "none")


class Doubt(NamedTuple):
    # Where it arises in some bytes.
    position: int
    reason: str


def find_quoting(data: bytes, is_whole: bool, separator: str, width: int | None, is_cautious: bool) -> str:
    """It is as in CSV, unless another way explains the quotes better. With `is_cautious`, unless that way fails."""
    has_escapes = b"\\" in data and any(f"\\{one}".encode() in data for one in ('"', separator, "\n"))
    if not has_escapes and (separator != "\t" or b'"' not in data):
        return "csv"
    as_csv = Dialect(separator, "csv").parse(data, width, is_whole)
    if is_cautious and not as_csv.broken() and as_csv.escaped_quote is None:
        return "csv"
    if has_escapes and 2 * _oddities(Dialect(separator, "backslash").parse(data, width, is_whole)) < _oddities(as_csv):
        return "backslash"
    # Programs that quote TSV do so wherever a cell has a quote.
    counts = as_csv.count_quotes()
    is_unquoted = counts.stray >= max(counts.quoted, 1) and counts.first_needing_quotes is None
    return "none" if separator == "\t" and is_unquoted else "csv"


def _oddities(parsed: CsvChunk) -> int:
    counts = parsed.count_quotes()
    return counts.stray + counts.short_rows + len(parsed.broken())


class QuoteWatch:
    """Follows a file whose quoting was found and not given. Its first quote may stand far down."""

    def __init__(self, dialect: Dialect, width: int, has_quoted_cell: bool) -> None:
        self.dialect = dialect
        self._width = width
        self._has_quoted_cell = has_quoted_cell
        # Until then every quoting reads the same.
        self._has_quote_or_backslash = has_quoted_cell

    def settle(self, data: bytes, is_last: bool) -> None:
        """Called with the bytes from which the next rows will be taken."""
        if not self._has_quote_or_backslash:
            quoting = find_quoting(data, is_last, self.dialect.separator, self._width, is_cautious=False)
            self.dialect = self.dialect._replace(quoting=quoting)

    def doubt(self, parsed: CsvChunk, data: bytes, is_last: bool) -> Doubt | None:
        """Called with the rows that are taken. Rejecting a doubtful row would not settle what the next ones are."""
        was_settled = self._has_quote_or_backslash
        self._has_quote_or_backslash = was_settled or any(data.find(one, 0, parsed.consumed) >= 0 for one in b'"\\')
        if not self._has_quoted_cell:
            self._has_quoted_cell, joining = parsed.first_quoted()
            if joining is not None:
                return Doubt(joining, _JOINS_ROWS)
        if parsed.escaped_quote is not None:
            return Doubt(parsed.escaped_quote, _ESCAPED_QUOTE)
        return self._contradiction(parsed, data, is_last) if was_settled and not parsed.is_regular else None

    def _contradiction(self, parsed: CsvChunk, data: bytes, is_last: bool) -> Doubt | None:
        separator, quoting = self.dialect
        if quoting == "csv":
            has_escaped_quotes = (
                b'\\"' in data and find_quoting(data, is_last, separator, self._width, False) == "backslash"
            )
            return Doubt(data.index(b'\\"'), _ESCAPED_QUOTE) if has_escaped_quotes else None
        if b'"' not in data or not _oddities(parsed):
            return None
        as_csv = Dialect(separator, "csv").parse(data, self._width, is_last)
        position = as_csv.count_quotes().first_needing_quotes
        if position is None or _oddities(as_csv) >= _oddities(parsed):
            return None
        return Doubt(position, _QUOTED_AS_CSV.format(quoting))
