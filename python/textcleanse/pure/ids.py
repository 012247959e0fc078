"""`extract_id`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import regex

from textcleanse.ops.options import compose
from textcleanse.pure.chars import UNSPACED, pattern
from textcleanse.pure.engine import Failure, Step

_LETTER = rf"[\p{{L}}--{UNSPACED}]"
_MARK = rf"[\p{{M}}--{UNSPACED}]"
_TOUCHING = rf"[{_LETTER}{_MARK}\p{{Nd}}]"
_PIECE_OF_ID = rf"[{_LETTER}{_MARK}]*+\p{{Nd}}|{_MARK}*+(?:{_LETTER}{_MARK}*+){{1,2}}(?!{_TOUCHING})"
_START = rf"(?<!{_TOUCHING})"
_END = rf"(?!{_TOUCHING}|[\-/.:_](?:{_PIECE_OF_ID}))"

_GROUPS = r"[A-Za-z]{2}[0-9]{2}(?=((?:[ \xa0][A-Za-z0-9]{4}){2,7}(?:[ \xa0][A-Za-z0-9]{1,3})?))"
_IBAN_LENGTHS = range(15, 35)
_LEAST_IBAN_DIGITS = 10


def extract_id(steps: Sequence[str], times: str, missing: str, iban_lengths: Sequence[str] | None) -> Step:
    body = "".join(f"[{regex.escape(chars)}]{time.strip('1')}" for chars, time in zip(steps, times, strict=True))
    candidates = pattern(f"{_START}(?:{body}{_END}|{_GROUPS if iban_lengths else '(?!)'})").finditer
    may_end = pattern(_END).match

    def step(text: str) -> str | None:
        text = compose(text)
        for candidate in candidates(text):
            if not (iban_lengths and candidate[1]):
                return candidate[0]
            if found := _grouped_iban(candidate, iban_lengths, may_end):
                return found
        if missing == "error":
            raise Failure("no_id")
        return text if missing == "keep" else None

    return step


def _grouped_iban(
    candidate: regex.Match[str], lengths: Sequence[str], may_end: Callable[[str, int], object]
) -> str | None:
    """It ends at its country's length, or failing that at the last group with a digit."""
    text, found = candidate.string, None
    for group in pattern(r"\w+").finditer(text, *candidate.span(1)):
        printed = text[candidate.start() : group.end()]
        compact = "".join(printed.split())
        has_shape = len(compact) in _IBAN_LENGTHS and sum(map(str.isdigit, compact)) >= _LEAST_IBAN_DIGITS
        if not has_shape or not may_end(text, group.end()):
            continue
        if f"{compact[:2].upper()}{len(compact)}" in lengths:
            return printed
        if not group[0].isalpha():
            found = printed
    return found
