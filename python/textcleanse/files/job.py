"""One run of a recipe over a file's chunks. Every row ends in the output or the rejects, or the run fails."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from textcleanse import rows
from textcleanse._native import change_lines
from textcleanse.batches.base import Batch, Write
from textcleanse.errors import CleanseError
from textcleanse.files.effects import private_fields
from textcleanse.files.watching import Watch
from textcleanse.formats.base import Chunk, Excerpt, RowFaults, Source, Writer
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.walk import Place, Result, walk
from textcleanse.recipe.applying import Rules
from textcleanse.recipe.observer import Observer
from textcleanse.recipe.rules import Rule
from textcleanse.recipe.run import Run
from textcleanse.settings import ID_SAMPLE_ROWS

if TYPE_CHECKING:
    from textcleanse.files.ledger import Changed, Ledger
    from textcleanse.files.rejects import Reject, Rejects
    from textcleanse.ids.detection import IdType

# It is told the rows, and the part of the input, that are done.
Progress = Callable[[int, float | None], None]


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


def walk_with_sample(
    source: Source,
    run: Run,
    work: Callable[[Chunk], Result],
    finish: Callable[[Result, Place], None],
    *,
    in_threads: bool = True,
) -> None:
    """`walk`, such that `run` detects IDs in the file's first rows and not only in its first chunk."""
    if run.needs_sample and (sample := source.sample(ID_SAMPLE_ROWS)):
        Run(run.rules, collects_failures=True, detected=run.detected).apply(sample)
    least_rows = ID_SAMPLE_ROWS if run.needs_sample else 0
    walk(source, work, finish, least_first_rows=least_rows, in_threads=in_threads)


class Logs(NamedTuple):
    # With it, a row that fails does not stop the run.
    rejects: Sink | None = None
    changes: Sink | None = None


class Outcome(NamedTuple):
    counts: Counts
    # From the old names of columns to the new.
    renamed: dict[str, str]
    # For each field, the lines in the log of changes.
    net_changed: dict[str, int]


class _Done(NamedTuple):
    """A chunk that waits for its turn to be written."""

    rows: int
    changed: Counter[str]
    rendered: Any
    rejects: Rejects | None
    # For the log of changes: the fields, and each row's line in the chunk unless they follow each other.
    fields: Sequence[Changed] = ()
    offsets: list[int] | None = None


class _Counting(Observer):
    def __init__(self) -> None:
        self.changed = Counter[str]()

    def writes(self, batch: Batch, rule: Rule, writes: Sequence[Write]) -> None:
        for write in writes:
            self.changed[write.source.name] += batch.changes(write)


class Job:
    def __init__(
        self, rules: Rules, source: Source, writer: Writer[Any], logs: Logs, progress: Progress | None, file: str
    ) -> None:
        """`file` is how the logs call the input."""
        self._source = source
        self._writer = writer
        self._logs = logs
        self._progress = progress
        self._file = file
        self._run = Run(rules.rules)
        self._private = private_fields(rules.rules) if logs.changes else frozenset()
        self._watch = Watch()
        self._rows = 0
        self._rejected = 0
        self._changed = Counter[str]()
        self._net_changed = Counter[str]()

    def run(self) -> Outcome:
        self._source.chunk_bytes = self._writer.chunk_bytes
        walk_with_sample(self._source, self._run, self._work, self._finish)
        notes = self._watch.conclude()
        self._writer.finish()
        ids = {name: id_type for found in self._run.detected.values() for name, id_type in found.items()}
        counts = Counts(self._rows, dict(self._changed), ids, self._rejected, self._source.notes + notes)
        return Outcome(counts, self._watch.renamed, dict(self._net_changed))

    def _work(self, chunk: Chunk) -> _Done | Reject:
        """A `Reject` ends the run in its turn: an earlier chunk's error comes first, and its line is not yet known."""
        counting = _Counting()
        ledger = self._ledger(chunk.batch)
        stops_at_first_failure = self._logs.rejects is None
        broken = chunk.broken()
        try:
            failed = self._apply(chunk.batch, [self._watch, counting, *filter(None, [ledger])])
        except CleanseError as error:
            if error.row is None:
                raise
            return _first(broken if stops_at_first_failure else [], chunk, {error.row: error})
        rendered = None
        while rendered is None:
            if stops_at_first_failure and (broken or failed):
                return _first(broken, chunk, failed)
            try:
                rendered = self._writer.render(chunk, sorted(failed))
            except RowFaults as faults:
                failed |= faults.errors
        done = _Done(chunk.batch.size + len(broken), counting.changed, rendered, _rejects(broken, chunk, failed))
        if not ledger or not (fields := ledger.close(rows.at(failed, chunk.batch.size) if failed else 0)):
            return done
        offsets = chunk.offsets()
        return done._replace(fields=fields, offsets=None if isinstance(offsets, range) else list(offsets))

    def _ledger(self, batch: Batch) -> Ledger | None:
        if not self._logs.changes:
            return None
        from textcleanse.files.ledger import Ledger

        return Ledger(batch, self._private)

    def _apply(self, batch: Batch, observers: list[Observer]) -> dict[int, CleanseError]:
        """Run the rules, and return the rows that failed."""
        failed: dict[int, CleanseError] = {}
        has_rejects = self._logs.rejects is not None
        run = Run(self._run.rules, collects_failures=has_rejects, observers=observers, detected=self._run.detected)
        for failure in run.apply(batch):
            failed |= failure.errors()
        return failed

    def _finish(self, done: _Done | Reject, place: Place) -> None:
        if not isinstance(done, _Done):
            raise done.error.moved(self._rows).at(place.name(done.excerpt.offset))
        if done.rejects and self._logs.rejects:
            self._logs.rejects.write(done.rejects.lines(self._line_start(place), place.line))
            self._rejected += len(done.rejects)
        if done.fields and self._logs.changes:
            self._logs.changes.write(change_lines(self._line_start(place), place.line, done.offsets, done.fields))
            for field in done.fields:
                self._net_changed[field.name] += field.count_of_values
        self._writer.write(done.rendered)
        self._rows += done.rows
        self._changed.update(done.changed)
        if self._progress:
            self._progress(self._rows, self._source.progress())

    def _line_start(self, place: Place) -> str:
        """A line of either log, up to the number of its row's line."""
        from textcleanse.formats.json.values import dumps

        sheet = "" if place.sheet is None else f'"sheet":{dumps(place.sheet)},'
        return f'{{"file":{dumps(self._file)},{sheet}"line":'


def _first(broken: list[tuple[Excerpt, str]], chunk: Chunk, failed: dict[int, CleanseError]) -> Reject:
    from textcleanse.files.rejects import in_file_order

    return in_file_order(broken[:1], chunk, {row: failed[row] for row in sorted(failed)[:1]})[0]


def _rejects(broken: list[tuple[Excerpt, str]], chunk: Chunk, failed: dict[int, CleanseError]) -> Rejects | None:
    if not broken and not failed:
        return None
    from textcleanse.files.rejects import Rejects

    return Rejects(broken, chunk, failed)
