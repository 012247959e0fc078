"""The base of what stands in for a pipeline, and changes which values it sees."""

from __future__ import annotations

from typing import Any

from textcleanse.libraries.base import ArrowColumn, Cleanser, Values
from textcleanse.reasons import Failures


class Wrapper:
    """It hands everything on to the pipeline. The libraries take it for any other."""

    def __init__(self, pipeline: Cleanser) -> None:
        self._pipeline = pipeline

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
        return self._pipeline._cleanse_arrow(column)
