"""What a cell can hold."""

from __future__ import annotations

import datetime as dt
from typing import Any

from textcleanse._native import ArrowData, overlong_rows
from textcleanse.formats.base import RowFaults
from textcleanse.formats.convert.values import exact_number
from textcleanse.formats.json.values import text

# A spreadsheet keeps 15 digits.
_LARGEST_NUMBER = 1e15
_FIRST_YEAR = 1900


def for_cell(value: Any) -> Any:
    """A value as it is, if a cell holds it so, or else as text."""
    if type(value) is str and value.isascii():
        return value
    value = exact_number(value)
    is_number = type(value) in (int, float) and abs(value) < _LARGEST_NUMBER
    is_time = isinstance(value, dt.date | dt.time) and getattr(value, "tzinfo", None) is None
    if is_number or isinstance(value, bool) or (is_time and getattr(value, "year", _FIRST_YEAR) >= _FIRST_YEAR):
        return value
    return text(value)


def check_lengths(name: str, values: ArrowData | list[Any], faults: RowFaults) -> None:
    if isinstance(values, list):
        values = ArrowData.from_list([value if isinstance(value, str) else None for value in values])
    overlong = overlong_rows(values)
    for row, value in zip(overlong, values.items(overlong) if overlong else [], strict=True):
        # A spreadsheet counts as UTF-16 does.
        length = len((value or "").encode("utf-16-le")) // 2
        faults.add([row], f"the value is longer than the 32,767 characters that a cell holds: it has {length:,}", name)
