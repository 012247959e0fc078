"""The rows that a join pairs, for the libraries whose keys are in Arrow memory. It needs the extension."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from textcleanse.libraries.base import ArrowColumn, JoinPlan


class RowPairs(NamedTuple):
    """Each side's row for each row of the result; a null where the other side's row stands alone."""

    # None for all the left rows as they stand.
    left: ArrowColumn | None
    # It means nothing in an anti join.
    right: ArrowColumn


def pair_rows(left_keys: Iterable[ArrowColumn], right_keys: Iterable[ArrowColumn], plan: JoinPlan) -> RowPairs:
    from textcleanse import _native

    index = _native.KeyIndex(list(map(_native.ArrowData, right_keys)))
    return RowPairs(*_native.pair_rows(list(map(_native.ArrowData, left_keys)), index, plan.how, plan.first_only))
