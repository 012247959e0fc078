"""DuckDB: relations and connections. A recipe becomes one Arrow function of the columns that it touches.

Columns are named by position, as in `#3`, since a relation can have one name twice.

Through Arrow some types lose their values, and others come back as another type or pass for text. So the values
of those *travel as text*: DuckDB casts them to VARCHAR and back, and the rules see a type that `"*"` leaves alone.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from inspect import Parameter, Signature
from typing import Any

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation
from duckdb.sqltypes import VARCHAR, DuckDBPyType

from textcleanse.errors import CleanseError, ConfigError
from textcleanse.libraries.arrow_types import is_list, map_leaves, whole
from textcleanse.libraries.base import Cleanser, Joinable, JoinPlan, Lazy, Session, Work
from textcleanse.libraries.pyarrow import Array, AsText
from textcleanse.libraries.tasks import Task

_NESTED = {"struct", "list", "array", "map"}
_SAFE_IN_ARROW = {
    *("boolean", "tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger", "ubigint"),
    *("float", "double", "decimal", "blob", "null", '"null"', "union", "date", "time", "interval"),
    *("timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns", "timestamp with time zone"),
}
# What the rules see of the types that travel as text. Conditions must find numbers in those of 128 bits.
_HUGE_NUMBER = pa.decimal256(39, 0)
_NOT_TEXT = pa.opaque(pa.string(), "other", "DuckDB")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _children(kind: DuckDBPyType) -> dict[str, DuckDBPyType]:
    """By name. An array also lists its size among them."""
    return {name: child for name, child in kind.children if isinstance(child, DuckDBPyType)}


def _with_children(kind: DuckDBPyType, children: dict[str, DuckDBPyType]) -> DuckDBPyType:
    if kind.id == "struct":
        return duckdb.struct_type(children)
    if kind.id == "map":
        return duckdb.map_type(*children.values())
    [item] = children.values()
    return duckdb.list_type(item) if kind.id == "list" else duckdb.array_type(item, dict(kind.children)["size"])


def _leaves(kind: DuckDBPyType) -> Iterator[DuckDBPyType]:
    if kind.id not in _NESTED:
        yield kind
        return
    for child in _children(kind).values():
        yield from _leaves(child)


def _travels_as_text(leaf: DuckDBPyType) -> bool:
    # JSON is a VARCHAR under another name.
    return leaf.id not in _SAFE_IN_ARROW and str(leaf) != "VARCHAR"


def _travelling_type(kind: DuckDBPyType) -> DuckDBPyType:
    if not any(map(_travels_as_text, _leaves(kind))):
        return kind
    if kind.id not in _NESTED:
        return VARCHAR
    return _with_children(kind, {name: _travelling_type(child) for name, child in _children(kind).items()})


def _cast(value: str, kind: DuckDBPyType, wanted: DuckDBPyType) -> str:
    return value if str(kind) == str(wanted) else f"CAST({value} AS {wanted})"


def _travelling(table: Relation, position: int) -> str:
    kind = table.types[position]
    return _cast(f"#{position + 1}", kind, _travelling_type(kind))


def _seen_type(arrived: pa.DataType, kind: DuckDBPyType) -> pa.DataType:
    """What the rules see of a column of `kind`. An ENUM is text, unless it is only a part of the column."""
    leaves = _leaves(kind)

    def seen(arrow_leaf: pa.DataType) -> pa.DataType:
        leaf = next(leaves)
        if not _travels_as_text(leaf) or kind.id == "enum":
            return arrow_leaf
        return _HUGE_NUMBER if leaf.id.endswith("hugeint") else _NOT_TEXT

    return map_leaves(arrived, seen)


def _returning_type(seen: pa.DataType) -> pa.DataType:
    return map_leaves(seen, lambda leaf: pa.string() if leaf in (_HUGE_NUMBER, _NOT_TEXT) else leaf)


def _as_type(values: Array, kind: pa.DataType) -> Array:
    return values if values.type == kind else values.cast(kind)


def _result_type(new: pa.DataType, returned: DuckDBPyType, old: pa.DataType, kind: DuckDBPyType) -> DuckDBPyType:
    """The type of a column that was `kind`, seen as `old`, and is now `new`, which DuckDB takes for `returned`."""
    if new == old and kind.id != "enum":
        return kind
    children = _children(returned) if returned.id in _NESTED else {}
    if pa.types.is_struct(new) and pa.types.is_struct(old):
        for name, child in _children(kind).items():
            if name in children:
                children[name] = _result_type(new.field(name).type, children[name], old.field(name).type, child)
    elif is_list(new) and is_list(old):
        [(name, item)] = children.items()
        [old_item] = _children(kind).values()
        children[name] = _result_type(new.value_type, item, old.value_type, old_item)
    return _with_children(returned, children) if children else returned


def _create(connection: Connection, name: str, function: Any, parameters: list[Any], result: DuckDBPyType) -> None:
    # DuckDB counts a function's parameters by its signature.
    names = (f"_{position}" for position in range(len(parameters)))
    function.__signature__ = Signature([Parameter(name, Parameter.POSITIONAL_ONLY) for name in names])
    connection.create_function(name, function, parameters, result, type="arrow", null_handling="special")


def _batch_function(work: Work, seen: pa.Schema, read: list[int], returned: pa.Schema) -> Callable[..., Array]:
    """From the columns that are read to those that are written, as a struct if they are several."""
    task = Task(work.run)
    # DuckDB hands over 2,048 rows a call, on which a batch's set-up is a third of the time.
    shortcut = work.only_pipeline and Task(work.only_pipeline)
    kinds = [seen.types[position] for position in read]

    def function(*columns: pa.ChunkedArray) -> Array:
        if shortcut:
            # A failure is left to the rule, which words it.
            with suppress(CleanseError):
                return shortcut(columns[0].chunk(0) if columns[0].num_chunks == 1 else columns[0])
        given = dict(zip(read, map(_as_type, columns, kinds), strict=True))
        if work.renames:
            # Only the columns that are read travel, but such rules go by all the names.
            given = {at: given[at] if at in given else pa.nulls(len(columns[0])) for at in range(len(seen))}
        result = task(pa.Table.from_arrays(list(given.values()), [seen.names[position] for position in given]))
        arrays = [_as_type(result.column(field.name), field.type) for field in returned]
        if len(arrays) == 1:
            return arrays[0]
        return pa.StructArray.from_arrays(list(map(whole, arrays)), [f"_{at}" for at in range(len(arrays))])

    return function


class Relations(Lazy, Joinable):
    def head(self, table: Relation, count: int) -> pa.Table:
        return self.collect(table.limit(count), None)

    def collect(self, table: Relation, names: Sequence[str] | None) -> pa.Table:
        positions = [position for position, name in enumerate(table.columns) if names is None or name in names]
        arrived = table.project(", ".join(_travelling(table, position) for position in positions)).to_arrow_table()
        kinds = map(_seen_type, arrived.schema.types, (table.types[position] for position in positions))
        arrays = list(map(_as_type, arrived.columns, kinds))
        return pa.Table.from_arrays(arrays, [table.columns[position] for position in positions])

    def map(self, table: Relation, work: Work, connection: Connection | None) -> Relation:
        values = [None if part.source is None else f"#{part.source + 1}" for part in work.parts]
        if any(part.values is not None for part in work.parts):
            table, results = self._with_results(table, work, connection or duckdb.default_connection())
            values = [
                value if part.values is None else next(results) for value, part in zip(values, work.parts, strict=True)
            ]
        named = zip(values, work.parts, strict=True)
        return table.project(", ".join(f"{value} AS {_quoted(part.name)}" for value, part in named))

    def _with_results(self, table: Relation, work: Work, connection: Connection) -> tuple[Relation, Iterator[str]]:
        """The relation with one more column, and how to get each written column from that."""
        # With nothing to read, the function still needs a column to count the rows by.
        read = work.touched or [0]
        seen = self.head(table, 0).schema
        written = [part for part in work.parts if part.values is not None]
        returned = pa.schema([(part.name, _returning_type(part.values.type)) for part in written])
        numbered = returned.empty_table().rename_columns([f"_{at}" for at in range(len(written))])
        returned_types = dict(zip(numbered.column_names, connection.from_arrow(numbered).types, strict=True))

        name = f"textcleanse_{os.urandom(8).hex()}"
        function = _batch_function(work, seen, read, returned)
        parameters = [_travelling_type(table.types[position]) for position in read]
        is_single = len(written) == 1
        _create(
            connection,
            name,
            function,
            parameters,
            returned_types["_0"] if is_single else duckdb.struct_type(returned_types),
        )

        results = []
        for part, (field, kind) in zip(written, returned_types.items(), strict=True):
            wanted = kind
            if part.source is not None:
                wanted = _result_type(part.values.type, kind, seen.types[part.source], table.types[part.source])
            results.append(_cast(name if is_single else f"{name}.{field}", kind, wanted))
        kept = [f"#{number} AS c{number}" for number in range(1, len(table.columns) + 1)]
        call = f"{name}({', '.join(_travelling(table, position) for position in read)}) AS {name}"
        try:
            return table.project(", ".join([*kept, call])), iter(results)
        except duckdb.CatalogException:
            connection.remove_function(name)
            raise ConfigError(
                "the relation belongs to another DuckDB connection; pass that one as connection="
            ) from None

    def join(self, left: Relation, right: Relation, plan: JoinPlan) -> Relation:
        def numbered(table: Relation, side: str) -> Relation:
            count = len(table.columns) - len(plan.keys)
            columns = [f"#{position + 1} AS {side}{position}" for position in range(count)]
            keys = [f"{_quoted(key)} AS {side}_key{number}" for number, key in enumerate(plan.keys)]
            return table.project(", ".join(columns + keys))

        kept = [f"l{position} AS {_quoted(name)}" for position, name in enumerate(plan.left)]
        if plan.how != "anti":
            names = enumerate(right.columns[: -len(plan.keys)])
            kept += [f"r{position} AS {_quoted(plan.right[name])}" for position, name in names]
        left, right = numbered(left, "l"), numbered(right, "r")
        conditions = [f"l_key{number} = r_key{number}" for number in range(len(plan.keys))]
        if plan.first_only:
            keys = ", ".join(f"r_key{number}" for number in range(len(plan.keys)))
            right = right.project("*, row_number() OVER () AS r_row")
            right = right.project(f"*, row_number() OVER (PARTITION BY {keys} ORDER BY r_row) AS r_rank")
            left = left.project("*, 1 AS l_rank")
            conditions.append("l_rank = r_rank")
        how = "outer" if plan.how == "full" else plan.how
        return left.set_alias("l").join(right.set_alias("r"), " AND ".join(conditions), how).project(", ".join(kept))


class Connections(Session):
    def register(self, session: Connection, name: str, pipeline: Cleanser) -> None:
        task = Task(AsText(pipeline))
        with suppress(duckdb.InvalidInputException):
            session.remove_function(name)
        _create(session, name, lambda values: task(values), [VARCHAR], VARCHAR)


ADAPTERS = {Relation: Relations(), Connection: Connections()}
