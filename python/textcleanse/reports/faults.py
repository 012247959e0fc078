"""Counts what is wrong in a batch of one column. Damage is found by the operations that repair it."""

from __future__ import annotations

from collections import Counter
from functools import cache
from typing import NamedTuple

from textcleanse import rows
from textcleanse._native import ArrowData, tally
from textcleanse.ops.base import OperationLike
from textcleanse.pipeline.default import Pipeline
from textcleanse.rows import Rows

# A repair can bring more damage to light, as in `&amp;eacute;`.
_MOST_ROUNDS = 3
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
    faults = Faults()
    found = tally(texts, NULL_WORDS)
    faults.most_bytes = found.most_bytes
    seen = {name for name, _, _ in found.traits}
    repaired = _repair(texts, faults, seen)
    if repaired is not texts:
        # Garbled text is not accented, and `&nbsp;` is an unusual space.
        found = tally(repaired, NULL_WORDS)
    for name, count, row in found.traits:
        faults.counts[name] = count
        value = repaired.items([row])[0] or ""
        faults.examples[name] = Example(value, _pipeline(_SHOWN_BY[name])(value) if name in _SHOWN_BY else None)
    faults.null_words.update(dict(found.null_words))
    faults.scripts.update(dict(found.scripts))
    for name, (_, causes) in STEPS.items():
        if any(map(faults.counts.__getitem__, causes)):
            faults.steps[name] = _differing(repaired, _run(name, repaired)).bit_count()
    return faults


def _repair(texts: ArrowData, faults: Faults, traits: set[str]) -> ArrowData:
    """Notes the damage, and returns the texts without it. Those with none of `traits` can have none."""
    if not traits & {"not_ascii", "markup_signs"}:
        return texts
    damaged = dict.fromkeys(("garbled", "entities", "tags"), 0)
    current = texts
    for number in range(_MOST_ROUNDS):
        readable = _run("fix_encoding", current)
        found = {"garbled": _differing(current, readable)}
        plain = readable
        if "markup_signs" in traits:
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
