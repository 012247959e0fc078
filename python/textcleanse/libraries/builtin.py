"""Python's own containers, and Arrow columns of a library that has no file here."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from textcleanse import rows
from textcleanse.errors import CleanseError
from textcleanse.libraries.base import ArrowColumn, Cleanser, Column, Editable, Kind
from textcleanse.libraries.spelling import Unspellable, as_cell, spell
from textcleanse.reasons import Failures, Reason
from textcleanse.rows import Rows
from textcleanse.settings import MAX_DEPTH

# A list cell without its values: None stands for each.
_Shape = list["_Shape"] | tuple["_Shape", ...] | None


def cleanse_list(values: list[Any], pipeline: Cleanser) -> tuple[list[Any], Failures]:
    results, other_rows, failures = pipeline._cleanse_list(values)
    if other_rows:
        failures += _cleanse_others(pipeline, values, other_rows, results)
        failures.sort(key=lambda failure: failure[0])
    return results, failures


def _cleanse_others(pipeline: Cleanser, values: list[Any], other_rows: list[int], results: list[Any]) -> Failures:
    """Convert the values in these rows to text, opening list cells, and cleanse them as one batch into `results`."""
    texts: list[str | None] = []
    # The row of each of the texts.
    owners: list[int] = []
    shapes: dict[int, _Shape] = {}
    failures: dict[int, Reason] = {}
    for row in other_rows:
        try:
            shapes[row] = _flatten(values[row], texts, depth=1)
            owners += [row] * (len(texts) - len(owners))
        except Unspellable as error:
            failures[row] = error.args[0]
            del texts[len(owners) :]
    try:
        cleansed, _, failed_texts = pipeline._cleanse_list(texts)
    except CleanseError as error:
        raise CleanseError(error.reason, row=owners[error.row or 0]) from None
    remaining = iter(cleansed)
    for row, shape in shapes.items():
        results[row] = _refill(shape, remaining)
    for position, reason in failed_texts:
        failures.setdefault(owners[position], reason)
    return list(failures.items())


def _flatten(value: object, texts: list[str | None], depth: int) -> _Shape:
    cell = as_cell(value)
    if cell is None:
        texts.append(spell(value))
        return None
    if depth > MAX_DEPTH:
        raise Unspellable("too_deep")
    return type(cell)([_flatten(item, texts, depth + 1) for item in cell])


def _refill(shape: _Shape, results: Iterator[str | None]) -> object:
    if shape is None:
        return next(results)
    items = [_refill(item, results) for item in shape]
    return tuple(items) if isinstance(shape, tuple) else items


class Iterables(Column):
    def cleanse(self, values: Iterable[Any], pipeline: Cleanser) -> tuple[Sequence[Any], Failures]:
        results, failures = cleanse_list(values if isinstance(values, list) else list(values), pipeline)
        return tuple(results) if isinstance(values, tuple) else results, failures


class ArrowProducers(Column):
    def cleanse(self, values: ArrowColumn, pipeline: Cleanser) -> tuple[ArrowColumn, Failures]:
        return pipeline._cleanse_arrow(values)


class OneValue(Column):
    def cleanse(self, values: object, pipeline: Cleanser) -> tuple[object, Failures]:
        [result], failures = cleanse_list([values], pipeline)
        return result, failures


def plain_column(kind: type) -> Column:
    """The adapter for a class that belongs to no library."""
    if hasattr(kind, "__arrow_c_stream__") or hasattr(kind, "__arrow_c_array__"):
        return ArrowProducers()
    is_one_value = issubclass(kind, str | bytes | bytearray | memoryview | Mapping) or not issubclass(kind, Iterable)
    return OneValue() if is_one_value else Iterables()


class ListTable:
    """A table whose columns are lists."""

    def __init__(self, names: list[str], columns: list[list[Any]]) -> None:
        self.names = names
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0


class Lists(Editable):
    def names(self, table: Any) -> list[str]:
        return list(table.names)

    def column(self, table: Any, position: int) -> Any:
        return table.columns[position]

    def kind(self, values: Any) -> Kind:
        return "objects"

    def holds_text(self, values: Any) -> bool:
        return str in map(type, values)

    def rows_without_text(self, values: Any) -> Rows:
        return rows.where(not isinstance(value, str | None) for value in values)

    def items(self, values: Any, positions: Sequence[int]) -> list[Any]:
        return list(values if len(positions) == len(values) else map(values.__getitem__, positions))

    def cleanse(self, values: Any, pipeline: Cleanser) -> tuple[Any, Failures]:
        return cleanse_list(values, pipeline)

    def choose(self, chosen: Rows, values: Any, others: Any | None) -> Any:
        pairs = zip(others or [None] * len(values), values, strict=True)
        return list(map(tuple.__getitem__, pairs, rows.flags(chosen, len(values))))

    def constant(self, value: object, table: Any, like: Any | None) -> Any:
        return [value] * len(table)
