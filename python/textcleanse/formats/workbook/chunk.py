"""The rows of a sheet's table. A workbook is read whole, so they are one chunk."""

from __future__ import annotations

from typing import Any, NamedTuple

from textcleanse import rows
from textcleanse._native import Sheet
from textcleanse.formats.base import Chunk, Excerpt, RowFaults
from textcleanse.formats.cells import CellBatch, CellColumn, CellTable, ListCells, TextColumns
from textcleanse.libraries.base import Part

_UNCALCULATED = (
    "the cell holds a formula that has not been calculated, so its value is unknown; "
    "open the workbook and save it, or use --uncalculated empty"
)


class Table(NamedTuple):
    sheet_name: str
    sheet: Sheet
    names: list[str]
    # Its first row, from 0.
    top: int
    has_header: bool
    uncalculated: str


class SheetChunk(Chunk):
    batch: CellBatch

    def __init__(self, table: Table, is_one_of_several: bool) -> None:
        self.table = table
        self.sheet = table.sheet_name if is_one_of_several else None
        self._first = table.top + table.has_header
        # Each row's place in the sheet. Blank rows are no rows.
        self.places = [row for row in table.sheet.rows() if row >= self._first]
        self._uncalculated: dict[int, list[int]] = {}
        self.cells = CellTable(table.names, len(self.places), self._take)
        self.batch = CellBatch(ListCells(), self.cells, TextColumns())

    def _take(self, position: int) -> CellColumn:
        values, errors, self._uncalculated[position] = self.table.sheet.column(position, self._first)
        return CellColumn(values, spared=rows.at(errors, len(values)) if errors else 0)

    def extent(self) -> int:
        return max(self.places, default=0) + 1

    def offsets(self) -> list[int]:
        return self.places

    def excerpts(self, rows: list[int]) -> list[Excerpt]:
        """A rejected row loses its formulas, so the rejects hold those."""
        width = len(self.table.names)
        cells = (self.table.sheet.row(self.places[row], True) for row in rows)
        return [
            Excerpt(self.places[row], one + [None] * (width - len(one))) for row, one in zip(rows, cells, strict=True)
        ]

    def columns(self, faults: RowFaults) -> list[Part]:
        parts = super().columns(faults)
        for part in parts:
            if part.source is None:
                self.check_new_column(part.values, faults)
            else:
                self._fail_uncalculated(part.source, self._uncalculated[part.source], faults)
        return parts

    def check_new_column(self, values: list[Any], faults: RowFaults) -> None:
        """It must not be empty just because a formula that a rule has read has no result."""
        for position, unknown in self._uncalculated.items():
            if position in self.batch.touched:
                self._fail_uncalculated(position, [row for row in unknown if not values[row]], faults)

    def _fail_uncalculated(self, position: int, failing: list[int], faults: RowFaults) -> None:
        if self.table.uncalculated == "error":
            faults.add(failing, _UNCALCULATED, self.table.names[position])
