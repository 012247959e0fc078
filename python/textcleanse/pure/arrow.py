"""Arrow columns for the pure engine, which reads and builds them through pyarrow."""

from __future__ import annotations

from typing import Any

from textcleanse.errors import CleanseError, ConfigError
from textcleanse.libraries.base import Cleanser
from textcleanse.libraries.builtin import cleanse_list
from textcleanse.reasons import Failures

try:
    import pyarrow as pa

    from textcleanse.libraries.arrow_types import TEXT_TYPES, exact_items, not_convertible, one_array
except ImportError:
    raise ConfigError("the pure engine reads Arrow and Polars columns through pyarrow: pip install pyarrow") from None


def cleanse(pipeline: Cleanser, column: Any) -> tuple[Any, Failures]:
    array = one_array(column)
    if isinstance(array, pa.ExtensionArray):
        if array.storage.type not in TEXT_TYPES and not pa.types.is_fixed_size_binary(array.storage.type):
            raise not_convertible(array.type.extension_name)
        array = array.storage
    if pa.types.is_dictionary(array.type):
        return _cleanse_dictionary(pipeline, array)
    if isinstance(array, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray) and not pa.types.is_map(array.type):
        return _cleanse_lists(pipeline, array)
    results, failures = cleanse_list(_values(array), pipeline)
    result = pa.array(results, _text_type(array.type))
    # Past 2 GiB, pyarrow makes chunks.
    return result.cast(pa.large_string()).combine_chunks() if isinstance(result, pa.ChunkedArray) else result, failures


def _text_type(given: Any) -> Any:
    if given in TEXT_TYPES:
        return given
    return pa.string() if pa.types.is_null(given) else pa.large_string()


def _values(array: Any) -> list[Any]:
    if pa.types.is_struct(array.type) or pa.types.is_map(array.type):
        return [{} if valid else None for valid in array.is_valid().to_pylist()]
    if pa.types.is_nested(array.type):
        raise not_convertible(array.type)
    return exact_items(array)


def _cleanse_dictionary(pipeline: Cleanser, array: Any) -> tuple[Any, Failures]:
    categories, failed = cleanse(pipeline, array.dictionary)
    keys = array.indices.to_pylist()
    texts = categories.to_pylist() + pipeline._cleanse_list([None] * (None in keys))[0]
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


def _cleanse_lists(pipeline: Cleanser, array: Any) -> tuple[Any, Failures]:
    fixed = pa.types.is_fixed_size_list(array.type)
    lengths = array.value_lengths().to_pylist()
    owners = [row for row, length in enumerate(lengths) for _ in range(length or 0)]
    try:
        items, failed = cleanse(pipeline, array.flatten())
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
