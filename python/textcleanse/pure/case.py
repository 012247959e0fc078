"""The operations that change case."""

from __future__ import annotations

from textcleanse.pure.chars import SPACE, pattern
from textcleanse.pure.engine import Step

_FIRST = r"[^\p{L}\p{Nd}]*+\K."
_IN_WORD = r"[\p{L}\p{Nd}\p{M}]"
_WORD_START = rf"(?<!{_IN_WORD}['’]?)"


def lower() -> Step:
    return str.lower


def upper() -> Step:
    return str.upper


def casefold() -> Step:
    return str.casefold


def toggle() -> Step:
    return str.swapcase


def capitalize() -> Step:
    return _capitals(rf"\A{_FIRST}")


def sentence() -> Step:
    return _capitals(rf"(?:\A|[.!?]{SPACE})(?:{_FIRST}|.*\K)")


def title() -> Step:
    return _capitals(rf"{_WORD_START}\p{{L}}|(?<={_WORD_START}[ODLodl]['’])\p{{L}}(?=\p{{M}}*+\p{{L}})")


def _capitals(starts: str) -> Step:
    """Lower case, with title case for each single character that `starts` matches."""
    find = pattern(starts).finditer

    def step(text: str) -> str:
        # The text is lowered whole, as a final sigma depends on what surrounds it.
        lowered, parts, done, done_lowered = text.lower(), [], 0, 0
        for at in (match.start() for match in find(text) if len(match[0]) == 1):
            start = done_lowered + len(text[done:at].lower())
            parts += [lowered[done_lowered:start], text[at].title()]
            done, done_lowered = at + 1, start + len(text[at].lower())
        return "".join(parts) + lowered[done_lowered:]

    return step
