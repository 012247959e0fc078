"""The exceptions, and the wording that they share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

MAX_VALUE_BYTES = 256 << 20

# Why a value could not be cleansed: a key of `_REASONS`, or a result's length and the `max_length` that it is past.
Reason = str | tuple[int, int]

_REASONS = {
    "no_id": "the value holds no ID of the format",
    "too_large": f"the value is, or grows to be, larger than the limit of {MAX_VALUE_BYTES >> 20} MiB",
    "not_utf8": "the value is not valid UTF-8",
    "bytes": "bytes are not text; decode them first",
    "mapping": "a mapping is not text; name a field inside it",
    "object": "this kind of value has no spelling as text; convert it first",
    "too_deep": "the value is nested more than 200 deep",
}


class Error(ValueError):
    """The base of this package's errors."""


class ConfigError(Error):
    """A mistake in a pipeline, a recipe or a call."""


class CleanseError(Error):
    """Data that cannot be cleansed. `field`, `row` (from 0) and `rule` say where, as far as they are known."""

    def __init__(
        self,
        reason: str,
        field: str | None = None,
        row: int | None = None,
        rule: str | None = None,
        place: str | None = None,
    ) -> None:
        super().__init__(reason, field, row, rule, place)
        self.reason, self.field, self.row, self.rule, self.place = reason, field, row, rule, place

    def moved(self, first_row: int | None) -> CleanseError:
        """The error of a batch that starts at `first_row`; with None, of one whose position is unknown."""
        row = None if self.row is None or first_row is None else first_row + self.row
        return type(self)(self.reason, self.field, row, self.rule, self.place)

    def at(self, place: str) -> CleanseError:
        """The same error, with a file and line to name in place of the row."""
        return type(self)(self.reason, self.field, self.row, self.rule, place)

    def __str__(self) -> str:
        field = None if self.field is None else f"field {self.field!r}"
        row = None if self.row is None or self.place else f"row {self.row}"
        where = ", ".join(filter(None, (self.place, field, row, self.rule)))
        return f"{where}: {self.reason}" if where else self.reason


class MismatchError(CleanseError, ConfigError):
    """A recipe and a table do not fit, as when a column is missing. Either may be the one at fault."""


class Unbuildable(Exception):
    """An engine's report of a mistake in a step: its number, then what `Operation.problem` takes."""


def describe(reason: Reason, *, with_length: bool = True) -> str:
    if isinstance(reason, str):
        return _REASONS[reason]
    length, limit = reason
    text = f"the result is longer than the {limit:,} characters that max_length allows"
    return f"{text}: it has {length:,}" if with_length else text


def row_error(reason: Reason, row: int | None) -> CleanseError:
    return CleanseError(describe(reason), row=row)


def too_large(size: int, row: int) -> CleanseError:
    return CleanseError(f"{_REASONS['too_large']}: it came with {size:,} bytes", row=row)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of any ConfigError raised inside."""
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{place}: {error}") from None


def brief(value: object) -> str:
    """A value for a message: short, and with nothing in it that a terminal would obey."""
    import reprlib

    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = 80
    return shortener.repr(value)


def unknown(what: str, given: object, valid: Iterable[object]) -> str:
    """The message for a name that is not among the valid ones, with the nearest spelling."""
    from difflib import get_close_matches

    names = [str(name) for name in valid]
    by_lower = {name.lower(): name for name in names}
    near = get_close_matches(str(given).lower()[:200], by_lower, n=1)
    hint = f" (did you mean {brief(by_lower[near[0]])}?)" if near else ""
    listed = ", ".join(name if name.isidentifier() else brief(name) for name in names[:60])
    more = f" and {len(names) - 60} more" if len(names) > 60 else ""
    return f"unknown {what} {brief(given)}{hint}; " + (f"choose from {listed}{more}" if names else "there are none")
