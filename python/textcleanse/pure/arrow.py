"""Arrow columns for the pure engine, which reads and builds them through pyarrow."""

from __future__ import annotations

from typing import Any

from textcleanse.columns import Engine, Failures, ListColumn
from textcleanse.columns.spelling import duration, with_nanoseconds
from textcleanse.errors import CleanseError, ConfigError, row_error

try:
    import pyarrow as pa
except ImportError:
    raise ConfigError("the pure engine reads Arrow and Polars columns through pyarrow: pip install pyarrow") from None

_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())
_NANOSECONDS_IN = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def load(column: Any) -> Any:
    """Any producer as one pyarrow array."""
    if not isinstance(column, pa.Array | pa.ChunkedArray):
        column = pa.chunked_array(column) if hasattr(column, "__arrow_c_stream__") else pa.array(column)
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def cleanse(engine: Engine, column: Any) -> tuple[Any, Failures]:
    array = load(column)
    if isinstance(array, pa.ExtensionArray):
        if array.storage.type not in _TEXT_TYPES and not pa.types.is_fixed_size_binary(array.storage.type):
            raise _untextable(array.type.extension_name)
        array = array.storage
    if pa.types.is_dictionary(array.type):
        return _cleanse_dictionary(engine, array)
    if isinstance(array, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray) and not pa.types.is_map(array.type):
        return _cleanse_lists(engine, array)
    results, failures = ListColumn(_values(array)).cleanse(engine)
    kind = (
        array.type if array.type in _TEXT_TYPES else pa.string() if pa.types.is_null(array.type) else pa.large_string()
    )
    result = pa.array(results.data, kind)
    return result.cast(pa.large_string()).combine_chunks() if isinstance(result, pa.ChunkedArray) else result, failures


def _untextable(name: object) -> CleanseError:
    return CleanseError(f"a column of type {name} cannot be turned into text; cast it to text first")


def exact_items(column: Any) -> list[Any]:
    """A column's Python values, for writing them out."""
    array = load(column)
    return array.to_pylist() if pa.types.is_nested(array.type) else _values(array)


def _values(array: Any) -> list[Any]:
    """Python values that lose nothing of what the array holds."""
    kind = array.type
    if pa.types.is_float16(kind) or pa.types.is_float32(kind):
        return [text and float(text) for text in array.cast(pa.float32()).cast(pa.string()).to_pylist()]
    if pa.types.is_duration(kind):
        return [
            n if n is None else duration(n * _NANOSECONDS_IN[kind.unit]) for n in array.cast(pa.int64()).to_pylist()
        ]
    if getattr(kind, "unit", None) == "ns":
        counts = array.cast(pa.int64()).to_pylist()
        coarse = pa.time64("us") if pa.types.is_time(kind) else pa.timestamp("us", kind.tz)
        times = pa.array([n and n // 1000 for n in counts], coarse).to_pylist()
        return [n if n is None else with_nanoseconds(time, n % 1000) for n, time in zip(counts, times, strict=True)]
    if pa.types.is_struct(kind) or pa.types.is_map(kind):
        return [{} if valid else None for valid in array.is_valid().to_pylist()]
    if pa.types.is_nested(kind) or pa.types.is_interval(kind):
        raise _untextable(kind)
    try:
        return array.to_pylist()  # type: ignore[no-any-return]
    except UnicodeDecodeError:
        raw = array.cast(pa.large_binary()).to_pylist()
        row = next(row for row, value in enumerate(raw) if value and value.decode(errors="ignore").encode() != value)
        raise row_error("not_utf8", row) from None
    except OverflowError:
        raise CleanseError(f"a value of type {kind} is out of range") from None


def _cleanse_dictionary(engine: Engine, array: Any) -> tuple[Any, Failures]:
    categories, failed = cleanse(engine, array.dictionary)
    keys = array.indices.to_pylist()
    texts = categories.to_pylist() + engine._cleanse_list([None] * (None in keys))[0]
    numbers = {text: number for number, text in enumerate(text for text in dict.fromkeys(texts) if text is not None)}
    fits = len(numbers) <= 2 ** (array.indices.type.bit_width - pa.types.is_signed_integer(array.indices.type))
    indices = pa.array(
        [numbers.get(texts[-1 if key is None else key]) for key in keys], array.indices.type if fits else pa.int64()
    )
    result = pa.DictionaryArray.from_arrays(
        indices, pa.array(list(numbers), categories.type), ordered=array.type.ordered
    )
    reasons = dict(failed)
    return result, [(row, reasons[key]) for row, key in enumerate(keys) if key in reasons]


def _cleanse_lists(engine: Engine, array: Any) -> tuple[Any, Failures]:
    fixed = pa.types.is_fixed_size_list(array.type)
    lengths = array.value_lengths().to_pylist()
    owners = [row for row, length in enumerate(lengths) for _ in range(length or 0)]
    try:
        items, failed = cleanse(engine, array.flatten())
    except CleanseError as error:
        raise CleanseError(error.reason, row=error.row and owners[error.row]) from None
    item = pa.field(array.type.value_field.name, items.type)
    kind = (
        pa.large_list(item)
        if pa.types.is_large_list(array.type)
        else pa.list_(item, array.type.list_size if fixed else -1)
    )
    remaining = iter(items.to_pylist())
    cells = [None if length is None else [next(remaining) for _ in range(length)] for length in lengths]
    return pa.array(cells, kind), sorted({owners[at]: key for at, key in reversed(failed)}.items())
