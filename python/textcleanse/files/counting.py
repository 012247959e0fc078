"""Counts the values of one field in a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from textcleanse import rows
from textcleanse.batches.base import Batch, Write, single_values
from textcleanse.errors import CleanseError
from textcleanse.files.cleansing import about_file
from textcleanse.formats.base import Chunk, Reading
from textcleanse.formats.io.permissions import Origin
from textcleanse.formats.opening import open_source
from textcleanse.formats.walk import Place, walk
from textcleanse.pipeline.default import Pipeline
from textcleanse.recipe.observer import Observer
from textcleanse.recipe.rules import Cleanse, Rule
from textcleanse.recipe.run import Run


class CountedFile(NamedTuple):
    # Nulls and empty values are left out.
    counts: Counter[str]
    origin: Origin
    notes: list[str]


class _Counting(Observer):
    def __init__(self) -> None:
        self.counts = Counter[str]()

    def writes(self, batch: Batch, rule: Rule, writes: Sequence[Write]) -> None:
        for write in writes:
            self.counts.update(filter(None, single_values(batch.results(write, rows.positions(write.rows)))))


def count_values(path: str, field: str, reading: Reading) -> CountedFile:
    """A row whose value cannot be read is an error, as it is in a run."""
    counter = _Counting()
    run = Run([Rule(Cleanse((field,), Pipeline([])))], observers=[counter])

    def count(chunk: Chunk, place: Place) -> None:
        for excerpt, reason in chunk.broken():
            raise CleanseError(reason).at(place.name(excerpt.offset))
        try:
            run.apply(chunk.batch)
        except CleanseError as error:
            if error.row is None:
                raise
            raise error.moved(None).at(place.name(chunk.excerpts([error.row])[0].offset)) from None

    with about_file(path), open_source(path, reading, [field]) as source:
        walk(source, lambda chunk: chunk, count, in_threads=False)
        return CountedFile(counter.counts, source.input.origin, source.notes)
