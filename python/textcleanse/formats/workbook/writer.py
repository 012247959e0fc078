"""Puts a recipe's changes into a copy of an xlsx file."""

from __future__ import annotations

from itertools import compress
from operator import ne
from typing import Any, NamedTuple

from textcleanse._native import EditedWorkbook, Workbook
from textcleanse.batches.base import as_text
from textcleanse.formats.base import Chunk, RowFaults, Writer
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.workbook.chunk import SheetChunk
from textcleanse.formats.workbook.values import check_lengths, for_cell


class Changes(NamedTuple):
    """As `Workbook.edit` takes them. Rows and columns are the sheet's, from 0."""

    top: int
    has_header: bool
    # By column and row.
    replaced: dict[int, dict[int, Any]]
    # Each with the column that it follows.
    added: list[tuple[int | None, dict[int, Any]]]
    removed: list[int]
    rejected: list[int]


class WorkbookWriter(Writer[EditedWorkbook]):
    def __init__(self, book: Workbook, out: Sink, format: str, notes: list[str]) -> None:
        self._book = book
        self._out = out
        self._format = format
        self._notes = notes

    def render(self, chunk: Chunk, rejected: list[int]) -> EditedWorkbook:
        assert isinstance(chunk, SheetChunk)
        changes = _changes(chunk, rejected)
        edited = self._book.edit(chunk.table.sheet, changes, self._format == "xlsm")
        why = "since formulas or ranges refer to the others by position"
        if changes.added and edited.is_anchored:
            self._notes.append(f"new columns stand at the right end, {why}")
        if changes.removed and edited.is_anchored:
            self._notes.append(f"removed columns are left empty, {why}")
        if edited.formulas_kept:
            self._notes.append(f"{edited.formulas_kept:,} of the chosen cells hold formulas, and were left as they are")
        if edited.headings_kept:
            self._notes.append(f"{edited.headings_kept:,} cells name a table's columns, and were left as they are")
        return edited

    def write(self, rendered: EditedWorkbook) -> None:
        self._out.write(rendered.bytes)


def _changes(chunk: SheetChunk, rejected: list[int]) -> Changes:
    table, places, parts = chunk.table, chunk.places, chunk.batch.parts()
    removed = sorted(set(range(len(table.names))).difference(part.source for part in parts))
    changes = Changes(table.top, table.has_header, {}, [], removed, [places[row] for row in rejected])
    faults, last_source = RowFaults(rejected), None
    for name, source, values in parts:
        last_source = last_source if source is None else source
        if values is None:
            continue
        check_lengths(name, values, faults)
        if source is None:
            header = {table.top: name} if table.has_header else {}
            changes.added.append((last_source, header | dict(zip(places, map(for_cell, values), strict=True))))
            continue
        # A number or a date whose text stays the same stays a number or a date.
        differs = map(ne, as_text()(chunk.cells.column(source).values), as_text()(values))
        if changed := {place: for_cell(value) for place, value in compress(zip(places, values, strict=True), differs)}:
            changes.replaced[source] = changed
    faults.raise_any()
    return changes
