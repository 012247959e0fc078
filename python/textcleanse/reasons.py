"""Why a value could not be cleansed. Both engines report these, and only here are they worded."""

from __future__ import annotations

from textcleanse.errors import CleanseError
from textcleanse.settings import MAX_DEPTH, MAX_VALUE_BYTES

# A key of `_WORDS`, or a result's length and the `max_length` that it is past.
Reason = str | tuple[int, int]
# The rows that could not be cleansed, in order.
Failures = list[tuple[int, Reason]]

_WORDS = {
    "no_id": "the value holds no ID of the format",
    "no_entry": "the value is not in the dictionary",
    "too_large": f"the value is, or grows to be, larger than the limit of {MAX_VALUE_BYTES >> 20} MiB",
    "not_utf8": "the value is not valid UTF-8",
    "bytes": "bytes are not text; decode them first",
    "mapping": "a mapping is not text; name a field inside it",
    "object": "this kind of value has no spelling as text; convert it first",
    "too_deep": f"the value is nested more than {MAX_DEPTH} deep",
}


def describe(reason: Reason) -> str:
    if isinstance(reason, str):
        return _WORDS[reason]
    length, limit = reason
    return f"the result is longer than the {limit:,} characters that max_length allows: it has {length:,}"


def row_error(reason: Reason, row: int | None) -> CleanseError:
    return CleanseError(describe(reason), row=row)


def too_large(size: int, row: int) -> CleanseError:
    return CleanseError(f"{_WORDS['too_large']}: it came with {size:,} bytes", row=row)
