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

    A row counts only if those above it, back to a row of empty cells, are sparser than it is. Otherwise a value
    that happens to equal a field's name would turn the rows above it into titles, and they would go uncleansed.
    """
    best, most_named, fullest_above = None, 0, 0
    counts = list(map(filled, rows))
    is_one_column = max(map(len, rows)) == 1
    for at, (cells, count) in enumerate(zip(rows, counts, strict=True)):
        named = sum(match_name(field, cells) is not None for field in fields)
        if named > most_named and (fullest_above < count or (fullest_above == 1 and not is_one_column)):
            best, most_named = at, named
        fullest_above = max(fullest_above, count) if count or best is not None else 0
    return (_guess(rows, counts), 0) if best is None else (best, most_named)


def _guess(rows: Sequence[Sequence[str]], counts: list[int]) -> int:
    """The first row that looks like the table below it. In doubt the earlier one, so that no data is passed over."""
    usual_width = Counter(map(len, rows)).most_common(1)[0][0]
    usual_count = sorted(counts)[len(counts) // 2]
    # Where titles are not padded with empty cells, width alone tells, even if the header has a blank corner.
    is_padded = len(rows[0]) >= usual_width
    fitting = [
        at
        for at, count in enumerate(counts)
        if (2 * count > usual_count and len(rows[at]) >= min(usual_width, usual_count))
        or (count and not is_padded and len(rows[at]) == usual_width)
    ]
    if not fitting or fitting[0] == 0:
        return 0

    def names_all_below(at: int) -> bool:
        named = {column for column, cell in enumerate(rows[at]) if cell.strip()} | {0}
        return all(column in named for cells in rows[at:] for column, cell in enumerate(cells) if cell.strip())

    # A block of notes can be as wide as the table, but it leaves columns unnamed and a gap follows it.
    likely = [fitting[0], *(at for at in fitting if not counts[at - 1])]
    return next(filter(names_all_below, likely), fitting[0])
