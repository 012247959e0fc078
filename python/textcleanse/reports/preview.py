"""What a recipe would do to a file."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import Any

from textcleanse import rows
from textcleanse.batches.base import Batch, Write, as_text
from textcleanse.display import Bar, Block, Cell, Heading, Note, Report, Table, Value, counted
from textcleanse.files.cleansing import RecipeLike, about_file, as_rules
from textcleanse.files.job import prime
from textcleanse.files.wildcards import Wildcards
from textcleanse.formats.base import Reading
from textcleanse.formats.opening import open_source
from textcleanse.recipe import Rules
from textcleanse.recipe.rules import Address, Rule, named_fields
from textcleanse.recipe.run import Run

# Merges need every distinct value in memory.
_MOST_DISTINCT = 200_000
_EXAMPLES = 4
_VARIED_EXAMPLES = 8
Text = str | None


class _Effect:
    """What one rule does to one field."""

    def __init__(self, field: str, rule: Rule) -> None:
        self.field, self.rule, self.values, self.changed = field, rule, 0, 0
        self.lost = {"empty": Counter[Text](), "null": Counter[Text]()}
        self.lost_counts = Counter[str]()
        self._results: dict[Text, Text] = {}
        self._is_sample = False

    def add(self, before: list[Text], after: list[Text]) -> None:
        self.values += len(before)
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

    def merges(self) -> dict[Text, list[Text]]:
        shared = {new for new, count in Counter(self._results.values()).items() if count > 1 and new}
        groups: dict[Text, list[Text]] = {new: [] for new in self._results.values() if new in shared}
        for old, new in self._results.items():
            if new in shared:
                groups[new].append(old)
        return groups

    def regret(self) -> tuple[int, int]:
        """How much there is to look at twice: text that is lost, then values that merge."""
        return sum(count for lost in self.lost.values() for old, count in lost.items() if old and old.strip()), len(
            self.merges()
        )

    def _varied(self) -> list[tuple[Text, Text]]:
        """Changes that differ in which kinds of character go and come."""
        kinds: dict[Any, tuple[Text, Text]] = {}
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
        merges, within = self.merges(), f" (among the first {_MOST_DISTINCT:,} distinct values)" * self._is_sample
        merged = sum(map(len, merges.values()))
        yield Heading(self.field, ", ".join(filter(None, [self.rule.label, counted(self.values, "value")])))
        counts = [("change", self.changed), *((f"become {kind}", self.lost_counts[kind]) for kind in self.lost)]
        bars: list[list[Cell]] = [[label, count, Bar(count, self.values)] for label, count in counts]
        yield Table([*bars, ["distinct values merge", merged]])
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
        self.title, self._rows, self._failed = f"Preview of {os.path.basename(path)}", 0, 0
        self._effects: dict[tuple[Address, str], _Effect] = {}
        self._first_failures: list[str] = []
        self._wildcards = Wildcards()
        run = Run(rules.rules, True, self._observe)
        with about_file(path), open_source(path, reading, named_fields(rules.rules)) as source:
            self.origin = source.input.origin
            line = source.first_line
            for make in prime(rules, source, run):
                chunk = make()
                failures = [(excerpt.offset, reason) for excerpt, reason in chunk.broken()]
                self._failed += len(failures)
                for failure in run.apply(chunk.batch):
                    self._failed += failure.rows.bit_count()
                    row, error = min(failure.errors().items())
                    failures.append((chunk.excerpts([row])[0].offset, str(error)))
                room = _EXAMPLES - len(self._first_failures)
                self._first_failures += [
                    f"{source.unit} {line + offset}: {why}" for offset, why in sorted(failures)[:room]
                ]
                line, self._rows = line + chunk.extent(), self._rows + chunk.batch.size
            self._wildcards.check()
        ids = [
            f"{name} holds IDs: {found.name}, {found.format}"
            for types in run.detected.values()
            for name, found in types.items()
        ]
        self._notes = source.notes + ids

    def _observe(self, batch: Batch, rule: Rule, writes: Sequence[Write]) -> None:
        self._wildcards.observe(batch, rule, writes)
        for write in writes:
            positions = rows.positions(write.rows)
            before, after = as_text()(batch.items(write.source, positions)), batch.results(write, positions)
            key = rule.address, write.source.name
            if key not in self._effects:
                self._effects[key] = _Effect(write.source.name, rule)
            self._effects[key].add(_single(before), _single(after))

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Note(f"{counted(self._rows, 'row')}. Nothing was written."), *map(Note, self._notes)]
        if self._failed:
            blocks += [
                Note(f"{counted(self._failed, 'row')} would stop the run, unless --rejects is given:", is_warning=True)
            ]
            blocks += map(Note, self._first_failures)
        return blocks + [
            block
            for effect in sorted(self._effects.values(), key=_Effect.regret, reverse=True)
            for block in effect.blocks()
        ]


def preview(path: str | os.PathLike[str], recipe: RecipeLike, **reading: Any) -> Preview:
    """What `cleanse_file` would change in a file, with the same options for reading it."""
    return Preview(os.fspath(path), as_rules(recipe), Reading(**reading))


def _single(values: list[Any]) -> list[Text]:
    """The values, with each item of a list cell as one."""
    while not set(map(type, values)) <= {str, type(None)}:
        values = [item for value in values for item in (value if isinstance(value, list | tuple) else [value])]
    return values
