"""Why a value could not be cleansed. Both engines report these, and only here are they worded."""

from __future__ import annotations

from textcleanse.errors import CleanseError, brief
from textcleanse.settings import MAX_DEPTH, MAX_VALUE_BYTES

# A key of `_WORDS`; a result's length and the `max_length` that it is past; or a value and what `require` asks of it.
Reason = str | tuple[int, int] | tuple[str, str]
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


def describe(reason: Reason, is_private: bool = False) -> str:
    """With `is_private`, it does not show the value, which a later step would have masked."""
    if isinstance(reason, str):
        return _WORDS[reason]
    if isinstance(reason[0], str):
        value, requirement = reason
        return f"the value must {requirement}" + ("" if is_private else f", and is {brief(value)}")
    length, limit = reason
    return f"the result is longer than the {limit:,} characters that max_length allows: it has {length:,}"


def row_error(reason: Reason, row: int | None, is_private: bool = False) -> CleanseError:
    return CleanseError(describe(reason, is_private), row=row)


def too_large(size: int, row: int) -> CleanseError:
    return CleanseError(f"{_WORDS['too_large']}: it came with {size:,} bytes", row=row)
