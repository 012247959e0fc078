"""Matches a field to a column whose name was typed a little differently."""

from __future__ import annotations

from collections.abc import Sequence

from textcleanse.ops.options import compose


def name_key(name: str) -> str:
    """What is left of a name if case and whitespace do not count."""
    return "".join(compose(name).split()).casefold()


def match_name(name: str, names: Sequence[str]) -> str | None:
    """The one of `names` that is `name`, or else the only one that differs just in case and whitespace."""
    if name in names:
        return name
    key = name_key(name)
    near = {other for other in names if name_key(other) == key}
    if len(near) > 1:
        near = {other for other in near if compose(other).casefold().split() == compose(name).casefold().split()}
    return near.pop() if len(near) == 1 else None
