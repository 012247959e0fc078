"""Spares a pipeline the rows that a rule has not chosen."""

from __future__ import annotations

from textcleanse import rows
from textcleanse.batches.wrapper import Wrapper
from textcleanse.libraries.base import ArrowColumn, Cleanser
from textcleanse.reasons import Failures
from textcleanse.rows import Rows
from textcleanse.settings import EXTENSION


class Among(Wrapper):
    """A pipeline that takes a text column in Arrow memory for null outside `wanted`. It is for one whole column."""

    def __init__(self, pipeline: Cleanser, wanted: Rows) -> None:
        super().__init__(pipeline)
        self._wanted = wanted

    def _cleanse_arrow(self, column: ArrowColumn) -> tuple[ArrowColumn, Failures]:
        if EXTENSION and (data := EXTENSION.ArrowData(column)).is_text:
            column = data.only_in(rows.bitmap(self._wanted, len(data)))
        return self._pipeline._cleanse_arrow(column)
