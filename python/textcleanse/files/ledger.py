"""What the rules changed in one batch, from first to last: for the log of changes, and for `check`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from textcleanse import rows
from textcleanse._native import ArrowData
from textcleanse.batches.base import Batch, Field, Write
from textcleanse.batches.names import name_key
from textcleanse.formats.json.cells import JsonCells
from textcleanse.formats.json.values import dumps, without_bytes
from textcleanse.libraries.spelling import Unspellable, spell
from textcleanse.recipe.observer import Observer
from textcleanse.recipe.rules import Rule
from textcleanse.rows import Rows

# A field's values at one time.
_Snapshot = ArrowData | list[Any]


class Changed(NamedTuple):
    """One field, as `change_lines` takes it."""

    name: str
    count_of_values: int
    # For each rule, the bitmap of the rows that it was the last to change, and their JSON for `field` and `rule`.
    openings: list[tuple[bytes, str]]
    # None where it is private.
    before: JsonCells | None
    after: JsonCells


class _Track:
    """One field that a rule has written."""

    def __init__(self, batch: Batch, field: Field) -> None:
        self.field = field
        # All that it has had.
        self.names = {name_key(field.name)}
        self.first = self.latest = _snapshot(batch, field)
        # In the order of the rules.
        self.changes: list[tuple[Rule, Rows]] = []


class Ledger(Observer):
    def __init__(self, batch: Batch, private: frozenset[str]) -> None:
        """`private` has the `name_key` of each field whose old values must not be told, or a wildcard."""
        self._batch = batch
        self._private = private
        self._tracks: dict[object, _Track] = {}
        # Those that the last rule has written, and whose new values have not been looked at.
        self._open: list[tuple[_Track, Rule]] = []

    def writes(self, batch: Batch, rule: Rule, writes: Sequence[Write]) -> None:
        self._settle()
        for write in writes:
            is_in_place = write.target == write.source.name
            self._follow(write.source if is_in_place else batch.fetch([write.target])[0], rule)

    def replaces(self, batch: Batch, rule: Rule, field: Field, chosen: Rows) -> None:
        self._settle()
        self._follow(field, rule)

    def renames(self, batch: Batch, rule: Rule, names: Mapping[str, str]) -> None:
        self._settle()
        for track in self._tracks.values():
            top, dot, rest = track.field.name.partition(".")
            name = names.get(track.field.name) or names.get(top, top) + dot + rest
            track.field = track.field._replace(name=name)
            track.names.add(name_key(name))
        self._tracks = {batch.identity(track.field): track for track in self._tracks.values()}

    def _follow(self, field: Field, rule: Rule) -> None:
        if (key := self._batch.identity(field)) not in self._tracks:
            self._tracks[key] = _Track(self._batch, field)
        self._open.append((self._tracks[key], rule))

    def _settle(self) -> None:
        for track, rule in self._open:
            # A new column is another field than its absence was.
            del self._tracks[self._batch.identity(track.field)]
            track.field = self._batch.current(track.field)
            self._tracks[self._batch.identity(track.field)] = track
            now = _snapshot(self._batch, track.field)
            track.changes.append((rule, self._differing(track.latest, now)))
            track.latest = now
        self._open.clear()

    def _differing(self, old: _Snapshot, new: _Snapshot) -> Rows:
        blank_is_null = self._batch.blank_is_null
        if isinstance(old, ArrowData) and isinstance(new, ArrowData):
            return rows.of_bitmap(old.differences(new, blank_is_null))
        olds, news = (values if isinstance(values, list) else values.to_list() for values in (old, new))
        return rows.where(_differs(one, other, blank_is_null) for one, other in zip(olds, news, strict=True))

    def close(self, rejected: Rows) -> list[Changed]:
        """For after the last rule."""
        self._settle()
        return [changed for track in self._tracks.values() if (changed := self._changed(track, rejected))]

    def _changed(self, track: _Track, rejected: Rows) -> Changed | None:
        # A later rule may have changed what is inside it, or around it, under another name.
        last = _snapshot(self._batch, self._batch.current(track.field))
        unexplained = self._differing(track.first, last) & ~rejected
        changed = 0
        openings = []
        for rule, rule_rows in reversed(track.changes):
            if own := unexplained & rule_rows:
                opening = f',"field":{dumps(track.field.name)},"rule":{dumps(rule.label)}'
                openings.append((rows.bitmap(own, self._batch.size), opening))
                unexplained ^= own
                changed |= own
        if not changed:
            return None
        before = None if self._is_private(track.names) else _cells(track.first, changed)
        return Changed(track.field.name, changed.bit_count(), openings, before, _cells(last, changed))

    def _is_private(self, names: Iterable[str]) -> bool:
        """Whether it is such a field, or holds one, or is inside one."""
        return any(
            private in ("*", "**") or f"{name}.".startswith(f"{private}.") or private.startswith(f"{name}.")
            for name in names
            for private in self._private
        )


def _snapshot(batch: Batch, field: Field) -> _Snapshot:
    if field.values is None:
        return ArrowData.from_list([None] * batch.size)
    if (column := batch.arrow(field)) is not None and (data := ArrowData(column)).is_text:
        return data
    return batch.items(field, range(batch.size))


def _differs(old: object, new: object, blank_is_null: bool) -> bool:
    """A number that has only become its text is the same."""
    try:
        old, new = spell(old) if isinstance(new, str) else old, new
    except Unspellable:
        return True
    if blank_is_null and old in (None, "") and new in (None, ""):
        return False
    # NaN is not equal to itself.
    return old != new and repr(old) != repr(new)


def _cells(values: _Snapshot, wanted: Rows) -> JsonCells:
    if isinstance(values, ArrowData):
        return JsonCells(values)
    is_wanted = rows.flags(wanted, len(values))
    spelt = [dumps(without_bytes(value)) if flag else None for value, flag in zip(values, is_wanted, strict=True)]
    return JsonCells.all_bare(ArrowData.from_list(spelt))
