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


class _Reject(NamedTuple):
    excerpt: Excerpt
    error: CleanseError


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
    # In the order of the file.
    rejects: list[_Reject]
    # None if the first of the rejects ends the run. An earlier chunk's error comes first, and only they know its line.
    rendered: Any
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
        walk_with_sample(self._source, self._run, self._work, self._finish)
        notes = self._watch.conclude()
        self._writer.finish()
        ids = {name: id_type for found in self._run.detected.values() for name, id_type in found.items()}
        counts = Counts(self._rows, dict(self._changed), ids, self._rejected, self._source.notes + notes)
        return Outcome(counts, self._watch.renamed, dict(self._net_changed))

    def _work(self, chunk: Chunk) -> _Done:
        counting = _Counting()
        ledger = self._ledger(chunk.batch)
        stops_at_first_failure = self._logs.rejects is None
        broken = [_Reject(excerpt, CleanseError(reason)) for excerpt, reason in chunk.broken()]
        size = chunk.batch.size + len(broken)
        try:
            failed = self._apply(chunk.batch, [self._watch, counting, *filter(None, [ledger])])
        except CleanseError as error:
            if error.row is None:
                raise
            earlier = broken if stops_at_first_failure else []
            return _Done(size, counting.changed, _in_order(earlier, chunk, {error.row: error}), None)
        rendered = None
        while rendered is None and not (stops_at_first_failure and (broken or failed)):
            try:
                rendered = self._writer.render(chunk, sorted(failed))
            except RowFaults as faults:
                failed |= faults.errors
        done = _Done(size, counting.changed, _in_order(broken, chunk, failed), rendered)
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

    def _finish(self, done: _Done, place: Place) -> None:
        if done.rendered is None:
            excerpt, error = done.rejects[0]
            raise error.moved(self._rows).at(place.name(excerpt.offset))
        if done.rejects and self._logs.rejects:
            self._logs.rejects.write(_reject_lines(self._line_start(place), done.rejects, place))
        if done.fields and self._logs.changes:
            self._logs.changes.write(change_lines(self._line_start(place), place.line, done.offsets, done.fields))
            for field in done.fields:
                self._net_changed[field.name] += field.count_of_values
        self._writer.write(done.rendered)
        self._rows += done.rows
        self._rejected += len(done.rejects)
        self._changed.update(done.changed)
        if self._progress:
            self._progress(self._rows, self._source.progress())

    def _line_start(self, place: Place) -> str:
        """A line of either log, up to the number of its row's line."""
        from textcleanse.formats.json.values import dumps

        sheet = "" if place.sheet is None else f'"sheet":{dumps(place.sheet)},'
        return f'{{"file":{dumps(self._file)},{sheet}"line":'


def _reject_lines(start: str, rejects: list[_Reject], place: Place) -> bytes:
    from textcleanse.formats.json.values import dumps

    lines = []
    # Many rows fail for one reason.
    causes: dict[int, str] = {}
    for excerpt, error in rejects:
        if id(error) not in causes:
            causes[id(error)] = dumps({"reason": error.reason, "field": error.field, "rule": error.rule})[1:-1]
        row = excerpt.text.removesuffix("\n").removesuffix("\r") if isinstance(excerpt.text, str) else excerpt.text
        lines.append(f'{start}{place.line + excerpt.offset},{causes[id(error)]},"row":{dumps(row)}}}\n')
    return "".join(lines).encode()


def _in_order(broken: list[_Reject], chunk: Chunk, failed: dict[int, CleanseError]) -> list[_Reject]:
    positions = sorted(failed)
    excerpts = chunk.excerpts(positions) if failed else []
    rejects = broken + list(map(_Reject, excerpts, map(failed.__getitem__, positions)))
    return sorted(rejects, key=lambda reject: reject.excerpt.offset)
