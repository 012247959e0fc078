"""Data made ready to show. All text goes through `visible`, so nothing in a value or a name is ever obeyed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

# Blank or default-ignorable, though their categories are letter, mark or symbol.
_BLANK_LOOKING = "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0"
_SHORT_NAMES = {"\t": "⟨tab⟩", "\n": "⟨LF⟩", "\r": "⟨CR⟩", "\x1b": "⟨ESC⟩", "\xa0": "⟨NBSP⟩"}
_LONGEST_SHOWN = 120


def visible(text: str) -> str:
    """`text` with each control, invisible character and unusual space spelt out."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(c if _shows(c) else _SHORT_NAMES.get(c) or f"⟨U+{ord(c):04X}⟩" for c in text)


def _shows(c: str) -> bool:
    return c.isprintable() and c not in _BLANK_LOOKING and "VARIATION SELECTOR" not in unicodedata.name(c, "")


class Piece(NamedTuple):
    text: str
    # "removed", "added", "note", or "" for plain data.
    mark: str = ""


class Value(NamedTuple):
    """A piece of data, ready to show."""

    pieces: Sequence[Piece]

    @classmethod
    def of(cls, value: Any, *, every_space: bool = False) -> Value:
        if value is None or value == "":
            return cls([Piece("null" if value is None else "empty", "note")])
        text = _shortened(str(value), 0)
        return cls([Piece(visible(text.replace(" ", "␣") if every_space else _with_odd_spaces_shown(text)))])

    @classmethod
    def changes(cls, before: Any, after: Any) -> tuple[Value, Value]:
        """The two, with what differs marked."""
        if not (before and after and isinstance(before, str) and isinstance(after, str)):
            return cls.of(before), cls.of(after)
        from difflib import SequenceMatcher

        pairs = enumerate(zip(before, after, strict=False))
        shared = next((at for at, (old, new) in pairs if old != new), min(len(before), len(after)))
        start = max(shared - 15, 0) if max(len(before), len(after)) > 34 else 0
        old, new = _shortened(before, start), _shortened(after, start)
        edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()

        def side(text: str, spans: Sequence[tuple[str, int, int]], mark: str) -> Value:
            shown = _with_odd_spaces_shown(text)
            pieces = [
                Piece(shown[i:j]) if tag == "equal" else Piece(text[i:j].replace(" ", "␣"), mark) for tag, i, j in spans
            ]
            return cls([Piece(visible(text), mark) for text, mark in pieces if text])

        old_spans = [(tag, start, end) for tag, start, end, _, _ in edits]
        new_spans = [(tag, start, end) for tag, _, _, start, end in edits]
        return side(old, old_spans, "removed"), side(new, new_spans, "added")


def _shortened(text: str, start: int) -> str:
    before = "…" if start else ""
    after = "…" if len(text) > start + _LONGEST_SHOWN else ""
    return before + text[start : start + _LONGEST_SHOWN] + after


def _with_odd_spaces_shown(text: str) -> str:
    return re.sub(r"\A +| +\Z|  +", lambda spaces: "␣" * len(spaces[0]), text)
