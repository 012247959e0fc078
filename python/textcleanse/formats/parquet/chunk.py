"""One row group."""

from __future__ import annotations

from typing import Any

from textcleanse._native import split_lines
from textcleanse.batches.table import TableBatch
from textcleanse.errors import CleanseError
from textcleanse.formats.base import Chunk, Excerpt, Quoted, RowFaults
from textcleanse.formats.convert.values import distinct_names, items, json_in_rust
from textcleanse.formats.json.cells import JsonCells, json_lines
from textcleanse.formats.json.values import without_bytes
from textcleanse.formats.parquet.reader import RowGroup, pa
from textcleanse.libraries.base import Part
from textcleanse.libraries.pyarrow import Tables


class _Library(Tables):
    forgives_names = True


LIBRARY = _Library()


class ParquetChunk(Chunk):
    batch: TableBatch

    def __init__(self, group: RowGroup) -> None:
        self.group = group
        self.batch = TableBatch(LIBRARY, group)

    def excerpts(self, rows: list[int]) -> list[Excerpt]:
        names = distinct_names(self.group.schema.names)
        columns = map(_for_rejects, self._picked(rows))
        records = (dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True))
        return list(map(Excerpt, rows, records))

    def quoted(self, rows: list[int]) -> Quoted | None:
        names = distinct_names(self.group.schema.names)
        columns = [json_in_rust(column) or JsonCells.of(_for_rejects(column)) for column in self._picked(rows)]
        return Quoted(rows, JsonCells.all_bare(split_lines(json_lines(names, columns, len(rows)))))

    def _picked(self, rows: list[int]) -> list[Any]:
        """These rows, which are in order, of each column."""
        columns = map(self.group.exact_column, range(len(self.group.schema)))
        return [column if len(rows) == len(column) else LIBRARY.take(column, rows) for column in columns]

    def columns(self, faults: RowFaults) -> list[Part]:
        return [
            part._replace(values=self.group.exact_column(part.source or 0)) if part.values is None else part
            for part in self.batch.parts()
        ]


def _for_rejects(picked: Any) -> list[Any]:
    """Values that JSON can hold, whatever the column's type."""
    try:
        return list(map(without_bytes, items(picked)))
    except (CleanseError, ValueError, OverflowError, pa.ArrowException):
        # Such as a date after the year 9999, which Python lacks.
        return [picked.slice(at, 1).combine_chunks().to_string(skip_new_lines=True) for at in range(len(picked))]
