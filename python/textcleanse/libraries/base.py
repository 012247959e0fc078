"""What a library's adapters provide. Each implements only the interfaces that its objects allow.

| Interface | Its object | Makes possible |
|---|---|---|
| `Column` | a column in memory | calling a pipeline on it |
| `Listable` | the same | `match` and `cluster` |
| `LazyColumn` | a column that is computed later | calling a pipeline on it |
| `Readable` | a table in memory | looking at its values |
| `Editable` | the same | rules, where the results need not be a table, as in a file |
| `Buildable` | the same | recipes |
| `Nesting`, `HoldsObjects` | the same | dotted names |
| `Lazy` | a table that is computed later | recipes |
| `Joinable` | either kind of table | joins |
| `Session` | a connection | `register` |
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from textcleanse.reasons import Failures
from textcleanse.rows import Rows

# A library's own objects. Only its adapters look inside them, and they are never changed.
Table: TypeAlias = Any
Values: TypeAlias = Any
# Anything with Arrow's PyCapsule interface.
ArrowColumn: TypeAlias = object

# "objects" is a column whose cells can be anything, mappings too.
Kind = Literal["text", "bool", "int", "float", "struct", "list", "map", "objects", "null", "other"]
How = Literal["inner", "left", "full", "anti"]


class Cleanser(Protocol):
    """A pipeline, as the libraries see it."""

    @property
    def can_fail(self) -> bool:
        """Whether text of an ordinary size can be an error."""

    @property
    def redacts(self) -> bool:
        """Whether its errors must show no value."""

    def __call__(self, values: Values, /) -> Values: ...

    def _cleanse_list(self, values: list[Any]) -> tuple[list[Any], list[int], Failures]:
        """The results, the rows left as None because they must be converted to text first, and the failures."""

    def _cleanse_arrow(self, column: ArrowColumn) -> tuple[ArrowColumn, Failures]: ...


class Column(ABC):
    @abstractmethod
    def cleanse(self, values: Values, pipeline: Cleanser) -> tuple[Values, Failures]:
        """The results in the same kind of container, where a failed row means nothing; and the failures."""


class NewColumn(NamedTuple):
    name: str
    kind: Literal["text", "int", "float"]
    # None for a null.
    values: list[Any]


class Listable(ABC):
    @abstractmethod
    def to_list(self, values: Values) -> list[Any]: ...

    @abstractmethod
    def new_table(self, columns: Sequence[NewColumn]) -> Table: ...


class LazyColumn(ABC):
    @abstractmethod
    def apply(self, values: Values, pipeline: Cleanser) -> Values: ...


class Readable(ABC):
    # Whether a field may differ from a column's name in case and whitespace.
    forgives_names = False
    # Whether an empty value is how a null is written.
    blank_is_null = False

    @abstractmethod
    def names(self, table: Table) -> list[str]: ...

    @abstractmethod
    def column(self, table: Table, position: int) -> Values: ...

    @abstractmethod
    def kind(self, values: Values) -> Kind: ...

    @abstractmethod
    def items(self, values: Values, positions: Sequence[int]) -> list[Any]:
        """Python values. `positions` are in order."""

    def arrow(self, values: Values) -> ArrowColumn | None:
        """The column in Arrow memory, if that takes little work."""
        return None

    def holds_text(self, values: Values) -> bool:
        """Whether `"*"` means this column."""
        return self.kind(values) == "text"

    def rows_without_text(self, values: Values) -> Rows:
        """The rows that `"*"` passes over, in a column that it means."""
        return 0


class Editable(Readable):
    # Whether every column is text, so that any value fits once it is converted.
    converts_values = False

    @abstractmethod
    def cleanse(self, values: Values, pipeline: Cleanser) -> tuple[Values, Failures]:
        """As `Column.cleanse`."""

    @abstractmethod
    def choose(self, chosen: Rows, values: Values, others: Values | None) -> Values:
        """`values` in the `chosen` rows; elsewhere `others`, or null. Two text columns may differ in type."""

    @abstractmethod
    def constant(self, value: object, table: Table, like: Values | None) -> Values:
        """A column for `table` of `value` throughout, of the type of `like`. ValueError if that cannot hold it."""


class Part(NamedTuple):
    """One column of a table to be built."""

    name: str
    # Its position in the old table, if it was there.
    source: int | None
    # None if it stays as it was.
    values: Values


class Buildable(Editable):
    @abstractmethod
    def build(self, table: Table, parts: list[Part]) -> Table:
        """A table like `table`, with these columns."""

    @abstractmethod
    def new_column(self, column: NewColumn, table: Table) -> Values:
        """A column for `table`."""

    def slice(self, table: Table, start: int, stop: int) -> Table:
        return table[start:stop]


class HoldsObjects(ABC):
    """A library whose columns of the kind "objects" can hold mappings."""

    @abstractmethod
    def objects(self, cells: list[Any], like: Values) -> Values: ...


class Flat(NamedTuple):
    """A column of lists, opened."""

    # All their items, in one column.
    items: Values
    # Of each list; 0 for a null.
    lengths: list[int]
    # The items that are not null.
    valid: Rows


class Nesting(Buildable):
    """A library with columns of structs and of lists."""

    # Whether a new field with a dot in its name becomes a struct column.
    makes_structs = True

    @abstractmethod
    def take(self, values: Values, positions: Sequence[int]) -> Values: ...

    @abstractmethod
    def single(self, name: str, values: Values) -> Table:
        """A table of one column."""

    @abstractmethod
    def open(self, structs: Values) -> Table:
        """Their fields."""

    @abstractmethod
    def close(self, fields: Table, like: Values | None, written: Rows) -> Values:
        """A table as a struct column. It is null where `like` is, or everywhere, except in `written`."""

    @abstractmethod
    def holds_structs(self, lists: Values) -> bool:
        """Whether their items are structs, or lists of them."""

    def has_text_inside(self, nested: Values) -> bool:
        """Whether a column of structs, lists or maps has text at some depth."""
        from textcleanse._native import ArrowData

        return ArrowData(self.arrow(nested)).holds_text

    @abstractmethod
    def flatten(self, lists: Values) -> Flat: ...

    @abstractmethod
    def regroup(self, items: Values, like: Values) -> Values:
        """`items` in lists that are as long as those of `like`, and null where those are."""


class JoinPlan(NamedTuple):
    """How to join two tables that both end in the text columns `keys`, in which a null matches nothing."""

    keys: list[str]
    how: How
    # The other columns; for the right side, with their names in the result.
    left: list[str]
    right: dict[str, str]
    # Whether only the first of the right rows with the same keys can match.
    first_only: bool = False


class Joinable(ABC):
    @abstractmethod
    def join(self, left: Table, right: Table, plan: JoinPlan) -> Table:
        """In memory, rows come in the order of the left table, then of the right."""


class Work(NamedTuple):
    """What some rules do to each batch of a lazy table, as a run on no rows has shown."""

    # From a batch in memory to its result. It can be pickled.
    run: Callable[[Table], Table]
    empty_result: Table
    # The columns of the result.
    parts: list[Part]
    # The positions of the columns that the rules read or write.
    touched: list[int]
    # The pipeline, if all that they do is to run it on one column.
    only_pipeline: Cleanser | None
    # Whether a rule is about the names of the columns.
    renames: bool


class Lazy(ABC):
    @abstractmethod
    def head(self, table: Table, count: int) -> Table:
        """The first rows, as a `Buildable` table. With a count of 0 nothing is computed."""

    def peek(self, table: Table, count: int) -> tuple[Table, Table]:
        """`head`, and the table with all its rows still to come."""
        return self.head(table, count), table

    @abstractmethod
    def collect(self, table: Table, names: Sequence[str] | None) -> Table:
        """Whole columns, or the whole table, as a `Buildable` one."""

    @abstractmethod
    def map(self, table: Table, work: Work, connection: object) -> Table: ...


class Session(ABC):
    @abstractmethod
    def register(self, session: Any, name: str, pipeline: Cleanser) -> None: ...
