"""A batch of records: mappings, in which a dot in a field's name reaches into nested ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import chain, compress, repeat
from operator import is_, is_not, setitem
from typing import Any

from textcleanse import rows
from textcleanse.batches.base import Batch, Field, Write
from textcleanse.columns import Engine, Failures, ListColumn
from textcleanse.errors import CleanseError
from textcleanse.rows import Rows

ABSENT: Any = object()
Record = dict[Any, Any]


def splits(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read a name as a parent and the rest, the longest parent first."""
    at = len(name)
    while (at := name.rfind(".", 0, at)) >= 0:
        yield name[:at], name[at + 1 :]


def _route(record: Mapping[Any, Any], name: str) -> list[str] | None:
    """The keys that lead to a field that is there. A key that itself holds the dots wins."""
    if name in record:
        return [name]
    for parent, rest in splits(name):
        if isinstance(child := record.get(parent), Mapping) and (route := _route(child, rest)):
            return [parent, *route]
    return None


def _new_route(record: Mapping[Any, Any], name: str) -> list[str] | None:
    """The keys that lead to a field, there or not. None if a parent is something other than an object or null."""
    if route := _route(record, name):
        return route
    for parent, rest in splits(name):
        if isinstance(child := record.get(parent), Mapping):
            return (route := _new_route(child, rest)) and [parent, *route]
    keys = name.split(".")
    return keys if record.get(keys[0]) is None else None


def _get(record: Any, name: str) -> Any:
    if not (route := _route(record, name)):
        return ABSENT
    for key in route:
        record = record[key]
    return record


def _own_parent(record: Record, route: list[str]) -> Record:
    """The object that holds a route's last key. It and its parents are copied, as they are still the caller's."""
    for key in route[:-1]:
        record[key] = record = dict(record.get(key) or {})
    return record


def _put(record: Record, route: list[str], value: Any, after: str | None = None) -> None:
    parent = _own_parent(record, route)
    later = list(parent)[list(parent).index(after) + 1 :] if after in parent and route[-1] not in parent else ()
    parent[route[-1]] = value
    for key in later:
        parent[key] = parent.pop(key)


def _consume(iterator: Iterator[Any]) -> None:
    """Run an iterator of Nones without a loop in Python."""
    any(iterator)


class RecordBatch(Batch):
    def __init__(self, records: Sequence[Any]) -> None:
        kinds = set(map(type, records))
        if not all(issubclass(kind, Mapping) for kind in kinds):
            row = next(row for row, record in enumerate(records) if not isinstance(record, Mapping))
            raise CleanseError(f"a record is a mapping, not {type(records[row]).__name__}", row=row)
        self.records: list[Record] = list(map(dict.copy if kinds == {dict} else dict, records))
        self.size = len(records)

    def names(self) -> list[str]:
        return [key for key in dict.fromkeys(chain.from_iterable(self.records)) if isinstance(key, str)]

    def text_fields(self) -> list[Field]:
        fields = []
        for name in self.names():
            values = list(map(dict.get, self.records, repeat(name)))
            if has_text := rows.where(map(isinstance, values, repeat(str))):
                fields.append(Field(name, values, rows.first(self.size) ^ has_text))
        return fields

    def fetch(self, names: Sequence[str]) -> list[Field]:
        return list(map(self._fetch, names))

    def _fetch(self, name: str) -> Field:
        try:
            return Field(name, list(map(dict.__getitem__, self.records, repeat(name))), 0)
        except KeyError:
            pass
        values = list(
            map(_get, self.records, repeat(name))
            if "." in name
            else map(dict.get, self.records, repeat(name), repeat(ABSENT))
        )
        absent = rows.where(map(is_, values, repeat(ABSENT)))
        _consume(map(values.__setitem__, rows.positions(absent), repeat(None)))
        return Field(name, values, absent)

    def _select(self, items: list[Any], chosen: Rows) -> list[Any]:
        return items if chosen.bit_count() == self.size else list(compress(items, rows.flags(chosen, self.size)))

    def cleanse(self, field: Field, engine: Engine, wanted: Rows) -> tuple[Any, Failures]:
        if wanted.bit_count() == self.size:
            result, failures = ListColumn(field.values).cleanse(engine)
            return result.data, failures
        values: list[Any] = [None] * self.size
        _consume(map(values.__setitem__, rows.positions(wanted), self._select(field.values, wanted)))
        return self.cleanse(field._replace(values=values), engine, rows.first(self.size))

    def blocked(self, target: str) -> Rows:
        return rows.where(_new_route(record, target) is None for record in self.records) if "." in target else 0

    def store(self, writes: Sequence[Write]) -> None:
        for source, target, result, chosen, beside in writes:
            records, values = self._select(self.records, chosen), self._select(result, chosen)
            if "." not in target and not beside:
                _consume(map(setitem, records, repeat(target), values))
            elif beside:
                suffix = target.removeprefix(source.name)
                for record, value in zip(records, values, strict=True):
                    *parents, last = _route(record, source.name) or [source.name]
                    _put(record, [*parents, last + suffix], value, after=last)
            else:
                changed = (
                    map(is_not, values, self._select(source.values, chosen)) if target == source.name else repeat(True)
                )
                for record, value in compress(zip(records, values, strict=True), changed):
                    _put(record, _new_route(record, target) or [target], value)

    def assign(self, name: str, value: Any, chosen: Rows) -> None:
        for record in self._select(self.records, chosen):
            _put(
                record, _new_route(record, name) or [name], deepcopy(value) if isinstance(value, list | dict) else value
            )

    def remove(self, field: Field, chosen: Rows, everywhere: bool) -> None:
        for record in self._select(self.records, chosen):
            if route := _route(record, field.name):
                del _own_parent(record, route)[route[-1]]

    def items(self, field: Field, positions: Sequence[int]) -> list[Any]:
        return list(map(field.values.__getitem__, positions))
