"""What a rule sees: a batch of rows whose fields it can fetch and put back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from operator import ne
from typing import Any, NamedTuple

from textcleanse import rows
from textcleanse.batches.deep import paired_texts
from textcleanse.libraries.base import ArrowColumn, Cleanser, Kind
from textcleanse.pipeline.default import Pipeline
from textcleanse.reasons import Failures
from textcleanse.rows import Rows


@cache
def as_text() -> Pipeline:
    """The pipeline that only spells values."""
    return Pipeline([])


def single_values(values: list[Any]) -> list[str | None]:
    """Texts and nulls, with each item of a list cell as one."""
    while not set(map(type, values)) <= {str, type(None)}:
        values = [item for value in values for item in (value if isinstance(value, list | tuple) else [value])]
    return values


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
    # Whether a rule is for the texts inside its values, at any depth.
    is_deep: bool = False


class Write(NamedTuple):
    """The result of cleansing `source`, to be put in `target` in some rows."""

    source: Field
    target: str
    result: Any
    rows: Rows
    # Whether a new target goes right after its source, not last.
    beside: bool


class Batch(ABC):
    """A batch never changes the data that it was made from."""

    size: int
    # Whether all rows have the same fields. Every rule then runs, even on no rows, so that the columns
    # that come out do not depend on the values.
    has_schema = False
    # Whether a condition that cannot use an empty value takes it for a null.
    blank_is_null = False
    # Whether a field may differ from a name in case and whitespace.
    forgives_names = False

    @abstractmethod
    def names(self) -> list[str]:
        """The top-level fields."""

    def all_fields(self) -> list[Field]:
        return self.fetch(self.names())

    @abstractmethod
    def text_fields(self, new_columns: bool) -> list[Field]:
        """What `"*"` means in a rule with or without `new_columns`. A field is absent where it holds no text."""

    def cell_fields(self) -> list[Field]:
        """All fields, if the data has no types to tell text from numbers by."""
        return []

    def deep_fields(self) -> list[Field]:
        """What `"**"` means."""
        return self.text_fields(new_columns=False)

    @abstractmethod
    def fetch(self, names: Sequence[str]) -> list[Field]: ...

    def current(self, field: Field) -> Field:
        """A field that was fetched earlier, as it is now."""
        return self.fetch([field.name])[0]

    def identity(self, field: Field) -> object:
        """What is equal for two fetches of one field."""
        return field.name

    @abstractmethod
    def items(self, field: Field, positions: Sequence[int]) -> list[Any]:
        """Python values, None where the field is absent. `positions` are in order."""

    def kind(self, field: Field) -> Kind:
        return "objects"

    def arrow(self, field: Field) -> ArrowColumn | None:
        """Its values in Arrow memory, if that takes little work."""
        return None

    @abstractmethod
    def cleanse(self, field: Field, pipeline: Cleanser, wanted: Rows) -> tuple[Any, Failures]:
        """The result for `store`, and the failures. Rows outside `wanted` may be cleansed too."""

    def results(self, write: Write, positions: Sequence[int]) -> list[Any]:
        """Some of a write's values in Python."""
        return list(map(write.result.__getitem__, positions))

    def changes(self, write: Write) -> int:
        """How many of a write's values are not its source's."""
        return sum(map(ne, *self.before_and_after(write)))

    def before_and_after(self, write: Write) -> tuple[list[Any], list[Any]]:
        """The text, or the list of texts, that each of a write's rows has and will have."""
        positions = rows.positions(write.rows)
        before, after = self.items(write.source, positions), self.results(write, positions)
        if not write.source.is_deep:
            return as_text()(before), after
        pairs = list(chain.from_iterable(map(paired_texts, before, after)))
        return [old for old, _ in pairs], [new for _, new in pairs]

    @abstractmethod
    def blocked(self, target: str) -> Rows:
        """The rows where something that is not an object stands in the way of `target`."""

    @abstractmethod
    def store(self, writes: Sequence[Write]) -> None: ...

    @abstractmethod
    def assign(self, name: str, value: Any, chosen: Rows) -> None: ...

    @abstractmethod
    def rename(self, names: Mapping[str, str], chosen: Rows) -> None:
        """Top-level fields, all at once. In a table it is for all rows."""

    @abstractmethod
    def remove(self, field: Field, chosen: Rows, everywhere: bool) -> None:
        """`everywhere` says that the recipe removes it from every row, whatever the data."""
