"""What `rename` and `column_names` make of some names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from textcleanse.batches.base import Batch
from textcleanse.batches.names import match_name
from textcleanse.errors import CleanseError, brief, listed
from textcleanse.recipe.rules import ColumnNames, Rename
from textcleanse.rows import Rows


class Unfit(Exception):
    """The names do not allow it. Its argument says why."""


def groups(batch: Batch, action: Rename | ColumnNames, chosen: Rows) -> Iterable[tuple[Rows, list[str]]]:
    """The rows that are renamed alike, each group with its names. Records can each have other keys."""
    names = batch.names()
    if batch.has_schema:
        return [(chosen, names)]
    if isinstance(action, Rename):
        deciding = [name for name in names if name in action.all_names]
    else:
        results = _cleansed(action, names)
        counts = Counter(results)
        deciding = [name for name, result in zip(names, results, strict=True) if counts[result] > 1]
    found: list[tuple[Rows, frozenset[str]]] = [(chosen, frozenset())]
    for field in batch.fetch(deciding):
        having = [(among & ~field.absent, lacked) for among, lacked in found]
        lacking = [(among & field.absent, lacked | {field.name}) for among, lacked in found]
        found = [(among, lacked) for among, lacked in having + lacking if among]
    return [(among, [name for name in names if name not in lacked]) for among, lacked in found]


def new_names(action: Rename | ColumnNames, names: list[str], forgiving: bool, may_lack: bool) -> dict[str, str]:
    """For the names that change. With `forgiving`, case and whitespace do not count in finding one."""
    if isinstance(action, Rename):
        renamed = _renamed(action, names, forgiving, may_lack)
    else:
        renamed = dict(zip(names, _cleansed(action, names), strict=True))
    sources: dict[str, str] = {}
    for name in names:
        result = renamed.get(name, name)
        if (other := sources.setdefault(result, name)) != name:
            raise Unfit(f"{brief(other)} and {brief(name)} would both be called {brief(result)}")
    return {old: new for old, new in renamed.items() if old != new}


def _cleansed(action: ColumnNames, names: Sequence[str]) -> list[str]:
    """A name of which nothing would be left stays."""
    try:
        results = action.pipeline(list(names))
    except CleanseError as error:
        raise CleanseError(f"the name of the column: {error.reason}", names[error.row or 0]) from None
    return [result or name for name, result in zip(names, results, strict=True)]


def _renamed(action: Rename, names: list[str], forgiving: bool, may_lack: bool) -> dict[str, str]:
    def find(wanted: Iterable[str]) -> str | None:
        free = [name for name in names if name not in renamed]
        found = (match_name(name, free) if forgiving else name if name in free else None for name in wanted)
        return next((name for name in found if name is not None), None)

    renamed: dict[str, str] = {}
    for new, olds in action.names.items():
        is_given_up = any(new in others for other, others in action.names.items() if other != new)
        old = new if new in names and not is_given_up else find([*olds, new])
        if old is None and not may_lack:
            raise Unfit(f"no column is called {' or '.join(map(brief, [*olds, new]))}; there are {listed(names)}")
        if old is not None and old != new and names.count(old) > 1:
            raise Unfit(f"{names.count(old)} columns are called {brief(old)}")
        if old is not None:
            renamed[old] = new
    return renamed
