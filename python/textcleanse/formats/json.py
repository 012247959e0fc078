"""JSON Lines, and JSON documents that hold records. Each rule's changes are spliced into the text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

from textcleanse import rows
from textcleanse._native import ArrowData, JsonChunk, line_count
from textcleanse.batches.base import Batch, Field, Write
from textcleanse.columns import Engine, Failures, ListColumn
from textcleanse.errors import CleanseError
from textcleanse.formats.base import Chunk, Columns, Reading, Source, TextChunk, Writer, without
from textcleanse.formats.cells import cleanse_cells
from textcleanse.formats.encoding import TextReader, TextWriter
from textcleanse.formats.json_values import dumps, loads_exact, loads_spelt
from textcleanse.formats.streams import ByteReader
from textcleanse.rows import Rows

# A document is read whole, and positions in it have 32 bits.
_MAX_DOCUMENT_BYTES = 2 << 30


class _Values(NamedTuple):
    strings: ArrowData
    # By row, the values that are neither string nor null.
    others: dict[int, Any]


class JsonBatch(Batch):
    def __init__(self, parsed: JsonChunk, text: bytes, by_line: bool) -> None:
        self.size, self.text, self._by_line = len(parsed), text, by_line
        self._parsed: JsonChunk | None = parsed

    @property
    def parsed(self) -> JsonChunk:
        """The records as they now are. After the last edit nothing needs to read them again."""
        if self._parsed is None:
            self._parsed = JsonChunk(self.text, self._by_line)
            if len(self._parsed) != self.size:
                raise CleanseError("a record would be nested more than 200 deep")
        return self._parsed

    def _edit(self, edits: list[tuple[str, str | None, Rows, _Values | None]]) -> None:
        if specs := [
            (name, suffix, rows.bitmap(chosen, self.size), values and values.strings, values.others if values else {})
            for name, suffix, chosen, values in edits
            if chosen
        ]:
            self.text, self._parsed = self.parsed.edit(specs), None

    def names(self) -> list[str]:
        return self.parsed.keys()

    def text_fields(self, new_columns: bool) -> list[Field]:
        fields = []
        for name in self.names():
            strings, _, _ = self.parsed.field(name)
            if has_text := rows.of_bitmap(strings.validity()):
                fields.append(Field(name, _Values(strings, {}), rows.first(self.size) ^ has_text))
        return fields

    def fetch(self, names: Sequence[str]) -> list[Field]:
        fields = []
        for name in names:
            strings, absent, others = self.parsed.field(name)
            positions, texts = zip(*others, strict=True) if others else ((), ())
            values = dict(zip(positions, loads_exact(f"[{','.join(texts)}]") if others else (), strict=True))
            fields.append(Field(name, _Values(strings, values), rows.of_bitmap(absent)))
        return fields

    def cleanse(self, field: Field, engine: Engine, wanted: Rows) -> tuple[Any, Failures]:
        strings, others = field.values
        result, failures = cleanse_cells(strings, engine)
        if not others:
            return _Values(result, {}), failures
        positions = list(others)
        try:
            cleansed, failed = ListColumn(list(others.values())).cleanse(engine)
        except CleanseError as error:
            raise CleanseError(error.reason, row=positions[error.row or 0]) from None
        return _Values(result, dict(zip(positions, cleansed.data, strict=True))), failures + [
            (positions[at], key) for at, key in failed
        ]

    def changes(self, write: Write) -> int:
        before, after = write.source.values, write.result
        odd = rows.at(before.others, self.size) if before.others else 0
        changed = before.strings.differences(after.strings, rows.bitmap(write.rows & ~odd, self.size))
        return changed + sum(before.others[row] != after.others[row] for row in rows.positions(write.rows & odd))  # type: ignore[no-any-return]

    def results(self, write: Write, positions: Sequence[int]) -> list[Any]:
        return self.items(Field(write.target, write.result, 0), positions)

    def blocked(self, target: str) -> Rows:
        return rows.at(self.parsed.blocked(target), self.size) if "." in target else 0

    def store(self, writes: Sequence[Write]) -> None:
        edits: list[tuple[str, str | None, Rows, _Values | None]] = []
        for source, target, (strings, others), chosen, beside in writes:
            # An array whose items all stay keeps its layout.
            same = [
                row for row, value in others.items() if target == source.name and value == source.values.others[row]
            ]
            values = _Values(strings, {row: dumps(value) for row, value in others.items()})
            name, suffix = (source.name, target.removeprefix(source.name)) if beside else (target, None)
            edits.append((name, suffix, chosen & ~rows.at(same, self.size) if same else chosen, values))
        self._edit(edits)

    def assign(self, name: str, value: Any, chosen: Rows) -> None:
        values = _Values(ArrowData.from_list([None] * self.size), dict.fromkeys(rows.positions(chosen), dumps(value)))
        self._edit([(name, None, chosen, values)])

    def remove(self, field: Field, chosen: Rows, everywhere: bool) -> None:
        # An object may hold a key twice, and neither value may be left.
        while chosen:
            self._edit([(field.name, None, chosen, None)])
            chosen &= ~rows.of_bitmap(self.parsed.field(field.name)[1])

    def items(self, field: Field, positions: Sequence[int]) -> list[Any]:
        strings, others = field.values
        texts = strings.items(list(positions))
        return list(map(others.get, positions, texts)) if others else texts

    def arrow(self, field: Field) -> Any | None:
        # To Arrow an absent field and a null are the same, which `has` tells apart.
        return None if field.values.others or field.absent else field.values.strings


class JsonSource(Source):
    is_typed = False

    def __init__(self, data: ByteReader, format: str, reading: Reading, fields: Sequence[str]) -> None:
        super().__init__()
        self.is_live, self.progress, self.close = data.is_live, data.progress, data.close  # type: ignore[method-assign]
        self._text = TextReader(data, reading.encoding, self.notes)
        self._pending = self._text.read()
        # Logs are often saved as `.json`, and arrays as `.jsonl`.
        first, _, rest = self._pending.lstrip().partition(b"\n")
        is_log = first.startswith(b"{") and first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{")
        self._by_line = is_log if format == "json" else not re.match(rb"\s*\[\s*\{", self._pending)

    def chunks(self, least_rows: int = 0) -> Iterator[Callable[[], Chunk]]:
        pending = self._pending
        if not self._by_line:
            parts, size = [pending], len(pending)
            while not self._text.is_done:
                parts.append(self._text.read())
                if (size := size + len(parts[-1])) > _MAX_DOCUMENT_BYTES:
                    raise CleanseError(
                        "a JSON document is read whole, and this one is larger than 2 GiB; use JSON Lines"
                    )
            yield partial(_JsonChunk, b"".join(parts), False)
            return
        while not self._text.is_done:
            if least_rows and line_count(pending) <= least_rows:
                pending += (
                    self._text.read(max(len(pending), 1 << 16))
                    if line_count(pending)
                    else self._text.more(pending)[len(pending) :]
                )
                continue
            # A CR at the very end may be half of a CRLF.
            if end := 1 + (at if (at := pending.rfind(b"\n")) >= 0 else pending.rfind(b"\r", 0, -1)):
                yield partial(_JsonChunk, pending[:end], True)
            pending, least_rows = self._text.more(pending[end:]), 0
        yield partial(_JsonChunk, pending, True)

    def writer(self, out: BinaryIO, drops_rows: bool) -> Writer:
        return _JsonWriter(TextWriter(self._text, out))


class _JsonChunk(TextChunk):
    batch: JsonBatch

    def __init__(self, text: bytes, by_line: bool) -> None:
        self._parsed = JsonChunk(text, by_line)
        self.batch = JsonBatch(self._parsed, text, by_line)

    def render(self, rejected: list[int]) -> tuple[bytes, int]:
        return self.batch.parsed.leave_out(
            rejected
        ) if rejected or self._parsed.broken() else self.batch.text, self.extent()

    def json_records(self, rejected: list[int]) -> list[str]:
        # A line break in JSON is never inside a string.
        texts = (text for _, text in self.batch.parsed.excerpts(list(without(rejected, self.batch.size))))
        return list(map(partial(re.compile(r"[\r\n]\s*").sub, ""), texts))

    def columns(self, rejected: list[int]) -> Columns:
        records = loads_spelt(f"[{','.join(self.json_records(rejected))}]")
        return [(key, [record.get(key) for record in records]) for key in dict.fromkeys(chain.from_iterable(records))]


class _JsonWriter(Writer):
    def __init__(self, out: TextWriter) -> None:
        self._out = out

    def write(self, rendered: tuple[bytes, int]) -> None:
        self._out.write(*rendered)
