"""One run of a recipe over a file's chunks. Every row ends in the output or the rejects, or the run fails."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from textcleanse.batches.base import Batch, Write
from textcleanse.errors import CleanseError
from textcleanse.files.wildcards import Wildcards
from textcleanse.formats.base import Chunk, Excerpt, RowFaults, Source, Writer
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.walk import Place, Result, walk
from textcleanse.recipe.applying import Rules
from textcleanse.recipe.rules import Rule
from textcleanse.recipe.run import Run
from textcleanse.settings import ID_SAMPLE_ROWS

if TYPE_CHECKING:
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


class _Done(NamedTuple):
    """A chunk that waits for its turn to be written."""

    rows: int
    changed: Counter[str]
    # In the order of the file.
    rejects: list[_Reject]
    # None if the first of the rejects ends the run. An earlier chunk's error comes first, and only they know its line.
    rendered: Any


class Job:
    def __init__(
        self, rules: Rules, source: Source, writer: Writer[Any], rejects: Sink | None, progress: Progress | None
    ) -> None:
        self._source = source
        self._writer = writer
        self._rejects = rejects
        self._progress = progress
        self._run = Run(rules.rules)
        self._wildcards = Wildcards()
        self._rows = 0
        self._rejected = 0
        self._changed = Counter[str]()

    def run(self) -> Counts:
        walk_with_sample(self._source, self._run, self._work, self._finish)
        self._wildcards.check()
        self._writer.finish()
        ids = {name: id_type for found in self._run.detected.values() for name, id_type in found.items()}
        return Counts(self._rows, dict(self._changed), ids, self._rejected, self._source.notes)

    def _work(self, chunk: Chunk) -> _Done:
        changed = Counter[str]()
        stops_at_first_failure = self._rejects is None
        broken = [_Reject(excerpt, CleanseError(reason)) for excerpt, reason in chunk.broken()]
        size = chunk.batch.size + len(broken)
        try:
            failed = self._apply(chunk.batch, changed)
        except CleanseError as error:
            if error.row is None:
                raise
            earlier = broken if stops_at_first_failure else []
            return _Done(size, changed, _in_order(earlier, chunk, {error.row: error}), None)
        rendered = None
        while rendered is None and not (stops_at_first_failure and (broken or failed)):
            try:
                rendered = self._writer.render(chunk, sorted(failed))
            except RowFaults as faults:
                failed |= faults.errors
        return _Done(size, changed, _in_order(broken, chunk, failed), rendered)

    def _apply(self, batch: Batch, changed: Counter[str]) -> dict[int, CleanseError]:
        """Run the rules, and return the rows that failed."""

        def count(batch: Batch, rule: Rule, writes: Sequence[Write]) -> None:
            self._wildcards.observe(batch, rule, writes)
            for write in writes:
                changed[write.source.name] += batch.changes(write)

        failed: dict[int, CleanseError] = {}
        has_rejects = self._rejects is not None
        run = Run(self._run.rules, collects_failures=has_rejects, observe=count, detected=self._run.detected)
        for failure in run.apply(batch):
            failed |= failure.errors()
        return failed

    def _finish(self, done: _Done, place: Place) -> None:
        if done.rendered is None:
            excerpt, error = done.rejects[0]
            raise error.moved(self._rows).at(place.name(excerpt.offset))
        if done.rejects and self._rejects:
            self._rejects.write("".join(self._entry(reject, place) for reject in done.rejects).encode())
        self._writer.write(done.rendered)
        self._rows += done.rows
        self._rejected += len(done.rejects)
        self._changed.update(done.changed)
        if self._progress:
            self._progress(self._rows, self._source.progress())

    def _entry(self, reject: _Reject, place: Place) -> str:
        from textcleanse.formats.json.values import dumps

        excerpt, error = reject
        row = excerpt.text.removesuffix("\n").removesuffix("\r") if isinstance(excerpt.text, str) else excerpt.text
        line = place.line + excerpt.offset
        return (
            dumps({"line": line, "reason": error.reason, "field": error.field, "rule": error.rule, "row": row}) + "\n"
        )


def _in_order(broken: list[_Reject], chunk: Chunk, failed: dict[int, CleanseError]) -> list[_Reject]:
    positions = sorted(failed)
    excerpts = chunk.excerpts(positions) if failed else []
    rejects = broken + list(map(_Reject, excerpts, map(failed.__getitem__, positions)))
    return sorted(rejects, key=lambda reject: reject.excerpt.offset)
