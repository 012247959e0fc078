"""pandas: Series, indexes, categoricals and DataFrames. Only the columns that it holds in Arrow need pyarrow."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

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
    Listable,
    Nesting,
    NewColumn,
    Part,
)
from textcleanse.libraries.builtin import cleanse_list
from textcleanse.libraries.categories import merge_categories
from textcleanse.libraries.numpy import objects, to_list
from textcleanse.libraries.spelling import is_null
from textcleanse.reasons import Failures
from textcleanse.rows import Rows

# A Series, an Index or a Categorical.
Values = Any
# A frame of pandas or of Dask.
Frame = Any

_OBJECT = np.dtype(object)
_TEXT = pd.StringDtype(na_value=np.nan)
_NULLABLE = {bool: "boolean", int: "Int64", float: "Float64", str: _TEXT}
_KINDS: dict[str, Kind] = {"b": "bool", "i": "int", "u": "int", "f": "float"}


def _arrow_tables() -> Nesting:
    from textcleanse.libraries.pyarrow import TABLES

    return TABLES


def _series(array: Any, index: pd.Index | None) -> pd.Series:
    return pd.Series(array, index=index, dtype=array.dtype, copy=False)


def _arrow_series(data: ArrowColumn, index: pd.Index | None) -> pd.Series:
    return _series(pd.arrays.ArrowExtensionArray(data), index)


def _is_all_text(values: Values) -> bool:
    return pd.api.types.infer_dtype(values) in ("string", "empty")


def _is_never_null(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biu"


def _items(values: Values) -> list[Any]:
    if isinstance(values.dtype, np.dtype):
        return to_list(np.asarray(values))
    if values.dtype.kind == "f":
        return to_list(values.to_numpy(values.dtype.type, na_value=np.nan))
    return list(values.to_numpy(object, na_value=None).tolist())


def _in_arrow(values: Values) -> ArrowColumn | None:
    """A column that is held in Arrow, or one of numbers or times if pyarrow is at hand."""
    if isinstance(values, pd.MultiIndex):
        return None
    if isinstance(values.array, pd.arrays.ArrowExtensionArray):
        return values.array.__arrow_array__()  # type: ignore[no-any-return]
    pyarrow = sys.modules.get("pyarrow")
    dtype = values.dtype
    if not pyarrow or dtype.kind not in "biufmM" or isinstance(dtype, pd.SparseDtype):
        return None
    if isinstance(dtype, np.dtype) and not dtype.isnative:
        values = values.astype(dtype.newbyteorder("="))
    return pyarrow.array(values, from_pandas=True)  # type: ignore[no-any-return]


def _cleanse_as_dictionary(values: pd.Categorical, pipeline: Cleanser) -> tuple[pd.Categorical, Failures]:
    """For categories that are text in Arrow memory."""
    import pyarrow as pa

    from textcleanse.libraries.arrow_types import whole
    from textcleanse.libraries.pyarrow import chunked

    texts = whole(values.categories.array.__arrow_array__())
    data, failures = pipeline._cleanse_arrow(pa.DictionaryArray.from_arrays(values.codes, texts, mask=values.isna()))
    coded = chunked(data).chunk(0)
    categories = pd.Index(values.categories.dtype.__from_arrow__(coded.dictionary))
    codes = coded.indices.fill_null(-1).to_numpy().copy()
    return pd.Categorical.from_codes(codes, categories, ordered=values.ordered, validate=False), failures


def _cleanse_categorical(values: pd.Categorical, pipeline: Cleanser) -> tuple[pd.Categorical, Failures]:
    """Each category is cleansed once, and those that become equal merge."""
    is_in_arrow = isinstance(values.categories.array, pd.arrays.ArrowStringArray) and len(values.categories) > 0
    # What a null becomes must be a category even where there is none, or Dask's partitions would differ.
    if is_in_arrow and cleanse_list([None], pipeline)[0] == [None]:
        return _cleanse_as_dictionary(values, pipeline)
    codes = values.codes
    try:
        # The code of a null is -1, which picks the last item.
        results, failed = cleanse_list([*_items(values.categories), None], pipeline)
    except CleanseError as error:
        raise CleanseError(error.reason, row=int(np.argmax(codes == error.row))) from None
    reasons = dict(failed)
    failed_rows = np.flatnonzero(np.isin(codes, list(reasons))).tolist() if reasons else []

    new_codes, distinct = pd.factorize(objects(results))
    narrow_codes = new_codes.astype(np.min_scalar_type(-len(distinct) - 1))
    dtype = values.categories.dtype if pd.api.types.is_string_dtype(values.categories.dtype) else None
    categories = pd.Index(distinct, dtype=dtype, tupleize_cols=False)
    result = pd.Categorical.from_codes(narrow_codes.take(codes), categories, ordered=values.ordered, validate=False)
    return result, [(row, reasons[codes[row]]) for row in failed_rows]


def _cleanse_to_array(values: Values, pipeline: Cleanser) -> tuple[Any, Failures]:
    """The results have the dtype of `values` or, if that cannot hold text, pandas' own text dtype."""
    given = values.dtype
    if isinstance(given, pd.CategoricalDtype):
        return _cleanse_categorical(getattr(values, "array", values), pipeline)
    text_dtype = given if isinstance(given, pd.StringDtype) else _TEXT
    column = _in_arrow(values)
    if column is None:
        results, failures = cleanse_list(_items(values), pipeline)
        array = objects(results)
        return array if given == _OBJECT else pd.array(array, dtype=text_dtype, copy=False), failures

    from textcleanse.libraries.pyarrow import chunked

    data, failures = pipeline._cleanse_arrow(column)
    if isinstance(given, pd.ArrowDtype):
        return pd.arrays.ArrowExtensionArray(chunked(data)), failures
    return text_dtype.__from_arrow__(chunked(data)), failures


