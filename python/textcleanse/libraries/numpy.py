"""NumPy arrays of any shape."""

from __future__ import annotations

from typing import Any

import numpy as np

from textcleanse.errors import CleanseError
from textcleanse.libraries.base import Cleanser, Column
from textcleanse.libraries.builtin import cleanse_list
from textcleanse.reasons import Failures
from textcleanse.settings import EXTENSION

# Few enough that their Python objects stay in the cache, and the next ones take the same memory.
_VALUES_PER_BLOCK = 2048


def to_list(array: np.ndarray) -> list[Any]:
    flat = array.ravel()
    # `tolist` would widen a float32, and turn a time with nanoseconds into a number.
    keeps_meaning = flat.dtype.kind not in "fmMV" or flat.dtype == np.float64
    items: list[Any] = flat.tolist() if keeps_meaning else list(flat)
    marker = getattr(flat.dtype, "na_object", None)
    if isinstance(marker, str):
        return [None if item == marker else item for item in items]
    return items


def objects(items: list[Any]) -> np.ndarray:
    """A flat array of objects, even where they are lists."""
    return np.fromiter(items, dtype=object, count=len(items))


def _array_like(like: np.ndarray, items: list[Any]) -> np.ndarray:
    dtype = like.dtype
    if np.ma.isMaskedArray(like):
        result = objects(items)
        nulls = np.equal(result, None)
        filled = _array_like(like.data, np.where(nulls, "", result).tolist())
        return np.ma.array(filled, mask=nulls.reshape(like.shape))
    if hasattr(dtype, "na_object"):
        items = [dtype.na_object if item is None else item for item in items]
    elif dtype.kind not in "TU" or None in items:
        return objects(items).reshape(like.shape)
    elif dtype.kind == "U":
        # A fixed width would cut longer results short.
        dtype = np.dtype(f"U{max(dtype.itemsize // 4, max(map(len, items), default=0))}")
    return np.array(items, dtype).reshape(like.shape)


def _cleanse_fixed_width(values: np.ndarray, pipeline: Cleanser) -> tuple[np.ndarray, Failures]:
    """An array of the kind "U", with no Python object for each value."""
    assert EXTENSION
    width = values.dtype.itemsize // 4
    codes = np.require(values.ravel(), f"U{width}", ["C", "ALIGNED"]).view(np.uint32)
    column, failures = pipeline._cleanse_arrow(EXTENSION.ArrowData.from_fixed_width(codes, width))
    data = EXTENSION.ArrowData(column)
    result = np.zeros(values.size, f"U{width}")
    if data.null_count or not data.to_fixed_width(result.view(np.uint32), width):
        return _array_like(values, data.to_list()), failures
    return result.reshape(values.shape), failures


def _cleanse_in_blocks(values: np.ndarray, pipeline: Cleanser) -> np.ndarray | None:
    """An array of the kind "T". None if a value fails, or the dtype cannot hold a result."""
    flat = values.ravel()
    result = np.empty(flat.size, values.dtype)
    for start in range(0, flat.size, _VALUES_PER_BLOCK):
        block = slice(start, start + _VALUES_PER_BLOCK)
        try:
            items, failures = cleanse_list(to_list(flat[block]), pipeline)
        except CleanseError as error:
            raise error.moved(start) from None
        has_nulls = not all(items) and None in items
        if failures or (has_nulls and not hasattr(values.dtype, "na_object")):
            return None
        result[block] = _array_like(flat[block], items) if has_nulls else items
    return result.reshape(values.shape)


class Arrays(Column):
    def cleanse(self, values: np.ndarray, pipeline: Cleanser) -> tuple[np.ndarray, Failures]:
        kind = None if np.ma.isMaskedArray(values) else values.dtype.kind
        if kind == "U" and EXTENSION and values.nbytes:
            return _cleanse_fixed_width(np.asarray(values), pipeline)
        if kind == "T" and (result := _cleanse_in_blocks(np.asarray(values), pipeline)) is not None:
            return result, []
        results, failures = cleanse_list(to_list(values), pipeline)
        return _array_like(values, results), failures


ADAPTERS = {np.ndarray: Arrays()}
