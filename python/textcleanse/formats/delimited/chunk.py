"""Some rows of a delimited file."""

from __future__ import annotations

from functools import partial

from textcleanse._native import CsvChunk, formula_rows
from textcleanse.batches.base import Unreadable
from textcleanse.formats.base import TextChunk
from textcleanse.formats.cells import CellBatch, CellColumn, CellTable, TextCells, TextColumns
from textcleanse.formats.delimited.layout import Layout
from textcleanse.formats.delimited.quoting import PLAIN
from textcleanse.formats.io.codecs import Codec
from textcleanse.formats.io.text import bad_byte
from textcleanse.libraries.base import Part
from textcleanse.rows import at as rows_at

_LIBRARY = TextCells()


def _take(parsed: CsvChunk, codec: Codec, position: int) -> CellColumn:
    """Not a method: a chunk that its own table refers to would keep its memory until the next collection."""
    values, undecodable = parsed.column(position, codec.decode_cells)
    if not undecodable:
        return CellColumn(values)
    return CellColumn(values, Unreadable(rows_at(undecodable, len(values)), bad_byte(codec)))


class DelimitedChunk(TextChunk):
    batch: CellBatch
    parsed: CsvChunk

    def __init__(self, parsed: CsvChunk, layout: Layout, codec: Codec, text_columns: TextColumns) -> None:
        self.parsed = parsed
        self.codec = codec
        self.dialect = layout.dialect
        self.table = CellTable(layout.names, len(parsed), partial(_take, parsed, codec))
        self.batch = CellBatch(_LIBRARY, self.table, text_columns)

    def formula_rows(self, part: Part) -> set[int]:
        if self.dialect == PLAIN:
            return set()
        # A new column is made of those that rules have read.
        sources = self.batch.touched if part.source is None else {part.source}
        return {
            row for source in sources if source is not None for row in formula_rows(self.table.column(source).values)
        }
