"""Sorts a batch's rows into groups with equal values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count
from typing import Protocol

from textcleanse.batches.base import Batch, Field
from textcleanse.settings import EXTENSION


class Groups(Protocol):
    @property
    def firsts(self) -> list[int]:
        """The first row of each group, in order."""

    def __len__(self) -> int: ...


class _ListGroups:
    def __init__(self, columns: Sequence[Sequence[str | None]]) -> None:
        keys = list(zip(*columns, strict=True))
        # Backwards, so that a key's first row is the one that stays.
        self.firsts = sorted(dict(zip(reversed(keys), count(len(keys) - 1, -1))).values())

    def __len__(self) -> int:
        return len(self.firsts)


def group_rows(batch: Batch, fields: Sequence[Field], texts_of: Callable[[Field], Sequence[str | None]]) -> Groups:
    columns = list(map(batch.arrow, fields))
    if EXTENSION and all(column is not None for column in columns):
        groups: Groups = EXTENSION.Groups(columns)
        return groups
    return _ListGroups(list(map(texts_of, fields)))
