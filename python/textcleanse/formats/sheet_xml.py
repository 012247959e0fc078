"""Changes some cells of one sheet, and copies the rest of the workbook as it is.

Saving through openpyxl would lose formulas' cached results, charts and more. Here expat finds each
cell's bytes, and only those of the changed cells are replaced.
"""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.parsers import expat
from xml.sax.saxutils import escape

from textcleanse.errors import CleanseError

MAX_CELL_UNITS = 32767
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# What refers to cells by position, and so would go wrong if columns moved.
_ANCHORED = re.compile(
    rb"<(?:\w+:)?(?:f|mergeCell|conditionalFormatting|dataValidation|hyperlink|autoFilter|tablePart|drawing|legacyDrawing"
    rb"|definedName|pivotCache)[ >/]"
)


@dataclass
class Changes:
    """Columns count from 0 and rows from 1."""

    width: int
    replaced: dict[int, dict[int, Any]]
    # New columns, each with the column that it follows.
    added: list[tuple[int, dict[int, Any]]]
    rejected: set[int]
    removed: dict[int, set[int]] = field(default_factory=dict)


@dataclass
class _Element:
    number: int
    attributes: dict[str, str]
    start: int
    end: int = 0
    has_formula: bool = False
    cells: list[_Element] = field(default_factory=list)


def unescape(text: str) -> str:
    """A workbook writes controls as `_x000D_`."""
    return (
        re.sub(r"_x(00[01][0-9A-Fa-f]|005[Ff]|FFF[EF])_", lambda match: chr(int(match[1], 16)), text)
        if "_x" in text
        else text
    )


def cell_text(text: str) -> str:
    if len(text) > MAX_CELL_UNITS // 2 and len(text.encode("utf-16-le")) > 2 * MAX_CELL_UNITS:
        raise CleanseError(f"a value is longer than the {MAX_CELL_UNITS:,} characters that a workbook's cell holds")
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _column(reference: str) -> int:
    return (
        sum(
            26**place * (ord(letter) - ord("A") + 1)
            for place, letter in enumerate(reversed(reference.rstrip("0123456789")))
        )
        - 1
    )


def _rows(xml: bytes) -> list[_Element]:
    parser, rows, path = expat.ParserCreate(), list[_Element](), list[str]()

    def start(name: str, attributes: dict[str, str]) -> None:
        path.append(name.rpartition(":")[2])
        if path[1:] == ["sheetData", "row"]:
            number = int(attributes.get("r") or (rows[-1].number + 1 if rows else 1))
            rows.append(_Element(number, attributes, parser.CurrentByteIndex))
        elif path[1:] == ["sheetData", "row", "c"]:
            cells = rows[-1].cells
            number = _column(attributes["r"]) if "r" in attributes else cells[-1].number + 1 if cells else 0
            cells.append(_Element(number, attributes, parser.CurrentByteIndex))
        elif path[1:] == ["sheetData", "row", "c", "f"]:
            rows[-1].cells[-1].has_formula = True

    def end(name: str) -> None:
        if path[1:3] == ["sheetData", "row"] and path[3:] in ([], ["c"]):
            element, at = rows[-1].cells[-1] if path[3:] else rows[-1], parser.CurrentByteIndex
            # An element that closes itself has been read to its end already.
            is_empty = xml.index(b">", element.start) + 1 == at and xml[at - 2 : at] == b"/>"
            element.end = at if is_empty else xml.index(b">", at) + 1
        path.pop()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.Parse(xml, True)
    return rows


def _cell(prefix: str, reference: str, style: str | None, value: Any) -> bytes:
    opening = f'<{prefix}c r="{reference}"' + (f' s="{int(style)}"' if style else "")
    if value is None:
        return f"{opening}/>".encode()
    if isinstance(value, str):
        # An inline string is text even if it starts with `=`.
        text = f'<{prefix}t xml:space="preserve">{escape(cell_text(value))}</{prefix}t>'
        return f'{opening} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'.encode()
    kind = ' t="b"' if isinstance(value, bool) else ""
    return f"{opening}{kind}><{prefix}v>{value + 0}</{prefix}v></{prefix}c>".encode()


