"""What every file format provides: a source of chunks, and a writer that changes only what a recipe changed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from textcleanse._native import CsvChunk, JsonChunk
from textcleanse.errors import ConfigError

if TYPE_CHECKING:
    from textcleanse.batches.base import Batch

# Each column's name and values: a list, or an Arrow producer.
Columns = list[tuple[str, Any]]


class Reading(NamedTuple):
    """What settles how a file is read, where that is not left to be found out."""

    format: str | None = None
    sep: str | None = None
    encoding: str | None = None
    # Counted in lines or in a sheet's rows, from 1.
    header_row: int | None = None
    sheet: str | None = None


class Excerpt(NamedTuple):
    """A row as the file has it."""

    # The lines, or rows, before it in its chunk.
    offset: int
    text: Any


class Chunk:
    """Some whole rows of a file. A recipe works on its batch."""

    batch: Batch

    def extent(self) -> int:
        """How many lines, or rows, it covers."""
        return self.batch.size

    def broken(self) -> list[tuple[Excerpt, str]]:
        """What is no row, and why."""
        return []

    def excerpts(self, rows: list[int]) -> list[Excerpt]:
        raise NotImplementedError

    def offsets(self) -> Iterable[int]:
        """The offset of every row."""
        size = self.batch.size
        return (
            range(size) if self.extent() == size else [excerpt.offset for excerpt in self.excerpts(list(range(size)))]
        )

    def render(self, rejected: list[int]) -> Any:
        """What the source's own writer takes. This can run on any thread."""
        raise NotImplementedError

    def columns(self, rejected: list[int]) -> Columns:
        """The values as the recipe left them, for another format."""
        raise NotImplementedError

    def json_records(self, rejected: list[int]) -> list[str] | None:
        """Its rows as JSON, if that is how the file has them."""
        return None


class TextChunk(Chunk):
    """Rows that one of the Rust parsers found in lines of text."""

    _parsed: CsvChunk | JsonChunk

    def extent(self) -> int:
        return self._parsed.lines()

    def broken(self) -> list[tuple[Excerpt, str]]:
        return [(Excerpt(*excerpt), reason) for excerpt, reason in self._parsed.broken()]

    def excerpts(self, rows: list[int]) -> list[Excerpt]:
        return [Excerpt(*excerpt) for excerpt in self._parsed.excerpts(rows)]


class Writer:
    def render(self, chunk: Chunk, rejected: list[int]) -> Any:
        """The part of the work that can run on any thread."""
        return chunk.render(rejected)

    def write(self, rendered: Any) -> None:
        """Called for each chunk in order, and at least once."""
        raise NotImplementedError

    def finish(self) -> None:
        """Called only if all went well."""


class Source:
    # What `first_line` and a chunk's extent count.
    unit = "line"
    first_line = 1
    # Whether every chunk has the same columns, each of one type.
    is_typed = True
    # Whether reading can wait for more to be written.
    is_live = False

    def __init__(self) -> None:
        # What was guessed or passed over, for the user to see.
        self.notes: list[str] = []

    def chunks(self, least_rows: int = 0) -> Iterator[Callable[[], Chunk]]:
        """At least one. Each comes as the work of making it, which can run on any thread.

        The first holds `least_rows` if the file does, unless there is a `sample`.
        """
        raise NotImplementedError

    def sample(self, rows: int) -> Batch | None:
        return None

    def writer(self, out: BinaryIO, drops_rows: bool) -> Writer:
        raise NotImplementedError

    def progress(self) -> float | None:
        """The part that has been read, if that is known."""
        return None

    def close(self) -> None:
        pass


def need(module: str, extra: str, what: str) -> Any:
    """Import a module that comes with one of the package's extras."""
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0] if module != "backports.zstd" else module
        raise ConfigError(
            f'{what} needs the extra {extra!r}: pip install {package}, or in a clone, pip install ".[{extra}]"'
        ) from None


def without(rejected: Sequence[int], size: int) -> Sequence[int]:
    return sorted(set(range(size)).difference(rejected)) if rejected else range(size)
