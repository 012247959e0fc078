"""JSON records as a rule sees them.

A name can have several values in one record: it crosses arrays, and an object may hold a key twice. So a field's
values stand in slots, and where every row has one slot, a slot is a row.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from operator import sub
from typing import Any, NamedTuple

from textcleanse import rows
from textcleanse._native import ArrowData, JsonChunk, JsonField
from textcleanse.batches.base import Batch, Field, Unreadable, Write
from textcleanse.batches.paths import check_outside_lists, name_beside
from textcleanse.errors import CleanseError
from textcleanse.formats.json.values import dumps, loads_exact
from textcleanse.libraries.base import Cleanser
from textcleanse.libraries.builtin import cleanse_list
from textcleanse.reasons import Failures
from textcleanse.rows import Rows
from textcleanse.settings import MAX_DEPTH


class _Slots(NamedTuple):
    strings: ArrowData
    # By slot, the values that are neither string nor null.
    others: dict[int, Any]
    # Each row's first slot, then the number of slots. None if a slot is a row.
    starts: list[int] | None = None
    # The rows in which the name crosses an array.
    listed: frozenset[int] = frozenset()
    # The slots that the rule passes over.
    kept: frozenset[int] = frozenset()

    def row_of(self, slot: int) -> int:
        return bisect_right(self.starts, slot) - 1 if self.starts else slot

    def slots_of(self, chosen: Rows) -> Rows:
        if not self.starts:
            return chosen
        counts = map(sub, self.starts[1:], self.starts)
        return rows.where(chain.from_iterable(map(repeat, rows.flags(chosen, len(self.starts) - 1), counts)))

    def items(self, positions: Sequence[int]) -> list[Any]:
        """A list where the name crosses an array. Of a repeated key the last value counts, as in most readers."""
        if not (starts := self.starts):
            return self._at(positions)
        values = self._at(range(starts[-1]))
        return [
            values[starts[row] : starts[row + 1]] if row in self.listed else values[starts[row + 1] - 1]
            for row in positions
        ]

    def _at(self, slots: Sequence[int]) -> list[Any]:
        texts = self.strings.items(list(slots))
        return list(map(self.others.get, slots, texts)) if self.others else texts


class Edit(NamedTuple):
    """As `JsonChunk.edit` takes it."""

    name: str
    rows: bytes
    # One of `Target` in rust/files/src/json/splice.rs, in lower case, and the suffix or key that it needs.
    target: str = "found"
    key: str = ""
    # None for a removal.
    strings: ArrowData | None = None
    # By slot, JSON to write in place of the string, or None to leave the value.
    others: dict[int, str | None] = {}  # noqa: RUF012
    starts: list[int] | None = None


class JsonBatch(Batch):
    def __init__(self, parsed: JsonChunk, by_line: bool, bad_byte: str) -> None:
        """`bad_byte` is why a value fails that is not UTF-8."""
        self.size = len(parsed)
        # The records' text, once a rule has changed it.
        self.edited: bytes | None = None
        self._by_line = by_line
        self._bad_byte = bad_byte
        self._parsed: JsonChunk | None = parsed

    @property
    def parsed(self) -> JsonChunk:
        """The records as they now are. After the last edit nothing needs to read them again."""
        if self._parsed is None:
            self._parsed = JsonChunk(self.edited or b"", self._by_line)
            if len(self._parsed) != self.size:
                raise CleanseError(f"a record would be nested more than {MAX_DEPTH} deep")
        return self._parsed

    def _edit(self, edits: list[Edit]) -> None:
        if edits:
            self.edited = self.parsed.edit(edits)
            self._parsed = None

    def _rows_at(self, positions: Sequence[int]) -> Rows:
        return rows.at(positions, self.size) if positions else 0

    def names(self) -> list[str]:
        return self.parsed.keys()

    def text_fields(self, new_columns: bool) -> list[Field]:
        fields = []
        for name in self.names():
            field = self._field(name, self.parsed.field(name), only_text=True)
            slots: _Slots = field.values
            text_slots = rows.of_bitmap(slots.strings.validity())
            if slots.others:
                text_slots |= rows.at(slots.others, len(slots.strings))
            has_text = text_slots
            if slots.starts:
                has_text = self._rows_at(list(map(slots.row_of, rows.positions(text_slots))))
                slots = slots._replace(kept=frozenset(rows.positions(rows.first(len(slots.strings)) ^ text_slots)))
            if has_text:
                unreadable = field.unreadable and field.unreadable._replace(rows=field.unreadable.rows & has_text)
                fields.append(Field(name, slots, rows.first(self.size) ^ has_text, unreadable=unreadable))
        return fields

    def deep_fields(self) -> list[Field]:
        fields = (self._field(name, self.parsed.strings(name), only_text=True) for name in self.names())
        return [field._replace(is_deep=True) for field in fields if field.absent.bit_count() < self.size]

    def fetch(self, names: Sequence[str]) -> list[Field]:
        return [self._field(name, self.parsed.field(name), only_text=False) for name in names]

    def _field(self, name: str, found: JsonField, only_text: bool) -> Field:
        spelt = found.others
        if only_text:
            # Strings that Rust cannot hold, such as those with a lone surrogate.
            spelt = {slot: json for slot, json in spelt.items() if json.startswith('"')}
        others = dict(zip(spelt, loads_exact(f"[{','.join(spelt.values())}]") if spelt else (), strict=True))
        undecodable = self._rows_at(found.undecodable)
        return Field(
            name,
            _Slots(found.strings, others, found.starts, frozenset(found.listed)),
            absent=rows.of_bitmap(found.absent),
            excused=self._rows_at(found.hollow),
            unreadable=Unreadable(undecodable, self._bad_byte) if undecodable else None,
        )

    def cleanse(self, field: Field, pipeline: Cleanser, wanted: Rows) -> tuple[Any, Failures]:
        slots: _Slots = field.values
        try:
            strings, failures = pipeline._cleanse_arrow(slots.strings)
        except CleanseError as error:
            raise CleanseError(error.reason, row=error.row and slots.row_of(error.row)) from None
        places, others = list(slots.others), {}
        if places:
            try:
                cleansed, failed = cleanse_list(list(slots.others.values()), pipeline)
            except CleanseError as error:
                raise CleanseError(error.reason, row=slots.row_of(places[error.row or 0])) from None
            others = dict(zip(places, cleansed, strict=True))
            failures += [(places[at], reason) for at, reason in failed]
        by_row = [(slots.row_of(slot), reason) for slot, reason in failures if slot not in slots.kept]
        return slots._replace(strings=ArrowData(strings), others=others), by_row

    def changes(self, write: Write) -> int:
        before: _Slots = write.source.values
        after: _Slots = write.result
        count, chosen = len(before.strings), before.slots_of(write.rows)
        odd = rows.at(before.others, count) if before.others else 0
        changed = (rows.of_bitmap(before.strings.differences(after.strings)) & chosen & ~odd).bit_count()
        return changed + sum(before.others[slot] != after.others[slot] for slot in rows.positions(chosen & odd))

    def results(self, write: Write, positions: Sequence[int]) -> list[Any]:
        return self.items(Field(write.target, write.result, 0), positions)

    def blocked(self, target: str) -> Rows:
        return self._rows_at(self.parsed.blocked(target)) if "." in target else 0

    def store(self, writes: Sequence[Write]) -> None:
        self._edit([self._edit_for(write) for write in writes if write.rows])

    def _edit_for(self, write: Write) -> Edit:
        name, chosen = write.source.name, rows.bitmap(write.rows, self.size)
        result: _Slots = write.result
        others: dict[int, str | None] = {slot: dumps(value) for slot, value in result.others.items()}
        others |= dict.fromkeys(result.kept)
        if write.beside:
            return Edit(name, chosen, "beside", write.target.removeprefix(name), result.strings, others, result.starts)
        if write.target == name:
            # An array whose items all stay keeps its layout.
            before = write.source.values.others
            others |= {slot: None for slot, value in result.others.items() if value == before[slot]}
            return Edit(
                name, chosen, "strings" if write.source.is_deep else "found", "", result.strings, others, result.starts
            )
        if not result.starts:
            return Edit(write.target, chosen, "made", "", result.strings, others)
        if result.listed and (key := name_beside(name, write.target)):
            return Edit(name, chosen, "sibling", key, result.strings, others, result.starts)
        if result.listed:
            check_outside_lists(self, write)
        positions = rows.positions(write.rows)
        return self._putting(
            write.target, write.rows, dict(zip(positions, map(dumps, result.items(positions)), strict=True))
        )

    def _putting(self, name: str, chosen: Rows, json_by_row: dict[int, str | None]) -> Edit:
        return Edit(
            name, rows.bitmap(chosen, self.size), "made", "", ArrowData.from_list([None] * self.size), json_by_row
        )

    def assign(self, name: str, value: Any, chosen: Rows) -> None:
        if chosen:
            self._edit([self._putting(name, chosen, dict.fromkeys(rows.positions(chosen), dumps(value)))])

    def rename(self, names: Mapping[str, str], chosen: Rows) -> None:
        bitmap = rows.bitmap(chosen, self.size)
        self._edit([Edit(old, bitmap, "key", new) for old, new in names.items()])

    def remove(self, field: Field, chosen: Rows, everywhere: bool) -> None:
        if chosen:
            self._edit([Edit(field.name, rows.bitmap(chosen, self.size))])

    def items(self, field: Field, positions: Sequence[int]) -> list[Any]:
        slots: _Slots = field.values
        return slots.items(positions)

    def arrow(self, field: Field) -> Any | None:
        slots: _Slots = field.values
        return None if slots.others or slots.starts else slots.strings
