"""The profile of one text column."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from textcleanse._native import ArrowData, Pile, Spellings, count_digits
from textcleanse.display.blocks import Bar, Block, Cell, Heading, Note, Table, counted
from textcleanse.display.values import Value
from textcleanse.ids.detection import LEAST_SHARE, IdType, detect
from textcleanse.matching.keys import JOIN_KEY
from textcleanse.reports.faults import CASES, Faults, find_faults
from textcleanse.settings import ID_SAMPLE_ROWS, PROFILE_SAMPLE_BYTES, PROFILE_SAMPLE_VALUES

_LISTED = 5
_SHOWN = 3
# Values that wait to be counted together are counted once there is so much of them.
_MOST_WAITING = 1 << 16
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
        self._sample = Pile()
        # The values that are yet to be counted: the last of the sample, or later ones.
        self._waiting_in_sample = 0
        self._waiting = Pile()

    @property
    def group_count(self) -> int:
        return len(self.groups)

    @property
    def usual_case(self) -> str:
        return max(CASES, key=self.counts.__getitem__)

    def add_batch(self, texts: ArrowData, faults: Faults | None) -> None:
        """Without their `faults`, the texts wait to be counted with later ones."""
        self.batch_count += 1
        is_open = self._sample.characters < PROFILE_SAMPLE_BYTES
        if faults:
            self._count_waiting()
            self.add(faults)
        elif is_open and len(self._sample) + len(texts) <= PROFILE_SAMPLE_VALUES:
            self._waiting_in_sample += len(texts)
        else:
            if self._waiting_in_sample or self._waiting.characters + len(self._waiting) > _MOST_WAITING:
                self._count_waiting()
            self._waiting.add(texts)
        if is_open:
            self._sample.add(texts, PROFILE_SAMPLE_VALUES)

    def _count_waiting(self) -> None:
        if self._waiting_in_sample:
            self.add(find_faults(self._sample.last(self._waiting_in_sample)))
            self._waiting_in_sample = 0
        if len(self._waiting):
            self.add(find_faults(self._waiting.take()))

    def finish(self) -> None:
        self._count_waiting()
        sample = self._sample.take()
        self.sampled = len(sample)
        unusual = [case for case in CASES if case != self.usual_case and self.counts[case]]
        self.counts["mixed_case"] = sum(self.counts[case] for case in unusual)
        if unusual:
            self.examples["mixed_case"] = self.examples[unusual[0]]
        self.id_type = _id_type(sample, self.name)
        spellings = Spellings(sample)
        commonest_shapes, self.rarest_shapes = spellings.shapes(_LISTED, _SHOWN)
        self.shapes = [(shape, count) for shape, count, _ in commonest_shapes]
        self.distinct = len(spellings.texts)
        self.commonest = spellings.commonest(_LISTED)
        self.groups = spellings.groups(ArrowData(JOIN_KEY._cleanse_arrow(spellings.texts)[0]))

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **{key: self.counts[key] for key in ("values", "empty", *FAULTS, *CASES)},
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


def _id_type(sample: ArrowData, column: str) -> IdType | None:
    with_digits, filled = count_digits(sample, ID_SAMPLE_ROWS)
    # IDs have digits, so a column of words need not be searched.
    if with_digits < LEAST_SHARE * filled:
        return None
    return detect(sample.items(list(range(min(len(sample), ID_SAMPLE_ROWS)))), column)


def _group_row(group: list[Counted]) -> list[Cell]:
    spellings: list[Cell] = [Value.of(spelling) for spelling, _ in group[:_SHOWN]]
    return [*spellings, f"+{len(group) - _SHOWN}"] if len(group) > _SHOWN else spellings
