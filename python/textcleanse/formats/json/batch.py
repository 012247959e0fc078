"""JSON records as a rule sees them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from textcleanse import rows
from textcleanse._native import ArrowData, JsonChunk, JsonField
from textcleanse.batches.base import Batch, Field, Unreadable, Write
from textcleanse.batches.paths import check_outside_lists, name_beside
from textcleanse.errors import CleanseError
from textcleanse.formats.base import RowFaults
from textcleanse.formats.json.cells import JsonCells
from textcleanse.formats.json.slots import Slots
from textcleanse.formats.json.values import dumps, loads_exact
from textcleanse.libraries.base import Cleanser, Part
from textcleanse.libraries.builtin import cleanse_list
from textcleanse.reasons import Failures
from textcleanse.rows import Rows
from textcleanse.settings import MAX_DEPTH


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
    # As in `Slots`. `rows` counts its holders.
    starts: list[int] | None = None
    rare: list[int] | None = None
    is_key: bool = False


class _Held(NamedTuple):
    """A top-level field of strings whose new values are not yet in the text, so that rules need not read it again."""

    field: Field
    written: Rows


class JsonBatch(Batch):
    def __init__(self, parsed: JsonChunk, by_line: bool, bad_byte: str) -> None:
        """`bad_byte` is why a value fails that is not UTF-8."""
        self.size = len(parsed)
        self._by_line = by_line
        self._bad_byte = bad_byte
        self._edited: bytes | None = None
        self._parsed: JsonChunk | None = parsed
        self._held: dict[str, _Held] = {}

    def edited(self) -> bytes | None:
        """The records' text, if a rule has changed it."""
        self._write_held()
        return self._edited

    @property
    def parsed(self) -> JsonChunk:
        """The records as they now are."""
        self._write_held()
        return self._records()

    def _records(self) -> JsonChunk:
        """Without what is held. After the last edit nothing needs to read them again."""
        if self._parsed is None:
            self._parsed = JsonChunk(self._edited or b"", self._by_line)
            if len(self._parsed) != self.size:
                raise CleanseError(f"a record would be nested more than {MAX_DEPTH} deep")
        return self._parsed

    def _write_held(self) -> None:
        held, self._held = self._held.values(), {}
        self._edit(
            [Edit(field.name, rows.bitmap(written, self.size), strings=field.values.strings) for field, written in held]
        )

    def _edit(self, edits: list[Edit]) -> None:
        if edits:
            self._edited = self.parsed.edit(edits)
            self._parsed = None

    def _rows_at(self, positions: Sequence[int]) -> Rows:
        return rows.at(positions, self.size) if positions else 0

    def names(self) -> list[str]:
        return self._records().keys()

    def columns(self, faults: RowFaults) -> list[Part]:
        """As `Chunk.columns`. A key that only rejected records have makes no column."""
        records = self._records()
        faults.add(records.undecodable_rows(), self._bad_byte, None)
        parts = []
        for key, (texts, bare) in records.columns(faults.rejected):
            current = self._held[key].field.values.strings if key in self._held else texts
            parts.append(Part(key, None, JsonCells(current, rows.of_bitmap(bare))))
        return parts

    def text_fields(self, new_columns: bool) -> list[Field]:
        return [text for field in self._strings(is_deep=False) if (text := self._only_text(field))]

    def _only_text(self, field: Field) -> Field | None:
        slots: Slots = field.values
        text_slots = rows.of_bitmap(slots.strings.validity())
        if slots.others:
            text_slots |= rows.at(slots.others, len(slots.strings))
        if not text_slots:
            return None
        holders = text_slots
        if slots.starts:
            holders = rows.at(map(slots.holder_of, rows.positions(text_slots)), slots.holder_count)
            slots = slots._replace(kept=frozenset(rows.positions(rows.first(len(slots.strings)) ^ text_slots)))
        has_text = slots.rows_of(holders)
        unreadable = field.unreadable and field.unreadable._replace(rows=field.unreadable.rows & has_text)
        return Field(field.name, slots, rows.first(self.size) ^ has_text, unreadable=unreadable)

    def deep_fields(self) -> list[Field]:
        fields = self._strings(is_deep=True)
        return [field._replace(is_deep=True) for field in fields if field.absent.bit_count() < self.size]

    def _strings(self, is_deep: bool) -> Iterator[Field]:
        """A field for each top-level key."""
        found = self.parsed.strings(is_deep)
        return (self._field(key, one, is_key=True) for key, one in zip(self.names(), found, strict=True))

    def fetch(self, names: Sequence[str]) -> list[Field]:
        return list(map(self._fetch, names))

    def _fetch(self, name: str) -> Field:
        if name in self._held:
            return self._held[name].field
        records = self.parsed if "." in name else self._records()
        return self._field(name, records.field(name), is_key=False)

    def _field(self, name: str, found: JsonField, is_key: bool) -> Field:
        # Strings that Rust cannot hold, such as those with a lone surrogate, are among these.
        spelt = found.others
        others = dict(zip(spelt, loads_exact(f"[{','.join(spelt.values())}]"), strict=True)) if spelt else {}
        slots = Slots(found.strings, others, found.starts, frozenset(found.listed), rare=found.rare, is_key=is_key)
        present = slots.rows_of(rows.first(slots.holder_count) ^ rows.of_bitmap(found.absent))
        undecodable = slots.rows_of(self._rows_at(found.undecodable))
        return Field(
            name,
            slots,
            absent=rows.first(self.size) ^ present,
            excused=self._rows_at(found.hollow),
            unreadable=Unreadable(undecodable, self._bad_byte) if undecodable else None,
        )

    def cleanse(self, field: Field, pipeline: Cleanser, wanted: Rows) -> tuple[Any, Failures]:
        slots: Slots = field.values
        try:
            strings, failures = pipeline._cleanse_arrow(slots.strings)
        except CleanseError as error:
            raise CleanseError(error.reason, row=None if error.row is None else slots.row_of(error.row)) from None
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
        before: Slots = write.source.values
        after: Slots = write.result
        count, chosen = len(before.strings), before.slots_of(write.rows)
        odd = rows.at(before.others, count) if before.others else 0
        changed = (rows.of_bitmap(before.strings.differences(after.strings)) & chosen & ~odd).bit_count()
        return changed + sum(before.others[slot] != after.others[slot] for slot in rows.positions(chosen & odd))

    def results(self, write: Write, positions: Sequence[int]) -> list[Any]:
        return self.items(Field(write.target, write.result, 0), positions)

    def blocked(self, target: str) -> Rows:
        return self._rows_at(self.parsed.blocked(target)) if "." in target else 0

    def store(self, writes: Sequence[Write]) -> None:
        if not all(map(_can_be_held, writes)):
            return self._edit([self._edit_for(write) for write in writes if write.rows])
        for source, name, result, chosen, _ in writes:
            if chosen:
                if (chosen | source.absent).bit_count() < self.size:
                    strings = result.strings.choose(rows.bitmap(chosen, self.size), source.values.strings)
                    result = result._replace(strings=strings)
                earlier = self._held[name].written if name in self._held else 0
                self._held[name] = _Held(source._replace(values=result), earlier | chosen)

    def _edit_for(self, write: Write) -> Edit:
        name = write.source.name
        result: Slots = write.result
        others: dict[int, str | None] = {slot: dumps(value) for slot, value in result.others.items()}
        others |= dict.fromkeys(result.kept)
        chosen = rows.bitmap(result.holders_of(write.rows), result.holder_count)
        edit = Edit(name, chosen, "found", "", result.strings, others, result.starts, result.rare, result.is_key)
        if write.beside:
            return edit._replace(target="beside", key=write.target.removeprefix(name))
        if write.target == name:
            # An array whose items all stay keeps its layout.
            before = write.source.values.others
            others |= {slot: None for slot, value in result.others.items() if value == before[slot]}
            return edit._replace(target="strings") if write.source.is_deep else edit
        if not result.starts:
            return edit._replace(name=write.target, target="made")
        if result.listed and (key := name_beside(name, write.target)):
            return edit._replace(target="sibling", key=key)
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
        self._edit([Edit(old, bitmap, "key", new, is_key=True) for old, new in names.items()])

    def remove(self, field: Field, chosen: Rows, everywhere: bool) -> None:
        if chosen:
            self._edit([Edit(field.name, rows.bitmap(chosen, self.size))])

    def items(self, field: Field, positions: Sequence[int]) -> list[Any]:
        slots: Slots = field.values
        return slots.items(positions)

    def arrow(self, field: Field) -> Any | None:
        slots: Slots = field.values
        return slots.strings if slots.is_plain else None


def _can_be_held(write: Write) -> bool:
    source = write.source
    is_in_place = write.target == source.name and "." not in source.name
    # The field of a wildcard hides the values that are no text.
    return is_in_place and source.values.is_plain and not source.values.is_key and not source.unreadable
