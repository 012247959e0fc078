"""What every file format provides: a source of chunks, and a writer that changes only what a recipe changed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from textcleanse.errors import CleanseError, ConfigError, located
from textcleanse.ops.options import Choice, Count, Switch

if TYPE_CHECKING:
    from textcleanse._native import CsvChunk, JsonChunk
    from textcleanse.batches.base import Batch
    from textcleanse.formats.io.codecs import Codec
    from textcleanse.formats.io.input import Input
    from textcleanse.formats.io.streams import Sink
    from textcleanse.formats.json.cells import JsonCells
    from textcleanse.libraries.base import Part

Rendered = TypeVar("Rendered")

QUOTINGS = ("csv", "backslash", "none")
FORMULAS = ("error", "keep", "quote")
UNCALCULATED = ("error", "empty")
_READING_OPTIONS = {
    "header_row": Count(1),
    "quoting": Choice(*QUOTINGS),
    "no_header": Switch(),
    "uncalculated": Choice(*UNCALCULATED),
}


class Reading(NamedTuple):
    """What settles how a file is read, where that is not left to be found out."""

    format: str | None = None
    sep: str | None = None
    encoding: str | None = None
    # Counted in lines or in a sheet's rows, from 1.
    header_row: int | None = None
    # A name, several, or "*" for each that has the named fields.
    sheet: str | Sequence[str] | None = None
    quoting: str | None = None
    no_header: bool = False
    # What a formula without a cached result is, where its value is needed.
    uncalculated: str = "error"
    # Whether a doubt about the header or the quotes stops the run. If not, the plainest reading is taken.
    asks: bool = True

    def check(self) -> None:
        for name, option in _READING_OPTIONS.items():
            if (value := getattr(self, name)) is not self._field_defaults[name]:
                with located(f"--{name.replace('_', '-')}"):
                    option.check(value)
        if self.no_header and self.header_row:
            raise ConfigError("give either --no-header or --header-row")


class Effects(NamedTuple):
    """What a recipe may do to fields, whatever the data, by their `name_key`. "*" and "**" count too."""

    # Those that get new values.
    written: frozenset[str] = frozenset()
    # Those of them that may be made, or given a value that does not come from their own.
    filled: frozenset[str] = frozenset()
    nulled: frozenset[str] = frozenset()

    def on_any_name(self) -> Effects:
        """As if what it does to some field it did to all."""
        return Effects(*(names | {"**"} if names else names for names in self))


class Writing(NamedTuple):
    format: str
    # What becomes of a cell that a spreadsheet would run.
    formulas: str = "error"
    effects: Effects = Effects()
    # False where the input had none, and the output can do without.
    has_header: bool = True


class Excerpt(NamedTuple):
    """A row as the file has it."""

    # The lines, or rows, before it in its chunk.
    offset: int
    text: Any


class Quoted(NamedTuple):
    """The excerpts of some rows, as columns and without line ends."""

    offsets: list[int]
    rows: JsonCells


class Guess(str):
    """A note about a guess that could be wrong. It is told even where quiet is asked for."""

    __slots__ = ()


class RowFaults(Exception):
    """Rows that cannot be written. A writer collects and raises them, and is called again once they are rejected."""

    def __init__(self, rejected: Iterable[int] = ()) -> None:
        self.rejected = set(rejected)
        self.errors: dict[int, CleanseError] = {}

    def add(self, rows: Iterable[int], reason: str, field: str | None) -> None:
        error = CleanseError(reason, field)
        for row in rows:
            if row not in self.rejected:
                self.errors.setdefault(row, error)

    def raise_any(self) -> None:
        if self.errors:
            raise self


class Chunk(ABC):
    """Some whole rows of a file. A recipe works on its batch."""

    batch: Batch
    # Its name, where a file is read in several sheets. Each counts its rows from the start.
    sheet: str | None = None

    def extent(self) -> int:
        """How many lines, or rows, it covers."""
        return self.batch.size

    def broken(self) -> list[tuple[Excerpt, str]]:
        """What is no row, and why."""
        return []

    @abstractmethod
    def excerpts(self, rows: list[int]) -> list[Excerpt]: ...

    def quoted(self, rows: list[int]) -> Quoted | None:
        """A quicker way to the `excerpts` of many rows, if there is one."""
        return None

    def offsets(self) -> Iterable[int]:
        """The offset of every row."""
        size = self.batch.size
        if self.extent() == size:
            return range(size)
        return [excerpt.offset for excerpt in self.excerpts(list(range(size)))]

    def columns(self, faults: RowFaults) -> list[Part]:
        """All values as the recipe left them, for another format. `convert/values.py` has their forms.

        Rows with a value that is not known are added to `faults`.
        """
        from textcleanse.batches.table import TableBatch

        assert isinstance(self.batch, TableBatch)
        for field in self.batch.all_fields():
            if unreadable := field.unreadable:
                faults.add(unreadable.positions(), unreadable.reason, field.name)
        return self.batch.filled_parts()

    def json_lines(self, faults: RowFaults) -> bytes | None:
        """The rows that are not rejected as JSON, one a line, if that is how the file has them."""
        return None

    def formula_rows(self, part: Part) -> set[int]:
        """The rows in which a spreadsheet that opened the input would run what this column comes from."""
        return set()


class TextChunk(Chunk):
    """Rows that one of the Rust parsers found in lines of text."""

    parsed: CsvChunk | JsonChunk
    codec: Codec

    def extent(self) -> int:
        return self.parsed.lines()

    def broken(self) -> list[tuple[Excerpt, str]]:
        return [(Excerpt(offset, self.codec.text(raw)), reason) for (offset, raw), reason in self.parsed.broken()]

    def excerpts(self, rows: list[int]) -> list[Excerpt]:
        return [Excerpt(offset, self.codec.text(raw)) for offset, raw in self.parsed.excerpts(rows)]

    def quoted(self, rows: list[int]) -> Quoted | None:
        from textcleanse.formats.json.cells import JsonCells

        if self.codec.decode_cells or not (found := self.parsed.row_texts(rows)):
            return None
        offsets, texts = found
        return Quoted(offsets, JsonCells(texts))


class Writer(ABC, Generic[Rendered]):
    # How much of a text file it would like in one chunk, at least.
    chunk_bytes = 0

    @abstractmethod
    def render(self, chunk: Chunk, rejected: list[int]) -> Rendered:
        """The part of the work that can run on any thread. `rejected` are in order. It may raise `RowFaults`."""

    @abstractmethod
    def write(self, rendered: Rendered) -> None:
        """Called for each chunk in order, and at least once."""

    def finish(self) -> None:
        """Called only if all went well."""
        return


class Source(ABC):
    # What `first_line` and a chunk's extent count.
    unit = "line"
    first_line = 1
    # Whether every chunk has the same columns, each of one type.
    is_typed = True
    # What to suggest if a field is not among the columns.
    hint: str | None = None
    # As `Writer.chunk_bytes`.
    chunk_bytes = 0

    def __init__(self, input: Input, format: str) -> None:
        self.input = input
        self.format = format
        # What was guessed or passed over, for the user to see.
        self.notes: list[str] = []

    @abstractmethod
    def chunks(self, least_rows: int = 0) -> Iterator[Callable[[], Chunk]]:
        """At least one. Each comes as the work of making it, which can run on any thread.

        The first holds `least_rows` if the file does, unless there is a `sample`.
        """

    def sample(self, rows: int) -> Batch | None:
        return None

    def check_names(self) -> None:
        """Raise if the columns' names cannot be put in another format."""
        return

    @abstractmethod
    def writer(self, out: Sink, writing: Writing) -> Writer[Any] | None:
        """One that keeps all else in the file as it is, if the output's format allows that."""

    def progress(self) -> float | None:
        """The part that has been read, if that is known."""
        return self.input.progress()
