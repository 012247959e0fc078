"""The exceptions, and the wording that they share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_MOST_LISTED = 60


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
        self.reason = reason
        self.field = field
        self.row = row
        self.rule = rule
        self.place = place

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
    """A mistake for Python to word. Of a pipeline's step: its number, then what `Operation.problem` takes."""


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
    return f"unknown {what} {brief(given)}{hint}; " + (f"choose from {listed(names)}" if names else "there are none")


def listed(texts: Iterable[str], *, quoted: bool = False) -> str:
    """The first of them, for a message. Unless they are `quoted`, only those that could be misread are."""
    texts = list(texts)
    shown = ", ".join(text if text.isidentifier() and not quoted else brief(text) for text in texts[:_MOST_LISTED])
    return f"{shown} and {len(texts) - _MOST_LISTED} more" if len(texts) > _MOST_LISTED else shown or "none"


def describe_error(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    return "out of memory" if isinstance(error, MemoryError) else str(error)