def _new_series(column: NewColumn, index: pd.Index | None = None) -> pd.Series:
    return pd.Series(column.values, index, {"text": _TEXT, "int": "int64", "float": "float64"}[column.kind])


class Columns(Column, Listable):
    def to_list(self, values: Values) -> list[Any]:
        return _items(pd.Series(values) if isinstance(values, pd.Categorical) else values)

    def new_table(self, columns: Sequence[NewColumn]) -> pd.DataFrame:
        return pd.DataFrame({column.name: _new_series(column) for column in columns})

    def cleanse(self, values: Values, pipeline: Cleanser) -> tuple[Values, Failures]:
        array, failures = _cleanse_to_array(values, pipeline)
        if isinstance(values, pd.Categorical):
            return array, failures
        if isinstance(values, pd.Index):
            return pd.Index(array, dtype=array.dtype, name=values.name, copy=False, tupleize_cols=False), failures
        return pd.Series(array, index=values.index, dtype=array.dtype, name=values.name, copy=False), failures


def _in_one_dtype(values: pd.Series, others: pd.Series) -> tuple[pd.Series, pd.Series]:
    if values.dtype == "category" and others.dtype == "category":

        def pairs() -> set[tuple[str, str]]:
            return set(zip(values, others, strict=True)) if values.cat.ordered else set()

        merged = merge_categories(list(values.cat.categories), list(others.cat.categories), pairs)
        both = pd.CategoricalDtype(pd.Index(merged, tupleize_cols=False), values.cat.ordered)
        return values.astype(both), others.astype(both)
    if values.dtype == others.dtype:
        return values, others
    dtype = _OBJECT if _OBJECT in (values.dtype, others.dtype) else _TEXT
    return values.astype(dtype), others.astype(dtype)


