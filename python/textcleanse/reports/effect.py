"""What one rule does to one field, for a preview."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from heapq import nlargest
from typing import Any

from textcleanse.display.blocks import Bar, Block, Cell, Heading, Note, Table, counted
from textcleanse.display.values import Value
from textcleanse.pipeline.default import Pipeline
from textcleanse.recipe.rules import Rule
from textcleanse.reports.misses import Misses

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
        self.changed = 0
        self.lost = {"empty": Counter[_Shown](), "null": Counter[_Shown]()}
        self.lost_counts = Counter[str]()
        self._results: dict[_Shown, _Shown] = {}
        self._is_sample = False
        self._misses = Misses.of(rule)

    def add(self, before: list[_Shown], after: list[_Shown]) -> None:
        self.values += len(before)
        for misses in self._misses:
            misses.add(before)
        for (old, new), count in Counter(zip(before, after, strict=True)).items():
            if len(self._results) < _MOST_DISTINCT:
                self._results[old] = new
            else:
                self._is_sample = self._is_sample or old not in self._results
            if old != new:
                self.changed += count
                if not new:
                    self.lost_counts[kind := "null" if new is None else "empty"] += count
                    if old in self.lost[kind] or len(self.lost[kind]) < 1000:
                        self.lost[kind][old] += count

    @cached_property
    def merges(self) -> dict[_Shown, list[_Shown]]:
        shared = {new for new, count in Counter(self._results.values()).items() if count > 1 and new}
        groups: dict[_Shown, list[_Shown]] = {new: [] for new in self._results.values() if new in shared}
        for old, new in self._results.items():
            if new in shared:
                groups[new].append(old)
        return groups

    @cached_property
    def shortened(self) -> list[tuple[str, str]]:
        """The distinct values that lose some of their letters and digits, but not all their text."""
        changes = [(old, new) for old, new in self._results.items() if old and new and len(new) < len(old)]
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
        changes = [(old, new) for old, new in self._results.items() if old != new and old and new]
        for old, new in changes[:: len(changes) // 3000 + 1]:
            gone = frozenset(
                "A" if c.isascii() and c.isalpha() else "é" if c.isalpha() else "0" if c.isdigit() else c
                for c in set(old) - set(new)
            )
            kinds.setdefault((gone, old[0] == new[0], old[-1] == new[-1], min(len(old) - len(new), 2)), (old, new))
        varied = list(kinds.values())
        return list(dict.fromkeys(varied[:: len(varied) // _VARIED_EXAMPLES or 1] + changes[:_VARIED_EXAMPLES]))[
            :_VARIED_EXAMPLES
        ]

    def blocks(self) -> Iterator[Block]:
        merges = self.merges
        within = f" (among the first {_MOST_DISTINCT:,} distinct values)" if self._is_sample else ""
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
