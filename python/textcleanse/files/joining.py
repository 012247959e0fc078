"""Joins two files. pyarrow pairs the rows, and each cell is written as it was read."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from textcleanse._native import ArrowData
from textcleanse.base_pipeline import BasePipeline
from textcleanse.batches.base import as_text
from textcleanse.errors import MismatchError, unknown
from textcleanse.files import about_file
from textcleanse.formats import chosen_format, format_called, open_source, read_columns, split_name
from textcleanse.formats.base import Columns, Reading, need
from textcleanse.formats.cells import holds_text
from textcleanse.formats.convert import column_writer, items
from textcleanse.formats.json_values import Number
from textcleanse.formats.output import open_output
from textcleanse.formats.streams import compressed
from textcleanse.joins import JoinReport
from textcleanse.joins.keys import key_pipeline, plan_join
from textcleanse.tables.base import How, match_name

pa = need("pyarrow", "arrow", "joining files")

from textcleanse.tables.pyarrow import LIBRARY, row_pairs  # noqa: E402


class _File:
    def __init__(self, path: str, fields: list[str], reading: Reading) -> None:
        with about_file(path), open_source(path, reading, fields) as (self.format, source):
            self.columns, self.notes = read_columns(source, _together)[0], source.notes
            self.names = [name for name, _ in self.columns]
            self.keys = [self._key(field) for field in fields]

    def _key(self, field: str) -> tuple[list[Any], bool]:
        """A key column's values, and whether they are text."""
        if (name := match_name(field, self.names)) is None:
            raise MismatchError(unknown("column", field, self.names))
        if self.names.count(name) > 1:
            raise MismatchError("several columns have this name; rename all but one", name)
        values = items(dict(self.columns)[name])
        if any(isinstance(value, list | dict) for value in values):
            raise MismatchError("a key must be one value, not a list or an object", name)
        return [Decimal(value) if isinstance(value, Number) else value for value in values], holds_text(values)

    def taken(self, rows: Any, names: Sequence[str]) -> Columns:
        positions = rows.to_pylist() if any(isinstance(values, list) for _, values in self.columns) else ()
        return [
            (
                name,
                [None if at is None else values[at] for at in positions]
                if isinstance(values, list)
                else LIBRARY.take(values, rows),
            )
            for name, (_, values) in zip(names, self.columns, strict=True)
        ]


def _together(parts: list[Any]) -> Any:
    """One column out of each chunk's part of it."""
    if isinstance(parts[0], list):
        return [value for part in parts for value in part]
    arrays = [pa.chunked_array(part).cast(pa.string()) if isinstance(part, ArrowData) else part for part in parts]
    return pa.chunked_array([chunk for array in arrays for chunk in array.chunks], arrays[0].type)


def join_files(
    paths: Sequence[str],
    fields: Sequence[list[str]],
    how: How,
    key: BasePipeline,
    output: str,
    output_format: str | None,
    reading: Reading,
) -> tuple[JoinReport, list[str]]:
    """Write the join, and return its report and what was guessed about the files."""
    left, right = (_File(path, names, reading) for path, names in zip(paths, fields, strict=True))
    pipelines = [key_pipeline(key, a and b) for (_, a), (_, b) in zip(left.keys, right.keys, strict=True)]
    plan = plan_join(left.names, right.names, len(pipelines), how)
    texts = [[as_text()(values) for values, _ in side.keys] for side in (left, right)]
    keys = (
        pa.table(
            [pa.array(run(values), pa.large_string()) for run, values in zip(pipelines, side, strict=True)], plan.keys
        )
        for side in texts
    )
    pairs = row_pairs(next(keys), next(keys), plan.keys, how)
    columns = left.taken(pairs["left"], left.names)
    if how != "anti":
        columns += right.taken(pairs["right"], [plan.right[name] for name in right.names])

    extension, compression = split_name(output)
    format = chosen_format(output_format, "--output-format") if output_format else format_called(extension)
    with open_output(output) as raw, compressed(raw, compression) as out:
        writer = column_writer(format or (left.format if left.format in ("tsv", "json", "jsonl") else "csv"), out)
        writer.write(writer.prepare(columns))
        writer.finish()
    notes = [f"{path}: {note}" for path, side in zip(paths, (left, right), strict=True) for note in side.notes]
    return JoinReport(texts[0], texts[1], pipelines), notes
