"""Key columns in the form that the engine works on, and their groups of equal rows."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, TypeAlias

from textcleanse.libraries.base import ArrowColumn
from textcleanse.pipeline.default import Pipeline
from textcleanse.settings import EXTENSION

if TYPE_CHECKING:
    from textcleanse._native import ArrowData
    from textcleanse.pure.joins import PairCounts

# It is a list only under the pure engine.
Texts: TypeAlias = "ArrowData | list[str | None]"

_ENGINE = EXTENSION or import_module("textcleanse.pure.joins")


class Groups(Protocol):
    @property
    def firsts(self) -> list[int]:
        """The first row of each group, in order."""

    def distinct(self) -> Sequence[Texts]:
        """The columns with one row for each group."""

    def __len__(self) -> int: ...


def group_rows(columns: Sequence[Texts]) -> Groups:
    groups: Groups = _ENGINE.KeyIndex(columns)
    return groups


def count_pairs(
    left: Groups, left_keys: Sequence[Texts], right: Groups, right_keys: Sequence[Texts], examples: int
) -> PairCounts:
    counts: PairCounts = _ENGINE.count_pairs(left, left_keys, right, right_keys, examples)
    return counts


def from_arrow(column: ArrowColumn | None) -> Texts | None:
    """None unless it is text that the engine can read where it lies."""
    if not EXTENSION or column is None:
        return None
    data: ArrowData = EXTENSION.ArrowData(column)
    return data if data.is_text else None


def from_list(values: list[str | None]) -> Texts:
    return EXTENSION.ArrowData.from_list(values) if EXTENSION else values


def to_list(column: Texts) -> list[str | None]:
    return column if isinstance(column, list) else column.to_list()


def pick(column: Texts, rows: list[int]) -> list[str | None]:
    return [column[row] for row in rows] if isinstance(column, list) else column.items(rows)


def cleansed(column: Texts, pipeline: Pipeline) -> Texts:
    if not isinstance(column, list):
        result, failures = pipeline._cleanse_arrow(column)
        if not failures and (texts := from_arrow(result)) is not None:
            return texts
    # This also raises the first failure.
    return from_list(pipeline(to_list(column)))
