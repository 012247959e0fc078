"""pyarrow: arrays, Tables, RecordBatches and RecordBatchReaders."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa

from textcleanse import rows
from textcleanse.errors import CleanseError, ConfigError
from textcleanse.libraries.arrow_types import TEXT_TYPES, is_list, list_like, whole, without_views
from textcleanse.libraries.base import (
    ArrowColumn,
    Cleanser,
    Column,
    Flat,
    Joinable,
    JoinPlan,
    Kind,
    Lazy,
    Listable,
    Nesting,
    NewColumn,
    Part,
    Work,
)
from textcleanse.libraries.categories import merge_categories
from textcleanse.libraries.pairs import RowPairs, pair_rows
from textcleanse.reasons import Failures
from textcleanse.rows import Rows
from textcleanse.settings import EXTENSION

# An Array or a ChunkedArray.
Array = Any
# A Table or a RecordBatch.
Table = Any

# The first that fits counts.
_KIND_TESTS: dict[Kind, Any] = {
    "text": TEXT_TYPES.__contains__,
    "bool": pa.types.is_boolean,
    "int": pa.types.is_integer,
    "float": pa.types.is_floating,
    "struct": pa.types.is_struct,
    "map": pa.types.is_map,
    "list": pa.types.is_nested,
    "null": pa.types.is_null,
}
_JOIN_TYPES = {"inner": "inner", "left": "left outer", "full": "full outer", "anti": "left anti"}
# For fewer rows, indexing is quicker than `take`.
_LEAST_TAKEN = 1000


def chunked(data: ArrowColumn) -> pa.ChunkedArray:
    if isinstance(data, pa.ChunkedArray):
        return data
    return pa.chunked_array([data] if isinstance(data, pa.Array) else data)


def _mask(chosen: Rows, size: int) -> pa.Array:
    return pa.Array.from_buffers(pa.bool_(), size, [None, pa.py_buffer(rows.bitmap(chosen, size))])


def _plain(values: Array) -> Array:
    """The column in a type that every compute function takes."""
    if not pa.types.is_dictionary(values.type):
        return values.cast(without_views(values.type))
    chunks = getattr(values, "chunks", None) or [whole(values)]
    return pa.chunked_array([_plain(chunk.dictionary).take(chunk.indices) for chunk in chunks])


def _new_array(column: NewColumn) -> Array:
    return pa.array(column.values, {"text": pa.string(), "int": pa.int64(), "float": pa.float64()}[column.kind])


class Arrays(Column, Listable):
    def to_list(self, values: Array) -> list[Any]:
        return list(values.to_pylist())

    def new_table(self, columns: Sequence[NewColumn]) -> Table:
        return pa.table({column.name: _new_array(column) for column in columns})

    def cleanse(self, values: Array, pipeline: Cleanser) -> tuple[Array, Failures]:
        data: Any
        data, failures = pipeline._cleanse_arrow(values)
        if not isinstance(values, pa.Array):
            return chunked(data), failures
        # `pa.array` would first try every other kind of input, which takes as long as cleansing a hundred rows.
        return pa.Array._import_from_c_capsule(*data.__arrow_c_array__()), failures


class AsText:
    """A pipeline for a library that must be told the result's type before it knows the input's."""

    def __init__(self, pipeline: Cleanser) -> None:
        self._pipeline = pipeline

    def __call__(self, values: Array) -> Array:
        result = self._pipeline(values)
        if pa.types.is_nested(result.type):
            raise CleanseError(
                "this function gives text, not lists; to cleanse a column of lists, use tc.cleanse on the table"
            )
        return result if result.type == pa.string() else result.cast(pa.string())


class Tables(Nesting, Joinable):
    def names(self, table: Table) -> list[str]:
        return list(table.schema.names)

    def column(self, table: Table, position: int) -> Array:
        return table.column(position)

    def kind(self, values: Array) -> Kind:
        kind = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
        return next((name for name, test in _KIND_TESTS.items() if test(kind)), "other")

    def items(self, values: Array, positions: Sequence[int]) -> list[Any]:
        if len(positions) == len(values):
            return list(values.to_pylist())
        if len(positions) < _LEAST_TAKEN:
            return [values[position].as_py() for position in positions]
        return list(self.take(values, positions).to_pylist())

    def arrow(self, values: Array) -> Array:
        return values

    def cleanse(self, values: Array, pipeline: Cleanser) -> tuple[Array, Failures]:
        return _ARRAYS.cleanse(values, pipeline)

    def choose(self, chosen: Rows, values: Array, others: Array | None) -> Array:
        import pyarrow.compute as pc

        is_chosen = _mask(chosen, len(values))
        if others is None:
            # Unlike `if_else`, this takes every type, and keeps a dictionary's categories.
            return self.take(values, pc.if_else(is_chosen, pa.arange(0, len(values)), None))
        plain = _plain(values)
        if pa.types.is_nested(plain.type) != pa.types.is_nested(others.type):
            raise ConfigError("a column cannot hold lists in some rows and single values in others")
        result = pc.if_else(is_chosen, plain, _plain(others).cast(plain.type))
        return _encoded(result, values, others) if pa.types.is_dictionary(values.type) else result.cast(values.type)

    def constant(self, value: object, table: Table, like: Array | None) -> Array:
        try:
            return pa.repeat(pa.scalar(value, None if like is None else like.type), len(table))
        except (pa.ArrowException, OverflowError) as error:
            raise ValueError from error

    def build(self, table: Table, parts: list[Part]) -> Table:
        arrays = [table.column(source) if values is None else values for _, source, values in parts]
        return _table_like(table, arrays, _schema_of(table.schema, parts))

    def new_column(self, column: NewColumn, table: Table) -> Array:
        return _new_array(column)

    def take(self, values: Array, positions: Sequence[int] | Array) -> Array:
        """A position may be null."""
        is_arrow = isinstance(positions, pa.Array | pa.ChunkedArray)
        indices = positions if is_arrow else pa.array(positions, pa.int64())
        plain = without_views(values.type)
        # Even a cast to the same type spoils a list of nulls.
        return values.take(indices) if plain == values.type else values.cast(plain).take(indices).cast(values.type)

    def single(self, name: str, values: Array) -> Table:
        return pa.table({name: values})

    def open(self, structs: Array) -> Table:
        return pa.table(structs.flatten(), schema=pa.schema([field.with_nullable(True) for field in structs.type]))

    def close(self, fields: Table, like: Array | None, written: Rows) -> Array:
        import pyarrow.compute as pc

        is_valid = _mask(written, len(fields))
        if like is not None:
            is_valid = pc.or_(is_valid, whole(like.is_valid()))
        arrays = list(map(whole, fields.columns))
        return pa.StructArray.from_arrays(arrays, fields=list(fields.schema), mask=pc.invert(is_valid))

    def holds_structs(self, lists: Array) -> bool:
        kind = lists.type
        while is_list(kind):
            kind = kind.value_type
        return bool(pa.types.is_struct(kind))

    def flatten(self, lists: Array) -> Flat:
        lists = whole(lists)
        items = lists.flatten()
        valid = rows.where(items.is_valid().to_pylist()) if items.null_count else rows.first(len(items))
        return Flat(items, lists.value_lengths().fill_null(0).to_pylist(), valid)

    def regroup(self, items: Array, like: Array) -> Array:
        import pyarrow.compute as pc

        like = whole(like)
        lengths = like.value_lengths().fill_null(0).cast(pa.int64())
        offsets = pa.concat_arrays([pa.array([0], pa.int64()), pc.cumulative_sum(lengths)])
        item = like.type.value_field.with_type(items.type).with_nullable(True)
        lists = pa.LargeListArray.from_arrays(offsets, whole(items), pa.large_list(item), mask=like.is_null())
        return lists.cast(list_like(like.type, item))

    def join(self, left: Table, right: Table, plan: JoinPlan) -> Table:
        pairs = row_pairs(left, right, plan)
        names = list(plan.left)
        arrays = [rows_at(column, pairs.left) for column in left.columns[: -len(plan.keys)]]
        if plan.how != "anti":
            names += [plan.right[name] for name in right.schema.names[: -len(plan.keys)]]
            arrays += [rows_at(column, pairs.right) for column in right.columns[: -len(plan.keys)]]
        return _table_like(left, arrays, pa.schema(zip(names, (array.type for array in arrays), strict=True)))


def _encoded(plain: Array, new: Array, old: Array) -> Array:
    """`plain`, whose values are from the dictionary column `new` and from `old`, as a dictionary column."""
    import pyarrow.compute as pc

    # Both sides' categories may be too many for narrow keys.
    index_type = new.type.index_type if new.type.index_type.bit_width > 16 else pa.int32()
    kind = pa.dictionary(index_type, new.type.value_type, new.type.ordered)
    if not (kind.ordered and pa.types.is_dictionary(old.type)):
        return plain.dictionary_encode().cast(kind)

    def pairs() -> Iterator[tuple[str, str]]:
        return zip(new.to_pylist(), old.to_pylist(), strict=True)

    merged = merge_categories(whole(new).dictionary.to_pylist(), whole(old).dictionary.to_pylist(), pairs)
    categories = pa.array(merged, plain.type)
    indices = whole(pc.index_in(plain, categories)).cast(index_type)
    return pa.DictionaryArray.from_arrays(indices, categories.cast(kind.value_type), ordered=True)


def _table_like(table: Table, arrays: list[Array], schema: pa.Schema) -> Table:
    if isinstance(table, pa.Table):
        return pa.Table.from_arrays(arrays, schema=schema)
    return pa.RecordBatch.from_arrays(list(map(whole, arrays)), schema=schema)


def _schema_of(given: pa.Schema, parts: list[Part]) -> pa.Schema:
    """The schema of a table built of `parts`. A column that keeps its type keeps its field's metadata."""
    fields = []
    for name, source, values in parts:
        if values is None:
            fields.append(given.field(source).with_name(name))
        elif source is not None and given.field(source).type == values.type:
            fields.append(given.field(source).with_name(name).with_nullable(True))
        else:
            fields.append(pa.field(name, values.type))
    if not given.metadata:
        return pa.schema(fields)
    from textcleanse.libraries.pandas_notes import with_current_notes

    return pa.schema(fields, with_current_notes(given.metadata, given, fields))


