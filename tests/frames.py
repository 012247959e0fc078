"""The table libraries: how to build a table from a pyarrow one, and read it back as records."""

import pandas as pd
import polars as pl
import pyarrow as pa

TABLES = {
    "pyarrow": lambda table: table,
    "pyarrow_batch": lambda table: pa.RecordBatch.from_pylist(table.to_pylist(), table.schema),
    "polars": pl.DataFrame,
    "pandas": lambda table: table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get),
    "pandas_object": lambda table: pd.DataFrame(table.to_pydict(), dtype=object),
    "pandas_arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}


def records(table):
    if isinstance(table, pd.DataFrame):
        plain = {name: [_plain(value) for value in table[name].astype(object)] for name in table}
        return [dict(zip(plain, row, strict=True)) for row in zip(*plain.values(), strict=True)]
    return table.to_dicts() if isinstance(table, pl.DataFrame) else table.to_pylist()


def _plain(value):
    if hasattr(value, "tolist"):
        return value.tolist()
    return None if value is pd.NA or value != value else value


def without_nulls(value):
    """In a table an absent field is a null."""
    if isinstance(value, list):
        return list(map(without_nulls, value))
    if not isinstance(value, dict):
        return value
    return {key: kept for key, item in value.items() if (kept := without_nulls(item)) not in (None, {})}
