"""A set of a batch's rows is an int with one bit a row, so `&`, `|` and `~` work on a million rows at once."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import compress, count

Rows = int

_TO_DIGITS = bytes.maketrans(b"\0\1", b"01")
_TO_FLAGS = bytes.maketrans(b"01", b"\0\1")


def first(size: int) -> Rows:
    return (1 << size) - 1


def where(flags: Iterable[int]) -> Rows:
    return int(bytes(flags).translate(_TO_DIGITS)[::-1] or b"0", 2)


def at(positions: Iterable[int], size: int) -> Rows:
    marked = bytearray(size)
    for position in positions:
        marked[position] = 1
    return where(marked)


def flags(rows: Rows, size: int) -> bytes:
    """A 1 or a 0 for each row."""
    return format(rows, f"0{size}b")[::-1].encode().translate(_TO_FLAGS)[:size]


def lowest(rows: Rows) -> int:
    return (rows & -rows).bit_length() - 1


def positions(rows: Rows) -> list[int]:
    return list(compress(count(), flags(rows, rows.bit_length())))


def bitmap(rows: Rows, size: int) -> bytes:
    """As Arrow packs booleans."""
    return rows.to_bytes((size + 7) // 8, "little")


def of_bitmap(packed: bytes) -> Rows:
    return int.from_bytes(packed, "little")
