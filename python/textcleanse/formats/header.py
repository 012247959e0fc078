"""Finds the header among the first rows of a table that someone saved: titles, notes and comments may stand above it.

A row that holds the named fields is the header, unless it looks like data. Without one, the header is the first
row that is no comment and no title. In doubt it is the earlier row, so that no data is passed over.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from textcleanse.batches.names import name_key
from textcleanse.formats.sample import Row, Sample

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


def find_header(sample: Sample, fields: Sequence[str], is_cautious: bool = False) -> Header:
    """`sample` has a row that is not blank. With `is_cautious`, only a row with fewer cells is taken for a title."""
    reasons = _PLAIN_REASONS if is_cautious else _REASONS

    def is_above_header(row: Row) -> bool:
        return bool(sample.below(row)) and any(reason(sample, row) for reason in reasons)

    holders = [(row, named) for row in sample.rows if (named := count_named(row.cells, fields))]
    best, most_named = None, 0
    for row, named in holders:
        is_better = named > most_named or (best is not None and named == most_named and is_above_header(best))
        if is_better and _may_follow_titles(sample, row):
            best, most_named = row, named
    row = best or next(row for row in sample.rows if not is_above_header(row))
    has_row_names = _has_row_names(sample, row) and (row.is_quoted or not is_cautious)
    if best:
        return Header(row.at, most_named, has_row_names)
    doubt = None if has_row_names else _doubt(sample, row)
    return Header(row.at, 0, has_row_names, doubt, holders[0][0].at if holders else None)


def given_header(sample: Sample, fields: Sequence[str]) -> Header:
    """The first row of `sample`, which the user says is the header."""
    row = sample.rows[0]
    return Header(row.at, count_named(row.cells, fields), _has_row_names(sample, row))


def count_named(cells: Sequence[str], fields: Sequence[str]) -> int:
    keys = set(map(name_key, cells)) if fields else set()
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
    is_remark = first.startswith(("# ", "##")) and not first.startswith("# of ")
    return is_remark or row.has_figures or sample.names_figures(below[0])


def _is_narrower_than_table(sample: Sample, row: Row) -> bool:
    below = sample.below(row)
    missing = sample.usual_reach(below) - len(row.cells)
    if missing != 1:
        return missing > 1
    # One cell short, it may be R's header, or the rows may lack quotes.
    if len(row.cells) == 1:
        return not _has_row_names(sample, row)
    return sample.names_figures(below[0]) or (row.is_spaced and not below[0].is_spaced)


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
    """It is like a title, and a row just below has as many cells and words above a column of figures."""
    below = sample.below(row)
    least = min(len(row.filled), sample.usual_reach(below))
    for other in below[:_MOST_FULL_TITLES]:
        if len(other.filled) < least or not other.has_distinct_cells or other.has_figures:
            continue
        is_sparser = len(other.filled - {0}) > len(row.filled - {0})
        is_set_apart = row.reads_as_title and (is_sparser or sample.has_gap(row, other))
        is_like_title = is_set_apart or row.is_labelled or row.has_figures or (row.is_sentence and not other.is_spaced)
        if is_like_title and sample.names_figures(other) and not sample.is_data(row):
            return True
    return False


def _is_among_notes(sample: Sample, row: Row) -> bool:
    """Notes can be as wide as the table. They are labels or leave columns unnamed, and a gap follows them."""
    below = sample.below(row)
    if sample.names_all_below(row) and not row.is_labelled:
        return False
    for count, (upper, first) in enumerate(pairwise([row, *below[: (len(below) + 1) // 2]])):
        if not sample.has_gap(upper, first) or first.has_figures or len(first.filled) < 2 or sample.is_data(first):
            continue
        # A row of data with a remark in a further column would name all below it too.
        if first.filled - {0} == sample.usual_columns(sample.below(first)) - {0} and sample.names_all_below(first):
            return 2 * sum(note.has_figures and not note.is_labelled for note in below[:count]) <= count
    return False


# Why a row stands above the header.
_PLAIN_REASONS = (_is_narrower_than_table, _is_much_sparser, _is_among_notes)
_REASONS = (_is_comment, *_PLAIN_REASONS, _is_above_plainer_header)


def _has_row_names(sample: Sample, row: Row) -> bool:
    """R quotes its names unless it is told not to. Without quotes, the rows may only lack theirs."""
    below = sample.below(row)
    if not below or any(len(other.cells) != len(row.cells) + 1 for other in below):
        return False
    names = [other.cells[0] for other in below]
    ends_in_separator = not any(other.cells[-1].strip() for other in below)
    if len(set(names)) < len(names) or not all(names) or ends_in_separator:
        return False
    if row.is_quoted and all(other.is_quoted for other in below):
        return len(row.cells) > 1 or names[0] == "1" or sample.is_data(below[0])
    is_split_at_prose = not row.is_spaced and all(other.is_spaced for other in below)
    return len(row.cells) > 1 and len(below) > 1 and not is_split_at_prose and not _is_split_in_a_number(below)


def _is_split_in_a_number(rows: list[Row]) -> bool:
    """Whether two columns are the halves of numbers such as `1,50` or `12,000`. Row numbers are no such half."""
    pairs = list(pairwise(zip(*(row.cells for row in rows), strict=True)))
    is_numbered = [row.cells[0] for row in rows] == [str(number + 1) for number in range(len(rows))]
    for wholes, rests in pairs[is_numbered:]:
        are_digits = all(re.fullmatch(r"\W?\d+", whole) for whole in wholes) and all(map(str.isdecimal, rests))
        if are_digits and set(map(len, rests)) in ({2}, {3}):
            return True
    return False


def _doubt(sample: Sample, row: Row) -> str | None:
    if sample.is_data(row):
        return IS_DATA
    below = sample.below(row)
    # Names that were typed with a space between them begin alike, as in `Full name, City`.
    begins_alike = len({cell.strip()[0].isupper() for cell in row.cells if cell.strip()}) == 1
    stands_out = row.is_sentence and not begins_alike and not any(other.is_spaced for other in below)
    return MAY_BE_TITLE if stands_out and len(below) > 1 and not sample.is_data(below[0]) else None
