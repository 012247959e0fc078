"""Joins two files. Each cell is written as it was read."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from textcleanse._native import ArrowData, take_texts
from textcleanse.batches.base import as_text
from textcleanse.batches.names import match_name
from textcleanse.errors import MismatchError, unknown
from textcleanse.extras import import_extra
from textcleanse.files.cleansing import about_file
from textcleanse.formats.base import Reading, Writing
from textcleanse.formats.convert.base import Columns
from textcleanse.formats.convert.choice import column_writer, write_table
from textcleanse.formats.convert.values import as_text as as_text_column
from textcleanse.formats.convert.values import distinct_names, is_text, items
from textcleanse.formats.io.compression import compressed
from textcleanse.formats.io.output import Outputs
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.json.values import Number
from textcleanse.formats.names import SEPARATORS, output_format, split_name
from textcleanse.formats.opening import open_source, read_columns
from textcleanse.formats.workers import in_order
from textcleanse.libraries.base import ArrowColumn, How
from textcleanse.matching.join_report import JoinReport
from textcleanse.matching.joins import Keyed, Matching, check_options
from textcleanse.matching.keys import plan_join
from textcleanse.matching.multiple import Multiple
from textcleanse.matching.pairing import SIMILARITY, similarity_name
from textcleanse.matching.sides import Side
from textcleanse.pipeline.base import BasePipeline

pa = import_extra("pyarrow", "arrow", "joining files")

from textcleanse.libraries.pyarrow import chunked, row_pairs, rows_at  # noqa: E402

_ROWS_PER_PART = 1 << 14


class _Cells:
    """A column of text that has no type in its file. The text stays in the bytes that were read."""

    def __init__(self, parts: list[ArrowData]) -> None:
        self.chunks = pa.chunked_array([chunk for part in parts for chunk in chunked(part).chunks])

    @cached_property
    def whole(self) -> ArrowData:
        """In one chunk, for rows that are taken in any order."""
        return ArrowData(self.chunks.combine_chunks())


class _File:
    def __init__(self, path: str, fields: list[str], reading: Reading) -> None:
        with about_file(path), open_source(path, reading, fields) as source:
            self.format = source.format
            self.origin = source.input.origin
            self.columns = read_columns(source, _together).columns
            self.notes = source.notes
            self.names = [name for name, _ in self.columns]
            self.distinct_names = distinct_names(self.names)
            self.keys = [self._key(field) for field in fields]

    def _key(self, field: str) -> Any:
        """A key column as pyarrow's text."""
        if (name := match_name(field, self.names)) is None:
            raise MismatchError(unknown("column", field, self.names))
        if self.names.count(name) > 1:
            raise MismatchError("several columns have this name; rename all but one", name)
        column = dict(self.columns)[name]
        if isinstance(column, _Cells):
            return column.chunks
        if is_text(column):
            return chunked(column)
        values = items(column)
        if any(isinstance(value, list | dict) for value in values):
            raise MismatchError("a key must be one value, not a list or an object", name)
        texts = as_text()([Decimal(value) if isinstance(value, Number) else value for value in values])
        return pa.array(texts, pa.large_string())

    def taken(self, rows: ArrowColumn | None, part: slice) -> list[Any]:
        """Its columns in a part of the result. `rows` are one side of `RowPairs`."""
        return [_taken(values, rows, part) for _, values in self.columns]


def _taken(values: Any, rows: ArrowColumn | None, part: slice) -> Any:
    if rows is None:
        return ArrowData(values.chunks[part]) if isinstance(values, _Cells) else values[part]
    positions = chunked(rows)[part]
    if isinstance(values, list):
        return [None if at is None else values[at] for at in positions.to_pylist()]
    return take_texts(values.whole, ArrowData(positions)) if isinstance(values, _Cells) else rows_at(values, positions)


def _together(parts: list[Any]) -> Any:
    """One column out of each chunk's part of it."""
    if any(isinstance(part, list) for part in parts):
        return [value for part in parts for value in items(part)]
    if all(isinstance(part, ArrowData) for part in parts):
        return _Cells(parts)
    if len({part.type for part in parts}) > 1:
        # The unit of Parquet's old timestamps is chosen for each row group.
        return _together(list(map(as_text_column, parts)))
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)


class _Result:
    """The joined table, whose cells stay in the files' columns until they are written."""

    def __init__(self, left: _File, right: _File, keyed: Keyed) -> None:
        plan = keyed.plan
        self._pairs = row_pairs(*keyed)
        self._size = len(chunked(self._pairs.right))
        self._left = left
        self._right = None if plan.how == "anti" else right
        self._scores = keyed.left[SIMILARITY] if SIMILARITY in plan.left else None
        renamed = plan_join(left.distinct_names, right.distinct_names, len(plan.keys), plan.how).right
        right_names = list(renamed.values()) if self._right else []
        score_names = [] if self._scores is None else [similarity_name([*left.distinct_names, *right_names])]
        self._names = [*left.distinct_names, *score_names, *right_names]
        # A spreadsheet would have run the formulas of these columns in the input too.
        sides = (left, left.distinct_names), (right, right_names)
        self._were_delimited = {name for side, names in sides if side.format in SEPARATORS for name in names}

    def _columns(self, start: int, stop: int) -> Columns:
        part = slice(start, stop)
        values = self._left.taken(self._pairs.left, part)
        if self._scores is not None:
            values.append(_taken(self._scores, self._pairs.left, part))
        if self._right:
            values += self._right.taken(self._pairs.right, part)
        return Columns(self._names, values, min(stop, self._size) - start)

    def write(self, out: Sink, writing: Writing) -> None:
        if writing.format not in SEPARATORS or not self._were_delimited.issuperset(self._names):
            return write_table(self._columns(0, self._size), out, writing, "the join", self._were_delimited)
        # No cell can be refused, so the first part need not wait for a look at the last.
        writer = column_writer(out, writing)
        starts = iter(range(0, self._size or 1, _ROWS_PER_PART))
        in_order(starts, lambda start: writer.prepare(self._columns(start, start + _ROWS_PER_PART)), writer.write)
        writer.finish()


class Joining(NamedTuple):
    """As `join` takes them."""

    how: How
    key: BasePipeline
    multiple: Multiple | None
    similar: bool | float


class Input(NamedTuple):
    path: str
    # The key columns.
    fields: list[str]
    reading: Reading


def join_files(
    inputs: tuple[Input, Input], joining: Joining, output: str, given_format: str | None, formulas: str
) -> tuple[Callable[[], JoinReport], list[str]]:
    """Write the join, and return how to make its report, and what was guessed."""
    left, right = (_File(*one) for one in inputs)
    keys = [f"key {number}" for number in range(len(left.keys))]
    sides = Side(pa.table(left.keys, keys), keys, "left"), Side(pa.table(right.keys, keys), keys, "right")
    threshold = check_options(joining.how, joining.multiple, joining.similar)
    matching = Matching(sides, joining.key, joining.multiple, threshold)
    result = _Result(left, right, matching.keyed(joining.how))

    usual = left.format if left.format in ("tsv", "json", "jsonl") else "csv"
    writing = Writing(output_format(output, given_format, usual), formulas)
    with (
        Outputs([left.origin, right.origin]) as outputs,
        compressed(outputs.open(output, may_replace_input=True), split_name(output).compression) as out,
    ):
        result.write(out, writing)
    # A guess stays one.
    notes = [
        type(note)(f"{path}: {note}")
        for (path, *_), side in zip(inputs, (left, right), strict=True)
        for note in side.notes
    ]
    return matching.report, notes
