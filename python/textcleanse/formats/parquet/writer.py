"""Writes a Parquet file again. pyarrow encodes the changed columns, and Rust puts them among the others."""

from __future__ import annotations

from functools import partial
from itertools import count
from typing import Any, NamedTuple

from textcleanse._native import ParquetGroup, ParquetRewriter
from textcleanse.errors import CleanseError, ConfigError
from textcleanse.formats.base import Chunk, Effects, Writer
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.parquet.chunk import LIBRARY, ParquetChunk
from textcleanse.formats.parquet.metadata import output_metadata
from textcleanse.formats.parquet.reader import MAGIC, Reader, pa, pq
from textcleanse.formats.parquet.schema import Column, output_columns
from textcleanse.formats.workers import in_order

_PIECES = 32
# pyarrow's names for the codecs that it writes. With any other, Rust compresses the column.
_CODECS = {"SNAPPY": "snappy", "GZIP": "gzip", "BROTLI": "brotli", "ZSTD": "zstd", "LZ4": "lz4", "LZ4_RAW": "lz4"}


class _Plan(NamedTuple):
    columns: list[Column]
    metadata: list[tuple[str, str]]
    rewriter: ParquetRewriter


class _Rendered(NamedTuple):
    # None if it has no row left.
    group: ParquetGroup | None


class ParquetWriter(Writer[_Rendered]):
    def __init__(self, reader: Reader, out: Sink, effects: Effects) -> None:
        self._reader = reader
        self._out = out
        self._effects = effects
        self._plan: _Plan | None = None
        out.write(MAGIC)

    def _plan_for(self, chunk: ParquetChunk) -> _Plan:
        """Every chunk gives the same, and the first is done before any other starts."""
        if self._plan is None:
            columns = output_columns(self._reader, chunk.batch.parts(), self._effects)
            if not columns:
                raise ConfigError("the recipe removes every column, and Parquet needs one")
            metadata = output_metadata(self._reader, columns)
            skeleton = _file_of(pa.schema([column.field for column in columns if column.is_changed]), None)
            copied = [
                None if column.is_changed or column.source is None else (column.source, column.field.name)
                for column in columns
            ]
            leaves = [leaf for column in columns for leaf in column.leaves]
            rewriter = ParquetRewriter(self._reader.footer(), self._reader.input.read_at, skeleton, copied, leaves)
            self._plan = _Plan(columns, metadata, rewriter)
        return self._plan

    def render(self, chunk: Chunk, rejected: list[int]) -> _Rendered:
        assert isinstance(chunk, ParquetChunk)
        plan, index = self._plan_for(chunk), chunk.group.index
        if index is None or len(rejected) == chunk.batch.size:
            return _Rendered(None)
        kept = sorted(set(range(chunk.batch.size)).difference(rejected)) if rejected else None
        patched: list[tuple[Column, Any]] = []
        places, place = list[int | None](), count()
        for column, part in zip(plan.columns, chunk.batch.parts(), strict=True):
            values = part.values
            if values is None and rejected and pa.types.is_dictionary(column.field.type):
                # The categories and their order are those of the dictionary page, which only pyarrow keeps.
                values = chunk.group.column(column.source or 0)
            places += [None if values is None else next(place) for _ in column.leaves]
            if values is not None:
                values = values if kept is None else LIBRARY.take(values, kept)
                patched.append((column, _without_unused_categories(values) if column.is_changed else values))
        return _Rendered(plan.rewriter.encode(index, self._patch(index, patched), places, rejected))

    def _patch(self, index: int, patched: list[tuple[Column, Any]]) -> list[bytes]:
        if self._reader.metadata.num_row_groups > 1:
            return [self._encoded(index, patched)]
        # There are no other groups to keep the threads busy.
        step = len(patched) // _PIECES + 1
        files: list[bytes] = []
        pieces = (patched[start : start + step] for start in range(0, len(patched), step))
        in_order(pieces, partial(self._encoded, index), files.append)
        return files

    def _encoded(self, index: int, patched: list[tuple[Column, Any]]) -> bytes:
        fields = [
            pa.field(column.field.name, values.type, column.field.nullable or values.null_count > 0)
            for column, values in patched
        ]
        table = pa.Table.from_arrays([values for _, values in patched], schema=pa.schema(fields))
        source = next((column.source for column, _ in patched if column.source is not None), 0)
        like = self._reader.metadata.row_group(index).column(self._reader.leaves[source].start)
        has_categories = any(pa.types.is_dictionary(field.type) for field in fields)
        return _file_of(
            table.schema,
            table,
            compression=_CODECS.get(like.compression, "none"),
            use_dictionary=has_categories or any("DICTIONARY" in encoding for encoding in like.encodings),
            write_batch_size=8192,
        )

    def write(self, rendered: _Rendered) -> None:
        if self._plan and rendered.group:
            self._plan.rewriter.append(rendered.group, self._out.write)

    def finish(self) -> None:
        assert self._plan
        self._out.write(self._plan.rewriter.footer(self._plan.metadata))


def _file_of(schema: Any, table: Any | None, **options: object) -> bytes:
    """A Parquet file of one row group, or none."""
    out = pa.BufferOutputStream()
    try:
        with pq.ParquetWriter(out, schema, store_schema=False, **options) as writer:
            if table is not None and len(table):
                writer.write_table(table, row_group_size=len(table))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise CleanseError(f"Parquet cannot hold a changed column: {error}") from None
    return bytes(out.getvalue().to_pybytes())


def _without_unused_categories(values: Any) -> Any:
    """They would all be written, and may hold the text that a rejected row had before it was masked."""
    if not pa.types.is_dictionary(values.type):
        return values
    import pyarrow.compute as pc

    whole = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    used = whole.indices.drop_null().unique().sort()
    return pa.DictionaryArray.from_arrays(pc.index_in(whole.indices, used), whole.dictionary.take(used))
