"""Counts what is wrong in a batch of one column. Damage is found by the operations that repair it."""

from __future__ import annotations

from collections import Counter
from functools import cache
from typing import NamedTuple

from textcleanse import rows
from textcleanse._native import ArrowData, Sifted, Tallied, tally
from textcleanse.ops.base import OperationLike
from textcleanse.pipeline.default import Pipeline
from textcleanse.rows import Rows

# A repair can bring more damage to light, as in `&amp;eacute;`.
_MOST_ROUNDS = 3
CASES = ("upper_case", "lower_case", "both_cases")
NULL_WORDS = ["-", "--", "?", "#n/a", "n/a", "na", "nan", "nil", "none", "null", "unknown", "undefined"]

# The steps that a suggested recipe can have after its repairs, each with the faults that it may change.
STEPS: dict[str, tuple[OperationLike, tuple[str, ...]]] = {
    "remove_invisible": ("remove_invisible", ("invisible", "decomposed")),
    "normalize": ("normalize", ("decomposed",)),
    "collapse_spaces": (
        "collapse_spaces",
        ("repeated_whitespace", "unusual_whitespace", "line_breaks", "stray_whitespace", "invisible"),
    ),
    "collapse_gaps": (
        {"kind": "regex_replace", "pattern": r"[^\S\r\n]+", "to": " "},
        ("repeated_whitespace", "unusual_whitespace", "decomposed"),
    ),
    "trim": ("trim", ("stray_whitespace",)),
    "null_if": ({"kind": "null_if", "values": NULL_WORDS}, ("null_like",)),
    "fold_latin": ("fold_latin", ("not_ascii",)),
    "upper": ("upper", ("values",)),
    "lower": ("lower", ("values",)),
    "title": ({"kind": "title", "names": True}, ("values",)),
}
# The step that marks where in an example the fault is.
_SHOWN_BY = {
    "invisible": "remove_invisible",
    "stray_whitespace": "trim",
    "repeated_whitespace": "collapse_gaps",
    "unusual_whitespace": "collapse_gaps",
    "accents": "fold_latin",
}


class Example(NamedTuple):
    value: str
    # What its repair makes of it, which shows where the fault is.
    repaired: str | None = None


class Faults:
    """Those of one batch, or the sum of several."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.null_words = Counter[str]()
        self.scripts = Counter[str]()
        self.examples: dict[str, Example] = {}
        self.most_bytes = 0
        # The values that each repair changes, by its round and name.
        self.repairs = Counter[tuple[int, str]]()
        # The repaired values that each of `STEPS` changes.
        self.steps = Counter[str]()

    def add(self, other: Faults) -> None:
        self.counts += other.counts
        self.null_words += other.null_words
        self.scripts += other.scripts
        self.examples = other.examples | self.examples
        self.most_bytes = max(self.most_bytes, other.most_bytes)
        self.repairs += other.repairs
        self.steps += other.steps


@cache
def _pipeline(name: str) -> Pipeline:
    return Pipeline([STEPS[name][0] if name in STEPS else name])


def _run(name: str, texts: ArrowData) -> ArrowData:
    return ArrowData(_pipeline(name)._cleanse_arrow(texts)[0])


def _differing(one: ArrowData, other: ArrowData) -> Rows:
    return rows.of_bitmap(one.differences(other))


def find_faults(texts: ArrowData) -> Faults:
    """Most values are plain, and no repair or step but a change of case needs to see those."""
    sifted = Sifted(texts, NULL_WORDS)
    plain = _plain_faults(sifted)
    if not len(sifted.rest):
        return plain
    faults, first_rows = _close_faults(sifted)
    faults.add(plain)
    for name, _, row in sifted.tallied.traits:
        if name in first_rows and row < (sifted.row_of(first_rows[name]) or 0):
            faults.examples[name] = plain.examples[name]
    return faults


def _note(faults: Faults, found: Tallied, texts: ArrowData) -> None:
    traits = found.traits
    for (name, count, _), value in zip(traits, texts.items([row for _, _, row in traits]), strict=True):
        faults.counts[name] = count
        faults.examples[name] = Example(value or "", _pipeline(_SHOWN_BY[name])(value) if name in _SHOWN_BY else None)
    faults.null_words.update(dict(found.null_words))
    faults.scripts.update(dict(found.scripts))


def _plain_faults(sifted: Sifted) -> Faults:
    faults = Faults()
    faults.most_bytes = sifted.tallied.most_bytes
    _note(faults, sifted.tallied, sifted.plain)
    upper, lower, both = (faults.counts[case] for case in CASES)
    faults.steps["upper"] = lower + both
    faults.steps["lower"] = upper + both
    if upper or lower or both:
        faults.steps["title"] = _differing(sifted.plain, _run("title", sifted.plain)).bit_count()
    return faults


def _close_faults(sifted: Sifted) -> tuple[Faults, dict[str, int]]:
    """Those of the values that are not plain, with the row of each trait's example among them."""
    faults = Faults()
    faults.most_bytes = sifted.most_bytes
    repaired = _repair(sifted.rest, faults, sifted.has_markup_signs)
    # Garbled text is not accented, and `&nbsp;` is an unusual space.
    found = tally(repaired, NULL_WORDS)
    _note(faults, found, repaired)
    for name, (_, causes) in STEPS.items():
        if any(map(faults.counts.__getitem__, causes)):
            faults.steps[name] = _differing(repaired, _run(name, repaired)).bit_count()
    return faults, {name: row for name, _, row in found.traits}


def _repair(texts: ArrowData, faults: Faults, has_markup_signs: bool) -> ArrowData:
    """Notes the damage, and returns the texts without it."""
    damaged = dict.fromkeys(("garbled", "entities", "tags"), 0)
    current = texts
    for number in range(_MOST_ROUNDS):
        readable = _run("fix_encoding", current)
        found = {"garbled": _differing(current, readable)}
        plain = readable
        if has_markup_signs:
            decoded = _run("decode_entities", readable)
            plain = _run("strip_html", readable)
            found |= {"entities": _differing(readable, decoded), "tags": _differing(decoded, plain)}
        if not any(found.values()):
            break
        faults.repairs[number, "fix_encoding"] = found["garbled"].bit_count()
        faults.repairs[number, "markup"] = (found.get("entities", 0) | found.get("tags", 0)).bit_count()
        for name, changed in found.items():
            damaged[name] |= changed
        current = plain
    for name, changed in damaged.items():
        if changed:
            first = [rows.lowest(changed)]
            faults.counts[name] = changed.bit_count()
            faults.examples[name] = Example(texts.items(first)[0] or "", current.items(first)[0])
    return current
