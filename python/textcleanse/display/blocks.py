"""The few kinds of block that reports are made of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from textcleanse.display.values import Value


class Bar(NamedTuple):
    part: int
    whole: int

    @property
    def share(self) -> float:
        return self.part / self.whole if self.whole else 0

    @property
    def percent(self) -> str:
        if 0 < self.share < 0.005:
            return "<1%"
        return ">99%" if 0.995 <= self.share < 1 else f"{self.share:.0%}"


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
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
