"""What is untidy in each text column. The counting is done in Rust, a batch at a time."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from heapq import nlargest
from typing import Any

from textcleanse._native import ArrowData, shapes, tally
from textcleanse.batches import intake
from textcleanse.batches.base import Batch, Field
from textcleanse.display.blocks import Bar, Block, Cell, Heading, Note, Table, counted
from textcleanse.display.report import Report
from textcleanse.display.values import Value
from textcleanse.files.cleansing import about_file
from textcleanse.formats.base import Chunk, Excerpt, Reading
from textcleanse.formats.cells import holds_text
from textcleanse.formats.io.permissions import Origin
from textcleanse.formats.opening import open_source
from textcleanse.formats.walk import Place, walk
from textcleanse.ids.detection import IdType, detect
from textcleanse.libraries.spelling import is_null
from textcleanse.matching.keys import JOIN_KEY
from textcleanse.ops.options import whole_text
from textcleanse.settings import (
    ID_SAMPLE_ROWS,
    KIND_SAMPLE_ROWS,
    PROFILE_LAZY_ROWS,
    PROFILE_SAMPLE_BYTES,
    PROFILE_SAMPLE_VALUES,
)

_ROWS_PER_BATCH = 100_000
_LISTED = 5
FAULTS = {
    "stray_whitespace": "whitespace at the ends",
    "repeated_whitespace": "repeated whitespace",
    "unusual_whitespace": "tabs or unusual spaces",
    "invisible": "invisible characters",
    "decomposed": "not composed (NFC)",
    "accents": "accented letters",
    "mixed_case": "not in the usual case",
    "null_like": "words that mean null",
}
_CASES = ("upper_case", "lower_case", "both_cases")

# A batch, and what was counted in each of its fields, by name and by how often that name came before.
_Counted = tuple[Batch, list[tuple[tuple[str, int], Any]]]


class ColumnProfile:
    """`counts`, `null_words` and `scripts` cover all values; `shapes` and `groups` the first `sampled`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.most_bytes = 0
        self.sampled = 0
        self.counts = Counter[str]()
        self.null_words = Counter[str]()
        self.scripts = Counter[str]()
        self.shapes: list[tuple[str, int]] = []
        # The spellings that share a join key, each with its count; largest first.
        self.groups: list[list[tuple[str, int]]] = []
        self.group_count = 0
        self.id_type: IdType | None = None
        self._sample: list[str] = []
        self._sample_bytes = 0

    def wants_sample(self) -> bool:
        return len(self._sample) < PROFILE_SAMPLE_VALUES and self._sample_bytes < PROFILE_SAMPLE_BYTES

    def add(self, texts: ArrowData, counts: tuple[Any, ...]) -> None:
        for total, found in zip((self.counts, self.null_words, self.scripts), counts, strict=False):
            total.update({name: count for name, count in found if count})
        self.most_bytes = max(self.most_bytes, counts[3])
        if self.wants_sample():
            more = [text for text in texts.to_list() if text is not None][: PROFILE_SAMPLE_VALUES - len(self._sample)]
            self._sample += more
            self._sample_bytes += sum(map(len, more))

    def finish(self) -> None:
        sample = self._sample
        self._sample = []
        self.sampled = len(sample)
        self.counts["null_like"] = self.null_words.total()
        self.counts["mixed_case"] = sum(self.counts[case] for case in _CASES) - self.counts[self.usual_case]
        self.shapes = shapes(ArrowData.from_list(sample), _LISTED)
        self.id_type = detect(sample[:ID_SAMPLE_ROWS], self.name)
        spellings = Counter(sample)
        keys = JOIN_KEY(list(spellings))
        shared, groups = {key for key, count in Counter(keys).items() if count > 1 and key}, defaultdict(list)
        for key, spelling in zip(keys, spellings.items(), strict=True):
            if key in shared:
                groups[key].append(spelling)
        largest = nlargest(20, groups.values(), key=lambda group: (len(group), sum(count for _, count in group)))
        self.groups, self.group_count = [sorted(group, key=lambda item: -item[1]) for group in largest], len(groups)

    @property
    def usual_case(self) -> str:
        return max(_CASES, key=self.counts.__getitem__)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **{key: self.counts[key] for key in ("values", "empty", *FAULTS, "line_breaks", *_CASES)},
            "null_words": dict(self.null_words.most_common()),
            "scripts": dict(self.scripts.most_common()),
            "id": self.id_type and self.id_type._asdict(),
            "sampled": self.sampled,
            "shapes": dict(self.shapes),
            "group_count": self.group_count,
            "groups": list(map(dict, self.groups)),
        }

    def blocks(self) -> Iterator[Block]:
        values, scripts = self.counts["values"], [script.replace("_", " ") for script, _ in self.scripts.most_common(4)]
        empty = [f"{self.counts['empty']:,} empty"] * bool(self.counts["empty"])
        yield Heading(
            self.name or "(no name)", ", ".join([counted(values, "value"), *empty, *scripts * (len(scripts) == 1)])
        )
        faults: list[list[Cell]] = [
            [label, count, Bar(count, values)] for key, label in FAULTS.items() if (count := self.counts[key])
        ]
        if len(scripts) > 1:
            faults += [
                [f"in {script} script", count, Bar(count, values)]
                for script, (_, count) in zip(scripts, self.scripts.most_common(), strict=False)
            ]
        yield Table(faults) if faults else Note("No faults found.")
        if found := self.id_type:
            name = found.name if found.name == found.format else f"{found.name} of the format {found.format}"
            yield Note(
                f"IDs: {name}, in {Bar(round(found.share * 10_000), 10_000).percent} of "
                f"{'the first 10,000' if values > ID_SAMPLE_ROWS else 'the'} values."
            )
        where = f" (first {self.sampled:,} values)" * (self.sampled < values)
        yield Table(
            [[count, Value.of(shape)] for shape, count in self.shapes[:3]], ["values", f"commonest shapes{where}"]
        )
        if self.groups:
            yield Note(f"{counted(self.group_count, 'group')} of spellings with one join key{where}, such as:")
            yield Table(list(map(_group_row, self.groups[:_LISTED])))


