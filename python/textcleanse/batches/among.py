"""Spares a pipeline the rows that a rule has not chosen."""

from __future__ import annotations

from typing import Any

from textcleanse import rows
from textcleanse.libraries.base import ArrowColumn, Cleanser, Values
from textcleanse.reasons import Failures
from textcleanse.rows import Rows
from textcleanse.settings import EXTENSION


class Among:
    """A pipeline that takes a text column in Arrow memory for null outside `wanted`. It is for one whole column."""

    def __init__(self, pipeline: Cleanser, wanted: Rows) -> None:
        self._pipeline = pipeline
        self._wanted = wanted

    @property
    def can_fail(self) -> bool:
        return self._pipeline.can_fail

    @property
    def redacts(self) -> bool:
        return self._pipeline.redacts

    def __call__(self, values: Values, /) -> Values:
        return self._pipeline(values)

    def _cleanse_list(self, values: list[Any]) -> tuple[list[Any], list[int], Failures]:
        return self._pipeline._cleanse_list(values)

    def _cleanse_arrow(self, column: ArrowColumn) -> tuple[ArrowColumn, Failures]:
        if EXTENSION and (data := EXTENSION.ArrowData(column)).is_text:
            column = data.only_in(rows.bitmap(self._wanted, len(data)))
        return self._pipeline._cleanse_arrow(column)
