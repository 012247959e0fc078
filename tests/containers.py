"""Every container that a pipeline takes: how to build it from a list, and how to read it back."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa


class Stream:
    """A producer that is no library's class."""

    def __init__(self, values):
        self.__arrow_c_stream__ = pa.chunked_array([values], pa.string()).__arrow_c_stream__

    def __arrow_c_stream__(self, requested_schema=None): ...


def _sliced(kind):
    return lambda values: pa.array(["left out", None, "x" * 20, *values, "too"], kind).slice(3, len(values))


def _chunked(kind):
    return lambda values: pa.chunked_array([values[:1], [], values[1:]], kind)


def _series(dtype):
    return lambda values: pd.Series(values, dtype=dtype, index=range(5, 5 + len(values)), name="v")


CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "numpy_object": lambda values: np.array(values, dtype=object),
    "numpy_string": lambda values: np.array(values, dtype=np.dtypes.StringDType(na_object=None)),
    "string": lambda values: pa.array(values, pa.string()),
    "large_string": lambda values: pa.array(values, pa.large_string()),
    "string_view": lambda values: pa.array(values, pa.string_view()),
    "dictionary": lambda values: pa.array(values, pa.string()).dictionary_encode(),
    "sliced_string": _sliced(pa.string()),
    "sliced_view": _sliced(pa.string_view()),
    "chunked_string": _chunked(pa.string()),
    "chunked_view": _chunked(pa.string_view()),
    "pandas_str": _series("str"),
    "pandas_object": _series(object),
    "pandas_python": _series("string[python]"),
    "pandas_pyarrow": _series("string[pyarrow]"),
    "pandas_arrow": _series(pd.ArrowDtype(pa.string())),
    "pandas_category": lambda values: _series("str")(values).astype("category"),
    "pandas_index": lambda values: pd.Index(values, dtype="str", name="v"),
    "polars": lambda values: pl.Series("v", values, pl.String),
    "polars_categorical": lambda values: pl.Series("v", values, pl.Categorical),
    "polars_enum": lambda values: pl.Series("v", values, pl.Enum(sorted({v for v in values if v is not None}))),
    "producer": Stream,
}


def read(container):
    """Its values as a list, with None for each null. Arrow results are checked in full on the way."""
    if isinstance(container, pd.Series | pd.Index):
        return [None if value is pd.NA or value != value else value for value in container.tolist()]
    if isinstance(container, list | tuple | np.ndarray):
        return list(container)
    if isinstance(container, pl.Series):
        return container.to_list()
    array = container if isinstance(container, pa.Array) else pa.chunked_array(container)
    array.validate(full=True)
    return array.to_pylist()
