"""The operations that keep some characters and drop or blank the rest."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from typing import Any

from textcleanse.ops.options import compose
from textcleanse.pure.chars import SHAPER, SPACE, one_of, pattern, substitute
from textcleanse.pure.engine import Step

_ATTACHED = rf"[\p{{M}}{SHAPER}]"
_MARK = pattern(r"\p{M}").match
_FULL_WIDTH = ["\u3000", *map(chr, range(0xFF01, 0xFF61)), *"￠￡￢￤￥￦"]
_NARROW_FORMS = {wide: unicodedata.normalize("NFKC", wide) for wide in _FULL_WIDTH}
_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]PX^_][^\x07\x1b]*+(?:\x07|\x1b\\)|[ -/]++[0-~]|[0-OQ-WYZ\\`-~])"
_INVISIBLE = rf"[[\p{{Cc}}--{SPACE}]\p{{Default_Ignorable_Code_Point}}]"


def replace_punctuation(keep: str) -> Step:
    return substitute(rf"[[\p{{P}}\p{{S}}]--{one_of(keep)}]{_ATTACHED}*", " ", composed=True)


def ascii_alphanumeric() -> Step:
    return _keep(bare=rf"[A-Za-z0-9_{SPACE}]", spell=lambda c: c if c.isascii() else " ")


def remove_special(keep: str) -> Step:
    return _keep(with_marks=r"\p{L}", bare=r"\p{Nd}", also=keep)


def keep_letters(keep: str, ascii: bool) -> Step:
    return _keep(bare="[A-Za-z]", also=keep) if ascii else _keep(with_marks=r"\p{L}", also=keep)


def keep_digits(keep: str) -> Step:
    listed = set(compose(keep))
    narrowed = {ord(wide): narrow for wide, narrow in _NARROW_FORMS.items() if narrow in listed and wide not in listed}
    also = compose(keep) + "".join(map(chr, narrowed))
    step = _keep(bare=r"\p{Nd}", also=also, spell=lambda c: str(unicodedata.decimal(c, c)))
    return lambda text: (step(text) or "").translate(narrowed)


def _keep(with_marks: str = "(?!)", bare: str = "(?!)", also: str = "", spell: Callable[[str], str] = str) -> Step:
    listed = set(compose(also))

    def kept(match: Any) -> str:
        base = spell(match["bare"]) if match["bare"] else match["marked"] or ""
        return base + "".join(c for c in match["attached"] if c in listed or (match["marked"] and _MARK(c)))

    base = rf"(?<bare>{bare})|(?<marked>{with_marks}|[{one_of(also)}--{_ATTACHED}])|[^{_ATTACHED}]|^"
    return substitute(rf"(?:{base})(?<attached>{_ATTACHED}*)", kept, composed=True)


def remove_chars(chars: str) -> Step:
    listed = set(compose(chars))

    def kept(match: Any) -> str:
        return "".join(c for c in match["attached"] or "" if c not in listed and not _MARK(c))

    return substitute(rf"[{one_of(chars)}--{_ATTACHED}](?<attached>{_ATTACHED}*)|{one_of(chars)}", kept, composed=True)


def remove_invisible() -> Step:
    pieces = pattern(rf"{_ESCAPE_SEQUENCE}|(?<shaper>{SHAPER})|{_INVISIBLE}|(?<visible>[^{_INVISIBLE}]+)").finditer

    def step(text: str) -> str:
        text, kept = compose(text), ["\0"]
        for piece in pieces(text):
            last = kept[-1][-1]
            keycap = last in "0123456789#*" and text.startswith("\ufe0f\u20e3", piece.start())
            if piece["visible"] or keycap or (piece["shaper"] and not last.isascii()):
                kept.append(piece[0])
        return "".join(kept[1:])

    return step
