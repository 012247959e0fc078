"""Finds the header among the first rows of a table that someone saved: titles, notes and comments may stand above it.

A row that holds the named fields is the header, unless it looks like data. Without one, the header is the first
row that is no comment and no title. In doubt it is the earlier row, so that no data is passed over.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from textcleanse.formats.sample import Row, Sample
from textcleanse.tables.base import name_key

SEARCHED_ROWS = 60
# More rows than this, each as full as the header, are data and not titles.
_MOST_FULL_TITLES = 3

IS_DATA = "the first row looks like data; if there is no header use --no-header, or else --header-row"
MAY_BE_TITLE = "this could be the header, or a title above it; say which line is the header with --header-row"


class Header(NamedTuple):
    # Its place among the rows.
    at: int
    # How many of the wanted fields it holds.
    named: int = 0
    # Whether it is one cell short of every row, as R writes it.
    has_row_names: bool = False
    # Why the user must be asked.
    doubt: str | None = None
    # A row that holds the wanted fields, but was taken for data.
    rival: int | None = None


def find_header(sample: Sample, fields: Sequence[str]) -> Header:
    """`sample` has a row that is not blank."""
    holders = [(row, named) for row in sample.rows if (named := _count_named(row, fields))]
    best, most_named = None, 0
    for row, named in holders:
        is_better = named > most_named or (best is not None and named == most_named and _is_above_header(sample, best))
        if is_better and _may_follow_titles(sample, row):
            best, most_named = row, named
    if best:
        return Header(best.at, most_named, _has_row_names(sample, best))
    row = next((row for row in sample.rows if not _is_above_header(sample, row)), sample.rows[0])
    has_row_names = _has_row_names(sample, row)
    doubt = None if has_row_names else _doubt(sample, row)
    return Header(row.at, 0, has_row_names, doubt, holders[0][0].at if holders else None)


def given_header(sample: Sample, fields: Sequence[str]) -> Header:
    """The first row of `sample`, which the user says is the header."""
    row = sample.rows[0]
    return Header(row.at, _count_named(row, fields), _has_row_names(sample, row))


def _count_named(row: Row, fields: Sequence[str]) -> int:
    keys = set(map(name_key, row.cells)) if fields else set()
    return sum(name_key(field) in keys for field in fields)


def _may_follow_titles(sample: Sample, row: Row) -> bool:
    """A value that happens to equal a field's name must not turn the rows above it into titles."""
    is_one_column = all(len(other.cells) == 1 for other in sample.rows)
    least = max(len(row.filled), 1 if is_one_column else 2)
    as_full = [other for other in sample.above(row) if len(other.filled) >= least and not _is_comment(sample, other)]
    if not as_full:
        return True
    if row.has_figures:
        return False
    if sample.has_gap(as_full[-1], row) or (len(as_full) <= _MOST_FULL_TITLES and sample.names_figures(row)):
        return True
    return len(as_full) <= _MOST_FULL_TITLES and all(other.reads_as_title for other in as_full)


def _is_above_header(sample: Sample, row: Row) -> bool:
    reasons = (_is_comment, _is_narrower_than_table, _is_much_sparser, _is_above_plainer_header, _is_among_notes)
    return bool(sample.below(row)) and any(reason(sample, row) for reason in reasons)


def _is_comment(sample: Sample, row: Row) -> bool:
    """`#` also heads a column of numbers, and some programs put it before their header."""
    first = row.cells[0].strip()
    if not first.startswith("#") or (first == "#" and len(row.filled) > 1):
        return False
    below = sample.below(row)
    if not below or len(row.cells) != len(below[-1].cells) or below[0].cells[0].startswith(("# ", "##")):
        return True
    if len(row.cells) > 1 and sample.is_data(below[0]):
        return False
    return first.startswith(("# ", "##")) or row.has_figures or sample.names_figures(below[0])


def _is_narrower_than_table(sample: Sample, row: Row) -> bool:
    below = sample.below(row)
    missing = sample.usual_reach(below) - len(row.cells)
    if missing != 1:
        return missing > 1
    # One cell short, it may be R's header, or the rows may lack quotes.
    if len(row.cells) == 1:
        return not _has_row_names(sample, row)
    return sample.names_figures(below[0]) or (row.reads_as_title and not below[0].is_spaced and row.is_spaced)


def _is_much_sparser(sample: Sample, row: Row) -> bool:
    """It leaves a column unnamed that most rows fill, and a row with twice the cells follows."""
    fullest = max(len(other.filled) for other in sample.rows)
    full = next(other for other in sample.rows if 2 * len(other.filled) > fullest)
    if full.at <= row.at or sample.is_data(full):
        return False
    # The corner above the first column is often blank.
    if not sample.usual_columns(sample.below(full) or [full]) - row.filled - {0}:
        return False
    if sample.has_gap(row, full) or sample.names_figures(full):
        return True
    # A column of notes may have its first value far down.
    if len(sample.above(full)) > 1 + len(sample.below(full)):
        return False
    is_half_named = 2 * len(row.filled) >= len(full.filled) and len(row.filled) > 1
    return not is_half_named or row.reads_as_title


def _is_above_plainer_header(sample: Sample, row: Row) -> bool:
    """It has as many cells as a row just below, which has words above a column of figures."""
    below = sample.below(row)
    least = min(len(row.filled), sample.usual_reach(below))
    for other in below[:_MOST_FULL_TITLES]:
        if len(other.filled) < least or not other.has_distinct_cells or other.has_figures:
            continue
        is_set_apart = sample.has_gap(row, other) or row.has_figures or (row.is_spaced and not other.is_spaced)
        is_sparser = len(other.filled - {0}) > len(row.filled - {0})
        if (is_set_apart or is_sparser) and sample.names_figures(other) and not sample.is_data(row):
            return True
    return False


def _is_among_notes(sample: Sample, row: Row) -> bool:
    """Notes can be as wide as the table, but they leave columns unnamed, and a gap and a longer block follow."""
    below = sample.below(row)
    if sample.names_all_below(row):
        return False
    for count, (upper, first) in enumerate(pairwise([row, *below[: len(below) // 2]])):
        is_heading = len(first.filled) > 1 and not first.has_figures and sample.names_all_below(first)
        if sample.has_gap(upper, first) and is_heading and not sample.is_data(first):
            return 2 * sum(note.has_figures for note in below[:count]) <= count
    return False


def _has_row_names(sample: Sample, row: Row) -> bool:
    below = sample.below(row)
    if not below or any(len(other.cells) != len(row.cells) + 1 for other in below):
        return False
    names = [other.cells[0] for other in below]
    ends_in_separator = not any(other.cells[-1].strip() for other in below)
    # As in `Smith, John`, where the quotes are missing.
    is_split_at_prose = not row.is_spaced and all(other.is_spaced for other in below)
    if len(set(names)) < len(names) or not all(names) or ends_in_separator or is_split_at_prose:
        return False
    return len(row.cells) > 1 or names[0] == "1" or sample.is_data(below[0])


def _doubt(sample: Sample, row: Row) -> str | None:
    if sample.is_data(row):
        return IS_DATA
    below = sample.below(row)
    is_sentence = row.is_spaced and " " in row.cells[0].strip()
    if is_sentence and len(below) > 1 and not any(other.is_spaced for other in below) and not sample.is_data(below[0]):
        return MAY_BE_TITLE
    return None