def _group_row(group: list[tuple[str, int]]) -> list[Cell]:
    spellings: list[Cell] = [Value.of(spelling) for spelling, _ in group[:3]]
    return [*spellings, f"+{len(group) - 3}"] if len(group) > 3 else spellings


class Profile(Report):
    """`columns` has a profile for each text column; `others` names the rest."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.rows = 0
        self.notes: list[str] = []
        self.columns: list[ColumnProfile] = []
        self.others: list[str] = []
        self.has_schema = True
        # The file that it is of.
        self.origin: Origin | None = None
        self._known: dict[tuple[str, int], ColumnProfile | None] = {}

    def __getitem__(self, name: str) -> ColumnProfile:
        return {column.name: column for column in reversed(self.columns)}[name]

    def count(self, batch: Batch) -> _Counted:
        """The work on a batch that can run on any thread."""
        seen, counted = Counter[str](), []
        for field in _leaves(batch, batch.all_fields()):
            seen[field.name] += 1
            if self._known.get(key := (field.name, seen[field.name]), True):
                texts, others = _texts(batch, field)
                counted.append((key, (texts, tally(texts), others)))
        return batch, counted

    def add(self, result: _Counted) -> None:
        batch, counted = result
        self.rows, self.has_schema = self.rows + batch.size, batch.has_schema
        for key, (texts, counts, others) in counted:
            # A column is judged by the first batch in which it has values.
            if key not in self._known and (others or dict(counts[0])["values"]):
                head = texts.items(list(range(min(len(texts), KIND_SAMPLE_ROWS))))
                self._known[key] = ColumnProfile(key[0]) if dict(counts[0])["values"] and holds_text(head) else None
            if column := self._known.get(key):
                column.add(texts, counts)
                column.counts["not_text"] += others

    def finish(self) -> Profile:
        self.columns = [column for column in self._known.values() if column]
        self.others = [name for (name, _), column in self._known.items() if not column]
        for column in self.columns:
            column.finish()
        return self

    def to_dict(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "notes": self.notes,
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
        notes = [Note(note[0].upper() + note[1:] + ".", is_warning=True) for note in self.notes]
        return [summary, *notes, *(block for column in self.columns for block in column.blocks())]


def _leaves(batch: Batch, fields: list[Field]) -> Iterator[Field]:
    """The fields, with those inside objects and structs in place of their parents."""
    for field in fields:
        head = [] if batch.kind(field) not in ("objects", "struct") else batch.items(field, range(min(batch.size, 100)))
        keys = {key: None for item in head if isinstance(item, Mapping) for key in item if isinstance(key, str)}
        if keys and field.name.count(".") < 8:
            yield from _leaves(batch, batch.fetch([f"{field.name}.{key}" for key in list(keys)[:200]]))
        elif field.values is not None:
            yield field


def _texts(batch: Batch, field: Field) -> tuple[ArrowData, int]:
    """A field's strings, and how many other values it has."""
    if (kind := batch.kind(field)) not in ("text", "objects"):
        return ArrowData.from_list([]), batch.size
    if (column := batch.arrow(field)) is not None and (texts := ArrowData(column)).is_text:
        return texts, 0
    items = batch.items(field, range(batch.size))
    strings = [item if item.isascii() else whole_text(item) for item in items if isinstance(item, str)]
    others = 0 if kind == "text" else sum(not is_null(item) for item in items) - len(strings)
    return ArrowData.from_list(strings), others


def profile(data: Any, **reading: Any) -> Profile:
    """What is untidy in each text column of a table, a list of records, or the file at a path.

    `reading` takes the options that `cleanse_file` has for reading a file.
    """
    if isinstance(data, str | os.PathLike):
        return _profile_file(os.fspath(data), Reading(**reading))
    result = Profile("Profile")
    for batch in intake.read_batches(data, "a profile", _ROWS_PER_BATCH, PROFILE_LAZY_ROWS):
        result.add(result.count(batch))
    if intake.is_lazy(data) and result.rows >= PROFILE_LAZY_ROWS:
        result.notes.append(f"only the first {result.rows:,} rows of a lazy table are read")
    return result.finish()


def _profile_file(path: str, reading: Reading) -> Profile:
    result = Profile(f"Profile of {os.path.basename(path)}")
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

    with about_file(path), open_source(path, reading) as source:
        result.origin = source.input.origin
        walk(source, count, add)
    result.notes += source.notes
    if first_broken:
        result.notes.append(f"{counted(broken_count, 'row')} could not be read; the first is {first_broken}")
    return result.finish()
