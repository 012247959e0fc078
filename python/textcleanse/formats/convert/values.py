"""A column's values, whichever format they came from: a list, `ArrowData` of text, `JsonCells` or a pyarrow column."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from textcleanse._native import ArrowData, spelt
from textcleanse.errors import CleanseError
from textcleanse.formats.json.cells import JsonCells
from textcleanse.formats.json.values import Number, text

# How the names of pyarrow's types begin. Decimals are not among these, since a file keeps their zeros.
_TEXT_TYPES = ("string", "large_string")
_NUMBER_TYPES = ("bool", "int8", "int16", "int32", "int64", "uint", "double")
_TIME_TYPES = ("date32", "time", "duration")


def items(values: Any) -> list[Any]:
    if isinstance(values, list):
        return values
    if isinstance(values, ArrowData):
        return values.to_list()
    if isinstance(values, JsonCells):
        return values.items(range(len(values.texts))) if values.bare else values.texts.to_list()
    from textcleanse.libraries.arrow_types import exact_items, one_array

    return exact_items(one_array(values))


def _has_type(values: Any, beginnings: tuple[str, ...]) -> bool:
    return str(getattr(values, "type", "")).startswith(beginnings)


def is_text(values: Any) -> bool:
    """Whether it is text in Arrow memory."""
    if isinstance(values, JsonCells):
        return not values.bare
    return isinstance(values, ArrowData) or _has_type(values, _TEXT_TYPES)


def _spelt_in_rust(values: Any, keeps_point: bool = False) -> ArrowData | None:
    """None where Python must do it, or has more to say about what is wrong."""
    if _has_type(values, ("dictionary<values=string", "dictionary<values=large_string")):
        values = values.cast("large_string")
    if _has_type(values, _TEXT_TYPES + _NUMBER_TYPES + _TIME_TYPES):
        with suppress(CleanseError):
            return spelt(values, keeps_point)
    return None


def as_text(values: Any) -> ArrowData:
    if isinstance(values, ArrowData):
        return values
    if isinstance(values, JsonCells):
        return values.texts
    if (texts := _spelt_in_rust(values)) is not None:
        return texts
    listed = items(values)
    try:
        return ArrowData.from_list(listed)
    except (TypeError, UnicodeEncodeError):
        return ArrowData.from_list([str(value) if type(value) is int else text(value) for value in listed])


def as_json(values: Any) -> JsonCells:
    if isinstance(values, JsonCells):
        return values
    if isinstance(values, ArrowData):
        return JsonCells(values)
    return json_in_rust(values) or JsonCells.of(items(values))


def json_in_rust(values: Any) -> JsonCells | None:
    if (texts := _spelt_in_rust(values, keeps_point=True)) is None:
        return None
    return JsonCells.all_bare(texts) if _has_type(values, _NUMBER_TYPES) else JsonCells(texts)


def take(values: Any, positions: list[int]) -> Any:
    if isinstance(values, list):
        return list(map(values.__getitem__, positions))
    if isinstance(values, ArrowData):
        return ArrowData.from_list(values.items(positions))
    if isinstance(values, JsonCells):
        return values.take(positions)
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
