"""Decodes columns through pyarrow, from an input that is open already."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from typing import Any

from textcleanse.errors import CleanseError
from textcleanse.extras import import_extra
from textcleanse.formats.io.input import Input
from textcleanse.libraries.spelling import with_nanoseconds

pa = import_extra("pyarrow", "parquet", "Parquet")
pq = import_extra("pyarrow.parquet", "parquet", "Parquet")

MAGIC = b"PAR1"
# The footer's length, and the magic number.
_END_BYTES = 8
_STRETCH_ROWS = 16_384


class _Cursor:
    """A file for pyarrow. Each has a position of its own, so that threads can share the input."""

    closed = False

    def __init__(self, input: Input) -> None:
        self._input = input
        self._position = 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (self._input.size() if whence == os.SEEK_END else 0)
        return self._position

    def tell(self) -> int:
        return self._position

    def read(self, size: int) -> bytes:
        data = self._input.read_at(self._position, size)
        self._position += len(data)
        return data

    def close(self) -> None:
        pass


@contextmanager
def readable() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno):
            raise
        raise CleanseError(f"not a Parquet file, or a damaged one: {str(error).strip()}") from None


def children(kind: Any) -> list[Any]:
    """The fields of a nested type."""
    kind = getattr(kind, "storage_type", kind)
    return [kind.field(at) for at in range(kind.num_fields)]


def leaf_count(kind: Any) -> int:
    """How many columns Parquet stores for one of this type."""
    return sum(leaf_count(child.type) for child in children(kind)) or 1


class Reader:
    def __init__(self, input: Input) -> None:
        self.input = input
        with readable():
            file = self.open(None)
            self.metadata = file.metadata
            self.schema = file.schema_arrow
        # Those of each top-level column.
        self.leaves = [range(*ends) for ends in pairwise(accumulate(map(leaf_count, self.schema.types), initial=0))]

    def open(self, metadata: Any, int96_unit: str = "us") -> Any:
        """INT96 counts nanoseconds, but 64 bits of those end in the year 2262."""
        file = pa.PythonFile(_Cursor(self.input), "r")
        return pq.ParquetFile(
            file,
            metadata=metadata,
            pre_buffer=False,
            coerce_int96_timestamp_unit=int96_unit,
            page_checksum_verification=True,
        )

    def footer(self) -> bytes:
        size = self.input.size()
        length = int.from_bytes(self.input.read_at(size - _END_BYTES, 4), "little") + _END_BYTES
        return self.input.read_at(size - length, length)

    def has_int96(self, position: int) -> bool:
        return any(self.metadata.schema.column(leaf).physical_type == "INT96" for leaf in self.leaves[position])


class RowGroup:
    """Stands in for a pyarrow Table, and reads a column when it is asked for. Without an index it has no rows."""

    def __init__(self, reader: Reader, index: int | None) -> None:
        self.schema = reader.schema
        self.index = index
        self._reader = reader
        self._files: dict[str, Any] = {}
        self._columns: dict[int, Any] = {}

    def __len__(self) -> int:
        return 0 if self.index is None else int(self._reader.metadata.row_group(self.index).num_rows)

    def column(self, position: int) -> Any:
        if self.index is None:
            return pa.chunked_array([], self.schema.field(position).type)
        if position not in self._columns:
            self._columns[position] = self._read(position, "us")
        return self._columns[position]

    def exact_column(self, position: int) -> Any:
        """The column with the nanoseconds of INT96, where it has any. Its type may differ between row groups."""
        coarse = self.column(position)
        if self.index is None or not self._reader.has_int96(position):
            return coarse
        # Outside the years 1677 to 2262 these have wrapped round.
        fine = self._read(position, "ns")
        if not pa.types.is_timestamp(coarse.type):
            return fine if fine.cast(coarse.type, safe=False).equals(coarse) else coarse
        import pyarrow.compute as pc

        nanoseconds = pc.subtract(fine.cast(pa.int64()), pc.multiply(coarse.cast(pa.int64()), 1000))
        if not pc.any(pc.not_equal(nanoseconds, 0)).as_py():
            return coarse
        moments = zip(coarse.to_pylist(), nanoseconds.to_pylist(), strict=True)
        return pa.chunked_array([[moment and with_nanoseconds(moment, extra) for moment, extra in moments]])

    def _read(self, position: int, int96_unit: str) -> Any:
        with readable():
            if int96_unit not in self._files:
                self._files[int96_unit] = self._reader.open(self._reader.metadata, int96_unit)
            leaves = list(self._reader.leaves[position])
            column = self._files[int96_unit].reader.read_row_group(self.index, leaves, use_threads=False).column(0)
        _check_count(len(column), len(self))
        return column


class Stretch(RowGroup):
    """Some rows of a row group, with every column read."""

    def __init__(self, reader: Reader, index: int, batch: Any) -> None:
        super().__init__(reader, index)
        self._size: int = batch.num_rows
        self._columns = {position: pa.chunked_array([column]) for position, column in enumerate(batch.columns)}

    def __len__(self) -> int:
        return self._size


def stretches(reader: Reader, index: int) -> Iterator[Stretch]:
    """A row group in pieces that stay in the cache. It must have no INT96, whose nanoseconds would be lost."""
    count = 0
    with readable():
        for batch in reader.open(reader.metadata).iter_batches(_STRETCH_ROWS, [index], use_threads=False):
            count += batch.num_rows
            yield Stretch(reader, index, batch)
    _check_count(count, reader.metadata.row_group(index).num_rows)


def _check_count(found: int, declared: int) -> None:
    if found != declared:
        raise CleanseError("not a Parquet file, or a damaged one: a column has another number of rows than it says")
