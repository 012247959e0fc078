"""The one walk over a file's chunks. It counts the lines, so that all else can say where a row is."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from textcleanse.errors import CleanseError
from textcleanse.formats.base import Chunk, Source
from textcleanse.formats.workers import in_order

Result = TypeVar("Result")


class Place(NamedTuple):
    """Where a chunk starts."""

    # "line" or "row".
    unit: str
    line: int
    sheet: str | None = None

    def name(self, offset: int) -> str:
        line = f"{self.unit} {self.line + offset}"
        return line if self.sheet is None else f"sheet {self.sheet!r}, {line}"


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

    def work_on(make: Callable[[], Chunk]) -> tuple[Result, int, str | None]:
        chunk = make()
        try:
            return work(chunk), chunk.extent(), chunk.sheet
        except CleanseError as error:
            if chunk.sheet is None:
                raise
            raise error.at(f"sheet {chunk.sheet!r}") from None

    def finish_next(done: tuple[Result, int, str | None]) -> None:
        nonlocal place
        result, extent, sheet = done
        if sheet is not None:
            place = Place(source.unit, source.first_line, sheet)
        finish(result, place)
        place = place._replace(line=place.line + extent)

    chunks = source.chunks(least_first_rows)
    # Rows that arrive slowly must not wait for later ones.
    if in_threads and not source.input.is_live:
        in_order(chunks, work_on, finish_next)
    else:
        for make in chunks:
            finish_next(work_on(make))
