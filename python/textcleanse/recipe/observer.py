"""How summaries, previews and logs watch the rules run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from textcleanse.batches.base import Batch, Field, Write
from textcleanse.recipe.rules import Rule
from textcleanse.rows import Rows


class Observer:
    """It is told of each change before that is made."""

    def reads(self, batch: Batch, field: Field) -> None:
        """A field that a rule can do without: one in a condition, or under `ignore_missing`."""

    def writes(self, batch: Batch, rule: Rule, writes: Sequence[Write]) -> None:
        """Their rows leave out those that the rule spares."""

    def replaces(self, batch: Batch, rule: Rule, field: Field, chosen: Rows) -> None:
        """A `set` or a `remove`."""

    def renames(self, batch: Batch, rule: Rule, names: Mapping[str, str]) -> None:
        """From the old names to the new."""
