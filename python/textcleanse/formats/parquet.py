"""Parquet. Only the columns that a recipe touches are decoded; the others are copied as they are encoded."""

from __future__ import annotations

import base64
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

from textcleanse._native import ParquetStitcher
from textcleanse.batches.base import Batch
from textcleanse.batches.table import TableBatch
from textcleanse.errors import CleanseError
from textcleanse.formats.base import Chunk, Columns, Excerpt, Reading, Source, Writer, need, without
from textcleanse.formats.output import STANDARD_STREAM
from textcleanse.formats.streams import ByteReader

pa, pq = need("pyarrow", "parquet", "Parquet"), need("pyarrow.parquet", "parquet", "Parquet")

from textcleanse.tables.pyarrow import PyArrow, schema_of  # noqa: E402

_SCHEMA_KEY = b"ARROW:schema"


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise CleanseError(f"not a Parquet file, or a damaged one: {str(error).strip()}") from None


class _Library(PyArrow):
    forgives_names = True


class _RowGroup:
    """Stands in for a pyarrow Table, and reads a column when it is asked for."""

    def __init__(self, source: ParquetSource, index: int | None) -> None:
        self._source, self._index, self.schema, self._read = source, index, source.schema, dict[int, Any]()

    def __len__(self) -> int:
        return 0 if self._index is None else self._source.metadata.row_group(self._index).num_rows

    def column(self, position: int) -> Any:
        if self._index is None:
            return pa.chunked_array([], self.schema.types[position])
        if position not in self._read:
            with _readable(), pq.ParquetFile(self._source.path, metadata=self._source.metadata) as file:
                table = file.reader.read_row_group(self._index, self._source.leaves[position], use_threads=False)
            self._read[position] = table.column(0)
        return self._read[position]


class ParquetSource(Source):
    unit = "row"

    def __init__(self, data: ByteReader, format: str, reading: Reading, fields: Sequence[str]) -> None:
        super().__init__()
        self.path, self._spool, self._done = data.path, None, 0
        if data.is_live or data.is_compressed or data.path == STANDARD_STREAM:
            # Its index is at its end.
            self._spool = tempfile.TemporaryDirectory()
            self.path = os.path.join(self._spool.name, "input")
            with open(self.path, "wb") as copy:
                copy.writelines(iter(partial(data.read, 1 << 20), b""))
        data.close()
        with _readable(), pq.ParquetFile(self.path) as file:
            self.metadata, self.schema, paths = file.metadata, file.schema_arrow, file.reader.column_paths
        self.leaves = [[leaf for leaf, path in enumerate(paths) if path[0] == name] for name in self.schema.names]
        if len(set(self.schema.names)) < len(self.schema.names):
            raise CleanseError("two of its columns have the same name")
        # Set where rows may be left out, which changes every column.
        self.rewrites_all = False

    def chunks(self, least_rows: int = 0) -> Iterator[Callable[[], Chunk]]:
        groups: list[int | None] = [
            index for index in range(self.metadata.num_row_groups) if self.metadata.row_group(index).num_rows
        ]
        for index in groups or [None]:
            yield partial(_ParquetChunk, self, index)
            self._done += 1

    def sample(self, rows: int) -> Batch:
        with _readable(), pq.ParquetFile(self.path) as file:
            first = next(file.iter_batches(rows), None)
        return TableBatch(_Library(), self.schema.empty_table() if first is None else first)

    def writer(self, out: BinaryIO, drops_rows: bool) -> Writer:
        self.rewrites_all = drops_rows
        return _ParquetWriter(self, out)

    def progress(self) -> float | None:
        return self._done / max(self.metadata.num_row_groups, 1)

    def close(self) -> None:
        if self._spool:
            self._spool.cleanup()


class _ParquetChunk(Chunk):
    batch: TableBatch

    def __init__(self, source: ParquetSource, index: int | None) -> None:
        self._source, self._index, self._group = source, index, _RowGroup(source, index)
        self.batch = TableBatch(_Library(), self._group)

    def excerpts(self, rows: list[int]) -> list[Excerpt]:
        names = self._group.schema.names
        cells = zip(*(self.batch.library.items(self._group.column(at), rows) for at in range(len(names))), strict=True)
        return [Excerpt(row, dict(zip(names, values, strict=True))) for row, values in zip(rows, cells, strict=True)]

    def columns(self, rejected: list[int]) -> Columns:
        columns = [
            (name, self._group.column(source or 0) if values is None else values)
            for name, source, values in self.batch.parts()
        ]
        kept = without(rejected, self.batch.size)
        return [(name, self.batch.library.take(values, kept)) for name, values in columns] if rejected else columns

    def render(self, rejected: list[int]) -> Any:
        parts = self.batch.parts()
        schema = schema_of(self._group.schema, parts)
        patched = [at for at, part in enumerate(parts) if part.values is not None or self._source.rewrites_all]
        arrays = (
            [values for _, values in self.columns(rejected)]
            if self._source.rewrites_all
            else [parts[at].values for at in patched]
        )
        table, patch = (
            pa.Table.from_arrays(arrays, schema=pa.schema([schema.field(at) for at in patched])),
            pa.BufferOutputStream(),
        )
        with pq.ParquetWriter(
            patch, table.schema, store_schema=False, **self._encoding(parts[patched[0]].source if patched else None)
        ) as writer:
            if len(table):
                writer.write_table(table, row_group_size=len(table))
        origins = [
            (True, patched.index(at)) if at in patched else (False, part.source) for at, part in enumerate(parts)
        ]
        return self._index if len(rejected) < self.batch.size else None, patch.getvalue().to_pybytes(), origins, schema

    def _encoding(self, position: int | None) -> dict[str, Any]:
        """The writer's options that match how the input has this column."""
        if self._index is None or not self._source.leaves:
            return {}
        column = self._source.metadata.row_group(self._index).column(self._source.leaves[position or 0][0])
        codec = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}.get(column.compression, column.compression)
        return {"compression": codec, "use_dictionary": column.has_dictionary_page, "write_batch_size": 8192}


class _ParquetWriter(Writer):
    def __init__(self, source: ParquetSource, out: BinaryIO) -> None:
        self._source, self._out = source, out
        self._stitcher: ParquetStitcher | None = None

    def write(self, rendered: Any) -> None:
        index, patch, origins, schema = rendered
        if self._stitcher is None:
            pairs = (self._source.metadata.metadata or {}) | (schema.metadata or {})
            pairs[_SCHEMA_KEY] = base64.b64encode(schema.serialize())
            try:
                texts = [(key.decode(), value.decode()) for key, value in pairs.items()]
            except UnicodeDecodeError:
                raise CleanseError("its metadata is not UTF-8, and cannot be kept") from None
            self._stitcher = ParquetStitcher(self._source.path, patch, origins, texts)
        if index is not None:
            self._out.write(self._stitcher.append(index, patch))

    def finish(self) -> None:
        assert self._stitcher
        self._out.write(self._stitcher.finish())
