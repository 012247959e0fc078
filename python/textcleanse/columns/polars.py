"""Polars Series."""

from __future__ import annotations

from typing import Any, Self

import polars as pl

from textcleanse.columns.base import ArrowColumn, Column, Engine, Failures, ListColumn


class EnumColumn(ArrowColumn):
    """`data` is a Series of an Enum."""

    __slots__ = ()

    def cleanse(self, engine: Engine) -> tuple[Self, Failures]:
        data, failures = engine._cleanse_arrow(self.data)
        names, _, _ = engine._cleanse_list([*self.data.dtype.categories, None])
        dtype = pl.Enum([name for name in dict.fromkeys(names) if name is not None])
        return type(self)(pl.Series(data).cast(dtype)), failures


def take(values: Any) -> Column:
    dtype = values.dtype
    if dtype == pl.String:
        return ArrowColumn(values)
    if dtype == pl.Object:
        return ListColumn(values.to_list())
    if dtype == pl.Enum:
        # Through Arrow an Enum's categories would lose their order, and those that no row uses.
        return EnumColumn(values)
    # Arrow has no 128-bit integers, and Polars spells them as we do.
    return ArrowColumn(values.cast(pl.String) if str(dtype).endswith("Int128") else values)


def put(column: Column, like: Any) -> Any:
    if isinstance(column, ListColumn):
        has_cells = any(isinstance(value, list | tuple) for value in column.data)
        return pl.Series(like.name, column.data, dtype=pl.Object if has_cells else pl.String)
    result = pl.Series(column.data).alias(like.name)
    return result.cast(like.dtype) if like.dtype == pl.Categorical and result.dtype != like.dtype else result
