"""Polars DataFrames."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import polars as pl

from textcleanse import rows
from textcleanse.pipeline import ENGINE
from textcleanse.tables.base import Flat, JoinPlan, Kind, Library, Part


def _mask(chosen: rows.Rows, size: int) -> Any:
    if ENGINE == "python":
        return pl.Series(list(rows.flags(chosen, size)), dtype=pl.UInt8).cast(pl.Boolean)
    from textcleanse._native import ArrowData

    return pl.Series(ArrowData.from_bitmap(rows.bitmap(chosen, size), size))


def _of_any_length(lists: Any) -> Any:
    return lists.arr.to_list() if lists.dtype == pl.Array else lists


class Polars(Library):
    def names(self, table: Any) -> list[str]:
        return list(table.columns)

    def column(self, table: Any, position: int) -> Any:
        return table.to_series(position)

    def build(self, table: Any, parts: list[Part]) -> Any:
        return pl.DataFrame(
            [table.to_series(source) if values is None else values.alias(name) for name, source, values in parts]
        )

    def kind(self, values: Any) -> Kind:
        dtype = values.dtype
        kinds: dict[Any, Kind] = {pl.Boolean: "bool", pl.Struct: "struct", pl.Object: "objects", pl.Null: "null"}
        kinds |= {pl.List: "list", pl.Array: "list"}
        if dtype.base_type() in (pl.String, pl.Categorical, pl.Enum):
            return "text"
        return "int" if dtype.is_integer() else "float" if dtype.is_float() else kinds.get(dtype.base_type(), "other")

    def items(self, values: Any, positions: Sequence[int]) -> list[Any]:
        return list((values if len(positions) == len(values) else values.gather(list(positions))).to_list())

    def take(self, values: Any, positions: Any) -> Any:
        return values.gather(pl.Series(positions, dtype=pl.Int64))

    def arrow(self, values: Any) -> Any | None:
        return None if values.dtype == pl.Object or str(values.dtype).endswith("Int128") else values

    def choose(self, chosen: rows.Rows, values: Any, others: Any | None) -> Any:
        if ENGINE == "rust" and values.dtype == pl.String and (others is None or others.dtype == pl.String):
            # Several times faster than `zip_with`.
            from textcleanse._native import ArrowData

            rest = None if others is None else ArrowData(others)
            return pl.Series(ArrowData(values).choose(rows.bitmap(chosen, len(values)), rest))
        if others is None:
            others = values.clear(len(values))
        elif values.dtype != others.dtype:
            both_enums = values.dtype == pl.Enum and others.dtype == pl.Enum
            dtype = (
                pl.Enum(list(dict.fromkeys([*values.dtype.categories, *others.dtype.categories])))
                if both_enums
                else pl.String
            )
            values, others = (side.cast(pl.String).cast(dtype) for side in (values, others))
        return values.zip_with(_mask(chosen, len(values)), others)

    def constant(self, value: Any, table: Any, like: Any | None) -> Any:
        try:
            one = pl.Series([value], dtype=None if like is None else like.dtype)
        except (TypeError, OverflowError, pl.exceptions.PolarsError) as error:
            raise ValueError from error
        return one.new_from_index(0, len(table))

    def text_column(self, texts: list[str], table: Any) -> Any:
        return pl.Series(texts, dtype=pl.String)

    def can_nest(self, table: Any) -> bool:
        return True

    def single(self, name: str, values: Any) -> Any:
        return values.to_frame(name)

    def open(self, values: Any) -> Any:
        return values.struct.unnest()

    def close(self, fields: Any, like: Any | None, written: rows.Rows) -> Any:
        kept, struct = _mask(written, len(fields)), fields.to_struct()
        return struct.zip_with(kept if like is None else kept | like.is_not_null(), struct.clear(len(struct)))

    def holds_structs(self, lists: Any) -> bool:
        dtype = lists.dtype
        while isinstance(dtype, pl.List | pl.Array):
            dtype = dtype.inner
        return isinstance(dtype, pl.Struct)

    def flatten(self, lists: Any) -> Flat:
        lists = _of_any_length(lists)
        items = lists.list.explode(empty_as_null=False, keep_nulls=False)
        valid = rows.where(items.is_not_null().to_list()) if items.null_count() else rows.first(len(items))
        return Flat(items, lists.list.len().fill_null(0).to_list(), valid)

    def regroup(self, items: Any, like: Any) -> Any:
        lengths = _of_any_length(like).list.len()
        owners = pl.select(pl.int_range(len(like)).repeat_by(lengths.fill_null(0))).to_series()
        owned = pl.DataFrame({"row": owners.list.explode(empty_as_null=False), "item": items})
        filled = owned.group_by(pl.col("row").set_sorted(), maintain_order=True).agg("item")["item"]
        # The empty list stands last, and a null position gives a null.
        places = pl.select(pl.when(lengths == 0).then(len(filled)).otherwise((lengths > 0).cum_sum() - 1)).to_series()
        lists = pl.concat([filled, items.clear().implode().alias("item")]).gather(places).alias(like.name)
        return lists.list.to_array(like.dtype.size) if like.dtype == pl.Array else lists

    def join(self, left: Any, right: Any, plan: JoinPlan) -> Any:
        left, right = (side.cast(dict.fromkeys(plan.keys, pl.String)) for side in (left, right.rename(plan.right)))
        if plan.first_only:
            right = right.with_columns(pl.when(pl.struct(plan.keys).is_first_distinct()).then(plan.keys[0]))
        order = "left" if plan.how == "anti" else "left_right"
        return left.join(right, on=plan.keys, how=plan.how, coalesce=True, maintain_order=order).drop(plan.keys)

    def objects(self, cells: list[Any], like: Any) -> Any:
        return pl.Series(like.name, cells, dtype=pl.Object)


LIBRARY = Polars()
