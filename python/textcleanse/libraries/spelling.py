"""How values that are not text become text. The Rust engine spells Arrow columns the same way."""

from __future__ import annotations

import datetime as dt
import enum
import math
import sys
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

# What the libraries use for a missing value.
_NULL_TYPES = {"NAType", "NaTType", "MaskedConstant"}


class Unspellable(Exception):
    """Its argument is an `reasons.Reason`."""


def is_null(value: object) -> bool:
    return value is None or type(value).__name__ in _NULL_TYPES or (isinstance(value, float) and value != value)


def as_cell(value: object) -> list[Any] | tuple[Any, ...] | None:
    """The items of a list cell, or None for a single value."""
    if isinstance(value, list | tuple):
        return tuple(value) if isinstance(value, tuple) else list(value)
    numpy = sys.modules.get("numpy")
    array: Any = value
    return list(array) if numpy and isinstance(value, numpy.ndarray) and array.ndim else None


def spell(value: Any) -> str | None:
    """The text of one value, or None for a null."""
    if isinstance(value, str):
        return value
    if is_null(value):
        return None
    if isinstance(value, enum.Enum):
        return spell(value.value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return _number(Decimal(float.__repr__(value)))
    if isinstance(value, int | Decimal):
        return _number(Decimal(value))
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, dt.timedelta):
        microseconds = (value.days * 86400 + value.seconds) * 10**6 + value.microseconds
        return duration(microseconds * 1000 + getattr(value, "nanoseconds", 0))
    if isinstance(value, bytes | bytearray | memoryview):
        raise Unspellable("bytes")
    if isinstance(value, Mapping):
        raise Unspellable("mapping")
    if type(value).__module__ == "numpy" and hasattr(value, "item"):
        return _numpy_scalar(value)
    if hasattr(value, "as_py"):
        return spell(value.as_py())
    # A UUID or a path has a spelling of its own; the default one would only be an address in memory.
    if not any("__str__" in vars(cls) for cls in type(value).__mro__[:-1]):
        raise Unspellable("object")
    return str(value)


def _number(number: Decimal) -> str | None:
    if not number.is_finite():
        return None if number.is_nan() else str(math.copysign(math.inf, number))
    if abs(number.adjusted()) > 10**6:
        raise Unspellable("too_large")
    text = format(number, "f") if number else "0"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def duration(nanoseconds: int) -> str:
    return f"{'-' if nanoseconds < 0 else ''}PT{_number(Decimal(f'{abs(nanoseconds)}e-9'))}S"


def with_nanoseconds(moment: dt.datetime | dt.time, nanoseconds: int) -> str:
    """ISO 8601 for a time that has `nanoseconds` beyond its last microsecond."""
    if not nanoseconds:
        return moment.isoformat()
    whole, rest = moment.isoformat(timespec="microseconds").split(".", 1)
    return f"{whole}.{rest[:6]}{nanoseconds:03}{rest[6:]}"


def _numpy_scalar(value: Any) -> str | None:
    kind = value.dtype.kind
    if kind == "f":
        # The shortest digits at its own precision: a float32 0.1 is not 0.10000000149.
        return _number(Decimal(str(value.astype("f4") if value.itemsize < 4 else value)))
    if kind in "mM" and isinstance(value.item(), int):
        nanoseconds = int(value.astype(f"{kind}8[ns]").astype("i8"))
        return (
            duration(nanoseconds)
            if kind == "m"
            else with_nanoseconds(value.astype("M8[us]").item(), nanoseconds % 1000)
        )
    if kind == "V":
        raise Unspellable("mapping" if value.dtype.names else "bytes")
    return str(value) if kind == "c" else spell(value.item())
