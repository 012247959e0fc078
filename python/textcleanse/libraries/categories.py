"""The order of a categorical column of which only some rows are cleansed."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence

Category = Hashable


def merge_categories(
    new: Sequence[Category], old: Sequence[Category], pairs: Callable[[], Iterable[tuple[Category, Category]]]
) -> list[Category]:
    """Both sets, with each new category next to the old one that it came from.

    `pairs` gives the new and the old value of the rows. They are needed only where categories have merged.
    """
    old_ranks = {category: rank for rank, category in enumerate(old)}
    ranks = {category: rank for rank, category in enumerate(new) if category not in old_ranks}
    if len(new) < len(old):
        origins = [(old_ranks[source], result) for result, source in pairs() if result in ranks and source in old_ranks]
        for rank, result in sorted(origins, key=lambda origin: -origin[0]):
            ranks[result] = rank
    ranks = old_ranks | ranks
    return sorted(ranks, key=ranks.__getitem__)
