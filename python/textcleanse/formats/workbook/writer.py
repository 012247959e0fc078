"""Puts a recipe's changes into a copy of an xlsx file."""

from __future__ import annotations

from itertools import compress
from operator import ne
from typing import Any, NamedTuple

from textcleanse._native import Workbook
from textcleanse.batches.base import as_text
from textcleanse.formats.base import Chunk, RowFaults, Writer
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.workbook.chunk import SheetChunk, Table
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
    # The columns that rules have read.
    read: list[int]


class _Rendered(NamedTuple):
    table: Table
    changes: Changes


class WorkbookWriter(Writer[_Rendered]):
    def __init__(self, book: Workbook, out: Sink, format: str, notes: list[str]) -> None:
        self._book = book
        self._out = out
        self._format = format
        self._notes = notes
        # The workbook with the sheets that are done.
        self._edited: bytes | None = None

    def render(self, chunk: Chunk, rejected: list[int]) -> _Rendered:
        assert isinstance(chunk, SheetChunk)
        return _Rendered(chunk.table, _changes(chunk, rejected))

    def write(self, rendered: _Rendered) -> None:
        table, changes = rendered
        book, sheet = self._book, table.sheet
        if self._edited:
            book = Workbook(self._edited)
            sheet = book.sheet(table.sheet_name)
        edited = book.edit(sheet, changes, self._format == "xlsm")
        self._edited = edited.bytes
        why = "since formulas or ranges refer to the others by position"
        if changes.added and edited.is_anchored:
            self._notes.append(f"new columns stand at the right end, {why}")
        if changes.removed and edited.is_anchored:
            self._notes.append(f"removed columns are left empty, {why}")
        counts = {
            "chosen cells that hold formulas, and were left as they are": edited.formulas_kept,
            "cells that head a table or belong to another, and were left as they are": edited.cells_protected,
            "links that were removed with the text that they spelt": edited.links_removed,
            "pivot tables that reload on opening, and may lose their filters": edited.pivot_caches_emptied,
            "formulas, drop-down lists and conditional formats that still spell an old value": edited.old_values_spelt,
        }
        self._notes += [f"{what}: {count:,}" for what, count in counts.items() if count]

    def finish(self) -> None:
        self._out.write(self._edited or b"")


def _changes(chunk: SheetChunk, rejected: list[int]) -> Changes:
    table, places, parts = chunk.table, chunk.places, chunk.batch.parts()
    removed = sorted(set(range(len(table.names))).difference(part.source for part in parts))
    read = [position for position in chunk.batch.touched if position is not None]
    changes = Changes(table.top, table.has_header, {}, [], removed, [places[row] for row in rejected], read)
    faults, last_source = RowFaults(rejected), None
    for name, source, values in parts:
        last_source = last_source if source is None else source
        if source is not None and table.has_header and name != table.names[source]:
            changes.replaced[source] = {table.top: name}
        if values is None:
            continue
        check_lengths(name, values, faults)
        if source is None:
            chunk.check_new_column(values, faults)
            header = {table.top: name} if table.has_header else {}
            changes.added.append((last_source, header | dict(zip(places, map(for_cell, values), strict=True))))
            continue
        # A number or a date whose text stays the same stays a number or a date.
        differs = map(ne, as_text()(chunk.cells.column(source).values), as_text()(values))
        if changed := {place: for_cell(value) for place, value in compress(zip(places, values, strict=True), differs)}:
            changes.replaced.setdefault(source, {}).update(changed)
    faults.raise_any()
    return changes
