"""How unlike real text some characters are, for `fix_encoding`. The Rust twin gives the reasons."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from regex import Match

from textcleanse.pure.chars import SPACE, UNSPACED, pattern

_ROLE = pattern(
    r"(?<upper>[\p{Lu}\p{Lt}])|(?<lower>\p{Ll})|(?<letter>\p{L}|[\p{Nd}--0-9])|(?<mark>\p{M})"
    r"|(?<broken>[\x80-\x9f\p{Cn}\p{Co}])"
    rf"|(?<plain>[\x00-\x7f{SPACE}\u2600-\U0010ffff])|(?<box>[\u2500-\u259f])|(?<sign>.)"
).match
_SCRIPT = pattern(
    rf"(?<shared>\p{{Inherited}})|(?<latin>\p{{Latin}})|(?<greek>\p{{Greek}})|(?<cyrillic>\p{{Cyrillic}})|(?<unspaced>{UNSPACED})|(?<other>.)"
).match
_LETTERS = ("upper", "lower", "letter")
_SIGNS = ("opening", "closing", "quote", "joining", "box", "sign")


class _Char(NamedTuple):
    char: str
    role: str
    # Only a letter or a mark has one.
    script: str | None
    is_rare: bool
    # What it costs where no ASCII letter follows.
    garbling: int


class Oddness:
    def __init__(
        self,
        opening: str,
        closing: str,
        quotes: str,
        joining: str,
        signs: str,
        garbling: str,
        most_garbling: str,
        rare: str,
    ) -> None:
        listed = {"opening": opening, "closing": closing, "quote": quotes, "joining": joining, "sign": signs}
        self._roles = {c: role for role, chars in listed.items() for c in chars}
        self._garbling = dict.fromkeys(garbling, 1) | dict.fromkeys(most_garbling, 2)
        self._rare = list(zip(rare[::2], rare[1::2], strict=True))
        self._describe = cache(self._derive)

    def _derive(self, c: str) -> _Char:
        role = self._roles.get(c) or _group(_ROLE(c))
        script = _group(_SCRIPT(c)) if role in (*_LETTERS, "mark") else None
        script = None if script == "shared" else script
        is_rare = any(first <= c <= last for first, last in self._rare)
        return _Char(c, role, script, is_rare and c not in self._roles, self._garbling.get(c, 0))

    def parts_words(self, c: str) -> bool:
        """Whether a garbled stretch can end beside it."""
        return c.isascii() or self._describe(c).role in ("plain", "opening", "closing", "quote", "joining", "broken")

    def of(self, before: str, text: str, after: str) -> int:
        """Of the characters outside ASCII in `text`, between the two characters before it and the one after."""
        chars = list(map(self._describe, before.rjust(2) + text + after.ljust(1)))
        total = 0
        for earlier, previous, this, following in zip(chars, chars[1:], chars[2:], chars[3:], strict=False):
            if not this.char.isascii():
                total += (3 + 2 * _is_ascii_letter(previous) + 2 * _is_ascii_letter(following)) * this.is_rare
                total += _of_letter(earlier, previous, this, following) if this.script else 0
                total += _of_sign(previous, this, following)
        return total


def _group(match: Match[str] | None) -> str:
    assert match and match.lastgroup
    return match.lastgroup


def _is_ascii_letter(one: _Char) -> bool:
    return one.char.isascii() and one.role in _LETTERS


def _of_letter(earlier: _Char, previous: _Char, this: _Char, following: _Char) -> int:
    # A neighbour outside ASCII answers for the pair itself.
    next_role = following.role if following.char.isascii() else None
    total = 0 if next_role in _LETTERS else this.garbling
    if this.role == "upper":
        total += 3 * (previous.role == "lower")
        total += 2 * (previous.role == "upper" and following.role == "lower")
    if this.role == "lower" and this.char != "ß":
        total += 2 * (next_role == "upper")
        total += 2 * (previous.role == earlier.role == "upper")
    total += 3 * (previous.script not in (None, this.script))
    total += 3 * (next_role in _LETTERS and this.script != "latin")
    if this.script == "latin":
        if previous.script == "latin" and not previous.char.isascii():
            total += 2 if previous.role == "upper" and this.role == "lower" else previous.garbling
        total += 2 * (this.char > "ÿ" and not previous.script and not following.script)
    return total


def _of_sign(previous: _Char, this: _Char, following: _Char) -> int:
    # Scripts without spaces set any sign beside a letter, and Greek letters stand in formulas.
    after_letter = previous.script not in (None, "unspaced")
    before_letter = following.script not in (None, "unspaced", "greek")
    if this.role == "broken":
        return 6
    if this.role == "mark":
        return 3 * (not previous.script and previous.role != "mark")
    if this.role not in _SIGNS:
        return 0
    crowded = previous.role in _SIGNS and previous.char != this.char and not previous.role == this.role == "box"
    match this.role:
        case "opening":
            return crowded + 3 * after_letter
        case "closing":
            return crowded + 3 * before_letter
        case "quote":
            return crowded + 3 * (after_letter and before_letter)
        case "joining":
            splits_word = previous.role == "upper" and not previous.char.isascii() and "a" <= following.char <= "z"
            is_spare = this.char == "\xa0" and following.char == " " and previous.garbling > 0
            return crowded + 2 * (splits_word and this.char != "’") + is_spare
    return crowded + 2 * after_letter + 2 * before_letter
