"""pyarrow arrays and chunked arrays."""

from __future__ import annotations

from typing import Any

import pyarrow as pa

from textcleanse.columns.base import ArrowColumn, Column


def take(values: Any) -> Column:
    return ArrowColumn(values)


def put(column: Column, like: Any) -> Any:
    if isinstance(like, pa.ChunkedArray):
        return chunked(column.data)
    return column.data if isinstance(column.data, pa.Array) else pa.array(column.data)


def chunked(data: Any) -> Any:
    if isinstance(data, pa.ChunkedArray):
        return data
    return pa.chunked_array([data] if isinstance(data, pa.Array) else data)
