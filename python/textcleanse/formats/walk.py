"""The one walk over a file's chunks. It counts the lines, so that all else can say where a row is."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from textcleanse.formats.base import Chunk, Source
from textcleanse.formats.workers import in_order

Result = TypeVar("Result")


class Place(NamedTuple):
    """Where a chunk starts."""

    # "line" or "row".
    unit: str
    line: int

    def name(self, offset: int) -> str:
        return f"{self.unit} {self.line + offset}"


def walk(
    source: Source,
    work: Callable[[Chunk], Result],
    finish: Callable[[Result, Place], None],
    *,
    least_first_rows: int = 0,
    in_threads: bool = True,
) -> None:
    """`finish(work(chunk), place)` for each chunk, in order. With `in_threads`, `work` must be safe on any thread."""
    place = Place(source.unit, source.first_line)

    def work_on(make: Callable[[], Chunk]) -> tuple[Result, int]:
        chunk = make()
        return work(chunk), chunk.extent()

    def finish_next(done: tuple[Result, int]) -> None:
        nonlocal place
        result, extent = done
        finish(result, place)
        place = place._replace(line=place.line + extent)

    chunks = source.chunks(least_first_rows)
    # Rows that arrive slowly must not wait for later ones.
    if in_threads and not source.input.is_live:
        in_order(chunks, work_on, finish_next)
    else:
        for make in chunks:
            finish_next(work_on(make))
