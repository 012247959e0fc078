"""`join_initials`, `collapse_spaces`, the trims and `remove_spaces`."""

from __future__ import annotations

from textcleanse.pure.chars import BLANK, SPACE, one_of, pattern, substitute
from textcleanse.pure.engine import Step

# What a word may hold beside its one letter.
_FILLER = rf"[^{SPACE}\p{{L}}\p{{Nd}}_]"


def join_initials() -> Step:
    before = rf"(?<=(?:^|{SPACE}){_FILLER}*\p{{LC}}\p{{M}}*)"
    return substitute(rf"(?={SPACE}){before}{SPACE}++(?=\p{{LC}}{_FILLER}*+(?:{SPACE}|\Z))", "")


def collapse_spaces() -> Step:
    return substitute(f"{SPACE}+", " ")


def trim(chars: str | None, *, start: bool = True, end: bool = True) -> Step:
    goes = BLANK if chars is None else one_of(chars)
    leading, trailing = pattern(f"{goes}*").match, pattern(f"(?r){goes}*").match
    # A character that carries a mark is another character, and stays.
    marked = pattern(r"(?r)\P{M}?\p{M}*\p{M}").match

    def step(text: str) -> str:
        first = found.end() if start and (found := leading(text)) else 0
        last = found.start() if end and (found := trailing(text, first)) else len(text)
        if chars is not None and first < last and (found := marked(text, 0, first + 1)):
            first = found.start()
        return text[first:last]

    return step


def trim_start(chars: str | None) -> Step:
    return trim(chars, end=False)


def trim_end(chars: str | None) -> Step:
    return trim(chars, start=False)


def remove_spaces(separate_digits: bool) -> Step:
    if not separate_digits:
        return substitute(f"{BLANK}+", "")
    between = rf"(?={BLANK})(?<=\p{{Nd}}\p{{M}}*){BLANK}++(?=\p{{Nd}})"
    return substitute(rf"({between})|{BLANK}+", lambda match: " " if match[1] else "")
