"""pandas Series, indexes and categoricals. Columns that pandas does not hold in Arrow need no pyarrow."""

from __future__ import annotations

import sys
from typing import Any, Self

import numpy as np
import pandas as pd

from textcleanse.columns import numpy as numpy_columns
from textcleanse.columns.base import ArrowColumn, Column, Engine, Failures, ListColumn
from textcleanse.errors import CleanseError


class CodedColumn(Column):
    """`data` is a pandas Categorical."""

    __slots__ = ()

    def cleanse(self, engine: Engine) -> tuple[Self, Failures]:
        categories, codes = self.data.categories, self.data.codes
        # The code of a null is -1, which picks the last item.
        items = [*_items(categories), *[None] * bool((codes < 0).any())]
        try:
            cleansed, failed = ListColumn(items).cleanse(engine)
        except CleanseError as error:
            raise CleanseError(error.reason, row=int(np.argmax(codes == error.row))) from None
        reasons = dict(failed)
        rows = np.flatnonzero(np.isin(codes, list(reasons))).tolist() if reasons else []
        dtype = categories.dtype if pd.api.types.is_string_dtype(categories.dtype) else None
        result = _recode(cleansed.data, codes, dtype, self.data.ordered)
        return type(self)(result), [(row, reasons[codes[row]]) for row in rows]


def _recode(items: list[Any], codes: Any, dtype: Any, ordered: bool) -> Any:
    """The categorical of `items[code]`, in which equal items are one category."""
    new_codes, distinct = pd.factorize(numpy_columns.objects(items))
    narrow = new_codes.astype(np.min_scalar_type(-len(distinct) - 1))
    categories = pd.Index(distinct, dtype=dtype, tupleize_cols=False)
    return pd.Categorical.from_codes(narrow.take(codes), categories, ordered=ordered, validate=False)


def _items(values: Any) -> list[Any]:
    if isinstance(values.dtype, np.dtype):
        return numpy_columns.take(np.asarray(values)).data  # type: ignore[no-any-return]
    if values.dtype.kind == "f":
        return numpy_columns.take(values.to_numpy(values.dtype.type, na_value=np.nan)).data  # type: ignore[no-any-return]
    return values.to_numpy(object, na_value=None).tolist()  # type: ignore[no-any-return]


def take(values: Any) -> Column:
    array = values if isinstance(values, pd.Categorical | pd.MultiIndex) else values.array
    if isinstance(array, pd.Categorical):
        return CodedColumn(array)
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        return ArrowColumn(array.__arrow_array__())
    if (
        (pyarrow := sys.modules.get("pyarrow"))
        and values.dtype.kind in "biufmM"
        and not isinstance(values.dtype, pd.SparseDtype)
    ):
        return ArrowColumn(pyarrow.array(values, from_pandas=True))
    return ListColumn(_items(values))


def put(column: Column, like: Any) -> Any:
    array = to_array(column, like.dtype)
    if isinstance(like, pd.Categorical):
        return array
    if isinstance(like, pd.Index):
        return pd.Index(array, dtype=array.dtype, name=like.name, copy=False, tupleize_cols=False)
    return pd.Series(array, index=like.index, dtype=array.dtype, name=like.name, copy=False)


def to_array(column: Column, given: Any) -> Any:
    """The results as an array of the dtype `given` or, if that cannot hold text, of pandas' own text dtype."""
    if isinstance(column, CodedColumn):
        return column.data
    dtype = given if isinstance(given, pd.StringDtype) else pd.StringDtype(na_value=np.nan)
    if isinstance(column, ListColumn):
        items = numpy_columns.objects(column.data)
        return items if given == np.dtype(object) else pd.array(items, dtype=dtype, copy=False)

    from textcleanse.columns.pyarrow import chunked

    data = chunked(column.data)
    return pd.arrays.ArrowExtensionArray(data) if isinstance(given, pd.ArrowDtype) else dtype.__from_arrow__(data)
