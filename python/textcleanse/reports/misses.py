"""The values that a `lookup` does not find."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from textcleanse.display.blocks import Block, Note, Table
from textcleanse.display.values import Value
from textcleanse.ops import Lookup
from textcleanse.ops.base import Operation
from textcleanse.pipeline.default import Pipeline
from textcleanse.recipe.rules import Cleanse, Rule

_MOST_DISTINCT = 200_000
_SHOWN = 10


class Misses:
    def __init__(self, earlier: Sequence[Operation], lookup: Lookup) -> None:
        self._earlier = Pipeline(earlier)
        self._probe = Pipeline([Lookup(lookup.dictionary, lookup.key, lookup.similar, "null")])
        self._commonest = Counter[str]()
        self.total = 0

    @classmethod
    def of(cls, rule: Rule) -> list[Misses]:
        """One for each lookup of the rule."""
        steps = rule.action.pipeline.operations if isinstance(rule.action, Cleanse) else ()
        return [cls(steps[:at], step) for at, step in enumerate(steps) if isinstance(step, Lookup)]

    def add(self, values: list[str | None]) -> None:
        counts = Counter[str](filter(None, self._earlier(values)))
        for (value, count), result in zip(counts.items(), self._probe(list(counts)), strict=True):
            if result is None:
                self.total += count
                if value in self._commonest or len(self._commonest) < _MOST_DISTINCT:
                    self._commonest[value] += count

    def blocks(self) -> Iterator[Block]:
        if self.total:
            more = ", most often these:" if len(self._commonest) > _SHOWN else ""
            yield Note(f"Values that lookup does not find: {self.total:,}{more}", is_warning=True)
            commonest = self._commonest.most_common(_SHOWN)
            yield Table([[count, Value.of(value)] for value, count in commonest], ["times", "value"])
