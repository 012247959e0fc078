"""The tables of formats whose cells have no column types: all text in CSV, anything in a workbook."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from textcleanse import rows
from textcleanse._native import ArrowData
from textcleanse.columns import ArrowColumn, Engine, Failures, ListColumn
from textcleanse.columns.spelling import spell
from textcleanse.pipeline import ENGINE
from textcleanse.tables.base import Kind, Library

_SAMPLE_ROWS = 1000
_NUMBER = r"[-+−(]?[$€£¥]? ?(?:\d+(?:[,. '\xa0\u202f]\d{2,3})*(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)? ?[%$€£]?\)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](?:\d\d?|[a-z]{3,9})[-/. ]\d\d(?:\d\d)?"
    r"|[a-z]{3,9}\.? \d\d?,? \d{4}|\d{4}-[01]\d"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d\d:?(?:\d\d)?)?"
_NOTHING = r"|na|n/a|nan|null|none|-"


def holds_text(values: Sequence[Any]) -> bool:
    """Whether a column's first values are anything but numbers and dates."""
    texts = {value.strip() for value in values[:_SAMPLE_ROWS] if isinstance(value, str)}
    is_nothing = re.compile(_NOTHING, re.IGNORECASE).fullmatch
    is_figure = re.compile(f"{_NUMBER}|(?:{_DAY})(?:[t ]{_TIME})?|{_TIME}", re.IGNORECASE).fullmatch
    telling = [text for text in texts if not is_nothing(text)]
    has_figures = bool(telling) or any(
        value is not None and not isinstance(value, str) for value in values[:_SAMPLE_ROWS]
    )
    return not has_figures or any(len(text) > 60 or not is_figure(text) for text in telling)


class CellTable:
    """Columns that are taken out only when they are asked for."""

    def __init__(self, names: list[str], size: int, take: Callable[[int], Any], text_columns: dict[int, bool]) -> None:
        self.names, self._size, self._take, self._taken = names, size, take, dict[int, Any]()
        # Decided on a file's first chunk, and shared by the later ones.
        self.text_columns = text_columns

    def __len__(self) -> int:
        return self._size

    def column(self, position: int) -> Any:
        if position not in self._taken:
            self._taken[position] = self._take(position)
        return self._taken[position]


class ListCells(Library):
    """A column is a list."""

    forgives_names = blank_is_null = spells_values = True

    def names(self, table: CellTable) -> list[str]:
        return table.names

    def column(self, table: CellTable, position: int) -> Any:
        return table.column(position)

    def kind(self, values: Any) -> Kind:
        return "objects"

    def holds_text(self, table: CellTable, source: int | None, values: Any | None) -> bool:
        if source is None:
            return True
        if source not in table.text_columns:
            table.text_columns[source] = holds_text(
                self.items(table.column(source), range(min(len(table), _SAMPLE_ROWS)))
            )
        return table.text_columns[source]

    def items(self, values: Any, positions: Sequence[int]) -> list[Any]:
        return list(map(values.__getitem__, positions))

    def arrow(self, values: Any) -> Any | None:
        return None

    def choose(self, chosen: rows.Rows, values: Any, others: Any | None) -> Any:
        pairs = zip(others or [None] * len(values), values, strict=True)
        return list(map(tuple.__getitem__, pairs, rows.flags(chosen, len(values))))

    def constant(self, value: Any, table: CellTable, like: Any | None) -> Any:
        if isinstance(value, list | dict):
            raise ValueError
        return [value] * len(table)


class TextCells(ListCells):
    """A column is `ArrowData` of text."""

    def kind(self, values: Any) -> Kind:
        return "text"

    def items(self, values: ArrowData, positions: Sequence[int]) -> list[Any]:
        return values.to_list() if len(positions) == len(values) else values.items(list(positions))

    def arrow(self, values: Any) -> Any | None:
        return values

    def cleanse(self, values: ArrowData, engine: Engine) -> tuple[Any, Failures]:
        return cleanse_cells(values, engine)

    def choose(self, chosen: rows.Rows, values: ArrowData, others: Any | None) -> Any:
        return values.choose(rows.bitmap(chosen, len(values)), others)

    def constant(self, value: Any, table: CellTable, like: Any | None) -> Any:
        return ArrowData.from_list([spell(one) for one in super().constant(value, table, like)[:1]] * len(table))


def cleanse_cells(values: ArrowData, engine: Engine) -> tuple[ArrowData, Failures]:
    if ENGINE == "rust":
        result, failures = ArrowColumn(values).cleanse(engine)
        return result.data, failures
    listed, failures = ListColumn(values.to_list()).cleanse(engine)
    return ArrowData.from_list(listed.data), failures
