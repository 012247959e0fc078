"""pyarrow Tables and RecordBatches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from textcleanse import rows
from textcleanse.errors import ConfigError
from textcleanse.tables.base import Flat, JoinPlan, Kind, Library, Part

_TEXT = (pa.string(), pa.large_string(), pa.string_view())


def _mask(chosen: rows.Rows, size: int) -> Any:
    return pa.Array.from_buffers(pa.bool_(), size, [None, pa.py_buffer(rows.bitmap(chosen, size))])


def _whole(values: Any) -> Any:
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def _plain(values: Any) -> Any:
    """The column in a type that every compute function takes."""
    if pa.types.is_dictionary(values.type):
        return pa.chunked_array(
            [_plain(part.dictionary).take(part.indices) for part in getattr(values, "chunks", None) or [_whole(values)]]
        )
    return values.cast(_without_views(values.type))


def is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def list_like(kind: Any, item: Any) -> Any:
    """The type of lists like `kind` whose items have the field `item`."""
    if pa.types.is_large_list(kind):
        return pa.large_list(item)
    return pa.list_(item, kind.list_size if pa.types.is_fixed_size_list(kind) else -1)


def _without_views(kind: Any) -> Any:
    def plain(field: Any) -> Any:
        return field.with_type(_without_views(field.type))

    if is_list(kind):
        return list_like(kind, plain(kind.value_field))
    if pa.types.is_struct(kind):
        return pa.struct(map(plain, kind))
    if pa.types.is_map(kind):
        return pa.map_(plain(kind.key_field), plain(kind.item_field), kind.keys_sorted)
    if pa.types.is_binary_view(kind):
        return pa.large_binary()
    return pa.large_string() if pa.types.is_string_view(kind) else kind


class PyArrow(Library):
    def names(self, table: Any) -> list[str]:
        return list(table.schema.names)

    def column(self, table: Any, position: int) -> Any:
        return table.column(position)

    def build(self, table: Any, parts: list[Part]) -> Any:
        arrays = [table.column(source) if values is None else values for _, source, values in parts]
        schema = schema_of(table.schema, parts)
        if isinstance(table, pa.Table):
            return pa.Table.from_arrays(arrays, schema=schema)
        return pa.RecordBatch.from_arrays(list(map(_whole, arrays)), schema=schema)

    def take(self, values: Any, positions: Any) -> Any:
        """A position may be null."""
        indices = positions if isinstance(positions, pa.Array | pa.ChunkedArray) else pa.array(positions, pa.int64())
        plain = _without_views(values.type)
        # Even a cast to the same type spoils a list of nulls.
        return values.take(indices) if plain == values.type else values.cast(plain).take(indices).cast(values.type)

    def kind(self, values: Any) -> Kind:
        kind, types = values.type.value_type if pa.types.is_dictionary(values.type) else values.type, pa.types
        tests: dict[Kind, Any] = {"bool": types.is_boolean, "int": types.is_integer, "float": types.is_floating}
        tests |= {"text": _TEXT.__contains__, "struct": types.is_struct, "list": types.is_nested, "null": types.is_null}
        return next((name for name, test in tests.items() if test(kind)), "other")

    def items(self, values: Any, positions: Sequence[int]) -> list[Any]:
        if len(positions) == len(values):
            return list(values.to_pylist())
        if len(positions) < 1000:
            return [values[position].as_py() for position in positions]
        return list(self.take(values, positions).to_pylist())

    def choose(self, chosen: rows.Rows, values: Any, others: Any | None) -> Any:
        import pyarrow.compute as pc

        if others is None and pa.types.is_nested(values.type):
            # `if_else` cannot make a null of a struct that has a required field.
            return self.take(values, pc.if_else(_mask(chosen, len(values)), pa.arange(0, len(values)), None))
        plain = _plain(values)
        if others is not None and pa.types.is_nested(plain.type) != pa.types.is_nested(others.type):
            raise ConfigError("a column cannot hold lists in some rows and single values in others")
        rest = pa.scalar(None, plain.type) if others is None else _plain(others).cast(plain.type)
        result = pc.if_else(_mask(chosen, len(values)), plain, rest)
        if pa.types.is_dictionary(values.type):
            # Both sides' categories may be too many for the old keys.
            wide = values.type.index_type if others is None or values.type.index_type.bit_width > 16 else pa.int32()
            return result.dictionary_encode().cast(pa.dictionary(wide, values.type.value_type))
        return result.cast(values.type)

    def constant(self, value: Any, table: Any, like: Any | None) -> Any:
        try:
            return pa.repeat(pa.scalar(value, None if like is None else like.type), len(table))
        except (pa.ArrowException, OverflowError) as error:
            raise ValueError from error

    def text_column(self, texts: list[str], table: Any) -> Any:
        return pa.array(texts, pa.string())

    def can_nest(self, table: Any) -> bool:
        return True

    def single(self, name: str, values: Any) -> Any:
        return pa.table({name: values})

    def open(self, values: Any) -> Any:
        return pa.table(values.flatten(), schema=pa.schema([field.with_nullable(True) for field in values.type]))

    def close(self, fields: Any, like: Any | None, written: rows.Rows) -> Any:
        import pyarrow.compute as pc

        kept = _mask(written, len(fields))
        nulls = pc.invert(kept if like is None else pc.or_(kept, _whole(like.is_valid())))
        return pa.StructArray.from_arrays(list(map(_whole, fields.columns)), fields=list(fields.schema), mask=nulls)

    def holds_structs(self, lists: Any) -> bool:
        kind = lists.type
        while is_list(kind):
            kind = kind.value_type
        return bool(pa.types.is_struct(kind))

    def flatten(self, lists: Any) -> Flat:
        lists = _whole(lists)
        items = lists.flatten()
        valid = rows.where(items.is_valid().to_pylist()) if items.null_count else rows.first(len(items))
        return Flat(items, lists.value_lengths().fill_null(0).to_pylist(), valid)

    def regroup(self, items: Any, like: Any) -> Any:
        import pyarrow.compute as pc

        like = _whole(like)
        lengths = like.value_lengths().fill_null(0).cast(pa.int64())
        offsets = pa.concat_arrays([pa.array([0], pa.int64()), pc.cumulative_sum(lengths)])
        item = like.type.value_field.with_type(items.type).with_nullable(True)
        lists = pa.LargeListArray.from_arrays(offsets, _whole(items), pa.large_list(item), mask=like.is_null())
        return lists.cast(list_like(like.type, item))

    def join(self, left: Any, right: Any, plan: JoinPlan) -> Any:
        # Row numbers are joined, since pyarrow's join refuses columns of lists, structs and views.
        pairs, arrays, names = _row_pairs(left, right, plan), [], []
        for side, table, kept in (
            ("left", left, dict(zip(plan.left, plan.left, strict=True))),
            ("right", right, plan.right),
        ):
            if side in pairs.column_names:
                arrays += [
                    self.take(table.column(at), pairs[side])
                    for at, name in enumerate(table.schema.names)
                    if name in kept
                ]
                names += [kept[name] for name in table.schema.names if name in kept]
        return (
            pa.table(arrays, names) if isinstance(left, pa.Table) else pa.record_batch(list(map(_whole, arrays)), names)
        )


def _row_pairs(left: Any, right: Any, plan: JoinPlan) -> Any:
    """The table of the row numbers that a join pairs: `left` and, unless it is an anti join, `right`."""
    keys, how = plan.keys, plan.how
    left, right = (
        pa.table(
            {key: _plain(table.column(key)).cast(pa.large_string()) for key in keys} | {side: pa.arange(0, len(table))}
        )
        for side, table in (("left", left), ("right", right))
    )
    if plan.first_only:
        import pyarrow.compute as pc

        firsts = right.group_by(keys).aggregate([("right", "min")])["right_min"]
        right = right.set_column(0, keys[0], pc.if_else(pc.is_in(right["right"], firsts), right[keys[0]], None))
    pairs = left.join(
        right, keys, join_type={"left": "left outer", "full": "full outer", "anti": "left anti"}.get(how, how)
    )
    pairs = pairs.drop_columns(keys)
    return pairs.sort_by([(side, "ascending") for side in pairs.column_names])


def schema_of(given: Any, parts: list[Part]) -> Any:
    """The schema of a table built of `parts`. A column that keeps its type keeps its field's metadata."""
    fields = []
    for name, source, values in parts:
        field = None if source is None else given.field(source)
        if field is not None and (values is None or field.type == values.type):
            fields.append(field if values is None else field.with_nullable(True))
        else:
            fields.append(pa.field(name, values.type))
    if not given.metadata:
        return pa.schema(fields)
    from textcleanse.tables.pandas_notes import with_current_notes

    return pa.schema(fields, with_current_notes(given.metadata, given, fields))


LIBRARY = PyArrow()