def rows_at(values: Array, positions: ArrowColumn | None) -> Array:
    """`positions` are one side of `RowPairs`."""
    return values if positions is None else TABLES.take(values, whole(chunked(positions)))


def row_pairs(left: Table, right: Table, plan: JoinPlan) -> RowPairs:
    if not EXTENSION:
        return _joined_row_numbers(left, right, plan)
    left_keys, right_keys = ([_as_text(side.column(key)) for key in plan.keys] for side in (left, right))
    return pair_rows(left_keys, right_keys, plan)


def _as_text(keys: Array) -> Array:
    return keys if keys.type in TEXT_TYPES else _plain(keys).cast(pa.large_string())


def _joined_row_numbers(left: Table, right: Table, plan: JoinPlan) -> RowPairs:
    """For the pure engine. pyarrow's join refuses columns of lists, structs and views."""
    import pyarrow.compute as pc

    def numbered_keys(table: Table, side: str) -> pa.Table:
        keys = {key: _plain(table.column(key)).cast(pa.large_string()) for key in plan.keys}
        return pa.table(keys | {side: pa.arange(0, len(table))})

    left_keys = numbered_keys(left, "left")
    right_keys = numbered_keys(right, "right")
    if plan.first_only:
        firsts = right_keys.group_by(plan.keys).aggregate([("right", "min")])["right_min"]
        is_first = pc.is_in(right_keys["right"], firsts)
        right_keys = right_keys.set_column(0, plan.keys[0], pc.if_else(is_first, right_keys[0], None))
    pairs = left_keys.join(right_keys, plan.keys, join_type=_JOIN_TYPES[plan.how]).drop_columns(plan.keys)
    pairs = pairs.sort_by([(side, "ascending") for side in pairs.column_names])
    numbers = [whole(column).cast(pa.uint32()) for column in pairs.columns]
    return RowPairs(numbers[0], numbers[-1])


