"""What a dotted name means in a record. It reaches into nested mappings, and into each mapping in a list.

A key that itself holds the dots wins; then the longest parent that has the field.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from textcleanse import rows
from textcleanse.batches.base import Batch, Write
from textcleanse.errors import ConfigError
from textcleanse.libraries.spelling import as_cell
from textcleanse.settings import MAX_DEPTH

Record = dict[Any, Any]

ABSENT = object()
# Absent, but only because a parent is a list of nothing, or of nulls.
HOLLOW = object()


class Gathered(list[Any]):
    """The values of a name that crosses a list."""


class Holder(NamedTuple):
    """A mapping that is not the caller's, and the key in it that a name stands for."""

    mapping: Record
    key: str


def splits(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read a name as a parent and the rest, the longest parent first."""
    at = len(name)
    while (at := name.rfind(".", 0, at)) >= 0:
        yield name[:at], name[at + 1 :]


def get(record: Mapping[Any, Any], name: str) -> Any:
    """A value, `Gathered` ones, `ABSENT` or `HOLLOW`."""
    if name in record:
        return record[name]
    result = ABSENT
    for parent, rest in splits(name):
        child = record.get(parent)
        found = get(child, rest) if isinstance(child, Mapping) else _gather(child, rest)
        if found is HOLLOW:
            result = HOLLOW
        elif found is not ABSENT:
            return found
    return result


def _gather(child: object, name: str) -> object:
    mappings, is_hollow = _mappings_in(child)
    gathered = Gathered()
    for found in (get(mapping, name) for mapping in mappings):
        if isinstance(found, Gathered):
            gathered += found
        elif found is HOLLOW:
            is_hollow = True
        elif found is not ABSENT:
            gathered.append(found)
    return gathered or (HOLLOW if is_hollow else ABSENT)


def _mappings_in(value: object, depth: int = 0) -> tuple[list[Any], bool]:
    """A mapping, or those in a list at any depth; and whether it is a list with nothing in it but nulls."""
    if isinstance(value, Mapping):
        return [value], False
    if (items := as_cell(value)) is None or depth > MAX_DEPTH:
        return [], False
    found = [_mappings_in(item, depth + 1) for item in items if item is not None]
    return [mapping for mappings, _ in found for mapping in mappings], all(is_hollow for _, is_hollow in found)


def _copied(value: object, depth: int = 0) -> object:
    """New mappings and lists, down to the mappings that `_mappings_in` finds."""
    if isinstance(value, Mapping):
        return dict(value)
    if (items := as_cell(value)) is None or depth > MAX_DEPTH:
        return value
    return type(items)(_copied(item, depth + 1) for item in items)


def _way_in(record: Mapping[Any, Any], name: str) -> tuple[str, str] | None:
    """The parent that has the field, or else could hold it, and the rest of the name."""
    ways = [(parent, rest) for parent, rest in splits(name) if parent in record and any(_mappings_in(record[parent]))]
    if len(ways) > 1:
        for parent, rest in ways:
            if (found := _gather(record[parent], rest)) is not ABSENT and found is not HOLLOW:
                return parent, rest
    return ways[0] if ways else None


def holders(record: Record, name: str, *, makes: bool) -> list[Holder]:
    """Where the field is. With `makes`, also where it would go, with its missing parents made.

    The mappings and lists on the way are copied, as they are still the caller's.
    """
    if name in record or (makes and "." not in name):
        return [Holder(record, name)]
    if way := _way_in(record, name):
        parent, rest = way
        record[parent] = _copied(record[parent])
    elif makes:
        parent, _, rest = name.partition(".")
        record[parent] = {}
    else:
        return []
    return [holder for mapping in _mappings_in(record[parent])[0] for holder in holders(mapping, rest, makes=makes)]


def is_blocked(record: Mapping[Any, Any], name: str) -> bool:
    """Whether a parent that the name needs is there as something that can hold no field."""
    if name in record or "." not in name:
        return False
    if way := _way_in(record, name):
        parent, rest = way
        return any(is_blocked(mapping, rest) for mapping in _mappings_in(record[parent])[0])
    return record.get(name.partition(".")[0]) is not None


def name_beside(source: str, target: str) -> str | None:
    """What `target` is called in the object that holds `source`, if it is in that."""
    parent, dot, _ = source.rpartition(".")
    return target.removeprefix(parent + dot) if dot and target.startswith(parent + dot) else None


def check_outside_lists(batch: Batch, write: Write) -> None:
    """For a target that gets a list's values together: each object in a list must not get those of all."""
    parents = batch.fetch([parent for parent, _ in splits(write.target)])
    positions = rows.positions(write.rows)
    if any(as_cell(value) is not None for parent in parents for value in batch.items(parent, positions)):
        raise ConfigError("target_field must be in the same object as its field, or outside every list")
