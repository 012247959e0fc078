"""Reads a Parquet file a row group at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from textcleanse.batches.base import Batch
from textcleanse.batches.table import TableBatch
from textcleanse.formats.base import Chunk, Source, Writing
from textcleanse.formats.io.input import Input
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.parquet.chunk import LIBRARY, ParquetChunk
from textcleanse.formats.parquet.reader import Reader, RowGroup, readable, stretches
from textcleanse.formats.parquet.writer import ParquetWriter


class ParquetSource(Source):
    unit = "row"

    def __init__(self, input: Input) -> None:
        super().__init__(input, "parquet")
        self._reader = Reader(input)
        self._done = 0
        self._is_in_stretches = False

    def chunks(self, least_rows: int = 0) -> Iterator[Callable[[], Chunk]]:
        for index in range(self._reader.metadata.num_row_groups):
            if not len(group := RowGroup(self._reader, index)):
                continue
            pieces = stretches(self._reader, index) if self._is_in_stretches else [group]
            yield from (partial(ParquetChunk, piece) for piece in pieces)
            self._done += 1
        if not self._done:
            yield partial(ParquetChunk, RowGroup(self._reader, None))

    def sample(self, rows: int) -> Batch:
        with readable():
            first = next(self._reader.open(self._reader.metadata).iter_batches(rows, use_threads=False), None)
        return TableBatch(LIBRARY, RowGroup(self._reader, None) if first is None else first)

    def writer(self, out: Sink, writing: Writing) -> ParquetWriter | None:
        if writing.format == self.format:
            return ParquetWriter(self._reader, out, writing.effects)
        # Another format needs every column, and has no row groups to keep.
        self._is_in_stretches = not any(map(self._reader.has_int96, range(len(self._reader.schema))))
        return None

    def progress(self) -> float | None:
        return self._done / max(int(self._reader.metadata.num_row_groups), 1)
