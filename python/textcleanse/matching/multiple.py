"""What a left row gets when several right rows match it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Literal, NamedTuple

from textcleanse.errors import CleanseError, brief
from textcleanse.matching.keys import Key, KeyColumns
from textcleanse.ops.options import Choice

Multiple = Literal["all", "one", "error"]
MULTIPLE = Choice("all", "one", "error", default=None)

# The left side is read only if the right one has duplicates.
_Unread = Callable[[], KeyColumns]

_SHOWN = 3
_ADVICE = "say what it gets with multiple='all' or 'one' (--multiple), or remove the duplicates"


class Choices(NamedTuple):
    """What a join needs so that no left row gets more than one right row."""

    # A further key for the right spellings that are not the first of their key. All others get `FIRST`.
    spellings: dict[Key, str]
    # Whether some right rows are equal as typed.
    has_repeats: bool


FIRST = "0"


def check_spellings(left: _Unread, right: KeyColumns) -> None:
    """Refuse a join in which cleansing alone would multiply a left row."""
    shared = _shared_keys(right)
    if met := _met(left, shared):
        key, value = next(iter(met.items()))
        raise CleanseError(
            f"the left value {_listed([value])} matches different right values: {_listed(shared[key])}"
            f"{_more(met)}; {_ADVICE}"
        )


def check_single(left: _Unread, right: KeyColumns) -> None:
    """Refuse a join in which a left row would get several right rows."""
    if len(right.by_key) == right.size:
        return
    later = sorted(set(range(right.size)).difference(right.by_key.firsts))
    repeated = {key for key in right.keys(later) if None not in key}
    if met := _met(left, repeated):
        key, value = next(iter(met.items()))
        rows = [row for row, found in enumerate(right.keys(range(right.size))) if found == key]
        raise CleanseError(
            f"the left value {_listed([value])} matches {len(rows):,} right rows: {_listed(right.typed(rows))}"
            f"{_more(met)}; {_ADVICE}"
        )


def choose(right: KeyColumns) -> Choices:
    spellings = {
        spelling: str(number)
        for spellings in _shared_keys(right).values()
        for number, spelling in enumerate(spellings[1:], 1)
    }
    return Choices(spellings, has_repeats=len(right.by_key) < right.size)


def _shared_keys(right: KeyColumns) -> dict[Key, list[Key]]:
    """The keys that have several spellings, with those in the order of their first rows."""
    if len(right.by_key) == right.size or len(right.by_key) == len(right.by_spelling):
        return {}
    rows = right.by_spelling.firsts
    spellings: dict[Key, dict[Key, None]] = defaultdict(dict)
    for key, spelling in zip(right.keys(rows), right.typed(rows), strict=True):
        spellings[key][spelling] = None
    return {key: list(found) for key, found in spellings.items() if len(found) > 1 and None not in key}


def _met(read_left: _Unread, keys: Collection[Key]) -> dict[Key, Key]:
    """Those of `keys` that a left row has, each with such a row's value."""
    if not keys:
        return {}
    left = read_left()
    rows = left.by_key.firsts
    found = {key: row for key, row in zip(left.keys(rows), rows, strict=True) if key in keys}
    return dict(zip(found, left.typed(list(found.values())), strict=True))


def _listed(values: Iterable[Key]) -> str:
    distinct = list(dict.fromkeys(values))
    shown = ", ".join(brief(value[0] if len(value) == 1 else value) for value in distinct[:_SHOWN])
    return f"{shown} and {len(distinct) - _SHOWN:,} more" if len(distinct) > _SHOWN else shown


def _more(met: Collection[Key]) -> str:
    return f" ({len(met):,} keys are like this)" if len(met) > 1 else ""
