"""The tables of formats whose cells have no column types: all text in CSV, anything in a workbook."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from textcleanse import rows
from textcleanse._native import ArrowData, cell_kinds
from textcleanse.batches.base import Field, Unreadable
from textcleanse.batches.table import Column, TableBatch
from textcleanse.formats.sample import DATE, NOTHING, NUMBER, TEXT
from textcleanse.libraries.base import Cleanser, Kind
from textcleanse.libraries.builtin import Lists
from textcleanse.libraries.spelling import spell
from textcleanse.reasons import Failures
from textcleanse.rows import Rows
from textcleanse.settings import KIND_SAMPLE_ROWS

_ONE_FOR_TEXT = bytes.maketrans(bytes([NOTHING, NUMBER, DATE, TEXT]), b"\0\0\0\1")
_LATE_TEXT = 'the column began with numbers or dates, so "*" made no new column for it; name it as a field'


def _kinds(values: ArrowData | Sequence[Any]) -> bytes:
    """A value that is not text counts as a number."""
    if not isinstance(values, ArrowData):
        values = ArrowData.from_list([value if value is None or isinstance(value, str) else "0" for value in values])
    return cell_kinds(values)


def holds_text(values: Sequence[Any]) -> bool:
    """Whether a column's first values are anything but numbers and dates."""
    kinds = _kinds(values[:KIND_SAMPLE_ROWS])
    return TEXT in kinds or not kinds.strip(bytes([NOTHING]))


class CellColumn(NamedTuple):
    values: Any
    unreadable: Unreadable | None = None
    # The cells that no rule changes: a workbook's errors.
    spared: Rows = 0


class CellTable:
    """Columns that are taken out only when they are asked for."""

    def __init__(self, names: list[str], size: int, take: Callable[[int], CellColumn]) -> None:
        self.names = names
        self._size = size
        self._take = take
        self._taken: dict[int, CellColumn] = {}

    def __len__(self) -> int:
        return self._size

    def column(self, position: int) -> CellColumn:
        if position not in self._taken:
            self._taken[position] = self._take(position)
        return self._taken[position]


class TextColumns:
    """What a file's first chunk showed of its columns, by position. The later chunks share it."""

    def __init__(self) -> None:
        self.begins_with_text: dict[int, bool] = {}
        self.has_text: dict[int, bool] = {}


class CellBatch(TableBatch):
    """`"*"` means all of a column that begins with text, and in any other column the cells that are text."""

    table: CellTable

    def __init__(self, library: ListCells, table: CellTable, text_columns: TextColumns) -> None:
        super().__init__(library, table)
        self._text_columns = text_columns

    def field_of(self, column: Column) -> Field:
        if column.source is None:
            return Field(column.name, column, 0)
        cells = self.table.column(column.source)
        unreadable = cells.unreadable and cells.unreadable._replace(rows=cells.unreadable.rows & ~column.overwritten)
        return Field(column.name, column, 0, unreadable=unreadable, spared=cells.spared)

    def holds_text(self, column: Column) -> bool:
        if column.source is None:
            return True
        known = self._text_columns.begins_with_text
        if column.source not in known:
            cells = self.table.column(column.source)
            positions = rows.positions(rows.first(min(self.size, KIND_SAMPLE_ROWS)) & ~cells.spared)
            known[column.source] = holds_text(self.library.items(cells.values, positions))
        return known[column.source]

    def cell_fields(self) -> list[Field]:
        self.touched.update(column.source for column in self.columns)
        return self.all_fields()

    def text_fields(self, new_columns: bool) -> list[Field]:
        fields = []
        for column in self.columns:
            field = self.field_of(column)
            if column.source is not None and not self.holds_text(column):
                text = rows.where(_kinds(self.values_of(column)).translate(_ONE_FOR_TEXT)) & ~field.spared
                had_text = self._text_columns.has_text.setdefault(column.source, bool(text))
                if not text and not had_text:
                    continue
                field = field._replace(spared=rows.first(self.size) ^ text)
                if new_columns and not had_text:
                    # The header has been written.
                    field = Field(column.name, None, 0, unreadable=Unreadable(text, _LATE_TEXT))
            self.touched.add(column.source)
            fields.append(field)
        return fields


class ListCells(Lists):
    """The columns of a `CellTable`, each a list."""

    forgives_names = True
    blank_is_null = True
    converts_values = True

    def column(self, table: CellTable, position: int) -> Any:
        return table.column(position).values

    def constant(self, value: object, table: CellTable, like: Any | None) -> Any:
        if isinstance(value, list | dict):
            raise ValueError
        return super().constant(value, table, like)


class TextCells(ListCells):
    """A column is `ArrowData` of text."""

    def kind(self, values: Any) -> Kind:
        return "text"

    def items(self, values: ArrowData, positions: Sequence[int]) -> list[Any]:
        return values.to_list() if len(positions) == len(values) else values.items(list(positions))

    def arrow(self, values: Any) -> Any | None:
        return values

    def cleanse(self, values: ArrowData, pipeline: Cleanser) -> tuple[Any, Failures]:
        return pipeline._cleanse_arrow(values)

    def choose(self, chosen: Rows, values: ArrowData, others: Any | None) -> Any:
        return values.choose(rows.bitmap(chosen, len(values)), others)

    def constant(self, value: Any, table: CellTable, like: Any | None) -> Any:
        return ArrowData.from_list([spell(one) for one in super().constant(value, table, like)[:1]] * len(table))
