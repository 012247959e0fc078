"""NumPy arrays of any shape."""

from __future__ import annotations

from typing import Any

import numpy as np

from textcleanse.libraries.base import Cleanser, Column
from textcleanse.libraries.builtin import cleanse_list
from textcleanse.reasons import Failures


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
    result = objects(items)
    nulls = np.equal(result, None)
    dtype = like.dtype
    if np.ma.isMaskedArray(like):
        filled = _array_like(like.data, np.where(nulls, "", result).tolist())
        return np.ma.array(filled, mask=nulls.reshape(like.shape))
    if hasattr(dtype, "na_object"):
        result[nulls] = dtype.na_object
        result = result.astype(dtype)
    elif dtype.kind == "T" and not nulls.any():
        result = result.astype(dtype)
    elif dtype.kind == "U" and not nulls.any():
        # A fixed width would cut longer results short.
        width = max(dtype.itemsize // 4, max(map(len, items), default=0))
        result = result.astype(f"U{width}")
    return result.reshape(like.shape)


class Arrays(Column):
    def cleanse(self, values: np.ndarray, pipeline: Cleanser) -> tuple[np.ndarray, Failures]:
        results, failures = cleanse_list(to_list(values), pipeline)
        return _array_like(values, results), failures


ADAPTERS = {np.ndarray: Arrays()}
