"""A column of JSON values in Arrow memory."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from textcleanse import rows
from textcleanse._native import ArrowData, write_json
from textcleanse.formats.json.values import dumps, loads_spelt
from textcleanse.rows import Rows


class JsonCells:
    def __init__(self, texts: ArrowData, bare: Rows = 0) -> None:
        """The texts in the `bare` rows are JSON as they stand. The others are strings."""
        self.texts = texts
        self.bare = bare

    @classmethod
    def all_bare(cls, texts: ArrowData) -> JsonCells:
        return cls(texts, rows.first(len(texts)))

    @classmethod
    def of(cls, values: Iterable[object]) -> JsonCells:
        return cls.all_bare(ArrowData.from_list(list(map(dumps, values))))

    @property
    def bare_bitmap(self) -> bytes:
        return rows.bitmap(self.bare, len(self.texts))

    def items(self, positions: Sequence[int]) -> list[object]:
        """Numbers keep their spelling."""
        is_bare = rows.flags(self.bare, len(self.texts))
        texts = zip(positions, self.texts.items(list(positions)), strict=True)
        spelt = (text if text and is_bare[row] else dumps(text) for row, text in texts)
        return list(loads_spelt(f"[{','.join(spelt)}]"))

    def take(self, positions: list[int]) -> JsonCells:
        is_bare = rows.flags(self.bare, len(self.texts))
        return JsonCells(ArrowData.from_list(self.texts.items(positions)), rows.where(is_bare[at] for at in positions))


def json_lines(names: Sequence[str], columns: Sequence[JsonCells], size: int) -> bytes:
    """An object on a line for each row."""
    openings = [f"{',' if position else ''}{dumps(name)}:" for position, name in enumerate(names)]
    return write_json(openings, columns, size)
