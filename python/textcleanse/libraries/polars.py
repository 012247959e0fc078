"""Polars: Series, expressions, DataFrames and LazyFrames."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

import polars as pl

from textcleanse import rows
from textcleanse.errors import CleanseError
from textcleanse.libraries.base import (
    ArrowColumn,
    Cleanser,
    Column,
    Flat,
    HoldsObjects,
    Joinable,
    JoinPlan,
    Kind,
    Lazy,
    LazyColumn,
    Listable,
    Nesting,
    NewColumn,
    Part,
    Work,
)
from textcleanse.libraries.builtin import cleanse_list
from textcleanse.libraries.categories import merge_categories
from textcleanse.libraries.pairs import pair_rows
from textcleanse.libraries.tasks import Task
from textcleanse.reasons import Failures
from textcleanse.rows import Rows
from textcleanse.settings import EXTENSION

_KINDS: dict[type, Kind] = {
    pl.String: "text",
    pl.Categorical: "text",
    pl.Enum: "text",
    pl.Boolean: "bool",
    pl.Struct: "struct",
    pl.List: "list",
    pl.Array: "list",
    pl.Object: "objects",
    pl.Null: "null",
}


def _exportable(dtype: pl.DataType) -> pl.DataType:
    """A type with the same text that Arrow takes. It has no 128-bit integers, and refuses Polars' nested nulls."""
    if isinstance(dtype, pl.List):
        return pl.List(_exportable(dtype.inner))
    if isinstance(dtype, pl.Array):
        return pl.Array(_exportable(dtype.inner), dtype.size)
    if isinstance(dtype, pl.Struct):
        return pl.Struct({field.name: _exportable(field.dtype) for field in dtype.fields})
    return pl.String if dtype == pl.Null or str(dtype).endswith("Int128") else dtype


def _holds_structs(dtype: pl.DataType) -> bool:
    return _holds_structs(dtype.inner) if isinstance(dtype, pl.List | pl.Array) else isinstance(dtype, pl.Struct)


def _has_text(dtype: pl.DataType) -> bool:
    if isinstance(dtype, pl.Struct):
        return any(_has_text(field.dtype) for field in dtype.fields)
    return _has_text(dtype.inner) if isinstance(dtype, pl.List | pl.Array) else _KINDS.get(dtype.base_type()) == "text"


def _series(data: Any) -> pl.Series:
    """It keeps the chunks of `data`. Given the choice, Polars would ask for them joined, which is a copy."""
    stream = getattr(data, "__arrow_c_stream__", None)
    return pl.Series(SimpleNamespace(__arrow_c_stream__=stream) if stream else data)


def _is_mostly_distinct(categorical: pl.Series) -> bool:
    """Whether cleansing each category only once would save less than handing the categories over costs."""
    return bool(4 * categorical.to_physical().approx_n_unique() > len(categorical))


def _new_series(column: NewColumn) -> pl.Series:
    return pl.Series(column.name, column.values, {"text": pl.String, "int": pl.Int64, "float": pl.Float64}[column.kind])


class Series(Column, Listable):
    def to_list(self, values: pl.Series) -> list[Any]:
        return list(values.to_list())

    def new_table(self, columns: Sequence[NewColumn]) -> pl.DataFrame:
        return pl.DataFrame(list(map(_new_series, columns)))

    def cleanse(self, values: pl.Series, pipeline: Cleanser) -> tuple[pl.Series, Failures]:
        dtype = values.dtype
        is_string = dtype == pl.String
        if not is_string and dtype == pl.Object:
            items, failures = cleanse_list(values.to_list(), pipeline)
            has_cells = not all(isinstance(item, str | None) for item in items)
            return pl.Series(values.name, items, dtype=pl.Object if has_cells else pl.String), failures
        if not is_string and dtype == pl.Categorical and _is_mostly_distinct(values):
            texts, failures = self.cleanse(values.cast(pl.String), pipeline)
            return texts.cast(dtype), failures
        data, failures = pipeline._cleanse_arrow(values if is_string else values.cast(_exportable(dtype)))
        result = _series(data).alias(values.name)
        if is_string:
            return result, failures
        if dtype == pl.Enum:
            # Through Arrow its categories would lose their order, and those that no row uses.
            names, _ = cleanse_list([*dtype.categories, None], pipeline)
            return result.cast(pl.Enum([name for name in dict.fromkeys(names) if name is not None])), failures
        is_struct_again = _holds_structs(dtype) and result.dtype == _exportable(dtype)
        return result.cast(dtype) if dtype == pl.Categorical or is_struct_again else result, failures


