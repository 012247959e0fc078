"""The operations on whole values and words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from textcleanse.errors import Unbuildable
from textcleanse.ops.options import compose
from textcleanse.pure import patterns
from textcleanse.pure.chars import APOSTROPHE, SPACE, one_of, pattern
from textcleanse.pure.engine import Failure, Step, check_size

_WORD_CHARACTER = r"[\p{L}\p{Nd}\p{M}_]"
_WORD = pattern(rf"(?:{_WORD_CHARACTER}|(?={APOSTROPHE}\p{{L}})(?<=\p{{L}}\p{{M}}*).)+")
_HAS_LETTER_OR_DIGIT = pattern(rf"[\p{{L}}\p{{Nd}}--{APOSTROPHE}]").search
_SPACES = "".join(pattern(SPACE).findall("".join(map(chr, range(0x3001)))))


@cache
def _fold_character(c: str) -> str:
    """Simple case folding: where the full one has several characters, the lower case if that has one."""
    return next((folded for folded in (c.casefold(), c.lower()) if len(folded) == 1), c).translate(_NEWER_FOLDS)


# Simple foldings that Python's full mappings do not imply.
_NEWER_FOLDS = str.maketrans("\u1fd3\u1fe3\ufb05", "\u0390\u03b0\ufb06")


def _key(text: str, case_sensitive: bool) -> str:
    return text if case_sensitive else text.lower() if text.isascii() else "".join(map(_fold_character, text))


class _Match(NamedTuple):
    start: int
    end: int
    entry: int
    # Whether `scope: end` has looked past a full stop.
    is_before_stop: bool


class _Matcher:
    def __init__(
        self, keys: Sequence[str], case_sensitive: bool, whole_words: bool, delimiters: str | None, scope: str
    ) -> None:
        self.case_sensitive, self.whole_words, self.scope = case_sensitive, whole_words, scope
        self.word = _WORD if delimiters is None else pattern(f"[^{one_of(_key(compose(delimiters), case_sensitive))}]+")
        self.entries: dict[str, int] = {}
        firsts = [self.entries.setdefault(_key(compose(key), case_sensitive), entry) for entry, key in enumerate(keys)]
        self.repeats = [(first, entry) for entry, first in enumerate(firsts) if first != entry]
        self.lengths = sorted(set(map(len, self.entries)), reverse=True)

    def is_word(self, c: str) -> bool:
        return bool(self.word.match(_key(c, self.case_sensitive)))

    def matches(self, text: str, done: list[int]) -> Iterator[_Match]:
        """Each match that starts at or after `done[0]`, which the caller moves on."""
        folded = _key(text, self.case_sensitive)
        words = self.word.finditer(folded) if self.whole_words else ()
        inside = {at for word in words for at in range(word.start() + 1, word.end())}
        last_start = len(text) - len(text.lstrip(_SPACES)) if self.scope in ("start", "whole") else len(text)
        first_end = len(text.rstrip(_SPACES)) if self.scope in ("end", "whole") else 0
        has_stop = self.scope == "end" and text[:first_end].endswith(".")
        first_end -= has_stop
        for start in range(last_start + 1):
            if start < done[0]:
                continue
            for end in takewhile(first_end.__le__, (start + length for length in self.lengths)):
                entry = self.entries.get(folded[start:end]) if end <= len(text) else None
                breaks_word = start in inside or end in inside
                if entry is None or (breaks_word and _HAS_LETTER_OR_DIGIT(folded[start:end])):
                    continue
                yield _Match(start, end, entry, is_before_stop=has_stop and end == first_end)
                if self.scope != "anywhere":
                    return
                break


def replace_values(
    keys: list[str],
    results: list[str],
    entries: int,
    case_sensitive: bool,
    whole_words: bool,
    delimiters: str | None,
    scope: str,
) -> Step:
    matcher, undecided = _Matcher(keys, case_sensitive, whole_words, delimiters, scope), set()
    for first, later in matcher.repeats:
        if len(results) > 1 and results[first] != results[later]:
            if later < entries:
                raise Unbuildable(None, "conflict", first, later)
            if first >= entries:
                undecided.add(first)

    def step(text: str) -> str:
        text, parts, done, length = compose(text), [], [0], 0
        for start, end, entry, is_before_stop in matcher.matches(text, done):
            parts += [text[done[0] : start], text[start:end] if entry in undecided else results[entry % len(results)]]
            check_size(length := length + len(parts[-1]))
            done[0] = end + (is_before_stop and entry not in undecided and parts[-1].endswith("."))
        return "".join(parts) + text[done[0] :]

    return step


def remove_values(keys: list[str], case_sensitive: bool, whole_words: bool, delimiters: str | None, scope: str) -> Step:
    matcher = _Matcher(keys, case_sensitive, whole_words, delimiters, scope)

    def step(text: str) -> str:
        text, kept, done = compose(text), "", [0]
        for start, end, _, is_before_stop in matcher.matches(text, done):
            kept, rest = kept + text[done[0] : start], text[end + is_before_stop :]
            left = kept.rstrip(_SPACES)
            right = rest if left != kept else rest.lstrip(_SPACES)
            would_join = matcher.is_word(left[-1:]) and matcher.is_word(right[:1].strip(_SPACES))
            if whole_words and not would_join:
                kept, rest = left, right
            done[0] = len(text) - len(rest)
        return kept + text[done[0] :]

    return step


def regex_replace(pattern: str, literals: list[str], groups: list[str]) -> Step:
    compiled, names = patterns.translate(pattern)
    numbers = [int(name) if name.isascii() and name.isdigit() else names.get(name, -1) for name in groups]
    for name, number in zip(groups, numbers, strict=True):
        if not 0 <= number <= compiled.groups:
            raise Unbuildable(None, "group", name)

    def step(text: str) -> str:
        text, parts, done, length = compose(text), [], 0, 0
        for match in patterns.matches(compiled, text):
            pieces = [
                piece
                for number, literal in zip(numbers, literals[1:], strict=True)
                for piece in (match[number] or "", literal)
            ]
            check_size(length := length + len(literals[0]) + sum(map(len, pieces)))
            parts += [text[done : match.start()], literals[0], *pieces]
            done = match.end()
        return "".join(parts) + text[done:]

    return step


def sort_words(unique: bool) -> Step:
    words = pattern(f"[^{SPACE}]+").findall
    return lambda text: " ".join(sorted((set if unique else list)(words(compose(text)))))


def null_if(keys: Sequence[str], case_sensitive: bool) -> Step:
    nulls = {_key(compose(key), case_sensitive) for key in keys}
    return lambda text: None if _key(compose(text), case_sensitive) in nulls else compose(text)


def require(pattern: str | None, values: list[str], requirement: str | None) -> Step:
    compiled = None if pattern is None else patterns.translate(pattern)[0]
    allowed = set(map(compose, values))

    def step(given: str) -> str | None:
        text = compose(given)
        if text in allowed or (compiled and compiled.fullmatch(text)):
            return text
        if requirement is None:
            return None
        raise Failure((text, requirement))

    return step
