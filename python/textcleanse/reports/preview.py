"""What a recipe would do to some files or a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from textcleanse import rows
from textcleanse._native import ArrowData
from textcleanse.batches.base import Batch, Field, Write, single_values
from textcleanse.batches.table import TableBatch
from textcleanse.display.blocks import Block, Note, counted
from textcleanse.errors import CleanseError, listed
from textcleanse.files.cleansing import ReadingOptions, RecipeLike, as_rules
from textcleanse.files.inputs import Paths
from textcleanse.files.job import walk_with_sample
from textcleanse.files.watching import Watch
from textcleanse.formats.base import Chunk, Reading, Source
from textcleanse.formats.walk import Place
from textcleanse.pipeline.base import BasePipeline
from textcleanse.recipe.applying import Rules
from textcleanse.recipe.observer import Observer
from textcleanse.recipe.recipe import one_rule
from textcleanse.recipe.rules import Address, Remove, Rule, named_fields
from textcleanse.recipe.run import Run
from textcleanse.reports.effect import Effect
from textcleanse.reports.subjects import DataReport, names_files
from textcleanse.rows import Rows

_FAILURES_SHOWN = 4


def _texts(batch: Batch, write: Write) -> tuple[ArrowData, ArrowData, Rows]:
    """A write's texts before and after it, and the rows of those that count."""
    if isinstance(batch, TableBatch) and batch.kind(write.source) == "text":
        columns = batch.arrow(write.source), batch.library.arrow(write.result)
        if all(column is not None for column in columns):
            before, after = map(ArrowData, columns)
            if before.is_text and after.is_text:
                return before, after, write.rows
    before, after = (ArrowData.from_list(single_values(values)) for values in batch.before_and_after(write))
    return before, after, rows.first(len(before))


class _Effects(Observer):
    def __init__(self) -> None:
        self.by_field: dict[tuple[Address, str], Effect] = {}
        # The rows that each `set` and `remove` reaches, by what it does in words.
        self.replaced = Counter[str]()
        self.renamed: dict[str, str] = {}

    def writes(self, batch: Batch, rule: Rule, writes: Sequence[Write]) -> None:
        for write in writes:
            key = rule.address, write.source.name
            if key not in self.by_field:
                self.by_field[key] = Effect(write.source.name, rule)
            self.by_field[key].add(*_texts(batch, write))

    def replaces(self, batch: Batch, rule: Rule, field: Field, chosen: Rows) -> None:
        verb = "removes" if isinstance(rule.action, Remove) else "sets"
        self.replaced[f"{rule.label} {verb} {field.name!r}"] += chosen.bit_count()

    def renames(self, batch: Batch, rule: Rule, names: Mapping[str, str]) -> None:
        self.renamed.update(names)


class Preview(DataReport):
    def __init__(self, rules: Rules) -> None:
        super().__init__("Preview")
        self._rules = rules.rules
        self._failing = 0
        self._first_failures: list[str] = []
        self._effects = _Effects()

    def of_files(self, paths: Paths, reading: Reading) -> Preview:
        self.read_files(paths, reading, named_fields(self._rules), self._read)
        return self

    def of_table(self, data: Any) -> Preview:
        watch = Watch()
        run = Run(self._rules, collects_failures=True, observers=[watch, self._effects])
        for batch in self.batches(data, "a preview"):
            first_row = self.rows
            self._note([f"row {first_row + row}: {message}" for row, message in self._try_rules(run, batch)])
        self.notes += _conclusions(run, watch)
        return self

    def _read(self, source: Source, prefix: str) -> list[str]:
        watch = Watch()
        run = Run(self._rules, collects_failures=True, observers=[watch, self._effects])

        def try_chunk(chunk: Chunk) -> list[tuple[int, str]]:
            broken = [(excerpt.offset, reason) for excerpt, reason in chunk.broken()]
            self._failing += len(broken)
            failed = self._try_rules(run, chunk.batch)
            return sorted(broken + [(chunk.excerpts([row])[0].offset, message) for row, message in failed])

        def note(failures: list[tuple[int, str]], place: Place) -> None:
            self._note([f"{prefix}{place.name(offset)}: {message}" for offset, message in failures])

        walk_with_sample(source, run, try_chunk, note, in_threads=False)
        return _conclusions(run, watch)

    def _try_rules(self, run: Run, batch: Batch) -> list[tuple[int, str]]:
        """The first rows that fail, each with its message."""
        self.rows += batch.size
        examples = []
        for failure in run.apply(batch):
            self._failing += failure.rows.bit_count()
            for row in rows.positions(failure.rows)[:_FAILURES_SHOWN]:
                examples.append(
                    (row, str(CleanseError(failure.reason_in(row), failure.field, None, failure.rule.label)))
                )
        return sorted(examples)

    def _note(self, failures: list[str]) -> None:
        self._first_failures += failures[: _FAILURES_SHOWN - len(self._first_failures)]

    def to_dict(self) -> dict[str, Any]:
        """The counts, without the values."""
        return {
            "rows": self.rows,
            "failing_rows": self._failing,
            "first_failures": self._first_failures,
            "renamed": self._effects.renamed,
            "fields": [effect.to_dict() for effect in self._effects.by_field.values()],
            "notes": self.notes,
            "errors": self.errors,
        }

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Note(f"{counted(self.rows, 'row')}. Nothing was written."), *self.note_blocks()]
        if self._failing:
            shown = f"; these are the first {_FAILURES_SHOWN}" if self._failing > len(self._first_failures) else ""
            stop = f"{counted(self._failing, 'row')} would stop the run, unless --rejects is given{shown}:"
            blocks += [Note(stop, is_warning=True), *map(Note, self._first_failures)]
        if renamed := self._effects.renamed:
            blocks.append(Note(f"Renamed: {', '.join(f'{old!r} to {new!r}' for old, new in renamed.items())}."))
        blocks += [Note(f"In {counted(count, 'row')}, {what}.") for what, count in self._effects.replaced.items()]
        effects = self._effects.by_field.values()
        changing = sorted((effect for effect in effects if effect.is_worth_showing), key=Effect.risk, reverse=True)
        if same := {effect.field: None for effect in effects if all(effect.field != one.field for one in changing)}:
            blocks.append(Note(f"No value changes in {listed(same)}."))
        return blocks + [block for effect in changing for block in effect.blocks()]


def _conclusions(run: Run, watch: Watch) -> list[str]:
    detected = (found for types in run.detected.values() for found in types.items())
    return watch.conclude() + [f"{name} holds IDs: {found.name}, {found.format}" for name, found in detected]


def preview(data: Any, recipe: RecipeLike | BasePipeline, **reading: Unpack[ReadingOptions]) -> Preview:
    """What a recipe would change in a table, records, a column, or the files at a path.

    A pipeline runs on every text field. `reading` takes the options that `cleanse_file` has for reading a file.
    """
    report = Preview(one_rule("*", recipe, False) if isinstance(recipe, BasePipeline) else as_rules(recipe))
    return report.of_files(data, Reading(**reading)) if names_files(data) else report.of_table(data)