class DataFrames(Nesting, HoldsObjects, Joinable):
    """Structs and lists are in columns of `ArrowDtype`, which are handed to pyarrow's adapter."""

    makes_structs = False

    def names(self, table: pd.DataFrame) -> list[str]:
        return list(map(str, table.columns))

    def column(self, table: pd.DataFrame, position: int) -> pd.Series:
        return table.iloc[:, position]

    def slice(self, table: pd.DataFrame, start: int, stop: int) -> pd.DataFrame:
        return table.iloc[start:stop]

    def kind(self, values: pd.Series) -> Kind:
        dtype = values.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            return "text" if _is_all_text(dtype.categories) else "other"
        if isinstance(dtype, pd.ArrowDtype):
            return _arrow_tables().kind(_in_arrow(values))
        if isinstance(dtype, pd.StringDtype):
            return "text"
        return "objects" if dtype == _OBJECT else _KINDS.get(dtype.kind, "other")

    def holds_text(self, values: pd.Series) -> bool:
        """Any column of objects may, so that the columns that come out do not depend on the rows."""
        return self.kind(values) in ("text", "objects")

    def rows_without_text(self, values: pd.Series) -> Rows:
        if values.dtype != _OBJECT or _is_all_text(values):
            return 0
        items = values.tolist()
        texts = rows.where(map(isinstance, items, repeat(str)))
        # Among dates or numbers a null is no missing text.
        nulls = rows.where(map(is_null, items)) if texts else 0
        return rows.first(len(items)) & ~(texts | nulls)

    def items(self, values: pd.Series, positions: Sequence[int]) -> list[Any]:
        picked = values if len(positions) == len(values) else values.iloc[list(positions)]
        if isinstance(values.dtype, pd.ArrowDtype):
            return list(picked.array.__arrow_array__().to_pylist())
        return list(picked.astype(object).tolist())

    def arrow(self, values: pd.Series) -> ArrowColumn | None:
        pyarrow = sys.modules.get("pyarrow")
        if pyarrow and values.dtype == "category" and self.kind(values) == "text":
            return pyarrow.array(values)  # type: ignore[no-any-return]
        return _in_arrow(values)

    def cleanse(self, values: pd.Series, pipeline: Cleanser) -> tuple[pd.Series, Failures]:
        return _COLUMNS.cleanse(values, pipeline)

    def choose(self, chosen: Rows, values: pd.Series, others: pd.Series | None) -> pd.Series:
        if isinstance(values.dtype, pd.ArrowDtype) and (others is None or isinstance(others.dtype, pd.ArrowDtype)):
            rest = None if others is None else _in_arrow(others)
            return _arrow_series(_arrow_tables().choose(chosen, _in_arrow(values), rest), values.index)
        is_chosen = np.frombuffer(rows.flags(chosen, len(values)), bool)
        if others is not None:
            values, others = _in_one_dtype(values, others)
            return values.where(is_chosen, _series(others.array, values.index))
        if _is_never_null(values.dtype):
            # Otherwise the column would turn into floats or objects.
            values = _series(pd.array(values.to_numpy()), values.index)
        return values.where(is_chosen, None)

    def constant(self, value: object, table: pd.DataFrame, like: pd.Series | None) -> pd.Series:
        dtype = _NULLABLE.get(type(value), object) if like is None else like.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            dtype = pd.CategoricalDtype(dtype.categories.append(pd.Index([value])).unique(), dtype.ordered)
        try:
            one = pd.Series([value], dtype=dtype)
        except (TypeError, OverflowError) as error:
            raise ValueError from error
        return _series(one.array.repeat(len(table)), table.index)

    def build(self, table: pd.DataFrame, parts: list[Part]) -> pd.DataFrame:
        # By position, since labels and the index may repeat.
        kept = [part.source for part in parts if part.source is not None]
        result = (table if len(kept) == table.shape[1] else table.iloc[:, kept]).copy(deep=False)
        may_repeat = result.flags.allows_duplicate_labels
        for position, (name, source, values) in enumerate(parts):
            if source is None:
                result.insert(position, name, _series(values.array, result.index), allow_duplicates=may_repeat)
            elif values is not None:
                result.isetitem(position, _series(values.array, result.index))
        names = [part.name for part in parts]
        if self.names(result) != names:
            # A label that stays need not be text.
            result.columns = [
                label if str(label) == name else name for label, name in zip(result.columns, names, strict=True)
            ]
        return result

    def new_column(self, column: NewColumn, table: pd.DataFrame) -> pd.Series:
        return _new_series(column, table.index)

    def objects(self, cells: list[Any], like: pd.Series) -> pd.Series:
        return _series(objects(cells), like.index)

    def take(self, values: pd.Series, positions: Sequence[int]) -> pd.Series:
        return values.iloc[positions].reset_index(drop=True)

    def single(self, name: str, values: pd.Series) -> pd.DataFrame:
        return values.to_frame(name)

    def open(self, structs: pd.Series) -> pd.DataFrame:
        fields = _arrow_tables().open(_in_arrow(structs))
        return fields.to_pandas(types_mapper=pd.ArrowDtype).set_axis(structs.index)

    def close(self, fields: pd.DataFrame, like: pd.Series | None, written: Rows) -> pd.Series:
        import pyarrow as pa

        table = pa.Table.from_pandas(fields, preserve_index=False)
        structs = _arrow_tables().close(table, None if like is None else _in_arrow(like), written)
        return _arrow_series(structs, fields.index)

    def holds_structs(self, lists: pd.Series) -> bool:
        return _arrow_tables().holds_structs(_in_arrow(lists))

    def flatten(self, lists: pd.Series) -> Flat:
        flat = _arrow_tables().flatten(_in_arrow(lists))
        return flat._replace(items=_arrow_series(flat.items, None))

    def regroup(self, items: pd.Series, like: pd.Series) -> pd.Series:
        return _arrow_series(_arrow_tables().regroup(items.array.__arrow_array__(), _in_arrow(like)), like.index)

    def join(self, left: pd.DataFrame, right: pd.DataFrame, plan: JoinPlan) -> pd.DataFrame:
        left_row = f"{plan.keys[0]} left"
        right_row = f"{plan.keys[0]} right"
        left = left.assign(**{left_row: np.arange(len(left))})
        right = right.assign(**{right_row: np.arange(len(right))})
        joined = merge(left, unmatch_repeats(right, plan.keys) if plan.first_only else right, plan)
        order = [left_row] if plan.how == "anti" else [left_row, right_row]
        return joined.sort_values(order, ignore_index=True).drop(columns=order)


