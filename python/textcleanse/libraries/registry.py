"""Says what an object is. A library is known by the classes of its objects, so none is imported for the purpose.

To add a library, write one file here that has `ADAPTERS`, and name it in `_FILES`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import TypeVar, cast

Interface = TypeVar("Interface")

# The package that a class is from, and the file here that has its adapter.
_FILES = {
    "numpy": "numpy",
    "pandas": "pandas",
    "polars": "polars",
    "pyarrow": "pyarrow",
    "dask.dataframe": "dask",
    "duckdb": "duckdb",
    "pyspark.sql": "spark",
}


def adapter(value: object, interface: Callable[..., Interface]) -> Interface | None:
    """The adapter for `value`, if it has one with this `interface` of `base`."""
    kind: type = type(value)
    found = adapter_of_class(kind)
    return cast("Interface", found) if isinstance(found, cast("type", interface)) else None


@lru_cache(maxsize=256)
def adapter_of_class(kind: type) -> object | None:
    for ancestor in kind.__mro__:
        # A package may keep its compiled classes in one of its own, as `duckdb` does in `_duckdb`.
        module = ancestor.__module__.lstrip("_")
        for package, file in _FILES.items():
            if f"{module}.".startswith(f"{package}."):
                adapters: dict[type, object] = import_module(f"textcleanse.libraries.{file}").ADAPTERS
                if ancestor in adapters:
                    return adapters[ancestor]
    return None
