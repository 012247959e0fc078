"""pyarrow's types, and its values in Python, for all that hands data over through pyarrow."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from textcleanse.errors import CleanseError
from textcleanse.libraries.spelling import duration, with_nanoseconds
from textcleanse.reasons import row_error

TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())
_NANOSECONDS_IN = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def list_like(kind: pa.DataType, item: pa.Field) -> pa.DataType:
    """The type of lists like `kind` whose items have the field `item`."""
    if pa.types.is_large_list(kind):
        return pa.large_list(item)
    return pa.list_(item, kind.list_size if pa.types.is_fixed_size_list(kind) else -1)


def map_leaves(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """`kind`, with `change` made to each type in it that is not nested, in their order."""

    def changed(field: pa.Field) -> pa.Field:
        return field.with_type(map_leaves(field.type, change))

    if is_list(kind):
        return list_like(kind, changed(kind.value_field))
    if pa.types.is_struct(kind):
        return pa.struct(list(map(changed, kind)))
    if pa.types.is_map(kind):
        return pa.map_(changed(kind.key_field), changed(kind.item_field), kind.keys_sorted)
    return change(kind)


def without_views(kind: pa.DataType) -> pa.DataType:
    def with_offsets(leaf: pa.DataType) -> pa.DataType:
        if pa.types.is_binary_view(leaf):
            return pa.large_binary()
        return pa.large_string() if pa.types.is_string_view(leaf) else leaf

    return map_leaves(kind, with_offsets)


def whole(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(values, pa.ChunkedArray):
        return values
    # `combine_chunks` cannot make an empty array that holds an extension type.
    return values.combine_chunks() if values.num_chunks else pa.nulls(0, values.type)


def one_array(column: object) -> pa.Array:
    """Any Arrow column as one pyarrow array."""
    if not isinstance(column, pa.Array | pa.ChunkedArray):
        column = pa.chunked_array(column) if hasattr(column, "__arrow_c_stream__") else pa.array(column)
    return whole(column)


def exact_items(array: pa.Array) -> list[Any]:
    """Python values that lose nothing of what the array holds. Durations and times in nanoseconds are text."""
    kind = array.type
    if pa.types.is_float16(kind) or pa.types.is_float32(kind):
        return [text and float(text) for text in array.cast(pa.float32()).cast(pa.string()).to_pylist()]
    if pa.types.is_duration(kind):
        counts = array.cast(pa.int64()).to_pylist()
        return [None if count is None else duration(count * _NANOSECONDS_IN[kind.unit]) for count in counts]
    if getattr(kind, "unit", None) == "ns":
        return _times_with_nanoseconds(array)
    if pa.types.is_interval(kind):
        raise not_convertible(kind)
    try:
        return list(array.to_pylist())
    except UnicodeDecodeError:
        raise row_error("not_utf8", None if pa.types.is_nested(kind) else _first_bad_text(array)) from None
    except OverflowError:
        raise CleanseError(f"a value of type {kind} is out of range") from None


def not_convertible(kind: object) -> CleanseError:
    return CleanseError(f"a column of type {kind} cannot be turned into text; cast it to text first")


def _times_with_nanoseconds(array: pa.Array) -> list[str | None]:
    counts = array.cast(pa.int64()).to_pylist()
    coarse = pa.time64("us") if pa.types.is_time(array.type) else pa.timestamp("us", array.type.tz)
    times = pa.array([count and count // 1000 for count in counts], coarse).to_pylist()
    pairs = zip(counts, times, strict=True)
    return [None if count is None else with_nanoseconds(time, count % 1000) for count, time in pairs]


def _first_bad_text(array: pa.Array) -> int:
    values = enumerate(array.cast(pa.large_binary()).to_pylist())
    return next(row for row, value in values if value and value.decode(errors="ignore").encode() != value)
