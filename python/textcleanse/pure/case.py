"""The operations that change case."""

from __future__ import annotations

from textcleanse.ops.options import compose
from textcleanse.pure.chars import APOSTROPHE, SPACE, pattern
from textcleanse.pure.engine import Step

_FIRST = r"[^\p{L}\p{Nd}]*+\K."
_LETTER = rf"[\p{{L}}--{APOSTROPHE}]"
_IN_WORD = rf"[{_LETTER}\p{{Nd}}\p{{M}}]"
_WORD_START = rf"(?<!{_IN_WORD}{APOSTROPHE}?)"
# Lowered, it would keep its dot as a mark, above the one that `i` has.
_DOTTED_I = pattern("İ|I\u0307")
_HAS_UPPER = pattern(r"[\p{Lu}\p{Lt}]").search
_HAS_LOWER = pattern(r"[\p{Ll}--ß]").search
_AFTER_MC = pattern(rf"(?<=(?<!{_IN_WORD})Mc){_LETTER}")
_NUMERAL = pattern(rf"(?<!{_IN_WORD})(?:Iii?|Iv|Viii?)(?!{_IN_WORD})(?<={_IN_WORD}[^{_IN_WORD}]+[A-Za-z]+)")


def lower() -> Step:
    return lambda text: _DOTTED_I.sub("I", text).lower()


def upper() -> Step:
    return str.upper


def casefold() -> Step:
    return str.casefold


def toggle() -> Step:
    return lambda text: _DOTTED_I.sub("I", text).swapcase()


def snake_case() -> Step:
    capital = r"[\p{Lu}\p{Lt}]"
    hump = pattern(rf"(?<=\p{{Ll}}{APOSTROPHE}*)(?={capital})|(?={capital}(?:[\p{{Ll}}--s]|s\p{{Ll}}))")
    apostrophe = pattern(APOSTROPHE)
    word = pattern(f"{_IN_WORD}+")
    lowered = lower()
    return lambda text: lowered("_".join(word.findall(apostrophe.sub("", hump.sub(" ", compose(text))))))


def capitalize() -> Step:
    return _capitals(rf"\A{_FIRST}")


def sentence() -> Step:
    return _capitals(rf"(?:\A|[.!?]{SPACE})(?:{_FIRST}|.*\K)")


def title(names: bool) -> Step:
    titled = _capitals(rf"{_WORD_START}{_LETTER}|(?<={_WORD_START}[ODLodl]{APOSTROPHE}){_LETTER}(?=\p{{M}}*+{_LETTER})")
    if not names:
        return titled

    def step(text: str) -> str:
        if _HAS_UPPER(text) and _HAS_LOWER(text):
            return text
        text = _AFTER_MC.sub(lambda letter: letter[0].title(), titled(text) or "")
        return _NUMERAL.sub(lambda numeral: numeral[0].upper(), text)

    return step


def _capitals(starts: str) -> Step:
    """Lower case, with title case for each single character that `starts` matches."""
    find = pattern(starts).finditer

    def starts_in(text: str) -> list[int]:
        return [match.start() for match in find(text) if len(match[0]) == 1]

    def step(given: str) -> str:
        capitals = set(starts_in(given))
        text = _DOTTED_I.sub(lambda dotted: dotted[0] if dotted.start() in capitals else "I", given)
        # The text is lowered whole, as a final sigma depends on what surrounds it.
        lowered, parts, done, done_lowered = text.lower(), [], 0, 0
        for at in starts_in(text):
            start = done_lowered + len(text[done:at].lower())
            parts += [lowered[done_lowered:start], text[at].title()]
            done, done_lowered = at + 1, start + len(text[at].lower())
        return "".join(parts) + lowered[done_lowered:]

    return step
