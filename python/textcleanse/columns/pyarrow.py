"""pyarrow arrays and chunked arrays."""

from __future__ import annotations

from typing import Any

import pyarrow as pa

from textcleanse.columns.base import ArrowColumn, Column


def take(values: Any) -> Column:
    return ArrowColumn(values)


def put(column: Column, like: Any) -> Any:
    if not isinstance(like, pa.Array):
        return chunked(column.data)
    # `pa.array` would first try every other kind of input, which takes as long as cleansing a hundred rows.
    return pa.Array._import_from_c_capsule(*column.data.__arrow_c_array__())


def chunked(data: Any) -> Any:
    if isinstance(data, pa.ChunkedArray):
        return data
    return pa.chunked_array([data] if isinstance(data, pa.Array) else data)
