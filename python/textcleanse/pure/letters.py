"""`fold_latin`, `transliterate`, `to_ascii` and `normalize`."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from functools import partial
from typing import Literal

from anyascii import anyascii

from textcleanse.ops.options import compose
from textcleanse.pure.chars import SPACE, pattern
from textcleanse.pure.engine import Step, check_size

_LATIN = pattern(r"[\p{L}&&\p{Script=Latin}]").match
_ALPHABETS = pattern(r"[\p{L}&&[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]]").match
_MARK = pattern(r"\p{M}").match
_FRACTION = pattern(r"(?<=\p{Nd}\p{M}*)[¼-¾⅐-⅟↉]").match
_EXPONENT = pattern(r"(?<=\p{Nd}\p{M}*)[¹²³⁰⁴-⁻]").match
_SPACE = pattern(SPACE).match
_AMONG_CAPITALS = pattern(
    r"[\p{Lu}\p{Lt}]\p{M}*+[\p{Lu}\p{Lt}]|(?<=[\p{Lu}\p{Lt}]\p{M}*)[\p{Lu}\p{Lt}]\p{M}*+(?!\p{L})"
).match
_UPSILON_AFTER = {"ο": "u", "Ο": "u", "α": "v", "Α": "v", "ε": "v", "Ε": "v"}


def fold_latin(respelt: str, spellings: list[str]) -> Step:
    return partial(_respell, dict(zip(respelt, spellings, strict=True)), "latin")


def transliterate(respelt: str, spellings: list[str]) -> Step:
    return partial(_respell, dict(zip(respelt, spellings, strict=True)), "alphabets")


def to_ascii(respelt: str, spellings: list[str]) -> Step:
    return partial(_respell, dict(zip(respelt, spellings, strict=True)), "everything")


def normalize(form: Literal["NFC", "NFD", "NFKC", "NFKD"]) -> Step:
    return lambda text: unicodedata.normalize(form, text)


def _respell(overrides: Mapping[str, str], reach: str, text: str) -> str:
    if text.isascii() and not overrides:
        return text
    text, parts, length, drops_marks = compose(text), [], 0, False
    for at, c in enumerate(text):
        spelling = overrides[c] if c in overrides else _letter(text, at, reach)
        if not _MARK(c):
            drops_marks = spelling is not None
        elif drops_marks and spelling is None:
            continue
        if spelling is None:
            spelling = c if reach != "everything" else _other(text, at)
        parts.append(spelling.upper() if len(spelling) > 1 and _AMONG_CAPITALS(text, at) else spelling)
        check_size(length := length + len(spelling))
    return "".join(parts)


def _other(text: str, at: int) -> str:
    spelling = anyascii(text[at])
    if _SPACE(text, at) and not _SPACE(spelling):
        return " "
    return (" " if _FRACTION(text, at) else "^" if _EXPONENT(text, at) else "") + spelling


def _letter(text: str, at: int, reach: str) -> str | None:
    """The spelling of a letter within reach, or None."""
    c = text[at]
    if not (_LATIN if reach == "latin" else _ALPHABETS)(c):
        return None
    if c in "ъьЪЬ":
        return ""
    parts = unicodedata.normalize("NFD", c)
    # A diaeresis says that the two vowels are sounded apart.
    if at and parts[0] in "υΥ" and "\u0308" not in parts and (sound := _UPSILON_AFTER.get(text[at - 1])):
        return sound.upper() if c.isupper() else sound
    return "".join(filter(str.isalpha, anyascii(c))) or None
