"""Runs a recipe on a file, changing only the chosen values."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from textcleanse import rows
from textcleanse.batches.base import Batch, Write
from textcleanse.errors import CleanseError, ConfigError
from textcleanse.files.workers import in_order
from textcleanse.formats import chosen_format, format_called, open_source, split_name
from textcleanse.formats.base import Chunk, Excerpt, Reading, Source, Writer
from textcleanse.formats.output import STANDARD_STREAM, is_same_file, open_output
from textcleanse.formats.streams import compressed
from textcleanse.id_format import SAMPLE_ROWS
from textcleanse.recipe import Recipe, Rules
from textcleanse.recipe.rules import Rule, named_fields
from textcleanse.recipe.run import Run

if TYPE_CHECKING:
    from textcleanse.ids import IdType

Path = str | os.PathLike[str]
RecipeLike = Rules | Path | Mapping[str, Any] | list[Any]


class Counts(NamedTuple):
    """What a run did."""

    # Those read, rejected ones included.
    rows: int
    # For each field, the values that a rule changed.
    changed: dict[str, int]
    # The types that were detected.
    ids: dict[str, IdType]
    rejected: int
    # What was guessed about the file, or left alone in it.
    notes: list[str]


def cleanse_file(
    input: Path,
    output: Path,
    recipe: RecipeLike,
    *,
    rejects: Path | None = None,
    format: str | None = None,
    output_format: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
    progress: Callable[[int, float | None], None] | None = None,
) -> Counts:
    """Cleanse `input` into `output`, which appears whole or not at all and may be the input itself.

    `recipe` is a Recipe, its file or its configuration. With `rejects`, rows that fail or do not parse go
    to that file, and the run goes on. `progress` is told the rows and the part of the input done so far.
    """
    rules = as_rules(recipe)
    input, output = os.fspath(input), os.fspath(output)
    if rejects is not None and any(
        is_same_file(os.fspath(rejects), other) for other in (output, *{input} - {STANDARD_STREAM})
    ):
        raise ConfigError("the rejects need a file of their own, apart from the input and the output")
    reading = Reading(format, sep, encoding, header_row, sheet)
    with about_file(input), ExitStack() as outputs:
        # The input is closed before the output takes its place. The rejects, opened last, are in place before that too.
        with open_source(input, reading, named_fields(rules.rules)) as (input_format, source):
            extension, compression = split_name(output)
            target = format_called(extension) if extension != split_name(input)[0] else None
            target = chosen_format(output_format, "--output-format") if output_format else target or input_format
            raw = outputs.enter_context(open_output(output))
            rejects_file = None if rejects is None else outputs.enter_context(open_output(os.fspath(rejects)))
            with compressed(raw, compression) as out:
                writer = (
                    source.writer(out, rejects is not None)
                    if target == input_format
                    else _converter(target, out, source)
                )
                job = _Job(rules, source, writer, rejects_file, progress, raw if source.is_live else None)
                job.run()
            raw.flush()
        return job.counts()


def as_rules(recipe: RecipeLike) -> Rules:
    if isinstance(recipe, str | os.PathLike):
        return Recipe.load(recipe)
    return recipe if isinstance(recipe, Rules) else Recipe(recipe)


def _converter(format: str, out: BinaryIO, source: Source) -> Writer:
    from textcleanse.formats.convert import converter

    return converter(format, out, source.is_typed)


@contextmanager
def about_file(path: str) -> Iterator[None]:
    """Name the file in any error about its data."""
    try:
        yield
    except CleanseError as error:
        raise error.at(
            ("standard input" if path == STANDARD_STREAM else path) + (f", {error.place}" if error.place else "")
        ) from None


def prime(rules: Rules, source: Source, run: Run) -> Iterator[Callable[[], Chunk]]:
    """The source's chunks, such that `run` detects IDs in the first 10,000 rows."""
    if rules.detects and (sample := source.sample(SAMPLE_ROWS)):
        Run(rules.rules, True, None, run.detected).apply(sample)
    return source.chunks(SAMPLE_ROWS if run.needs_sample else 0)


class _Done(NamedTuple):
    """A chunk that waits for its turn to be written."""

    rows: int
    extent: int
    changed: Counter[str]
    # In the order of the file.
    rejects: list[tuple[Excerpt, CleanseError]]
    rendered: Any


class _Job:
    def __init__(
        self,
        rules: Rules,
        source: Source,
        writer: Writer,
        rejects: BinaryIO | None,
        progress: Callable[[int, float | None], None] | None,
        flushed: BinaryIO | None,
    ) -> None:
        self._rules, self._source, self._writer, self._rejects = rules, source, writer, rejects
        self._progress, self._flushed, self._run = progress, flushed, Run(rules.rules)
        self._line, self._rows, self._rejected, self._changed = source.first_line, 0, 0, Counter[str]()

    def run(self) -> None:
        in_order(prime(self._rules, self._source, self._run), self._work, self._finish, self._source.is_live)
        self._writer.finish()

    def counts(self) -> Counts:
        ids = {name: id_type for found in self._run.detected.values() for name, id_type in found.items()}
        return Counts(self._rows, dict(self._changed), ids, self._rejected, self._source.notes)

    def _work(self, make: Callable[[], Chunk]) -> _Done:
        chunk, changed = make(), Counter[str]()

        def count(batch: Batch, rule: Rule, writes: Sequence[Write]) -> None:
            for write in writes:
                changed[write.source.name] += batch.changes(write)

        rejects = [(excerpt, CleanseError(reason)) for excerpt, reason in chunk.broken()]
        size, failed = chunk.batch.size + len(rejects), dict[int, CleanseError]()
        try:
            for failure in Run(self._rules.rules, self._rejects is not None, count, self._run.detected).apply(
                chunk.batch
            ):
                failed |= dict.fromkeys(rows.positions(failure.rows), failure.error(None))
        except CleanseError as error:
            if error.row is None:
                raise
            # It ends the run, but an earlier chunk's error comes first, and only they know its line.
            rejects = [*rejects * (self._rejects is None), (chunk.excerpts([error.row])[0], error)]
            return _Done(size, 0, changed, sorted(rejects, key=lambda reject: reject[0].offset), None)
        positions = sorted(failed)
        rejects += zip(chunk.excerpts(positions) if failed else [], map(failed.__getitem__, positions), strict=True)
        rejects.sort(key=lambda reject: reject[0].offset)
        rendered = self._writer.render(chunk, positions) if self._rejects or not rejects else None
        return _Done(size, chunk.extent(), changed, rejects, rendered)

    def _finish(self, done: _Done) -> None:
        for excerpt, error in done.rejects:
            line = self._line + excerpt.offset
            if self._rejects is None or done.rendered is None:
                raise error.moved(self._rows).at(f"{self._source.unit} {line}")
            self._reject(line, excerpt, error, self._rejects)
        self._writer.write(done.rendered)
        self._line, self._rows = self._line + done.extent, self._rows + done.rows
        self._changed.update(done.changed)
        if self._flushed:
            self._flushed.flush()
        if self._progress:
            self._progress(self._rows, self._source.progress())

    def _reject(self, line: int, excerpt: Excerpt, error: CleanseError, out: BinaryIO) -> None:
        from textcleanse.formats.json_values import dumps

        row = excerpt.text.removesuffix("\n").removesuffix("\r") if isinstance(excerpt.text, str) else excerpt.text
        out.write(
            dumps({"line": line, "reason": error.reason, "field": error.field, "rule": error.rule, "row": row}).encode()
            + b"\n"
        )
        self._rejected += 1
