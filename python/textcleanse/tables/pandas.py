"""pandas DataFrames. Columns held in Arrow are handed to the pyarrow adapter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from textcleanse import columns, rows
from textcleanse.columns.numpy import objects
from textcleanse.tables.base import Flat, JoinPlan, Kind, Library, Part

_NULLABLE = {bool: "boolean", int: "Int64", float: "Float64", str: pd.StringDtype(na_value=np.nan)}


def _arrow_library() -> Library:
    from textcleanse.tables.pyarrow import LIBRARY

    return LIBRARY


def _series(array: Any, index: Any) -> Any:
    return pd.Series(array, index=index, dtype=array.dtype, copy=False)


def _is_text(values: Any) -> bool:
    return pd.api.types.infer_dtype(values) in ("string", "empty")


def _nullable(values: Any) -> Any:
    """The column in a dtype that holds nulls without turning into floats or objects."""
    is_strict = isinstance(values.dtype, np.dtype) and values.dtype.kind in "biu"
    return _series(pd.array(values.to_numpy()), values.index) if is_strict else values


def merge(left: Any, right: Any, plan: JoinPlan) -> Any:
    """A join of pandas frames or Dask frames, which on their own would match a null key with a null key."""
    keys, text = plan.keys, dict.fromkeys(plan.keys, _NULLABLE[str])
    right = right.rename(
        columns={
            label: plan.right[str(label)]
            for label in right.columns
            if plan.right.get(str(label), str(label)) != str(label)
        }
    )
    left, right = left.astype(text), right.astype(text)
    if plan.how == "anti":
        marked = left.merge(
            right.dropna(subset=keys)[keys].drop_duplicates(), how="left", on=keys, indicator=keys[0] + " side"
        )
        return marked[marked[keys[0] + " side"] == "left_only"].drop(columns=[*keys, keys[0] + " side"])
    if plan.how != "inner":
        right = _with_room_for_nulls(right)
    if plan.how != "full":
        return left.merge(right.dropna(subset=keys), how=plan.how, on=keys).drop(columns=keys)
    # No key is empty, so an empty one keeps a row and matches nothing.
    return (
        _with_room_for_nulls(left).merge(right.fillna(dict.fromkeys(keys, "")), how="outer", on=keys).drop(columns=keys)
    )


def unmatch_repeats(frame: Any, keys: list[str]) -> Any:
    """Null the keys that an earlier row has too."""
    return frame.assign(**{keys[0]: frame[keys[0]].mask(frame.duplicated(keys).to_numpy())})


def _with_room_for_nulls(frame: Any) -> Any:
    """Otherwise whole numbers would turn into floats, and large ones be rounded."""
    strict = {
        label: dtype for label, dtype in frame.dtypes.items() if isinstance(dtype, np.dtype) and dtype.kind in "biu"
    }
    return frame.astype({label: pd.array(np.empty(0, dtype)).dtype for label, dtype in strict.items()})


class Pandas(Library):
    def names(self, table: Any) -> list[str]:
        return list(map(str, table.columns))

    def column(self, table: Any, position: int) -> Any:
        return table.iloc[:, position]

    def build(self, table: Any, parts: list[Part]) -> Any:
        # By position, since labels and the index may repeat.
        result = table.copy(deep=False)
        if len(kept := [part.source for part in parts if part.source is not None]) < table.shape[1]:
            result = result.iloc[:, kept].copy(deep=False)
        for position, (name, source, values) in enumerate(parts):
            if source is None:
                result.insert(position, name, _series(values.array, result.index), allow_duplicates=True)
            elif values is not None:
                result.isetitem(position, _series(values.array, result.index))
        return result

    def head(self, table: Any, count: int) -> Any:
        return table.iloc[:count]

    def kind(self, values: Any) -> Kind:
        dtype = values.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            return "text" if _is_text(dtype.categories) else "other"
        if isinstance(dtype, pd.ArrowDtype):
            return _arrow_library().kind(self.arrow(values))
        kinds: dict[str, Kind] = {"b": "bool", "i": "int", "u": "int", "f": "float"}
        return (
            "text"
            if isinstance(dtype, pd.StringDtype)
            else "objects"
            if dtype == np.dtype(object)
            else kinds.get(dtype.kind, "other")
        )

    def holds_text(self, table: Any, source: int | None, values: Any | None) -> bool:
        values = self.column(table, source or 0) if values is None else values
        return self.kind(values) == "text" or (self.kind(values) == "objects" and _is_text(values))

    def items(self, values: Any, positions: Sequence[int]) -> list[Any]:
        picked = values if len(positions) == len(values) else values.iloc[list(positions)]
        if isinstance(values.dtype, pd.ArrowDtype):
            return list(picked.array.__arrow_array__().to_pylist())
        return list(picked.astype(object).tolist())

    def take(self, values: Any, positions: Any) -> Any:
        return values.iloc[positions].reset_index(drop=True)

    def arrow(self, values: Any) -> Any | None:
        taken = columns.adapter_for(pd.Series).take(values.cat.codes if values.dtype == "category" else values)
        return taken.data if isinstance(taken, columns.ArrowColumn) else None

    def choose(self, chosen: rows.Rows, values: Any, others: Any | None) -> Any:
        if isinstance(values.dtype, pd.ArrowDtype) and (others is None or isinstance(others.dtype, pd.ArrowDtype)):
            result = _arrow_library().choose(chosen, self.arrow(values), None if others is None else self.arrow(others))
            return _series(pd.arrays.ArrowExtensionArray(result), values.index)
        mask = np.frombuffer(rows.flags(chosen, len(values)), bool)
        if others is None:
            return _nullable(values).where(mask, None)
        if values.dtype == "category" and others.dtype == "category":
            both = values.cat.categories.append(others.cat.categories).unique()
            values, others = values.cat.set_categories(both), others.cat.set_categories(both)
        elif values.dtype != others.dtype:
            dtype = object if np.dtype(object) in (values.dtype, others.dtype) else _NULLABLE[str]
            values, others = values.astype(dtype), others.astype(dtype)
        return values.where(mask, _series(others.array, values.index))

    def constant(self, value: Any, table: Any, like: Any | None) -> Any:
        dtype = _NULLABLE.get(type(value), object) if like is None else like.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            dtype = pd.CategoricalDtype(dtype.categories.append(pd.Index([value])).unique(), dtype.ordered)
        try:
            one = pd.Series([value], dtype=dtype)
        except (TypeError, OverflowError) as error:
            raise ValueError from error
        return _series(one.array.repeat(len(table)), table.index)

    def text_column(self, texts: list[str], table: Any) -> Any:
        return pd.Series(texts, table.index, _NULLABLE[str])

    def single(self, name: str, values: Any) -> Any:
        return values.to_frame(name)

    def holds_structs(self, lists: Any) -> bool:
        return _arrow_library().holds_structs(self.arrow(lists))

    def flatten(self, lists: Any) -> Flat:
        flat = _arrow_library().flatten(self.arrow(lists))
        return flat._replace(items=_series(pd.arrays.ArrowExtensionArray(flat.items), None))

    def regroup(self, items: Any, like: Any) -> Any:
        lists = _arrow_library().regroup(items.array.__arrow_array__(), self.arrow(like))
        return _series(pd.arrays.ArrowExtensionArray(lists), like.index)

    def open(self, values: Any) -> Any:
        return _arrow_library().open(self.arrow(values)).to_pandas(types_mapper=pd.ArrowDtype).set_axis(values.index)

    def close(self, fields: Any, like: Any | None, written: rows.Rows) -> Any:
        import pyarrow as pa

        table = pa.Table.from_pandas(fields, preserve_index=False)
        struct = _arrow_library().close(table, None if like is None else self.arrow(like), written)
        return _series(pd.arrays.ArrowExtensionArray(struct), fields.index)

    def join(self, left: Any, right: Any, plan: JoinPlan) -> Any:
        order = [f"{plan.keys[0]} {side}" for side in ("left", "right")]
        left, right = (
            side.assign(**{name: np.arange(len(side))}) for side, name in zip((left, right), order, strict=True)
        )
        joined = merge(left, unmatch_repeats(right, plan.keys) if plan.first_only else right, plan)
        order = [name for name in order if name in joined]
        return joined.sort_values(order, ignore_index=True).drop(columns=order)

    def objects(self, cells: list[Any], like: Any) -> Any:
        return _series(objects(cells), like.index)


LIBRARY = Pandas()