class Readers(Lazy):
    """They can be read only once."""

    def head(self, table: pa.RecordBatchReader, count: int) -> pa.Table:
        batches = []
        while count > 0 and (batch := next(table, None)) is not None:
            batches.append(batch)
            count -= len(batch)
        return pa.Table.from_batches(batches, table.schema)

    def peek(self, table: pa.RecordBatchReader, count: int) -> tuple[pa.Table, pa.RecordBatchReader]:
        head = self.head(table, count)
        return head, pa.RecordBatchReader.from_batches(table.schema, chain(head.to_batches(), table))

    def collect(self, table: pa.RecordBatchReader, names: Sequence[str] | None) -> pa.Table:
        return table.read_all() if names is None else table.read_all().select(names)

    def map(self, table: pa.RecordBatchReader, work: Work, connection: object) -> pa.RecordBatchReader:
        def results() -> Iterator[pa.RecordBatch]:
            done = 0
            for batch in table:
                try:
                    yield work.run(batch)
                except CleanseError as error:
                    raise error.moved(done) from None
                done += len(batch)

        return pa.RecordBatchReader.from_batches(work.empty_result.schema, results())


_ARRAYS = Arrays()
TABLES = Tables()
ADAPTERS = {
    pa.Array: _ARRAYS,
    pa.ChunkedArray: _ARRAYS,
    pa.Table: TABLES,
    pa.RecordBatch: TABLES,
    pa.RecordBatchReader: Readers(),
}
