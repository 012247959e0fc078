"""What `pipeline.explain` returns."""

from __future__ import annotations

from collections.abc import Iterable

from textcleanse.display.blocks import Block, Cell, Table
from textcleanse.display.report import Report
from textcleanse.display.values import Value
from textcleanse.ops.base import Operation


class Explanation(Report, tuple[tuple[Operation, str | None], ...]):
    """Each operation with the value after it. It prints as a table, with spaces and invisible characters shown."""

    given: object

    def __new__(cls, steps: Iterable[tuple[Operation, str | None]], given: object = None) -> Explanation:
        self = super().__new__(cls, steps)
        self.given = given
        return self

    def blocks(self) -> list[Block]:
        rows: list[list[Cell]] = [["(input)", Value.of(self.given, every_space=True)]]
        return [
            Table(rows + [[operation.describe(), Value.of(result, every_space=True)] for operation, result in self])
        ]
