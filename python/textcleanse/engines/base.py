"""What an engine's adapter provides."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol, Self

from textcleanse.batches.table import TableBatch
from textcleanse.id_format import SAMPLE_ROWS
from textcleanse.tables.base import JoinPlan


class Rules(Protocol):
    detects: bool
    steps: list[tuple[str, str, Any]] | None

    def resolve(self, sample: Any) -> Self: ...
    def on_batch(self, table: Any) -> TableBatch: ...
    def on_table(self, table: Any) -> Any: ...


class LazyEngine:
    def head(self, table: Any, count: int) -> Any:
        """The first rows in memory. With a count of 0 nothing is computed."""
        raise NotImplementedError

    def collect(self, table: Any, names: Sequence[str]) -> Any:
        """Some whole columns in memory."""
        raise NotImplementedError

    def run_recipe(self, rules: Rules, table: Any, connection: Any) -> Any:
        if rules.detects:
            rules = rules.resolve(self.head(table, SAMPLE_ROWS))
        # What comes out follows from the recipe and the schema alone, so no rows are needed to learn it.
        return self.map(table, rules, rules.on_batch(self.head(table, 0)), connection)

    def map(self, table: Any, rules: Rules, dry_run: TableBatch, connection: Any) -> Any:
        raise NotImplementedError

    def join(self, left: Any, right: Any, plan: JoinPlan) -> Any:
        raise NotImplementedError

    def register(self, pipeline: Any, name: str, session: Any) -> None:
        raise NotImplementedError