def merge(left: Frame, right: Frame, plan: JoinPlan) -> Frame:
    """A join of pandas frames or Dask frames, which on their own would match a null key with a null key."""
    keys = plan.keys
    renamed = {name: new for name, new in plan.right.items() if name != new}
    # A label need not be text.
    right = right.rename(columns={label: renamed[str(label)] for label in right.columns if str(label) in renamed})
    left = left.astype(dict.fromkeys(keys, _TEXT))
    right = right.astype(dict.fromkeys(keys, _TEXT))
    if plan.how == "anti":
        side = f"{keys[0]} side"
        marked = left.merge(right.dropna(subset=keys)[keys].drop_duplicates(), how="left", on=keys, indicator=side)
        return marked[marked[side] == "left_only"].drop(columns=[*keys, side])
    if plan.how != "inner":
        right = _with_room_for_nulls(right)
    if plan.how != "full":
        return left.merge(right.dropna(subset=keys), how=plan.how, on=keys).drop(columns=keys)
    # No key is empty, so an empty one keeps a row and matches nothing.
    right = right.fillna(dict.fromkeys(keys, ""))
    return _with_room_for_nulls(left).merge(right, how="outer", on=keys).drop(columns=keys)


def unmatch_repeats(frame: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Null the keys that an earlier row has too."""
    return frame.assign(**{keys[0]: frame[keys[0]].mask(frame.duplicated(keys).to_numpy())})


def _with_room_for_nulls(frame: Frame) -> Frame:
    """Otherwise whole numbers would turn into floats, and large ones be rounded."""
    strict = {label: dtype for label, dtype in frame.dtypes.items() if _is_never_null(dtype)}
    return frame.astype({label: pd.array(np.empty(0, dtype)).dtype for label, dtype in strict.items()})


_COLUMNS = Columns()
ADAPTERS = {pd.Series: _COLUMNS, pd.Index: _COLUMNS, pd.Categorical: _COLUMNS, pd.DataFrame: DataFrames()}
