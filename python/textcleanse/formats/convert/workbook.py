"""New workbooks."""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Any

from textcleanse import _native
from textcleanse.formats.base import RowFaults, Writing
from textcleanse.formats.convert.base import Columns, ColumnWriter
from textcleanse.formats.convert.values import as_text, is_text, items
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.json.cells import JsonCells
from textcleanse.formats.workbook.values import check_lengths, for_cell


class NewWorkbook(ColumnWriter[Columns]):
    def __init__(self, out: Sink, writing: Writing) -> None:
        super().__init__(out, writing)
        self._book = _native.NewWorkbook(writing.format == "xlsm")

    def convert(self, name: str, values: Any, ran_already: Callable[[], Container[int]], faults: RowFaults) -> Any:
        cells = _cells(values)
        check_lengths(name, cells, faults)
        return cells

    def prepare(self, columns: Columns) -> Columns:
        # Those that waited in a temporary file come back as JSON.
        return columns._replace(values=[_cells(one) if isinstance(one, JsonCells) else one for one in columns.values])

    def write(self, rendered: Columns) -> None:
        if not self.has_begun and self.writing.has_header:
            self._book.append([[name] for name in rendered.names], 1)
        self.has_begun = True
        self._book.append(rendered.values, rendered.size)

    def finish(self) -> None:
        self.out.write(self._book.finish())


def _cells(values: Any) -> _native.ArrowData | list[Any]:
    return as_text(values) if is_text(values) else list(map(for_cell, items(values)))
