"""What a recipe would do to a file."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import Any

from textcleanse import rows
from textcleanse.batches.base import Batch, Write, single_values
from textcleanse.display.blocks import Bar, Block, Cell, Heading, Note, Table, counted
from textcleanse.display.report import Report
from textcleanse.display.values import Value
from textcleanse.errors import CleanseError
from textcleanse.files.cleansing import RecipeLike, about_file, as_rules
from textcleanse.files.job import walk_with_sample
from textcleanse.files.wildcards import Wildcards
from textcleanse.formats.base import Chunk, Reading
from textcleanse.formats.opening import open_source
from textcleanse.formats.walk import Place
from textcleanse.recipe.applying import Rules
from textcleanse.recipe.rules import Address, Rule, named_fields
from textcleanse.recipe.run import Run
from textcleanse.reports.misses import Misses

# Merges need every distinct value in memory.
_MOST_DISTINCT = 200_000
_EXAMPLES = 4
_VARIED_EXAMPLES = 8
_Shown = str | None


class _Effect:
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

    def merges(self) -> dict[_Shown, list[_Shown]]:
        shared = {new for new, count in Counter(self._results.values()).items() if count > 1 and new}
        groups: dict[_Shown, list[_Shown]] = {new: [] for new in self._results.values() if new in shared}
        for old, new in self._results.items():
            if new in shared:
                groups[new].append(old)
        return groups

    def risk(self) -> tuple[int, int]:
        """How much there is to look at twice: text that is lost, then values that merge."""
        emptied = sum(count for lost in self.lost.values() for old, count in lost.items() if old and old.strip())
        return emptied, len(self.merges())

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
        merges = self.merges()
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
            yield Note(f"Values that lose all their text: {sum(count for count, _, _ in lost):,}", is_warning=True)
            yield Table(
                [
                    [count, Value.of(old), Value.of(new)]
                    for count, old, new in nlargest(_EXAMPLES, lost, lambda item: item[0])
                ],
                ["times", "before", "after"],
            )
        if merges:
            yield Note(f"Different values that become one: {merged:,} into {len(merges):,}{within}", is_warning=True)
            largest = nlargest(_EXAMPLES, merges.items(), key=lambda item: len(item[1]))
            yield Table(
                [[len(olds), Value.of(olds[0]), Value.of(olds[1]), Value.of(new)] for new, olds in largest],
                ["values", "such as", "and", "become"],
            )
        yield Table([Value.changes(old, new) for old, new in self._varied()], ["before", "after"])


class Preview(Report):
    def __init__(self, path: str, rules: Rules, reading: Reading) -> None:
        self.title = f"Preview of {os.path.basename(path)}"
        self._rows = 0
        self._failed = 0
        self._effects: dict[tuple[Address, str], _Effect] = {}
        self._first_failures: list[str] = []
        self._wildcards = Wildcards()
        self._run = Run(rules.rules, collects_failures=True, observe=self._observe)
        with about_file(path), open_source(path, reading, named_fields(rules.rules)) as source:
            self.origin = source.input.origin
            walk_with_sample(source, self._run, self._try_rules, self._note_failures, in_threads=False)
            self._wildcards.check()
        self._notes = list(source.notes)
        for types in self._run.detected.values():
            self._notes += [f"{name} holds IDs: {found.name}, {found.format}" for name, found in types.items()]

    def _try_rules(self, chunk: Chunk) -> list[tuple[int, str]]:
        """The offset and the message of some rows that fail."""
        self._rows += chunk.batch.size
        examples = [(excerpt.offset, reason) for excerpt, reason in chunk.broken()]
        self._failed += len(examples)
        for failure in self._run.apply(chunk.batch):
            self._failed += failure.rows.bit_count()
            row = rows.lowest(failure.rows)
            error = CleanseError(failure.reason_in(row), failure.field, None, failure.rule.label)
            examples.append((chunk.excerpts([row])[0].offset, str(error)))
        return sorted(examples)

    def _note_failures(self, examples: list[tuple[int, str]], place: Place) -> None:
        room = _EXAMPLES - len(self._first_failures)
        self._first_failures += [f"{place.name(offset)}: {message}" for offset, message in examples[:room]]

    def _observe(self, batch: Batch, rule: Rule, writes: Sequence[Write]) -> None:
        self._wildcards.observe(batch, rule, writes)
        for write in writes:
            before, after = batch.before_and_after(write)
            key = rule.address, write.source.name
            if key not in self._effects:
                self._effects[key] = _Effect(write.source.name, rule)
            self._effects[key].add(single_values(before), single_values(after))

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Note(f"{counted(self._rows, 'row')}. Nothing was written."), *map(Note, self._notes)]
        if self._failed:
            blocks += [
                Note(f"{counted(self._failed, 'row')} would stop the run, unless --rejects is given:", is_warning=True)
            ]
            blocks += map(Note, self._first_failures)
        return blocks + [
            block
            for effect in sorted(self._effects.values(), key=_Effect.risk, reverse=True)
            for block in effect.blocks()
        ]


def preview(path: str | os.PathLike[str], recipe: RecipeLike, **reading: Any) -> Preview:
    """What `cleanse_file` would change in a file, with the same options for reading it."""
    return Preview(os.fspath(path), as_rules(recipe), Reading(**reading))
