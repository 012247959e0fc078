"""What one rule does to one field, for a preview."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from heapq import nlargest
from typing import Any

from textcleanse import rows
from textcleanse._native import ArrowData, Outcomes
from textcleanse.display.blocks import Bar, Block, Cell, Heading, Note, Table, counted
from textcleanse.display.values import Value
from textcleanse.pipeline.default import Pipeline
from textcleanse.recipe.rules import Rule
from textcleanse.reports.misses import Misses
from textcleanse.rows import Rows

# Merges need every distinct value in memory.
_MOST_DISTINCT = 200_000
_EXAMPLES = 4
_VARIED_EXAMPLES = 8
_Shown = str | None


class Effect:
    """What one rule does to one field."""

    def __init__(self, field: str, rule: Rule) -> None:
        self.field = field
        self.rule = rule
        self.values = 0
        self.lost = {"empty": Counter[_Shown](), "null": Counter[_Shown]()}
        self.lost_counts = Counter[str]()
        self._outcomes = Outcomes(_MOST_DISTINCT)
        self._misses = Misses.of(rule)

    @property
    def changed(self) -> int:
        return self._outcomes.changed

    def add(self, before: ArrowData, after: ArrowData, chosen: Rows) -> None:
        self.values += chosen.bit_count()
        for misses in self._misses:
            misses.add(before.items(rows.positions(chosen)))
        if not (lost := self._outcomes.add(before, after, rows.bitmap(chosen, len(before)))):
            return
        for (old, new), count in Counter(zip(before.items(lost), after.items(lost), strict=True)).items():
            self.lost_counts[kind := "null" if new is None else "empty"] += count
            if old in self.lost[kind] or len(self.lost[kind]) < 1000:
                self.lost[kind][old] += count

    @cached_property
    def merges(self) -> dict[str, list[_Shown]]:
        return dict(self._outcomes.merges())

    @cached_property
    def shortened(self) -> list[tuple[str, str]]:
        """The distinct values that lose some of their letters and digits, but not all their text."""
        changes = self._outcomes.shorter()
        kept = Pipeline(["remove_special"])([text for change in changes for text in change])
        return [change for change, old, new in zip(changes, kept[::2], kept[1::2], strict=True) if len(new) < len(old)]

    @property
    def is_worth_showing(self) -> bool:
        return bool(self.changed) or any(misses.total for misses in self._misses)

    def to_dict(self) -> dict[str, Any]:
        return {
            "field": self.field,
            "rule": self.rule.label,
            "values": self.values,
            "changed": self.changed,
            **{f"become_{kind}": self.lost_counts[kind] for kind in self.lost},
            "distinct_shortened": len(self.shortened),
            "distinct_merged": sum(map(len, self.merges.values())),
        }

    def risk(self) -> tuple[int, int, int]:
        """How much there is to look at twice: text that is lost, all of it or some, then values that merge."""
        emptied = sum(count for lost in self.lost.values() for old, count in lost.items() if old and old.strip())
        return emptied, len(self.shortened), len(self.merges)

    def _varied(self) -> list[tuple[_Shown, _Shown]]:
        """Changes that differ in which kinds of character go and come."""
        kinds: dict[Any, tuple[_Shown, _Shown]] = {}
        for old, new in self._outcomes.spread_edits(3000):
            gone = frozenset(
                "A" if c.isascii() and c.isalpha() else "é" if c.isalpha() else "0" if c.isdigit() else c
                for c in set(old) - set(new)
            )
            kinds.setdefault((gone, old[0] == new[0], old[-1] == new[-1], min(len(old) - len(new), 2)), (old, new))
        varied = list(kinds.values())
        spread = varied[:: len(varied) // _VARIED_EXAMPLES or 1]
        return list(dict.fromkeys([*spread, *self._outcomes.first_edits(_VARIED_EXAMPLES)]))[:_VARIED_EXAMPLES]

    def blocks(self) -> Iterator[Block]:
        merges = self.merges
        within = f" (among the first {_MOST_DISTINCT:,} distinct values)" if self._outcomes.is_sample else ""
        merged = sum(map(len, merges.values()))
        yield Heading(self.field, ", ".join(filter(None, [self.rule.label, counted(self.values, "value")])))
        counts = [("change", self.changed), *((f"become {kind}", self.lost_counts[kind]) for kind in self.lost)]
        bars: list[list[Cell]] = [[label, count, Bar(count, self.values)] for label, count in counts]
        yield Table([*bars, ["distinct values merge", merged]])
        for misses in self._misses:
            yield from misses.blocks()
        lost = [
            (count, old, None if kind == "null" else "")
            for kind, found in self.lost.items()
            for old, count in found.items()
            if old and old.strip()
        ]
        if lost:
            yield _warning(f"Values that lose all their text: {sum(count for count, _, _ in lost):,}", len(lost))
            yield Table(
                [
                    [count, Value.of(old), Value.of(new)]
                    for count, old, new in nlargest(_EXAMPLES, lost, lambda item: item[0])
                ],
                ["times", "before", "after"],
            )
        if shortened := self.shortened:
            yield _warning(f"Different values that lose letters or digits: {len(shortened):,}{within}", len(shortened))
            yield Table([Value.changes(old, new) for old, new in shortened[:_EXAMPLES]], ["before", "after"])
        if merges:
            yield _warning(f"Different values that become one: {merged:,} into {len(merges):,}{within}", len(merges))
            largest = nlargest(_EXAMPLES, merges.items(), key=lambda item: len(item[1]))
            yield Table(
                [[len(olds), Value.of(olds[0]), Value.of(olds[1]), Value.of(new)] for new, olds in largest],
                ["values", "such as", "and", "become"],
            )
        shown = set(shortened[:_EXAMPLES])
        if varied := [change for change in self._varied() if change not in shown]:
            yield Note("Some of the changes:" if len(varied) < self.changed else "The changes:")
            yield Table([Value.changes(old, new) for old, new in varied], ["before", "after"])


def _warning(text: str, kinds: int) -> Note:
    """To stand above the examples of so many kinds."""
    return Note(f"{text}, such as:" if kinds > _EXAMPLES else text, is_warning=True)
