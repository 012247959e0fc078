"""Finds the header among the first rows of a table that someone saved: titles and notes may stand above it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from textcleanse.tables.base import match_name

SEARCHED_ROWS = 60


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def find_header(rows: Sequence[Sequence[str]], fields: Sequence[str]) -> tuple[int, int]:
    """The header's place among `rows`, which are not empty, and how many of the wanted `fields` it names.

    A row counts only if those above it are sparser than it is. Otherwise a value that happens to equal a
    field's name would turn the rows above it into titles, and they would go uncleansed.
    """
    best, most_named, fullest_above = None, 0, 0
    counts = list(map(filled, rows))
    is_one_column = max(map(len, rows)) == 1
    for at, (cells, count) in enumerate(zip(rows, counts, strict=True)):
        named = sum(match_name(field, cells) is not None for field in fields)
        if named > most_named and (fullest_above < count or (fullest_above == 1 and not is_one_column)):
            best, most_named = at, named
        fullest_above = max(fullest_above, count)
    if best is not None:
        return best, most_named
    usual_width = Counter(map(len, rows)).most_common(1)[0][0]
    usual_count = sorted(counts)[len(counts) // 2]
    fitting = (
        at
        for at, count in enumerate(counts)
        if 2 * count > usual_count and len(rows[at]) >= min(usual_width, usual_count)
    )
    return next(fitting, 0), 0
