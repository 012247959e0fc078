"""Blocks as lines of text."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, zip_longest

from textcleanse.display.blocks import Bar, Block, Cell, Heading, Note, Table
from textcleanse.display.values import Piece, Value, visible

_COLOURS = {"removed": "31;4", "added": "32;4", "note": "2", "heading": "1", "warning": "33", "bar": "36"}
_BAR_WIDTH = 10
_INDENT, _GAP = "  ", "  "


@lru_cache(maxsize=4096)
def _character_width(c: str) -> int:
    return 0 if unicodedata.category(c) in ("Mn", "Me") else 1 + (unicodedata.east_asian_width(c) in "WF")


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _total_width(pieces: Sequence[Piece]) -> int:
    return _width(pieces[0].text if len(pieces) == 1 else "".join([piece.text for piece in pieces]))


def _paint(text: str, mark: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[mark]}m{text}\x1b[0m" if colour and mark and text else text


def _pieces(cell: Cell, colour: bool) -> Sequence[Piece]:
    if isinstance(cell, Value):
        return [
            Piece(f"({text})", mark) if mark == "note" and not colour else Piece(text, mark)
            for text, mark in cell.pieces
        ]
    if isinstance(cell, Bar):
        full, eighths = divmod(max(round(cell.share * _BAR_WIDTH * 8), bool(cell.part)), 8)
        return [Piece(f"{cell.percent:>4} "), Piece("█" * full + " ▏▎▍▌▋▊▉"[eighths].strip(), "bar")]
    return [Piece(f"{cell:,}" if isinstance(cell, int) else visible(cell))]


def _fitted(pieces: Sequence[Piece], room: int) -> Iterator[Piece]:
    if _total_width(pieces) <= room:
        yield from pieces
        return
    for text, mark in pieces:
        fitting = sum(1 for used in accumulate(map(_width, text)) if used < room)
        yield Piece(text[:fitting], mark)
        if fitting < len(text):
            break
        room -= _width(text)
    yield Piece("…")


def _table(table: Table, width: int, colour: bool) -> Iterator[str]:
    header = [[[Piece(name, "note")] for name in table.header]] if table.header else []
    rows = header + [[_pieces(cell, colour) for cell in row] for row in table.rows]
    widths = [max(map(_total_width, column)) for column in zip_longest(*rows, fillvalue=())]
    while sum(widths) + len(_GAP) * len(widths) > width and max(widths) > 8:
        widths[widths.index(max(widths))] -= 1
    is_number = [any(isinstance(cell, int) for cell in column) for column in zip_longest(*table.rows)]
    for row in rows:
        line, carets = [], []
        for cell, room, to_right in zip(row, widths, is_number, strict=False):
            pieces = cell if _total_width(cell) <= room else list(_fitted(cell, room))
            padding = " " * (room - _total_width(pieces))
            shown = marks = ""
            for text, mark in pieces:
                shown += _paint(text, mark, colour)
                marks += " ^"[mark in ("removed", "added")] * _width(text)
            line.append(padding + shown if to_right else shown + padding)
            carets.append(padding + marks if to_right else marks + padding)
        yield (_INDENT + _GAP.join(line)).rstrip()
        if not colour and (marks := _GAP.join(carets).rstrip()):
            yield _INDENT + marks


def render(title: str, blocks: Sequence[Block], width: int, colour: bool) -> str:
    lines = [_paint(line, "heading", colour) for line in textwrap.wrap(visible(title), width)]
    for before, block in zip([None, *blocks], blocks, strict=False):
        if (
            lines
            and not isinstance(before, Heading | None)
            and not (isinstance(before, Note) and not isinstance(block, Heading))
        ):
            lines.append("")
        if isinstance(block, Heading):
            name, aside = (
                "".join(text for text, _ in _fitted([Piece(visible(block.text))], width)),
                visible(block.aside),
            )
            between = _GAP if _width(name + _GAP + aside) <= width else "\n" + _INDENT
            lines += [""] * (before is None and bool(lines))
            lines.append((_paint(name, "heading", colour) + between + _paint(aside, "note", colour)).rstrip())
        elif isinstance(block, Note):
            wrapped = textwrap.wrap(
                "! " * block.is_warning + visible(block.text), width, initial_indent=_INDENT, subsequent_indent=_INDENT
            )
            lines += [_paint(line, "warning" * block.is_warning, colour) for line in wrapped]
        elif block.rows:
            lines += _table(block, width, colour)
    return "\n".join(lines)
