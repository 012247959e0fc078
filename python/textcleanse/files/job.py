"""One run of a recipe over a file's chunks. Every row ends in the output or the rejects, or the run fails."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from textcleanse.batches.base import Batch, Write
from textcleanse.errors import CleanseError
from textcleanse.files.wildcards import Wildcards
from textcleanse.files.workers import in_order
from textcleanse.formats.base import Chunk, Excerpt, RowFaults, Source, Writer
from textcleanse.formats.io.streams import Sink
from textcleanse.id_format import SAMPLE_ROWS
from textcleanse.recipe import Rules
from textcleanse.recipe.rules import Rule
from textcleanse.recipe.run import Run

if TYPE_CHECKING:
    from textcleanse.ids import IdType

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


def prime(rules: Rules, source: Source, run: Run) -> Iterator[Callable[[], Chunk]]:
    """The source's chunks, such that `run` detects IDs in the first 10,000 rows."""
    if rules.detects and (sample := source.sample(SAMPLE_ROWS)):
        Run(rules.rules, True, None, run.detected).apply(sample)
    return source.chunks(SAMPLE_ROWS if run.needs_sample else 0)


class _Reject(NamedTuple):
    excerpt: Excerpt
    error: CleanseError


class _Done(NamedTuple):
    """A chunk that waits for its turn to be written."""

    rows: int
    extent: int
    changed: Counter[str]
    # In the order of the file.
    rejects: list[_Reject]
    # None if the first of the rejects ends the run. An earlier chunk's error comes first, and only they know its line.
    rendered: Any


class Job:
    def __init__(
        self, rules: Rules, source: Source, writer: Writer[Any], rejects: Sink | None, progress: Progress | None
    ) -> None:
        self._rules = rules
        self._source = source
        self._writer = writer
        self._rejects = rejects
        self._progress = progress
        self._run = Run(rules.rules)
        self._wildcards = Wildcards()
        self._line = source.first_line
        self._rows = 0
        self._rejected = 0
        self._changed = Counter[str]()

    def run(self, output_can_block: bool) -> Counts:
        chunks = prime(self._rules, self._source, self._run)
        in_order(chunks, self._work, self._finish, self._source.input.is_live, output_can_block)
        self._wildcards.check()
        self._writer.finish()
        ids = {name: id_type for found in self._run.detected.values() for name, id_type in found.items()}
        return Counts(self._rows, dict(self._changed), ids, self._rejected, self._source.notes)

    def _work(self, make: Callable[[], Chunk]) -> _Done:
        chunk, changed = make(), Counter[str]()
        stops_at_first_failure = self._rejects is None
        broken = [_Reject(excerpt, CleanseError(reason)) for excerpt, reason in chunk.broken()]
        size = chunk.batch.size + len(broken)
        try:
            failed = self._apply(chunk.batch, changed)
        except CleanseError as error:
            if error.row is None:
                raise
            earlier = broken if stops_at_first_failure else []
            return _Done(size, 0, changed, _in_order(earlier, chunk, {error.row: error}), None)
        rendered = None
        while rendered is None and not (stops_at_first_failure and (broken or failed)):
            try:
                rendered = self._writer.render(chunk, sorted(failed))
            except RowFaults as faults:
                failed |= faults.errors
        return _Done(size, chunk.extent(), changed, _in_order(broken, chunk, failed), rendered)

    def _apply(self, batch: Batch, changed: Counter[str]) -> dict[int, CleanseError]:
        """Run the rules, and return the rows that failed."""

        def count(batch: Batch, rule: Rule, writes: Sequence[Write]) -> None:
            self._wildcards.observe(batch, rule, writes)
            for write in writes:
                changed[write.source.name] += batch.changes(write)

        failed: dict[int, CleanseError] = {}
        for failure in Run(self._rules.rules, self._rejects is not None, count, self._run.detected).apply(batch):
            failed |= failure.errors()
        return failed

    def _finish(self, done: _Done) -> None:
        if done.rendered is None:
            excerpt, error = done.rejects[0]
            raise error.moved(self._rows).at(f"{self._source.unit} {self._line + excerpt.offset}")
        if done.rejects and self._rejects:
            self._rejects.write("".join(map(self._entry, done.rejects)).encode())
        self._writer.write(done.rendered)
        self._line += done.extent
        self._rows += done.rows
        self._rejected += len(done.rejects)
        self._changed.update(done.changed)
        if self._progress:
            self._progress(self._rows, self._source.progress())

    def _entry(self, reject: _Reject) -> str:
        from textcleanse.formats.json.values import dumps

        excerpt, error = reject
        row = excerpt.text.removesuffix("\n").removesuffix("\r") if isinstance(excerpt.text, str) else excerpt.text
        line = self._line + excerpt.offset
        return (
            dumps({"line": line, "reason": error.reason, "field": error.field, "rule": error.rule, "row": row}) + "\n"
        )


def _in_order(broken: list[_Reject], chunk: Chunk, failed: dict[int, CleanseError]) -> list[_Reject]:
    positions = sorted(failed)
    excerpts = chunk.excerpts(positions) if failed else []
    rejects = broken + list(map(_Reject, excerpts, map(failed.__getitem__, positions)))
    return sorted(rejects, key=lambda reject: reject.excerpt.offset)
