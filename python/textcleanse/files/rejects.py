"""The rows of one chunk that failed, and their lines in the file of rejects."""

from __future__ import annotations

from typing import NamedTuple

from textcleanse._native import ArrowData, numbers_from, write_json
from textcleanse.errors import CleanseError
from textcleanse.formats.base import Chunk, Excerpt
from textcleanse.formats.json.cells import JsonCells
from textcleanse.formats.json.values import dumps


class Reject(NamedTuple):
    excerpt: Excerpt
    error: CleanseError


def in_file_order(broken: list[tuple[Excerpt, str]], chunk: Chunk, failed: dict[int, CleanseError]) -> list[Reject]:
    positions = sorted(failed)
    excerpts = chunk.excerpts(positions) if failed else []
    rejects = [Reject(excerpt, CleanseError(reason)) for excerpt, reason in broken]
    rejects += map(Reject, excerpts, map(failed.__getitem__, positions))
    return sorted(rejects, key=lambda reject: reject.excerpt.offset)


class Rejects:
    """All but the line on which the chunk starts, which is known only when its turn comes."""

    def __init__(self, broken: list[tuple[Excerpt, str]], chunk: Chunk, failed: dict[int, CleanseError]) -> None:
        positions = sorted(failed)
        if not broken and (quoted := chunk.quoted(positions)):
            self._offsets, self._rows = quoted
            self._causes = _causes(list(map(failed.__getitem__, positions)))
            return
        rejects = in_file_order(broken, chunk, failed)
        self._offsets = [excerpt.offset for excerpt, _ in rejects]
        self._rows = JsonCells.of(_without_line_end(excerpt.text) for excerpt, _ in rejects)
        self._causes = _causes([error for _, error in rejects])

    def __len__(self) -> int:
        return len(self._offsets)

    def lines(self, start: str, first_line: int) -> bytes:
        """`start` is a line of the log up to the number of its row's line."""
        numbers = JsonCells.all_bare(numbers_from(first_line, self._offsets))
        return write_json([start.removeprefix("{"), ",", ',"row":'], [numbers, self._causes, self._rows], len(self))


def _without_line_end(row: object) -> object:
    return row.removesuffix("\n").removesuffix("\r") if isinstance(row, str) else row


def _causes(errors: list[CleanseError]) -> JsonCells:
    # Many rows fail for one reason.
    spelt = {
        error: f'"reason":{dumps(error.reason)},"field":{dumps(error.field)},"rule":{dumps(error.rule)}'
        for error in set(errors)
    }
    return JsonCells.all_bare(ArrowData.from_list(list(map(spelt.__getitem__, errors))))
