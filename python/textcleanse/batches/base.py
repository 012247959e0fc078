"""What a rule sees: a batch of rows whose fields it can fetch and put back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from itertools import count
from operator import ne
from typing import Any, NamedTuple, Protocol

from textcleanse import rows
from textcleanse.columns import Engine, Failures
from textcleanse.pipeline import ENGINE, Pipeline
from textcleanse.rows import Rows


@cache
def as_text() -> Pipeline:
    """The pipeline that only spells values."""
    return Pipeline([])


class Unreadable(NamedTuple):
    """Rows whose value a file holds in a form that cannot be read. They fail where it is needed."""

    rows: Rows
    reason: str

    def positions(self) -> list[int]:
        return rows.positions(self.rows)


class Field(NamedTuple):
    # As the data spells it.
    name: str
    # In whatever form the batch likes; None if no row has the field.
    values: Any
    absent: Rows
    # The absent rows that are not missing, since the object that would hold the field is null, or a list of none.
    excused: Rows = 0
    unreadable: Unreadable | None = None
    # The rows whose value passes through a rule as it is.
    spared: Rows = 0


class Write(NamedTuple):
    """The result of cleansing `source`, to be put in `target` in some rows."""

    source: Field
    target: str
    result: Any
    rows: Rows
    # Whether a new target goes right after its source, not last.
    beside: bool


class Grouping(Protocol):
    @property
    def firsts(self) -> list[int]:
        """The first row of each group, in order."""

    def __len__(self) -> int:
        """The number of groups."""

    def rows_of(self, wanted: bytes) -> bytes:
        """The bitmap of the rows whose group has a 1 in `wanted`."""


class Batch:
    """A batch never changes the data that it was made from."""

    size: int
    # Whether all rows have the same fields. Every rule then runs, even on no rows, so that the columns
    # that come out do not depend on the values.
    has_schema = False
    # Whether a condition that cannot use an empty value takes it for a null.
    blank_is_null = False

    def names(self) -> list[str]:
        """The top-level fields, for messages."""
        raise NotImplementedError

    def all_fields(self) -> list[Field]:
        return self.fetch(self.names())

    def text_fields(self, new_columns: bool) -> list[Field]:
        """What `"*"` means in a rule with or without `new_columns`. A field is absent where it holds no text."""
        raise NotImplementedError

    def fetch(self, names: Sequence[str]) -> list[Field]:
        raise NotImplementedError

    def cleanse(self, field: Field, engine: Engine, wanted: Rows) -> tuple[Any, Failures]:
        """The result for `store`, and the failures. Rows outside `wanted` may be cleansed too."""
        raise NotImplementedError

    def results(self, write: Write, positions: Sequence[int]) -> list[Any]:
        """Some of a write's values in Python."""
        return list(map(write.result.__getitem__, positions))

    def changes(self, write: Write) -> int:
        """In how many of its rows a write's value is not its source's."""
        positions = rows.positions(write.rows)
        before = as_text()(self.items(write.source, positions))
        return sum(map(ne, before, self.results(write, positions)))

    def blocked(self, target: str) -> Rows:
        """The rows where something that is not an object stands in the way of `target`."""
        raise NotImplementedError

    def store(self, writes: Sequence[Write]) -> None:
        raise NotImplementedError

    def assign(self, name: str, value: Any, chosen: Rows) -> None:
        raise NotImplementedError

    def remove(self, field: Field, chosen: Rows, everywhere: bool) -> None:
        """`everywhere` says that the recipe removes it from every row, whatever the data."""
        raise NotImplementedError

    def items(self, field: Field, positions: Sequence[int]) -> list[Any]:
        """Python values, None where the field is absent."""
        raise NotImplementedError

    def kind(self, field: Field) -> str:
        """A `tables.Kind`."""
        return "objects"

    def arrow(self, field: Field) -> Any | None:
        """An Arrow producer whose rows are equal only where the field's are, if one is at hand."""
        return None


def group_rows(batch: Batch, fields: Sequence[Field], values_of: Callable[[int], Sequence[Any]]) -> Grouping:
    """Groups rows that are equal in `fields`. `values_of` gives one field's Python values, by its place."""
    columns = [batch.arrow(field) for field in fields] if ENGINE == "rust" else []
    if columns and all(column is not None for column in columns):
        from textcleanse._native import Groups

        return Groups(columns)
    return ListGrouping(list(map(values_of, range(len(fields)))), batch.size)


class ListGrouping:
    """Groups rows by Python values, with no loop in Python."""

    def __init__(self, columns: Sequence[Sequence[Any]], size: int) -> None:
        # With their types, since 1, 1.0 and True are equal.
        keys = list(zip(*columns, *(map(type, column) for column in columns), strict=True)) if columns else [()] * size
        try:
            self.firsts = sorted(dict(zip(reversed(keys), count(size - 1, -1))).values())
            codes = dict(zip(map(keys.__getitem__, self.firsts), count()))
            self._codes: Sequence[int] = list(map(codes.__getitem__, keys))
        except TypeError:
            self._codes = self.firsts = list(range(size))

    def __len__(self) -> int:
        return len(self.firsts)

    def rows_of(self, wanted: bytes) -> bytes:
        return rows.bitmap(rows.where(map(wanted.__getitem__, self._codes)), len(self._codes))
