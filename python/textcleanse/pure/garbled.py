"""`fix_encoding`. rust/core/src/ops/garbled/mod.rs explains the method."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from textcleanse.pure.chars import pattern
from textcleanse.pure.engine import Step
from textcleanse.pure.oddness import Oddness

_ROUNDS = 3
_DOUBT = 2
_DOUBT_IN_PART = 1
_NO_BREAK_SPACE = 0xA0
_ENDS_WORD_WITH_A_GRAVE = pattern(r"(?! |s(?: |\Z)|qu[ei]l)").match


class _Sequence(NamedTuple):
    """Characters whose bytes are one character of UTF-8."""

    start: int
    end: int
    decoded: str
    # Whether it shows by itself that the text is garbled, and is not just likely once that is known.
    is_evidence: bool


class _Reading(NamedTuple):
    gain: int
    text: str
    rounds: int


class _CodePage:
    def __init__(self, upper_half: str, is_western: bool) -> None:
        self._bytes = {c: byte for byte, c in enumerate(upper_half, 0x80)}
        if is_western:
            self._bytes |= {chr(byte): byte for byte in range(0x80, 0xA0)}
        self._has_no_break_space = self._bytes.get("\xa0") == _NO_BREAK_SPACE

    def sequences(self, text: str) -> Iterator[_Sequence]:
        at = 0
        while at < len(text):
            if 0xC2 <= self._bytes.get(text[at], 0) <= 0xF4 and (found := self._sequence(text, at)):
                yield found
                at = found.end
            else:
                at += 1

    def _sequence(self, text: str, start: int) -> _Sequence | None:
        lead = self._bytes[text[start]]
        length = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
        tails = text[start + 1 : start + length]
        is_common = lead <= 0xC3
        lost = sum(c in "?\ufffd" for c in tails)
        spaces = tails.count(" ") if self._has_no_break_space else 0
        sound = sum(0x80 <= self._bytes.get(c, 0) <= 0xBF for c in tails)
        if lost + spaces + sound != length - 1 or not (sound or tails == " " or "\ufffd" in tails or is_common):
            return None
        if lost:
            return _Sequence(start, start + length, "\ufffd", False)
        if lead == 0xED and (pair := self._surrogate_pair(text[start : start + 6])):
            return _Sequence(start, start + 6, pair, True)
        try:
            decoded = bytes([lead, *(self._bytes.get(c, _NO_BREAK_SPACE) for c in tails)]).decode()
        except UnicodeDecodeError:
            return None
        if decoded == "à" and spaces and _ENDS_WORD_WITH_A_GRAVE(text, start + length):
            decoded = "à "
        return _Sequence(start, start + length, decoded, not spaces or is_common)

    def _surrogate_pair(self, six: str) -> str | None:
        try:
            halves = bytes(self._bytes.get(c, 0) for c in six).decode("utf-8", "surrogatepass")
            pair = halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le")
        except UnicodeError:
            return None
        return pair if len(halves) == 2 and len(pair) == 1 else None


def _runs(sequences: list[_Sequence]) -> list[list[_Sequence]]:
    runs: list[list[_Sequence]] = []
    for sequence in sequences:
        if runs and runs[-1][-1].end == sequence.start:
            runs[-1].append(sequence)
        else:
            runs.append([sequence])
    return runs


def _read(text: str, page: _CodePage, oddness: Oddness, rounds: int) -> _Reading | None:
    """None if the text has no sign of having been read in this code page."""
    sequences = list(page.sequences(text))
    if not any(sequence.is_evidence for sequence in sequences):
        return None
    is_whole = _count_wide(text) == sum(_count_wide(text[one.start : one.end]) for one in sequences)
    total = 0 if is_whole else -_DOUBT_IN_PART
    taken: list[_Sequence] = []
    for run in _runs(sequences):
        start, end = run[0].start, run[-1].end
        before = text[max(start - 2, 0) : start]
        garbled = text[start:end]
        after = text[end : end + 1]
        decoded = "".join(sequence.decoded for sequence in run)
        gain = oddness.of(before, garbled, after) - oddness.of(before, decoded, after)
        gain += sum(_count_wide(text[one.start + 1 : one.end]) for one in run if one.is_evidence)
        if is_whole:
            is_taken = gain >= 0 or _count_wide(garbled) > 1
        else:
            is_taken = gain > (_count_wide(garbled) > 1) and all(map(oddness.parts_words, before[-1:] + after))
        if is_taken:
            taken += run
            total += gain if any(sequence.is_evidence for sequence in run) else 0
    if not taken:
        return None
    result = _replaced(text, taken)
    deeper = _read(result, page, oddness, rounds - 1) if rounds > 1 else None
    if deeper and deeper.gain > _DOUBT:
        return _Reading(total + deeper.gain, deeper.text, deeper.rounds + 1)
    return _Reading(total, result, 1)


def _count_wide(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _replaced(text: str, sequences: list[_Sequence]) -> str:
    parts, done = [], 0
    for sequence in sequences:
        parts += [text[done : sequence.start], sequence.decoded]
        done = sequence.end
    return "".join(parts) + text[done:]


def fix_encoding(code_pages: list[str], **kinds: str) -> Step:
    pages = [_CodePage(upper_half, is_western=number == 0) for number, upper_half in enumerate(code_pages)]
    oddness = Oddness(**kinds)
    punctuation = {code: c for code, c in enumerate(code_pages[0][:32], 0x80) if unicodedata.category(c)[0] in "PS"}

    def step(text: str) -> str:
        if text.isascii():
            return text
        rounds = _ROUNDS
        while rounds:
            readings = (_read(text, page, oddness, rounds) for page in pages)
            best = max(filter(None, readings), key=lambda reading: reading.gain, default=None)
            if not best or best.gain <= _DOUBT:
                break
            text = best.text
            rounds -= best.rounds
        return text.translate(punctuation)

    return step
