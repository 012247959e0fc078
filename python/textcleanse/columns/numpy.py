"""NumPy arrays of any shape."""

from __future__ import annotations

from typing import Any

import numpy as np

from textcleanse.columns.base import Column, ListColumn


def take(values: Any) -> Column:
    flat = values.ravel()
    # `tolist` would widen a float32, and turn a time with nanoseconds into a number.
    keeps_meaning = flat.dtype.kind not in "fmMV" or flat.dtype == np.float64
    items = flat.tolist() if keeps_meaning else list(flat)
    if isinstance(marker := getattr(flat.dtype, "na_object", None), str):
        items = [None if item == marker else item for item in items]
    return ListColumn(items)


def put(column: Column, like: Any) -> Any:
    result, dtype = objects(column.data), like.dtype
    nulls = np.equal(result, None)
    if np.ma.isMaskedArray(like):
        filled = np.where(nulls, "", result)
        return np.ma.array(put(ListColumn(filled.tolist()), like.data), mask=nulls.reshape(like.shape))
    if hasattr(dtype, "na_object"):
        result[nulls] = dtype.na_object
        result = result.astype(dtype)
    elif dtype.kind == "T" and not nulls.any():
        result = result.astype(dtype)
    elif dtype.kind == "U" and not nulls.any():
        # A fixed width would cut longer results short.
        result = result.astype(f"U{max(dtype.itemsize // 4, max(map(len, column.data), default=0))}")
    return result.reshape(like.shape)


def objects(items: list[Any]) -> Any:
    """A flat array of objects, even where they are lists."""
    return np.fromiter(items, dtype=object, count=len(items))
