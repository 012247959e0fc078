"""What the writers of new files share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Container
from functools import partial
from typing import Any, NamedTuple

from textcleanse.errors import CleanseError
from textcleanse.formats.base import Chunk, Rendered, RowFaults, Writer, Writing
from textcleanse.formats.convert.values import take
from textcleanse.formats.io.streams import Sink


class Columns(NamedTuple):
    names: list[str]
    values: list[Any]
    size: int


class ColumnWriter(Writer[Rendered]):
    def __init__(self, out: Sink, writing: Writing) -> None:
        self.out = out
        self.writing = writing
        self.has_begun = False

    def render(self, chunk: Chunk, rejected: list[int]) -> Rendered:
        return self.prepare(self.kept_columns(chunk, rejected))

    def kept_columns(self, chunk: Chunk, rejected: list[int]) -> Columns:
        faults = RowFaults(rejected)
        parts = chunk.columns(faults)
        values = [self.checked(part.name, part.values, partial(chunk.formula_rows, part), faults) for part in parts]
        faults.raise_any()
        if rejected:
            kept = [row for row in range(chunk.batch.size) if row not in faults.rejected]
            values = [take(column, kept) for column in values]
        return Columns([part.name for part in parts], values, chunk.batch.size - len(rejected))

    def checked(self, name: str, values: Any, ran_already: Callable[[], Container[int]], faults: RowFaults) -> Any:
        """`convert`, with the column named in its errors."""
        try:
            return self.convert(name, values, ran_already, faults)
        except CleanseError as error:
            raise CleanseError(error.reason, name) from None

    def convert(self, name: str, values: Any, ran_already: Callable[[], Container[int]], faults: RowFaults) -> Any:
        """A column in the form that `prepare` takes. Rows that the format cannot hold are added to `faults`."""
        return values

    def foresee(self, columns: Columns) -> None:
        """Where chunks may differ in their columns and types, it is shown them all first, on any thread."""

    @abstractmethod
    def prepare(self, columns: Columns) -> Rendered: ...