class Expressions(LazyColumn):
    def apply(self, values: pl.Expr, pipeline: Cleanser) -> pl.Expr:
        if not pipeline.can_fail:
            return values.map_batches(Task(pipeline), is_elementwise=True)
        # Polars learns a function's type by calling it on made-up values, which must not fail. So one
        # function only reports a failure beside its results, and a second raises it.
        reported = values.map_batches(Task(partial(_with_reason, pipeline)), is_elementwise=True)
        return reported.map_batches(_raise_or_unpack, is_elementwise=True)


def _with_reason(pipeline: Cleanser, series: pl.Series) -> pl.Series:
    reason = ""
    try:
        result = pipeline(series)
    except CleanseError as error:
        result = pipeline(series.clear()).clear(len(series))
        reason = error.reason
    return result.to_frame("result").with_columns(reason=pl.lit(reason)).to_struct(series.name)


def _raise_or_unpack(series: pl.Series) -> pl.Series:
    if reason := series.struct.field("reason").max():
        raise CleanseError(reason, series.name)
    return series.struct.field("result")


def _mask(chosen: Rows, size: int) -> pl.Series:
    if EXTENSION:
        return pl.Series(EXTENSION.ArrowData.from_bitmap(rows.bitmap(chosen, size), size))
    return pl.Series(list(rows.flags(chosen, size)), dtype=pl.UInt8).cast(pl.Boolean)


def _common_type(values: pl.Series, others: pl.Series) -> pl.DataType:
    if not (values.dtype == pl.Enum and others.dtype == pl.Enum):
        return pl.String
    pairs = pl.LazyFrame({"new": values, "old": others}).unique()
    new, old = (side.dtype.categories.to_list() for side in (values, others))
    return pl.Enum(merge_categories(new, old, lambda: pairs.collect().rows()))


def _of_any_length(lists: pl.Series) -> pl.Series:
    return lists.arr.to_list() if lists.dtype == pl.Array else lists


def _join(left: Any, right: Any, plan: JoinPlan) -> Any:
    """Both are DataFrames, or both LazyFrames."""
    key_types = dict.fromkeys(plan.keys, pl.String)
    left = left.cast(key_types)
    right = right.rename(plan.right).cast(key_types)
    if plan.first_only:
        is_first = pl.struct(plan.keys).is_first_distinct()
        right = right.with_columns(pl.when(is_first).then(plan.keys[0]))
    order = "left" if plan.how == "anti" else "left_right"
    return left.join(right, on=plan.keys, how=plan.how, coalesce=True, maintain_order=order).drop(plan.keys)


def _rows_at(columns: list[pl.Series], positions: ArrowColumn | None) -> list[pl.Series]:
    if positions is None:
        return columns
    # In one selection the columns are gathered side by side.
    return list(pl.DataFrame(columns).select(pl.all().gather(pl.Series(positions))).get_columns())


