"""JSON values in Python, with numbers that lose neither digits nor spelling."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from textcleanse.errors import CleanseError
from textcleanse.libraries.spelling import Unspellable, is_null, spell
from textcleanse.ops.options import whole_text
from textcleanse.reasons import describe

_quote = json.JSONEncoder(ensure_ascii=False).encode


class Number(str):
    """A number as the file spelt it."""

    __slots__ = ()


def loads_exact(text: str) -> Any:
    return json.loads(
        text, parse_float=Decimal, parse_int=lambda digits: int(digits) if len(digits) < 100 else Decimal(digits)
    )


def loads_spelt(text: str) -> Any:
    return json.loads(text, parse_float=Number, parse_int=Number, parse_constant=Number)


def dumps(value: Any) -> str:
    if isinstance(value, str):
        return value if isinstance(value, Number) else _quote(value if value.isascii() else whole_text(value))
    if is_null(value):
        return "null"
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{_quote(text(key) or '')}:{dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(dumps, value)) + "]"
    if isinstance(value, float | Decimal) and math.isfinite(value):
        return str(value)
    return text(value) or "null" if isinstance(value, int) else _quote(text(value))


def text(value: Any) -> str | None:
    """A value for a format that has only text: lists and mappings are JSON, and decimals keep their zeros."""
    if isinstance(value, Mapping | list | tuple):
        return dumps(value)
    try:
        spelt = format(value, "f") if isinstance(value, Decimal) else spell(value)
    except Unspellable as error:
        raise CleanseError(f"the output format cannot hold a value: {describe(error.args[0])}") from None
    return spelt and whole_text(spelt)


def without_bytes(value: object) -> object:
    """For a log, which must hold any value."""
    if isinstance(value, bytes):
        return f"0x{value.hex()}"
    if isinstance(value, Mapping):
        return {key: without_bytes(item) for key, item in value.items()}
    return list(map(without_bytes, value)) if isinstance(value, list | tuple) else value
