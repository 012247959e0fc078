"""JSON records may bring a new key at any time, and a table's columns must be known before its first row."""

from __future__ import annotations

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from typing import Generic, NamedTuple

from textcleanse._native import ArrowData, pack_texts, unpack_texts
from textcleanse.formats.base import Chunk, Rendered, Writer
from textcleanse.formats.convert.base import Columns, ColumnWriter
from textcleanse.formats.convert.values import as_json
from textcleanse.formats.json.cells import JsonCells
from textcleanse.formats.workers import in_order
from textcleanse.rows import Rows


class _PackedColumn(NamedTuple):
    lengths: bytes
    texts: bytes
    bare: Rows


class _Packed(NamedTuple):
    columns: dict[str, _PackedColumn]
    size: int


class Spooled(Writer[_Packed], Generic[Rendered]):
    """Holds the chunks in a temporary file until all their columns, and the types of those, are known."""

    def __init__(self, writer: ColumnWriter[Rendered]) -> None:
        self.chunk_bytes = writer.chunk_bytes
        self._writer = writer
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        # A run that fails never calls `finish`.
        weakref.finalize(self, self._file.close)
        self._count = 0
        self._names: dict[str, None] = {}

    def render(self, chunk: Chunk, rejected: list[int]) -> _Packed:
        columns = self._writer.kept_columns(chunk, rejected)
        self._writer.foresee(columns)
        packed = (_PackedColumn(*pack_texts(cells.texts), cells.bare) for cells in map(as_json, columns.values))
        return _Packed(dict(zip(columns.names, packed, strict=True)), columns.size)

    def write(self, rendered: _Packed) -> None:
        self._names |= dict.fromkeys(rendered.columns)
        pickle.dump(rendered, self._file)
        self._count += 1

    def finish(self) -> None:
        with self._file:
            in_order(self._read(), self._prepare, self._writer.write)
        self._writer.finish()

    def _read(self) -> Iterator[_Packed]:
        self._file.seek(0)
        for _ in range(self._count):
            yield pickle.load(self._file)

    def _prepare(self, packed: _Packed) -> Rendered:
        found = {
            name: JsonCells(unpack_texts(one.lengths, one.texts), one.bare) for name, one in packed.columns.items()
        }
        nulls = JsonCells(ArrowData.from_list([None] * packed.size)) if len(found) < len(self._names) else None
        values = [found.get(name, nulls) for name in self._names]
        return self._writer.prepare(Columns(list(self._names), values, packed.size))
