"""Calls a pipeline on anything but a `str`: a value, a list, or the column of a library."""

from __future__ import annotations

from functools import lru_cache

from textcleanse.errors import CleanseError
from textcleanse.libraries.base import Cleanser, Column, LazyColumn, Values
from textcleanse.libraries.builtin import OneValue, plain_column
from textcleanse.libraries.registry import adapter_of_class
from textcleanse.reasons import row_error


@lru_cache(maxsize=256)
def _adapter(kind: type) -> tuple[Column | None, LazyColumn | None]:
    """One of the two. Telling them apart on each call would cost as much as cleansing a few values."""
    found = adapter_of_class(kind)
    if isinstance(found, LazyColumn):
        return None, found
    if isinstance(found, Column):
        return found, None
    if found or hasattr(kind, "columns"):
        raise CleanseError(f"a pipeline takes one column, not a whole {kind.__name__}")
    return plain_column(kind), None


def call(pipeline: Cleanser, values: Values) -> Values:
    kind: type = type(values)
    column, lazy = _adapter(kind)
    if lazy:
        return lazy.apply(values, pipeline)
    assert column
    try:
        result, failures = column.cleanse(values, pipeline)
        for row, reason in failures:
            raise row_error(reason, row, pipeline.redacts)
    except CleanseError as error:
        if isinstance(column, OneValue):
            raise CleanseError(error.reason) from None
        name = getattr(values, "name", None)
        raise CleanseError(error.reason, name if name and isinstance(name, str) else None, error.row) from None
    return result
