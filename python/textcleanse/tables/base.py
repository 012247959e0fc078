"""What a recipe needs of a table library."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple

from textcleanse import columns, rows
from textcleanse.columns import Engine, Failures
from textcleanse.options import compose

# "objects" is a column whose cells can be anything, mappings too.
Kind = Literal["text", "bool", "int", "float", "struct", "list", "objects", "null", "other"]


class Part(NamedTuple):
    """One column of a table to be built."""

    name: str
    # Its position in the old table, if it was there.
    source: int | None
    # None if it stays as it was.
    values: Any


How = Literal["inner", "left", "full", "anti"]


class JoinPlan(NamedTuple):
    """How to join two tables that both have the text columns `keys`, in which a null matches nothing."""

    keys: list[str]
    how: How
    # The other columns; for the right side, with their names in the result.
    left: list[str]
    right: dict[str, str]
    # Whether only the first of the right rows with the same keys can match.
    first_only: bool = False


class Flat(NamedTuple):
    """A column of lists, opened."""

    # All their items, in one column.
    items: Any
    # Of each list; 0 for a null.
    lengths: list[int]
    # The items that are not null.
    valid: rows.Rows


def name_key(name: str) -> str:
    """What is left of a name if case and whitespace do not count."""
    return "".join(compose(name).split()).casefold()


def match_name(name: str, names: Sequence[str]) -> str | None:
    """The one of `names` that is `name`, or else the only one that differs just in case and whitespace."""
    if name in names:
        return name
    key = name_key(name)
    near = {other for other in names if name_key(other) == key}
    if len(near) > 1:
        near = {other for other in near if compose(other).casefold().split() == compose(name).casefold().split()}
    return near.pop() if len(near) == 1 else None


class Library:
    """A `table` and `values`, one of its columns, are the library's own objects. Neither is ever changed."""

    # Whether a field may differ from a column's name in case and whitespace.
    forgives_names = False
    # Whether an empty value is how a null is written.
    blank_is_null = False
    # Whether every column is text, so that any value fits once it is spelt.
    spells_values = False
    # Whether a dot in a field's name can reach into a column.
    has_nested_fields = True

    def names(self, table: Any) -> list[str]:
        raise NotImplementedError

    def column(self, table: Any, position: int) -> Any:
        raise NotImplementedError

    def build(self, table: Any, parts: list[Part]) -> Any:
        """A table like `table`, with these columns."""
        raise NotImplementedError

    def head(self, table: Any, count: int) -> Any:
        return table[:count]

    def kind(self, values: Any) -> Kind:
        raise NotImplementedError

    def holds_text(self, table: Any, source: int | None, values: Any | None) -> bool:
        """Whether `"*"` means this column, which is given as a `Part` gives it."""
        return self.kind(self.column(table, source or 0) if values is None else values) == "text"

    def items(self, values: Any, positions: Sequence[int]) -> list[Any]:
        """Python values."""
        raise NotImplementedError

    def take(self, values: Any, positions: Any) -> Any:
        raise NotImplementedError

    def arrow(self, values: Any) -> Any | None:
        """The column as an Arrow producer, if it can be that without a copy."""
        return values

    def cleanse(self, values: Any, engine: Engine) -> tuple[Any, Failures]:
        adapter = columns.adapter_for(type(values))  # type: ignore[arg-type]
        result, failures = adapter.take(values).cleanse(engine)
        return adapter.put(result, values), failures

    def choose(self, chosen: rows.Rows, values: Any, others: Any | None) -> Any:
        """`values` in the `chosen` rows; elsewhere `others`, or null. Two text columns may differ in type."""
        raise NotImplementedError

    def constant(self, value: Any, table: Any, like: Any | None) -> Any:
        """A column for `table` of `value` throughout, of the type of `like`. ValueError if that cannot hold it."""
        raise NotImplementedError

    def text_column(self, texts: list[str], table: Any) -> Any:
        """A column for `table`."""
        raise NotImplementedError

    def can_nest(self, table: Any) -> bool:
        """Whether a new field with a dot in its name becomes a struct column."""
        return False

    def single(self, name: str, values: Any) -> Any:
        """A table of one column."""
        raise NotImplementedError

    def open(self, values: Any) -> Any:
        """The fields of a struct column, as a table."""
        raise NotImplementedError

    def close(self, fields: Any, like: Any | None, written: rows.Rows) -> Any:
        """A table as a struct column. It is null where `like` is, or everywhere, except in `written`."""
        raise NotImplementedError

    def holds_structs(self, lists: Any) -> bool:
        """Whether a column of lists has structs as its items, or lists of them."""
        raise NotImplementedError

    def flatten(self, lists: Any) -> Flat:
        raise NotImplementedError

    def regroup(self, items: Any, like: Any) -> Any:
        """`items` in lists that are as long as those of `like`, and null where those are."""
        raise NotImplementedError

    def join(self, left: Any, right: Any, plan: JoinPlan) -> Any:
        """Rows come in the order of the left table, then of the right."""
        raise NotImplementedError

    def objects(self, cells: list[Any], like: Any) -> Any:
        """A column of the kind "objects"."""
        raise NotImplementedError


class Lists(Library):
    """Tables that are a dict of lists: what a list of mappings is turned into to be read by column."""

    @staticmethod
    def of(records: Sequence[Mapping[Any, Any]]) -> dict[str, list[Any]]:
        return {
            str(key): [record.get(key) for record in records] for key in dict.fromkeys(chain.from_iterable(records))
        }

    def names(self, table: Any) -> list[str]:
        return list(table)

    def column(self, table: Any, position: int) -> Any:
        return list(table.values())[position]

    def head(self, table: Any, count: int) -> Any:
        return {name: values[:count] for name, values in table.items()}

    def kind(self, values: Any) -> Kind:
        return "objects"

    def items(self, values: Any, positions: Sequence[int]) -> list[Any]:
        return list(map(values.__getitem__, positions))
