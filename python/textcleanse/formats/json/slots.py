"""A field's values in JSON records.

A name can have several values in one record: it crosses arrays, and an object may hold a key twice. So a field's
values stand in slots, and where every row has one slot, a slot is a row.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import chain, repeat
from operator import sub
from typing import Any, NamedTuple

from textcleanse import rows
from textcleanse._native import ArrowData
from textcleanse.rows import Rows


class Slots(NamedTuple):
    strings: ArrowData
    # By slot, the values that are neither string nor null.
    others: dict[int, Any]
    # Each holder's first slot, then the number of slots. None if a slot is a holder.
    starts: list[int] | None = None
    # The holders in which the name crosses an array.
    listed: frozenset[int] = frozenset()
    # The slots that the rule passes over.
    kept: frozenset[int] = frozenset()
    # For a rare key, the few rows that have slots. These are the holders; otherwise every row is one.
    rare: list[int] | None = None
    # Whether the name is a top-level key, and no path.
    is_key: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether `strings` is all there is to it, a row each."""
        return not (self.others or self.starts or self.rare)

    @property
    def holder_count(self) -> int:
        return len(self.starts) - 1 if self.starts else len(self.strings)

    def holder_of(self, slot: int) -> int:
        return bisect_right(self.starts, slot) - 1 if self.starts else slot

    def row_of(self, slot: int) -> int:
        return self.rare[self.holder_of(slot)] if self.rare else self.holder_of(slot)

    def rows_of(self, holders: Rows) -> Rows:
        return sum(1 << self.rare[holder] for holder in rows.positions(holders)) if self.rare else holders

    def holders_of(self, chosen: Rows) -> Rows:
        return rows.where(chosen >> row & 1 for row in self.rare) if self.rare else chosen

    def slots_of(self, chosen: Rows) -> Rows:
        holders = self.holders_of(chosen)
        if not self.starts:
            return holders
        counts = map(sub, self.starts[1:], self.starts)
        return rows.where(chain.from_iterable(map(repeat, rows.flags(holders, self.holder_count), counts)))

    def items(self, positions: Sequence[int]) -> list[Any]:
        """A list where the name crosses an array. Of a repeated key the last value counts, as in most readers."""
        if not self.rare:
            return self._held_by(positions)
        by_row = dict(zip(self.rare, self._held_by(range(self.holder_count)), strict=True))
        return list(map(by_row.get, positions))

    def _held_by(self, holders: Sequence[int]) -> list[Any]:
        if not (starts := self.starts):
            return self._at(holders)
        values = self._at(range(starts[-1]))
        return [
            values[starts[one] : starts[one + 1]] if one in self.listed else values[starts[one + 1] - 1]
            for one in holders
        ]

    def _at(self, slots: Sequence[int]) -> list[Any]:
        texts = self.strings.items(list(slots))
        return list(map(self.others.get, slots, texts)) if self.others else texts
