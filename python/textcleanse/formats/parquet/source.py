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
from textcleanse.formats.parquet.reader import Reader, RowGroup, readable
from textcleanse.formats.parquet.writer import ParquetWriter


class ParquetSource(Source):
    unit = "row"

    def __init__(self, input: Input) -> None:
        super().__init__(input, "parquet")
        self._reader = Reader(input)
        self._done = 0

    def chunks(self, least_rows: int = 0) -> Iterator[Callable[[], Chunk]]:
        every = (RowGroup(self._reader, index) for index in range(self._reader.metadata.num_row_groups))
        for group in filter(len, every):
            yield partial(ParquetChunk, group)
            self._done += 1
        if not self._done:
            yield partial(ParquetChunk, RowGroup(self._reader, None))

    def sample(self, rows: int) -> Batch:
        with readable():
            first = next(self._reader.open(self._reader.metadata).iter_batches(rows, use_threads=False), None)
        return TableBatch(LIBRARY, RowGroup(self._reader, None) if first is None else first)

    def writer(self, out: Sink, writing: Writing) -> ParquetWriter | None:
        return ParquetWriter(self._reader, out, writing.effects) if writing.format == self.format else None

    def progress(self) -> float | None:
        return self._done / max(int(self._reader.metadata.num_row_groups), 1)
