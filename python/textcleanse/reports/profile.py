"""What is untidy in each text column. The counting is done in Rust, a batch at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Unpack

from textcleanse._native import ArrowData, without_nulls
from textcleanse.batches.base import Batch, Field
from textcleanse.display.blocks import Block, Note, Table, counted
from textcleanse.files.cleansing import ReadingOptions
from textcleanse.files.inputs import Paths
from textcleanse.formats.base import Chunk, Excerpt, Reading, Source
from textcleanse.formats.cells import holds_text
from textcleanse.formats.json.batch import JsonBatch
from textcleanse.formats.walk import Place, walk
from textcleanse.formats.workers import in_order
from textcleanse.libraries.base import Kind
from textcleanse.libraries.spelling import is_null
from textcleanse.ops.options import whole_text
from textcleanse.reports.column import ColumnProfile
from textcleanse.reports.faults import Faults, find_faults
from textcleanse.reports.subjects import DataReport, names_files
from textcleanse.settings import (
    KIND_SAMPLE_ROWS,
)

# A field's name, and how often that name has come in the batch.
_Key = tuple[str, int]

# A chunk of a wide file has few rows, and a count has a cost however few they are.
_LEAST_COUNTED = 1000


class _Seen(NamedTuple):
    """One field of one batch."""

    key: _Key
    # Without nulls.
    texts: ArrowData
    # None if the texts are too few to be worth counting on their own.
    faults: Faults | None
    # Its values that are neither text nor null.
    others: int
    # Whether it begins as a column of text does. It is not asked of a column that has been judged.
    is_text: bool


_Counted = tuple[Batch, list[_Seen]]


class Profile(DataReport):
    """`columns` has a profile for each text column; `others` names the rest."""

    def __init__(self) -> None:
        super().__init__("Profile")
        self.columns: list[ColumnProfile] = []
        self.others: list[str] = []
        self.has_schema = True
        self.batch_count = 0
        self._known: dict[_Key, ColumnProfile | None] = {}

    def __getitem__(self, name: str) -> ColumnProfile:
        return {column.name: column for column in reversed(self.columns)}[name]

    def count(self, batch: Batch) -> _Counted:
        """The work on a batch that can run on any thread."""
        seen: dict[str, int] = {}
        counted = []
        for field, kind in _leaves(batch, _fields(batch)):
            number = seen[field.name] = seen.get(field.name, 0) + 1
            if self._known.get(key := (field.name, number), True):
                cells, others = _texts(batch, field, kind)
                texts = without_nulls(cells)
                faults = find_faults(texts) if len(texts) >= _LEAST_COUNTED else None
                is_text = key not in self._known and len(texts) > 0 and _begins_with_text(cells)
                counted.append(_Seen(key, texts, faults, others, is_text))
        return batch, counted

    def add(self, result: _Counted) -> None:
        batch, counted = result
        self.rows += batch.size
        self.batch_count += 1
        self.has_schema &= batch.has_schema
        for key, texts, faults, others, is_text in counted:
            # A column is judged by the first batch in which it has values.
            if key not in self._known and (others or len(texts)):
                self._known[key] = ColumnProfile(key[0]) if is_text else None
            if column := self._known.get(key):
                column.add_batch(texts, faults)
                if others:
                    column.counts["not_text"] += others

    def finish(self) -> Profile:
        self.columns = [column for column in self._known.values() if column]
        self.others = [name for (name, _), column in self._known.items() if not column]
        in_order(iter(self.columns), ColumnProfile.finish, lambda _: None)
        return self

    def to_dict(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "notes": self.notes,
            "errors": self.errors,
            "columns": [column.to_dict() for column in self.columns],
            "others": self.others,
        }

    def suggest(self) -> str:
        """A recipe in YAML that mends what loses no meaning, with riskier steps as comments."""
        from textcleanse.reports.suggest import suggest

        return suggest(self)

    def blocks(self) -> list[Block]:
        others = (
            f" Numbers, dates and other values are left aside: {', '.join(self.others[:40])}." if self.others else ""
        )
        summary = Note(f"{counted(self.rows, 'row')}, {counted(len(self.columns), 'text column')}.{others}")
        overview = Table([column.overview() for column in self.columns], ["column", "values", "distinct", "faults"])
        return [
            summary,
            *self.note_blocks(),
            overview,
            *(block for column in self.columns for block in column.blocks()),
        ]


def _fields(batch: Batch) -> Iterable[Field]:
    """Those of JSON come one at a time, since each takes room for all the rows, however few of them have it."""
    if not isinstance(batch, JsonBatch):
        return batch.all_fields()
    return (field for name in batch.names() for field in batch.fetch([name]))


def _begins_with_text(cells: ArrowData) -> bool:
    return holds_text(cells.items(list(range(min(len(cells), KIND_SAMPLE_ROWS)))))


def _leaves(batch: Batch, fields: Iterable[Field]) -> Iterator[tuple[Field, Kind]]:
    """The fields, with those inside objects and structs in place of their parents."""
    for field in fields:
        kind = batch.kind(field)
        keys = _keys_inside(batch, field) if kind in ("objects", "struct") else []
        if keys and field.name.count(".") < 8:
            yield from _leaves(batch, batch.fetch([f"{field.name}.{key}" for key in keys[:200]]))
        elif field.values is not None:
            yield field, kind


def _keys_inside(batch: Batch, field: Field) -> list[str]:
    head = batch.items(field, range(min(batch.size, 100)))
    return list({key: None for item in head if isinstance(item, Mapping) for key in item if isinstance(key, str)})


def _texts(batch: Batch, field: Field, kind: Kind) -> tuple[ArrowData, int]:
    """A field's strings, and how many other values it has."""
    if kind not in ("text", "objects"):
        return ArrowData.from_list([]), batch.size
    if (column := batch.arrow(field)) is not None and (texts := ArrowData(column)).is_text:
        return texts, 0
    items = batch.items(field, range(batch.size))
    strings = [item if item.isascii() else whole_text(item) for item in items if isinstance(item, str)]
    others = 0 if kind == "text" else sum(not is_null(item) for item in items) - len(strings)
    return ArrowData.from_list(strings), others


def profile(data: Any, **reading: Unpack[ReadingOptions]) -> Profile:
    """What is untidy in each text column of a table, records, a column, a list, or the files at a path.

    `reading` takes the options that `cleanse_file` has for reading a file.
    """
    if names_files(data):
        return profile_files(data, Reading(**reading))
    result = Profile()
    for batch in result.batches(data, "a profile"):
        result.add(result.count(batch))
    return result.finish()


def profile_files(paths: Paths, reading: Reading) -> Profile:
    """Columns of one name are counted together."""
    result = Profile()
    result.read_files(paths, reading, [], lambda source, _: _read(result, source))
    return result.finish()


def _read(result: Profile, source: Source) -> list[str]:
    broken_count = 0
    first_broken = None

    def count(chunk: Chunk) -> tuple[_Counted, list[tuple[Excerpt, str]]]:
        return result.count(chunk.batch), chunk.broken()

    def add(done: tuple[_Counted, list[tuple[Excerpt, str]]], place: Place) -> None:
        nonlocal broken_count, first_broken
        counts, broken = done
        result.add(counts)
        broken_count += len(broken)
        if broken and not first_broken:
            excerpt, reason = broken[0]
            first_broken = f"{place.name(excerpt.offset)}: {reason}"

    walk(source, count, add)
    return [f"{counted(broken_count, 'row')} could not be read; the first is {first_broken}"] if first_broken else []
