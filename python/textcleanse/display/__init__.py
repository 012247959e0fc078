"""Reports as a few kinds of block, shown in a terminal, a notebook or a page of their own.

Every piece of text goes through `visible`, so nothing in a value or a column's name is ever obeyed.
"""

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

        def side(text: str, spans: list[tuple[str, int, int]], mark: str) -> Value:
            shown = _with_odd_spaces_shown(text)
            pieces = [
                Piece(shown[i:j]) if tag == "equal" else Piece(text[i:j].replace(" ", "␣"), mark) for tag, i, j in spans
            ]
            return cls([Piece(visible(text), mark) for text, mark in pieces if text])

        return side(old, [edit[:3] for edit in edits], "removed"), side(
            new, [(edit[0], *edit[3:]) for edit in edits], "added"
        )


def _shortened(text: str, start: int) -> str:
    return "…" * bool(start) + text[start : start + _LONGEST_SHOWN] + "…" * (len(text) > start + _LONGEST_SHOWN)


def _with_odd_spaces_shown(text: str) -> str:
    return re.sub(r"\A +| +\Z|  +", lambda spaces: "␣" * len(spaces[0]), text)


class Bar(NamedTuple):
    part: int
    whole: int

    @property
    def share(self) -> float:
        return self.part / self.whole if self.whole else 0

    @property
    def percent(self) -> str:
        return "<1%" if 0 < self.share < 0.005 else ">99%" if 0.995 <= self.share < 1 else f"{self.share:.0%}"


Cell = str | int | Value | Bar


class Heading(NamedTuple):
    text: str
    aside: str = ""


class Note(NamedTuple):
    text: str
    is_warning: bool = False


class Table(NamedTuple):
    rows: Sequence[Sequence[Cell]]
    header: Sequence[str] = ()


Block = Heading | Note | Table


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Report:
    """Prints as text, and shows as HTML in a notebook."""

    title = ""

    def blocks(self) -> list[Block]:
        raise NotImplementedError

    def to_text(self, width: int = 80, *, colour: bool = False) -> str:
        from textcleanse.display.terminal import render

        return render(self.title, self.blocks(), width, colour)

    def to_html(self, *, page: bool = True) -> str:
        """A page that needs no network or, without `page`, a part of one."""
        from textcleanse.display.html import render

        return render(self.title, self.blocks(), page)

    def _repr_html_(self) -> str:
        return self.to_html(page=False)

    def __repr__(self) -> str:
        return self.to_text()
