"""The two forms in which an engine takes a column: a Python list, or Arrow memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Protocol, Self

from textcleanse.errors import CleanseError, Reason

# The rows that could not be cleansed, in order.
Failures = list[tuple[int, Reason]]

MAX_DEPTH = 200


class Engine(Protocol):
    def _cleanse_list(self, values: list[Any]) -> tuple[list[Any], list[int], Failures]:
        """The results, the rows left as None because they need spelling first, and the failures."""

    def _cleanse_arrow(self, column: Any) -> tuple[Any, Failures]: ...


class Column:
    """Values that have been taken out of their container."""

    __slots__ = ("data",)

    def __init__(self, data: Any) -> None:
        self.data = data

    def cleanse(self, engine: Engine) -> tuple[Self, Failures]:
        """The results, in which a failed row means nothing, and the failures."""
        raise NotImplementedError


class ArrowColumn(Column):
    """`data` is any Arrow PyCapsule producer."""

    __slots__ = ()

    def cleanse(self, engine: Engine) -> tuple[Self, Failures]:
        data, failures = engine._cleanse_arrow(self.data)
        return type(self)(data), failures


class ListColumn(Column):
    """`data` is a list, which is never changed."""

    __slots__ = ()

    def cleanse(self, engine: Engine) -> tuple[Self, Failures]:
        results, others, failures = engine._cleanse_list(self.data)
        if others:
            failures = sorted(failures + _cleanse_others(engine, self.data, others, results))
        return type(self)(results), failures


def _cleanse_others(engine: Engine, values: list[Any], rows: list[int], results: list[Any]) -> Failures:
    """Spell the values in `rows`, opening list cells, and cleanse them as one batch into `results`."""
    from textcleanse.columns.spelling import Unspellable, as_cell, spell

    texts: list[str | None] = []
    owners: list[int] = []
    shapes: dict[int, Any] = {}
    failures: dict[int, Reason] = {}

    def flatten(value: object, depth: int) -> Any:
        if (cell := as_cell(value)) is None:
            texts.append(spell(value))
            return None
        if depth > MAX_DEPTH:
            raise Unspellable("too_deep")
        return type(cell)([flatten(item, depth + 1) for item in cell])

    for row in rows:
        try:
            shapes[row] = flatten(values[row], 1)
            owners += [row] * (len(texts) - len(owners))
        except Unspellable as error:
            failures[row] = error.args[0]
            del texts[len(owners) :]
    try:
        cleansed, _, failed = engine._cleanse_list(texts)
    except CleanseError as error:
        raise CleanseError(error.reason, row=owners[error.row or 0]) from None
    remaining = iter(cleansed)
    for row, shape in shapes.items():
        results[row] = _refill(shape, remaining)
    return list(({owners[at]: key for at, key in reversed(failed)} | failures).items())


def _refill(shape: Any, results: Iterator[str | None]) -> Any:
    return next(results) if shape is None else type(shape)([_refill(item, results) for item in shape])
