"""New Parquet files."""

from __future__ import annotations

import datetime as dt
from decimal import Decimal
from typing import Any

from textcleanse import rows
from textcleanse._native import ArrowData, ParquetConcatenation, telling_rows
from textcleanse.formats.base import Writing
from textcleanse.formats.convert.base import Columns, ColumnWriter
from textcleanse.formats.convert.values import as_text, distinct_names, exact_number
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.json.cells import JsonCells
from textcleanse.formats.parquet.reader import MAGIC, pa, pq

# A column of Python values gets the first of these types that holds them all, or else is text.
# Decimal stands for whole numbers that a float would round.
_TYPES: list[tuple[set[type], Any]] = [
    ({bool}, pa.bool_()),
    ({int, Decimal}, pa.int64()),
    ({int, float}, pa.float64()),
    ({dt.date}, pa.date32()),
    ({dt.datetime}, pa.timestamp("us")),
    ({dt.time}, pa.time64("us")),
]


# Each chunk becomes a row group.
_GROUP_BYTES = 8 << 20
_SAMPLE_ROWS = 500
_SAMPLED_TYPES = (pa.string(), pa.large_string(), pa.int64())


class NewParquet(ColumnWriter[bytes]):
    chunk_bytes = _GROUP_BYTES

    def __init__(self, out: Sink, writing: Writing) -> None:
        super().__init__(out, writing)
        self._file = ParquetConcatenation()
        # The types of the values in each column that has no type of its own.
        self._kinds: dict[str, set[type]] = {}
        self._repeats: dict[str, bool] = {}

    def foresee(self, columns: Columns) -> None:
        for name, values in zip(columns.names, columns.values, strict=True):
            self._kinds.setdefault(name, set()).update(_kinds_of(values))

    def _array(self, name: str, values: Any) -> Any:
        if isinstance(values, ArrowData):
            return pa.array(values).cast(pa.string())
        if not isinstance(values, list | JsonCells):
            return values
        kinds = self._kinds[name] if name in self._kinds else _kinds_of(values)
        kind = next((kind for held, kind in _TYPES if kinds and kinds <= held), pa.string())
        if isinstance(values, JsonCells) or kind == pa.string():
            return pa.array(as_text(values)).cast(kind)
        return pa.array(list(map(exact_number, values)), kind)

    def prepare(self, columns: Columns) -> bytes:
        """A whole file of these rows."""
        names = distinct_names(columns.names)
        arrays = list(map(self._array, columns.names, columns.values))
        repeating = [name for name, array in zip(names, arrays, strict=True) if self._may_repeat(name, array)]
        out = pa.BufferOutputStream()
        pq.write_table(pa.table(arrays, names=names), out, compression="zstd", use_dictionary=repeating)
        return bytes(out.getvalue().to_pybytes())

    def _may_repeat(self, name: str, array: Any) -> bool:
        """Whether a dictionary is worth trying. For values that all differ it is half the work of writing them."""
        if array.type not in _SAMPLED_TYPES:
            return not pa.types.is_nested(array.type)
        if name not in self._repeats:
            sample = array.slice(0, _SAMPLE_ROWS)
            self._repeats[name] = len(sample.unique()) < 0.9 * len(sample)
        return self._repeats[name]

    def write(self, rendered: bytes) -> None:
        if not self.has_begun:
            self.out.write(MAGIC)
        self.has_begun = True
        self._file.append(rendered, self.out.write)

    def finish(self) -> None:
        self.out.write(self._file.footer())


def _kinds_of(values: list[Any] | JsonCells) -> set[type]:
    if isinstance(values, JsonCells):
        if rows.of_bitmap(values.texts.validity()) & ~values.bare:
            return {str}
        values = values.items(telling_rows(values))
    exact = list(map(exact_number, values))
    kinds = set(map(type, exact)) - {type(None)}
    for value in exact if int in kinds else ():
        if type(value) is int and abs(value) > 2**53:
            kinds.add(Decimal if abs(value) < 2**63 else str)
    return kinds
