"""Joins two files. pyarrow pairs the rows, and each cell is written as it was read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from textcleanse._native import ArrowData
from textcleanse.batches.base import as_text
from textcleanse.batches.names import match_name
from textcleanse.errors import MismatchError, unknown
from textcleanse.extras import import_extra
from textcleanse.files.cleansing import about_file
from textcleanse.formats.base import Reading, Writing
from textcleanse.formats.convert.base import Columns
from textcleanse.formats.convert.choice import write_table
from textcleanse.formats.convert.values import as_text as as_text_column
from textcleanse.formats.convert.values import distinct_names, items
from textcleanse.formats.io.compression import compressed
from textcleanse.formats.io.output import Outputs
from textcleanse.formats.json.values import Number
from textcleanse.formats.names import SEPARATORS, output_format, split_name
from textcleanse.formats.opening import open_source, read_columns
from textcleanse.libraries.base import How
from textcleanse.matching.join_report import JoinReport
from textcleanse.matching.joins import join, join_report
from textcleanse.matching.keys import plan_join
from textcleanse.matching.multiple import Multiple
from textcleanse.matching.pairing import SIMILARITY, similarity_name
from textcleanse.pipeline.base import BasePipeline

pa = import_extra("pyarrow", "arrow", "joining files")

from textcleanse.libraries.pyarrow import TABLES  # noqa: E402


class _Joined(NamedTuple):
    """A column of the result."""

    name: str
    values: Any
    # Whether a spreadsheet would have run its formulas in the input too.
    is_delimited: bool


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

    def _key(self, field: str) -> list[str | None]:
        """A key column as text."""
        if (name := match_name(field, self.names)) is None:
            raise MismatchError(unknown("column", field, self.names))
        if self.names.count(name) > 1:
            raise MismatchError("several columns have this name; rename all but one", name)
        values = items(dict(self.columns)[name])
        if any(isinstance(value, list | dict) for value in values):
            raise MismatchError("a key must be one value, not a list or an object", name)
        return list(as_text()([Decimal(value) if isinstance(value, Number) else value for value in values]))

    def taken(self, rows: Any, names: Sequence[str]) -> list[_Joined]:
        positions = rows.to_pylist() if any(isinstance(values, list) for _, values in self.columns) else ()

        def take(values: Any) -> Any:
            if isinstance(values, list):
                return [None if at is None else values[at] for at in positions]
            return TABLES.take(values, rows)

        return [
            _Joined(name, take(values), self.format in SEPARATORS)
            for name, (_, values) in zip(names, self.columns, strict=True)
        ]


def _together(parts: list[Any]) -> Any:
    """One column out of each chunk's part of it."""
    if isinstance(parts[0], list):
        return [value for part in parts for value in part]
    arrays = [pa.chunked_array(part).cast(pa.string()) if isinstance(part, ArrowData) else part for part in parts]
    if len({array.type for array in arrays}) > 1:
        # The unit of Parquet's old timestamps is chosen for each row group.
        return _together(list(map(as_text_column, arrays)))
    return pa.chunked_array([chunk for array in arrays for chunk in array.chunks], arrays[0].type)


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
    """Write the join, and return how to make its report, which pairs the rows again, and what was guessed."""
    left, right = (_File(*one) for one in inputs)
    keys = [f"key {number}" for number in range(len(left.keys))]
    left_rows, right_rows = (
        pa.table(
            [*(pa.array(texts, pa.large_string()) for texts in side.keys), pa.arange(0, len(side.keys[0]))],
            [*keys, name],
        )
        for name, side in (("left", left), ("right", right))
    )
    pairs = join(left_rows, right_rows, keys, **joining._asdict())
    columns = left.taken(pairs["left"], left.distinct_names)
    if joining.how != "anti":
        renamed = plan_join(left.distinct_names, right.distinct_names, len(keys), joining.how).right
        columns += right.taken(pairs["right"], list(renamed.values()))
    if SIMILARITY in pairs.column_names:
        name = similarity_name([column.name for column in columns])
        columns.insert(len(left.names), _Joined(name, pairs[SIMILARITY], is_delimited=False))

    usual = left.format if left.format in ("tsv", "json", "jsonl") else "csv"
    writing = Writing(output_format(output, given_format, usual), formulas)
    with (
        Outputs([left.origin, right.origin]) as outputs,
        compressed(outputs.open(output, may_replace_input=True), split_name(output).compression) as out,
    ):
        table = Columns([column.name for column in columns], [column.values for column in columns], len(pairs))
        write_table(table, out, writing, "the join", {column.name for column in columns if column.is_delimited})
    # A guess stays one.
    notes = [
        type(note)(f"{path}: {note}")
        for (path, *_), side in zip(inputs, (left, right), strict=True)
        for note in side.notes
    ]
    return lambda: join_report(left_rows, right_rows, keys, **joining._asdict()), notes
