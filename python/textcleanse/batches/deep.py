"""What `"**"` does inside a value: every text at any depth is cleansed, and all else stays. Keys are no values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from textcleanse.batches.wrapper import Wrapper
from textcleanse.errors import CleanseError
from textcleanse.libraries.base import ArrowColumn
from textcleanse.libraries.spelling import as_cell
from textcleanse.reasons import Failures, Reason
from textcleanse.settings import MAX_DEPTH

if TYPE_CHECKING:
    from textcleanse._native import ArrowData


class _TooDeep(Exception):
    pass


def _texts_in(value: object) -> list[str]:
    """Those down to the limit of depth."""
    texts: list[str] = []
    with suppress(_TooDeep):
        _collect(value, texts, 0)
    return texts


def _collect(value: object, texts: list[str], depth: int) -> None:
    if isinstance(value, str):
        return texts.append(value)
    items = value.values() if isinstance(value, Mapping) else as_cell(value)
    if items and depth >= MAX_DEPTH:
        raise _TooDeep
    for item in items or ():
        _collect(item, texts, depth + 1)


def paired_texts(old: object, new: Any) -> Iterator[tuple[str, str | None]]:
    """Each text in a value, with what stands in its place in the value's result."""
    if isinstance(old, str):
        yield old, new
    elif isinstance(old, Mapping):
        for key, item in old.items():
            yield from paired_texts(item, new[key])
    elif cell := as_cell(old):
        for item, result in zip(cell, new, strict=True):
            yield from paired_texts(item, result)


def _refilled(value: object, texts: Iterator[str | None]) -> object:
    if isinstance(value, str):
        return next(texts)
    if isinstance(value, Mapping):
        return {key: _refilled(item, texts) for key, item in value.items()}
    if (cell := as_cell(value)) is None or not _texts_in(cell):
        return value
    return type(cell)(_refilled(item, texts) for item in cell)


class Deep(Wrapper):
    """A pipeline that reaches into values."""

    def _cleanse_list(self, values: list[Any]) -> tuple[list[Any], list[int], Failures]:
        texts: list[str] = []
        # The row of each of the texts.
        owners: list[int] = []
        failures: dict[int, Reason] = {}
        for row, value in enumerate(values):
            try:
                _collect(value, texts, 0)
                owners += [row] * (len(texts) - len(owners))
            except _TooDeep:
                failures[row] = "too_deep"
                del texts[len(owners) :]
        try:
            cleansed, _, failed = self._pipeline._cleanse_list(texts)
        except CleanseError as error:
            raise CleanseError(error.reason, row=owners[error.row or 0]) from None
        results = list(values)
        remaining = iter(cleansed)
        for row in dict.fromkeys(owners):
            results[row] = _refilled(values[row], remaining)
        for position, reason in failed:
            failures.setdefault(owners[position], reason)
        return results, [], sorted(failures.items())

    def _cleanse_arrow(self, column: ArrowColumn) -> tuple[ArrowColumn, Failures]:
        from textcleanse._native import ArrowData

        return self._within(ArrowData(column))

    def _within(self, data: ArrowData) -> tuple[ArrowData, Failures]:
        from textcleanse._native import ArrowData

        if not data.holds_text:
            return data, []
        if not (children := data.children()):
            result, failed = self._pipeline._cleanse_arrow(data)
            return ArrowData(result), failed
        failures: dict[int, Reason] = {}
        for number, child in enumerate(children):
            try:
                children[number], failed = self._within(child)
            except CleanseError as error:
                raise CleanseError(error.reason, row=data.rows_of([error.row or 0])[0]) from None
            for row, (_, reason) in zip(data.rows_of([at for at, _ in failed]), failed, strict=True):
                if row is not None:
                    failures.setdefault(row, reason)
        return data.with_children(children), sorted(failures.items())