class DataFrames(Nesting, HoldsObjects, Joinable):
    def names(self, table: pl.DataFrame) -> list[str]:
        return list(table.columns)

    def column(self, table: pl.DataFrame, position: int) -> pl.Series:
        return table.to_series(position)

    def kind(self, values: pl.Series) -> Kind:
        dtype = values.dtype
        if dtype.is_integer():
            return "int"
        return "float" if dtype.is_float() else _KINDS.get(dtype.base_type(), "other")

    def items(self, values: pl.Series, positions: Sequence[int]) -> list[Any]:
        picked = values if len(positions) == len(values) else values.gather(list(positions))
        return list(picked.to_list())

    def arrow(self, values: pl.Series) -> pl.Series | None:
        dtype = values.dtype
        return values if dtype == pl.String or (dtype != pl.Object and _exportable(dtype) == dtype) else None

    def cleanse(self, values: pl.Series, pipeline: Cleanser) -> tuple[pl.Series, Failures]:
        return _SERIES.cleanse(values, pipeline)

    def choose(self, chosen: Rows, values: pl.Series, others: pl.Series | None) -> pl.Series:
        if EXTENSION and values.dtype == pl.String and (others is None or others.dtype == pl.String):
            # Several times faster than `zip_with`.
            rest = None if others is None else EXTENSION.ArrowData(others)
            return _series(EXTENSION.ArrowData(values).choose(rows.bitmap(chosen, len(values)), rest))
        if others is None:
            others = values.clear(len(values))
        elif values.dtype != others.dtype:
            dtype = _common_type(values, others)
            values = values.cast(pl.String).cast(dtype)
            others = others.cast(pl.String).cast(dtype)
        return values.zip_with(_mask(chosen, len(values)), others)

    def constant(self, value: object, table: pl.DataFrame, like: pl.Series | None) -> pl.Series:
        try:
            one = pl.Series([value], dtype=None if like is None else like.dtype)
        except (TypeError, OverflowError, pl.exceptions.PolarsError) as error:
            raise ValueError from error
        return one.new_from_index(0, len(table))

    def build(self, table: pl.DataFrame, parts: list[Part]) -> pl.DataFrame:
        columns = (table.to_series(part.source) if part.values is None else part.values for part in parts)
        return pl.DataFrame([column.alias(part.name) for column, part in zip(columns, parts, strict=True)])

    def new_column(self, column: NewColumn, table: pl.DataFrame) -> pl.Series:
        return _new_series(column)

    def objects(self, cells: list[Any], like: pl.Series) -> pl.Series:
        return pl.Series(like.name, cells, dtype=pl.Object)

    def take(self, values: pl.Series, positions: Sequence[int]) -> pl.Series:
        return values.gather(pl.Series(positions, dtype=pl.Int64))

    def single(self, name: str, values: pl.Series) -> pl.DataFrame:
        return values.to_frame(name)

    def open(self, structs: pl.Series) -> pl.DataFrame:
        return structs.struct.unnest()

    def close(self, fields: pl.DataFrame, like: pl.Series | None, written: Rows) -> pl.Series:
        structs = fields.to_struct()
        if like is not None and not like.null_count():
            return structs
        is_valid = _mask(written, len(fields))
        if like is not None:
            is_valid |= like.is_not_null()
        return structs.zip_with(is_valid, structs.clear(len(structs)))

    def holds_structs(self, lists: pl.Series) -> bool:
        return _holds_structs(lists.dtype)

    def has_text_inside(self, nested: pl.Series) -> bool:
        return _has_text(nested.dtype)

    def flatten(self, lists: pl.Series) -> Flat:
        lists = _of_any_length(lists)
        items = lists.list.explode(empty_as_null=False, keep_nulls=False)
        valid = rows.where(items.is_not_null().to_list()) if items.null_count() else rows.first(len(items))
        return Flat(items, lists.list.len().fill_null(0).to_list(), valid)

    def regroup(self, items: pl.Series, like: pl.Series) -> pl.Series:
        lengths = _of_any_length(like).list.len()
        owners = pl.select(pl.int_range(len(like)).repeat_by(lengths.fill_null(0))).to_series()
        owned = pl.DataFrame({"row": owners.list.explode(empty_as_null=False), "item": items})
        filled = owned.group_by(pl.col("row").set_sorted(), maintain_order=True).agg("item")["item"]
        # The empty list stands last, and a null position gives a null.
        places = pl.select(pl.when(lengths == 0).then(len(filled)).otherwise((lengths > 0).cum_sum() - 1)).to_series()
        lists = pl.concat([filled, items.clear().implode().alias("item")]).gather(places).alias(like.name)
        return lists.list.to_array(like.dtype.size) if like.dtype == pl.Array else lists

    def join(self, left: pl.DataFrame, right: pl.DataFrame, plan: JoinPlan) -> pl.DataFrame:
        if not EXTENSION:
            return _join(left, right, plan)
        left_keys, right_keys = ([side[key].cast(pl.String) for key in plan.keys] for side in (left, right))
        pairs = pair_rows(left_keys, right_keys, plan)
        columns = _rows_at(left.get_columns()[: -len(plan.keys)], pairs.left)
        if plan.how != "anti":
            renamed = [column.alias(plan.right[column.name]) for column in right.get_columns()[: -len(plan.keys)]]
            columns += _rows_at(renamed, pairs.right)
        return pl.DataFrame(columns)


class LazyFrames(Lazy, Joinable):
    def head(self, table: pl.LazyFrame, count: int) -> pl.DataFrame:
        return table.head(count).collect() if count else pl.DataFrame(schema=table.collect_schema())

    def collect(self, table: pl.LazyFrame, names: Sequence[str] | None) -> pl.DataFrame:
        return (table if names is None else table.select(pl.selectors.by_name(*names))).collect()

    def map(self, table: pl.LazyFrame, work: Work, connection: object) -> pl.LazyFrame:
        # A later filter or selection may be about the very columns that the rules read or write.
        return table.map_batches(
            Task(work.run),
            schema=work.empty_result.schema,
            streamable=True,
            predicate_pushdown=False,
            projection_pushdown=False,
        )

    def join(self, left: pl.LazyFrame, right: pl.LazyFrame, plan: JoinPlan) -> pl.LazyFrame:
        return _join(left, right, plan)


_SERIES = Series()
ADAPTERS = {pl.Series: _SERIES, pl.Expr: Expressions(), pl.DataFrame: DataFrames(), pl.LazyFrame: LazyFrames()}
