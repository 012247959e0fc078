"""The first rows of a table, and what can be seen in them. `header` decides by it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from textcleanse._native import ArrowData, cell_kinds

# What `cell_kinds` gives, and a kind of number that is told apart here.
NOTHING, NUMBER, DATE, TEXT, YEAR = range(5)


_YEAR = r"\s*(19|20)\d\d(\.0)?\s*"
# Where several stand side by side.
_FAR_YEAR = r"\s*(1[5-9]|2[01])\d\d(\.0)?\s*"
# What people write in a column of figures where they have none.
_PLACEHOLDERS = {"unknown", "missing", "pending", "tbc", "tbd", "tba", "nil", "n.a.", "?", "..", "--", "#n/a", "error"}


class Row:
    def __init__(self, at: int, cells: Sequence[str], is_quoted: bool = False) -> None:
        self.at = at
        self.cells = cells
        # Whether it starts with a quote.
        self.is_quoted = is_quoted
        # The columns that have a value.
        self.filled = {column for column, cell in enumerate(cells) if cell.strip()}

    @cached_property
    def kinds(self) -> list[int]:
        found = cell_kinds(ArrowData.from_list(self.cells))
        numbers = [cell for cell, kind in zip(self.cells, found, strict=True) if kind == NUMBER]
        are_years = (
            len(numbers) > 1
            and numbers == sorted(set(numbers))
            and all(re.fullmatch(_FAR_YEAR, one) for one in numbers)
        )

        def refined(cell: str, kind: int) -> int:
            if kind == NUMBER and (are_years or re.fullmatch(_YEAR, cell)):
                return YEAR
            return NOTHING if cell.strip().lower() in _PLACEHOLDERS else kind

        return list(map(refined, self.cells, found))

    @property
    def has_figures(self) -> bool:
        """Years do not count, since they head columns."""
        return NUMBER in self.kinds or DATE in self.kinds

    @property
    def has_distinct_cells(self) -> bool:
        return len({self.cells[column] for column in self.filled}) == len(self.filled)

    @property
    def is_spaced(self) -> bool:
        """Whether a space follows a separator, as it follows a comma in a sentence."""
        return any(self.cells[column].startswith(" ") for column in self.filled if column - 1 in self.filled)

    @property
    def is_sentence(self) -> bool:
        """Whether it is words that a comma has cut in two, as `Stock list, spring`."""
        return self.is_spaced and " " in self.cells[0].strip()

    @property
    def is_labelled(self) -> bool:
        """Whether it is a label and its value, as `Owner:,Sales` or `Exported,2024-07-01`."""
        if len(self.filled) != 2:
            return False
        label, value = sorted(self.filled)
        has_colon = self.cells[label].rstrip().endswith(":") and not self.cells[value].rstrip().endswith(":")
        return has_colon or (self.kinds[label] == TEXT and self.kinds[value] in (NUMBER, DATE, YEAR))

    @property
    def reads_as_title(self) -> bool:
        """Whether it has more than single words."""
        return self.is_spaced or any(re.search(r"[\s\d:]", cell.strip()) for cell in self.cells)

    @cached_property
    def counts_columns(self) -> bool:
        """Whether its numbers are 0, 1 and so on, or 1, 2, 3 and so on, as for columns without names or for months."""
        numbers = [cell.strip() for cell, kind in zip(self.cells, self.kinds, strict=True) if kind == NUMBER]
        if not all(number.isdecimal() and len(number) < 6 for number in numbers):
            return False
        values = list(map(int, numbers))
        is_all_numbers = len(values) == len(self.filled)
        starts_a_count = values[:3] in ([0, 1, 2], [1, 2, 3]) or (is_all_numbers and values == [0, 1])
        return starts_a_count and all(later == earlier + 1 for earlier, later in pairwise(values))


class Sample:
    def __init__(self, rows: Mapping[int, Sequence[str]], gaps: set[int], quoted: Container[int] = ()) -> None:
        """`rows` are by place. `gaps` are places after a blank line, and `quoted` those that start with a quote."""
        every = [Row(at, cells, at in quoted) for at, cells in rows.items()]
        # Without the blank ones.
        self.rows = [row for row in every if row.filled]
        self._gaps = gaps | {row.at for row in every if not row.filled}
        self._kinds_below: dict[int, dict[int, int]] = {}

    def above(self, row: Row) -> list[Row]:
        return [other for other in self.rows if other.at < row.at]

    def below(self, row: Row) -> list[Row]:
        return [other for other in self.rows if other.at > row.at]

    def has_gap(self, upper: Row, lower: Row) -> bool:
        """Whether something blank parts them. Where it parts most rows, it means nothing."""
        is_double_spaced = (
            len(self.rows) > 2 and len(self._gaps) >= len(self.rows) - 1 and self.rows[-1].at in self._gaps
        )
        return not is_double_spaced and any(upper.at < gap <= lower.at for gap in self._gaps)

    @staticmethod
    def usual_reach(rows: list[Row]) -> int:
        """How many cells the middle one of `rows` has, up to its last value."""
        return sorted(max(row.filled) + 1 for row in rows)[len(rows) // 2]

    @staticmethod
    def usual_columns(rows: list[Row]) -> set[int]:
        """The columns that at least half of `rows` fill."""
        counts = Counter(column for row in rows for column in row.filled)
        return {column for column, count in counts.items() if 2 * count >= len(rows)}

    def names_all_below(self, row: Row) -> bool:
        return all(other.filled - {0} <= row.filled for other in self.below(row))

    def names_figures(self, row: Row) -> bool:
        """Whether it has a word above a column of numbers or dates."""
        return any(row.kinds[column] == TEXT and kind != TEXT for column, kind in self._usual_kinds(row).items())

    def is_data(self, row: Row) -> bool:
        """Whether it is plainly like the rows below it."""
        if self.names_figures(row) or row.counts_columns:
            return False
        for column, kind in self._usual_kinds(row).items():
            if kind == row.kinds[column] != TEXT or (kind == YEAR and row.kinds[column] == NUMBER):
                return True
        others = [other for other in self.below(row) if other.cells != row.cells]
        values = {at: [other.cells[at] for other in others if at in other.filled] for at in row.filled}
        # One name may recur below itself, as in a column `active`.
        recurring = sum(row.kinds[at] == TEXT and found.count(row.cells[at]) > 1 for at, found in values.items())
        return recurring > 1 or any(len(found) > 1 and _is_one_of(row.cells[at], found) for at, found in values.items())

    def _usual_kinds(self, row: Row) -> dict[int, int]:
        """For each of its columns, the kind that four in five of the values below it have, or else text."""
        if row.at not in self._kinds_below:
            below = self.below(row)
            counts = {at: Counter(other.kinds[at] for other in below if at in other.filled) for at in row.filled}
            self._kinds_below[row.at] = {at: kind for at, found in counts.items() if (kind := _usual_kind(found))}
        return self._kinds_below[row.at]


def _usual_kind(counts: Counter[int]) -> int:
    del counts[NOTHING]
    least = 0.8 * counts.total()
    if not counts:
        return NOTHING
    if counts[YEAR] + counts[NUMBER] >= least:
        return NUMBER if counts[NUMBER] else YEAR
    return DATE if counts[DATE] >= least else TEXT


def _is_one_of(cell: str, values: list[str]) -> bool:
    """Whether it and all `values` are e-mail addresses, or codes such as `INV-204`."""
    if "@" in cell:
        return all(re.fullmatch(r"\s*\S+@\S+\.\w+\s*", value) for value in (cell, *values))
    shape = re.sub(r"\d", "0", cell)
    is_code = "000" in shape and any(map(str.isalpha, cell))
    return is_code and all(re.sub(r"\d", "0", value) == shape for value in values)
