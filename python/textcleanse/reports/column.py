"""The profile of one text column."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from textcleanse._native import ArrowData, shapes
from textcleanse.display.blocks import Bar, Block, Cell, Heading, Note, Table, counted
from textcleanse.display.values import Value
from textcleanse.ids.detection import IdType, detect
from textcleanse.matching.keys import JOIN_KEY
from textcleanse.reports.faults import Faults
from textcleanse.settings import ID_SAMPLE_ROWS, PROFILE_SAMPLE_BYTES, PROFILE_SAMPLE_VALUES

_LISTED = 5
_SHOWN = 3
# The worst come first.
FAULTS = {
    "garbled": "garbled text",
    "replacement_characters": "lost characters (U+FFFD)",
    "entities": "HTML entities",
    "tags": "HTML tags",
    "mixed_scripts": "words that mix scripts",
    "invisible": "invisible characters",
    "line_breaks": "line breaks",
    "stray_whitespace": "whitespace at the ends",
    "repeated_whitespace": "repeated whitespace",
    "unusual_whitespace": "tabs or unusual spaces",
    "decomposed": "not composed (NFC)",
    "null_like": "words that mean null",
    "mixed_case": "not in the usual case",
    "accents": "accented letters",
}
_CASES = ("upper_case", "lower_case", "both_cases")

# A text, and how often it is there.
Counted = tuple[str, int]


class ColumnProfile(Faults):
    """`counts`, `null_words` and `scripts` cover all values. The rest covers the first `sampled`."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.sampled = 0
        self.distinct = 0
        self.commonest: list[Counted] = []
        self.shapes: list[Counted] = []
        # Each with a value that has it.
        self.rarest_shapes: list[tuple[str, int, str]] = []
        # The spellings that share a join key; the largest group first.
        self.groups: list[list[Counted]] = []
        self.id_type: IdType | None = None
        # The batches in which the column was there.
        self.batch_count = 0
        self._sample: list[str] = []
        self._sample_bytes = 0

    @property
    def group_count(self) -> int:
        return len(self.groups)

    @property
    def usual_case(self) -> str:
        return max(_CASES, key=self.counts.__getitem__)

    def add_sample(self, texts: ArrowData) -> None:
        room = PROFILE_SAMPLE_VALUES - len(self._sample)
        if room and self._sample_bytes < PROFILE_SAMPLE_BYTES:
            more = [text for text in texts.to_list() if text is not None][:room]
            self._sample += more
            self._sample_bytes += sum(map(len, more))

    def finish(self) -> None:
        sample, self._sample = self._sample, []
        self.sampled = len(sample)
        unusual = [case for case in _CASES if case != self.usual_case and self.counts[case]]
        self.counts["mixed_case"] = sum(self.counts[case] for case in unusual)
        if unusual:
            self.examples["mixed_case"] = self.examples[unusual[0]]
        by_count = shapes(ArrowData.from_list(sample))
        self.shapes = [(shape, count) for shape, count, _ in by_count[:_LISTED]]
        self.rarest_shapes = [(shape, count, sample[row]) for shape, count, row in by_count[_SHOWN:][::-1][:_LISTED]]
        self.id_type = detect(sample[:ID_SAMPLE_ROWS], self.name)
        spellings = Counter(filter(None, sample))
        self.distinct = len(spellings)
        self.commonest = spellings.most_common(_LISTED)
        self.groups = _groups(spellings)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **{key: self.counts[key] for key in ("values", "empty", *FAULTS, *_CASES)},
            "examples": {key: self.examples[key].value for key in FAULTS if self.counts[key]},
            "null_words": dict(self.null_words.most_common()),
            "scripts": dict(self.scripts.most_common()),
            "id": self.id_type and self.id_type._asdict(),
            "sampled": self.sampled,
            "distinct": self.distinct,
            "commonest": dict(self.commonest),
            "shapes": dict(self.shapes),
            "rarest_shapes": {shape: count for shape, count, _ in self.rarest_shapes},
            "group_count": self.group_count,
            "groups": list(map(dict, self.groups)),
        }

    @property
    def _title(self) -> str:
        return self.name or "(no name)"

    @property
    def _is_sampled(self) -> bool:
        return self.sampled < self.counts["values"]

    def overview(self) -> list[Cell]:
        """Its line at the top of a profile."""
        found = [label for key, label in FAULTS.items() if self.counts[key]]
        more = f" and {len(found) - 1} more" if len(found) > 1 else ""
        distinct: Cell = f"{self.distinct:,}+" if self._is_sampled else self.distinct
        return [self._title, self.counts["values"], distinct, found[0] + more if found else "none"]

    def blocks(self) -> Iterator[Block]:
        values = self.counts["values"]
        scripts = [(script.replace("_", " "), count) for script, count in self.scripts.most_common(4)]
        facts = [counted(values, "value")]
        if self.counts["empty"]:
            facts.append(f"{self.counts['empty']:,} empty")
        if len(scripts) == 1:
            facts.append(scripts[0][0])
        yield Heading(self._title, ", ".join(facts))

        faults: list[list[Cell]] = [
            [label, count, Bar(count, values), self._example(key)]
            for key, label in FAULTS.items()
            if (count := self.counts[key])
        ]
        if len(scripts) > 1:
            faults += [[f"in {script} script", count, Bar(count, values)] for script, count in scripts]
        yield Table(faults) if faults else Note("No faults found.")
        if found := self.id_type:
            name = found.name if found.name == found.format else f"{found.name} of the format {found.format}"
            among = f"the first {ID_SAMPLE_ROWS:,}" if values > ID_SAMPLE_ROWS else "the"
            yield Note(f"IDs: {name}, in {Bar(round(found.share * 10_000), 10_000).percent} of {among} values.")
        yield from self._sample_blocks(f" (first {self.sampled:,} values)" if self._is_sampled else "")

    def _example(self, fault: str) -> Value:
        value, repaired = self.examples[fault]
        return Value.changes(value, repaired)[0] if repaired else Value.of(value)

    def _sample_blocks(self, where: str) -> Iterator[Block]:
        def listed(texts: list[Counted], what: str) -> Table:
            return Table([[count, Value.of(text)] for text, count in texts[:_SHOWN]], ["times", what + where])

        yield listed(self.commonest, f"commonest of {counted(self.distinct, 'distinct value')}")
        yield listed(self.shapes, "commonest shapes")
        yield Table(
            [[count, Value.of(shape), Value.of(value)] for shape, count, value in self.rarest_shapes[:_SHOWN]],
            ["times", "rarest shapes", "such as"],
        )
        if self.groups:
            yield Note(f"{counted(self.group_count, 'group')} of spellings with one join key{where}, such as:")
            yield Table(list(map(_group_row, self.groups[:_LISTED])))


def _groups(spellings: Counter[str]) -> list[list[Counted]]:
    keys = JOIN_KEY(list(spellings))
    shared = {key for key, count in Counter(keys).items() if count > 1 and key}
    by_key = defaultdict(list)
    for key, spelling in zip(keys, spellings.items(), strict=True):
        if key in shared:
            by_key[key].append(spelling)
    groups = [sorted(group, key=lambda spelling: -spelling[1]) for group in by_key.values()]
    return sorted(groups, key=lambda group: (-len(group), -sum(count for _, count in group)))


def _group_row(group: list[Counted]) -> list[Cell]:
    spellings: list[Cell] = [Value.of(spelling) for spelling, _ in group[:_SHOWN]]
    return [*spellings, f"+{len(group) - _SHOWN}"] if len(group) > _SHOWN else spellings