class _Sheet:
    def __init__(self, xml: bytes, changes: Changes, may_move: bool) -> None:
        self.xml, self.changes, self.rows, self.formulas_kept = xml, changes, _rows(xml), 0
        self.prefix = (re.search(rb"<(\w+:|)sheetData", xml) or [b"", b""])[1].decode()
        width = max([changes.width, *(row.cells[-1].number + 1 for row in self.rows if row.cells)])
        # Each column of the output: an old one, or the place of a new one in `changes.added` as a 1-tuple.
        order: list[int | tuple[int]] = []
        for column in range(-1, width):
            order += [column] * (
                column >= 0 and not (may_move and column in changes.removed and not self._has_titles(column))
            )
            order += [
                (at,) for at, (after, _) in enumerate(changes.added) if (after if may_move else width - 1) == column
            ]
        self.places = {column: place for place, column in enumerate(order)}

    def _has_titles(self, column: int) -> bool:
        return any(
            cell.number == column
            for row in self.rows
            if row.number not in self.changes.removed[column]
            for cell in row.cells
        )

    def pieces(self) -> Iterator[bytes]:
        done = 0
        for row in self.rows:
            if not row.cells:
                continue
            # The stated size of the sheet and of its rows is only a hint, and may now be wrong.
            yield re.sub(rb'<(?:\w+:)?dimension [^>]*/>| spans="[^"]*"', b"", self.xml[done : row.cells[0].start])
            yield from (text for _, text in sorted(self._cells(row)))
            done = row.cells[-1].end
        yield self.xml[done:]

    def _cells(self, row: _Element) -> Iterator[tuple[int, bytes]]:
        changes, cells = self.changes, {cell.number: cell for cell in row.cells}
        is_rejected = row.number in changes.rejected
        for column, place in self.places.items():
            reference = f"{_letters(place)}{row.number}"
            source, values = (
                changes.added[column[0]] if isinstance(column, tuple) else (column, changes.replaced.get(column, {}))
            )
            cell = cells.get(source)
            style = cell.attributes.get("s") if cell else None
            if is_rejected or row.number in changes.removed.get(column, ()):  # type: ignore[arg-type]
                yield place, _cell(self.prefix, reference, style, None) if cell else b""
            elif row.number in values and (isinstance(column, tuple) or not (cell and cell.has_formula)):
                yield place, _cell(self.prefix, reference, style, values[row.number])
            elif cell and not isinstance(column, tuple):
                self.formulas_kept += row.number in values
                opening, end, rest = self.xml[cell.start : cell.end].partition(b">")
                name, attributes = re.match(rb"(<[\w:]+)(.*)", opening, re.DOTALL).groups()  # type: ignore[union-attr]
                yield (
                    place,
                    name
                    + f' r="{reference}"'.encode()
                    + re.sub(rb"""\sr=["'][^"']*["']""", b"", attributes)
                    + end
                    + rest,
                )


def rewrite(book: bytes, sheet_path: str, changes: Changes, notes: list[str]) -> bytes:
    if not (any(changes.replaced.values()) or changes.added or changes.removed or changes.rejected):
        return book
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as source, zipfile.ZipFile(out, "w") as target:
        parts = {member.filename: source.read(member) for member in source.infolist()}
        has_formulas = any(re.search(rb"<(?:\w+:)?f[ >/]", xml) for name, xml in parts.items() if name.endswith(".xml"))
        may_move = not has_formulas and not any(
            _ANCHORED.search(parts.get(name, b"")) for name in (sheet_path, "xl/workbook.xml")
        )
        sheet = _Sheet(parts[sheet_path], changes, may_move)
        parts[sheet_path] = b"".join(sheet.pieces())
        if has_formulas:
            _recalculate_on_load(parts)
        for member in source.infolist():
            if member.filename in parts:
                target.writestr(member, parts[member.filename])
    if changes.added and not may_move:
        notes.append("new columns stand at the right end, since formulas or ranges refer to the others by position")
    if sheet.formulas_kept:
        notes.append(f"{sheet.formulas_kept:,} of the chosen cells hold formulas, and were left as they are")
    return out.getvalue()


def _recalculate_on_load(parts: dict[str, bytes]) -> None:
    """The cached results stay for programs that cannot calculate. The order of calculation is rebuilt."""
    edits = {
        "xl/workbook.xml": [(rb' fullCalcOnLoad="[^"]*"', b""), (rb"<(?:\w+:)?calcPr\b", rb'\g<0> fullCalcOnLoad="1"')],
        "xl/_rels/workbook.xml.rels": [(rb"<Relationship [^>]*calcChain[^>]*/>", b"")],
        "[Content_Types].xml": [(rb"<Override [^>]*calcChain[^>]*/>", b"")],
    }
    parts.pop("xl/calcChain.xml", None)
    for name in edits.keys() & parts.keys():
        for pattern, replacement in edits[name]:
            parts[name] = re.sub(pattern, replacement, parts[name])
