"""New Parquet files."""

from __future__ import annotations

import datetime as dt
from decimal import Decimal
from typing import Any

from textcleanse._native import ArrowData
from textcleanse.extras import import_extra
from textcleanse.formats.base import Writing
from textcleanse.formats.convert.base import Columns, ColumnWriter
from textcleanse.formats.convert.values import distinct_names, exact_number
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.json.values import text

pa = import_extra("pyarrow", "parquet", "Parquet")
pq = import_extra("pyarrow.parquet", "parquet", "Parquet")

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


class _File:
    """What pyarrow needs of a file. It writes a footer when it is collected, which a failed run must not get."""

    closed = False

    def __init__(self) -> None:
        self.written: list[bytes] = []

    def write(self, data: bytes) -> None:
        self.written.append(data)

    def flush(self) -> None:
        pass

    close = flush


class NewParquet(ColumnWriter[Columns]):
    def __init__(self, out: Sink, writing: Writing) -> None:
        super().__init__(out, writing)
        self._file = _File()
        self._writer: Any = None
        # The types of the values in each column of lists.
        self._kinds: dict[str, set[type]] = {}

    def foresee(self, columns: Columns) -> None:
        for name, values in zip(distinct_names(columns.names), columns.values, strict=True):
            self._note(name, values)

    def _note(self, name: str, values: list[Any]) -> None:
        exact = list(map(exact_number, values))
        kinds = self._kinds.setdefault(name, set())
        kinds.update(set(map(type, exact)) - {type(None)})
        for value in exact if int in kinds else ():
            if type(value) is int and abs(value) > 2**53:
                kinds.add(Decimal if abs(value) < 2**63 else str)

    def _array(self, name: str, values: Any) -> Any:
        if not isinstance(values, list):
            return pa.chunked_array(values).cast(pa.string()) if isinstance(values, ArrowData) else values
        if name not in self._kinds:
            self._note(name, values)
        for kinds, kind in _TYPES:
            if self._kinds[name] and self._kinds[name] <= kinds:
                return pa.array(list(map(exact_number, values)), kind)
        return pa.array(list(map(text, values)), pa.string())

    def prepare(self, columns: Columns) -> Columns:
        return columns

    def write(self, rendered: Columns) -> None:
        names = distinct_names(rendered.names)
        table = pa.table(list(map(self._array, names, rendered.values)), names=names)
        if self._writer is None:
            self._writer = pq.ParquetWriter(pa.PythonFile(self._file, "w"), table.schema, compression="zstd")
        self._writer.write_table(table)
        self._pass_on()

    def finish(self) -> None:
        self._writer.close()
        self._pass_on()

    def _pass_on(self) -> None:
        self.out.write(b"".join(self._file.written))
        self._file.written.clear()
