"""A column's values, whichever format they came from: a list, `ArrowData` of text, or a pyarrow column."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from textcleanse._native import ArrowData
from textcleanse.formats.json.values import Number, text


def items(values: Any) -> list[Any]:
    if isinstance(values, list):
        return values
    if isinstance(values, ArrowData):
        return values.to_list()
    from textcleanse.libraries.arrow_types import exact_items, one_array

    return exact_items(one_array(values))


def is_text(values: Any) -> bool:
    """Whether it is text in Arrow memory."""
    return isinstance(values, ArrowData) or str(getattr(values, "type", "")) in (
        "string",
        "large_string",
        "string_view",
    )


def as_text(values: Any) -> ArrowData:
    if is_text(values):
        return ArrowData(values)
    listed = items(values)
    try:
        return ArrowData.from_list(listed)
    except (TypeError, UnicodeEncodeError):
        return ArrowData.from_list(list(map(text, listed)))


def take(values: Any, positions: list[int]) -> Any:
    if isinstance(values, list):
        return list(map(values.__getitem__, positions))
    if isinstance(values, ArrowData):
        return ArrowData.from_list(values.items(positions))
    from textcleanse.libraries.pyarrow import TABLES

    return TABLES.take(values, positions)


def exact_number(value: Any) -> Any:
    """A JSON number as an int or a float, if that loses nothing."""
    if not isinstance(value, Number):
        return value
    if value.lstrip("-").isdigit():
        return int(value) if len(value) < 19 else value
    return float(value) if Decimal(repr(float(value))) == Decimal(value) else value


def distinct_names(names: Sequence[str]) -> list[str]:
    """A column without a name is `column_N`, and a repeated name gets `_2`, `_3` and so on."""
    taken, last_number, distinct = set(names), dict[str, int](), []
    for position, given in enumerate(names, 1):
        name = stem = given if given.strip() else f"column_{position}"
        if stem in last_number or (stem != given and stem in taken):
            while name in taken:
                last_number[stem] = last_number.get(stem, 1) + 1
                name = f"{stem}_{last_number[stem]}"
        last_number.setdefault(stem, 1)
        taken.add(name)
        distinct.append(name)
    return distinct
