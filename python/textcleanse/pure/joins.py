"""Groups of rows with equal keys, and the counts of a join's report, as `rust/bindings/src/joining` has them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nlargest
from itertools import count, islice
from typing import NamedTuple

_Columns = Sequence[Sequence[str | None]]
_Key = tuple[str | None, ...]


class KeyIndex:
    """Sorts rows into groups with equal keys, numbered in the order of their first rows. A null equals a null."""

    def __init__(self, columns: _Columns) -> None:
        keys = list(zip(*columns, strict=True))
        self._columns = columns
        self.sizes = Counter[_Key](keys)
        # Backwards, so that a key's first row is the one that stays.
        self.firsts = sorted(dict(zip(reversed(keys), count(len(keys) - 1, -1))).values())

    def __len__(self) -> int:
        return len(self.firsts)

    def distinct(self) -> list[list[str | None]]:
        """The columns with one row for each group."""
        return [[column[row] for row in self.firsts] for column in self._columns]


class PairCounts(NamedTuple):
    """A value is a group of rows that are equal as typed, and goes by its number. Each pair is left, then right."""

    pairs: int
    exact_pairs: int
    # Some values that match although they differ.
    gained: list[tuple[int, int]]
    # The rows without a match, and their commonest values.
    alone: tuple[int, int]
    commonest_alone: tuple[list[int], list[int]]
    # The groups of values that share a key, largest first.
    shared: tuple[list[list[int]], list[list[int]]]


class _Side:
    def __init__(self, index: KeyIndex, keys: _Columns) -> None:
        self.values = list(index.sizes)
        self.sizes = list(index.sizes.values())
        self.keys = list(zip(*keys, strict=True))
        self.by_key: dict[_Key, list[int]] = defaultdict(list)
        for value, key in enumerate(self.keys):
            if None not in key:
                self.by_key[key].append(value)

    def rows(self, values: list[int]) -> int:
        return sum(map(self.sizes.__getitem__, values))

    def alone(self, other: _Side) -> list[int]:
        return [value for value, key in enumerate(self.keys) if key not in other.by_key]

    def commonest(self, values: list[int], count: int) -> list[int]:
        return nlargest(count, values, self.sizes.__getitem__)

    def shared(self) -> list[list[int]]:
        return sorted((values for values in self.by_key.values() if len(values) > 1), key=len, reverse=True)


def count_pairs(
    left_values: KeyIndex, left_keys: _Columns, right_values: KeyIndex, right_keys: _Columns, examples: int
) -> PairCounts:
    """Each side is its values, and the key of each."""
    left, right = _Side(left_values, left_keys), _Side(right_values, right_keys)
    both = [(values, right.by_key[key]) for key, values in left.by_key.items() if key in right.by_key]
    some = ((one, other) for ours, theirs in both for one in ours[:2] for other in theirs[:2])
    gained = ((one, other) for one, other in some if left.values[one] != right.values[other])
    left_alone, right_alone = left.alone(right), right.alone(left)
    return PairCounts(
        pairs=sum(left.rows(ours) * right.rows(theirs) for ours, theirs in both),
        exact_pairs=sum(left.sizes[one] * right_values.sizes[left.values[one]] for ours, _ in both for one in ours),
        gained=list(islice(gained, examples)),
        alone=(left.rows(left_alone), right.rows(right_alone)),
        commonest_alone=(left.commonest(left_alone, examples), right.commonest(right_alone, examples)),
        shared=(left.shared(), right.shared()),
    )
