"""A batch of records: mappings, in which a dot in a field's name reaches into nested ones."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import chain, compress, repeat
from operator import is_, setitem
from typing import Any

from textcleanse import rows
from textcleanse.batches import paths
from textcleanse.batches.base import Batch, Field, Write
from textcleanse.batches.paths import Record
from textcleanse.errors import CleanseError
from textcleanse.libraries.base import Cleanser
from textcleanse.libraries.builtin import cleanse_list
from textcleanse.reasons import Failures
from textcleanse.rows import Rows


def _put_after(holder: paths.Holder, key: str, value: Any) -> None:
    mapping = holder.mapping
    keys = list(mapping)
    later = () if key in mapping else keys[keys.index(holder.key) + 1 :]
    mapping[key] = value
    for other in later:
        mapping[other] = mapping.pop(other)


def _store_nested(record: Record, write: Write, old: object, new: Any) -> None:
    """`old` is the source's value in this record."""
    source, is_gathered = write.source.name, isinstance(old, paths.Gathered)
    name_beside = paths.name_beside(source, write.target) if is_gathered else None
    if not (write.beside or write.target == source or name_beside):
        return _put(record, write.target, new)
    for holder, value in zip(paths.holders(record, source, makes=False), new if is_gathered else [new], strict=True):
        if write.beside:
            _put_after(holder, holder.key + write.target.removeprefix(source), value)
        elif write.target == source or not name_beside:
            holder.mapping[holder.key] = value
        else:
            _put(holder.mapping, name_beside, value)


def _put(record: Record, name: str, value: Any) -> None:
    for mapping, key in paths.holders(record, name, makes=True):
        mapping[key] = value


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

    def all_fields(self) -> list[Field]:
        """Also those whose keys are not text, which no rule can name."""
        keys = dict.fromkeys(chain.from_iterable(self.records))
        return [
            self._fetch(key)
            if isinstance(key, str)
            else Field(str(key), list(map(dict.get, self.records, repeat(key))), 0)
            for key in keys
        ]

    def text_fields(self, new_columns: bool) -> list[Field]:
        fields = []
        for name in self.names():
            values = list(map(dict.get, self.records, repeat(name)))
            if has_text := rows.where(map(isinstance, values, repeat(str))):
                fields.append(Field(name, values, rows.first(self.size) ^ has_text))
        return fields

    def deep_fields(self) -> list[Field]:
        fields = []
        for key in dict.fromkeys(chain.from_iterable(self.records)):
            values = list(map(dict.get, self.records, repeat(key)))
            if may_have_text := rows.where(map(isinstance, values, repeat(Collection))):
                fields.append(Field(key, values, rows.first(self.size) ^ may_have_text, is_deep=True))
        return fields

    def fetch(self, names: Sequence[str]) -> list[Field]:
        return list(map(self._fetch, names))

    def _fetch(self, name: str) -> Field:
        try:
            return Field(name, list(map(dict.__getitem__, self.records, repeat(name))), 0)
        except KeyError:
            pass
        if "." in name:
            values = list(map(paths.get, self.records, repeat(name)))
        else:
            values = list(map(dict.get, self.records, repeat(name), repeat(paths.ABSENT)))
        hollow = rows.where(map(is_, values, repeat(paths.HOLLOW))) if "." in name else 0
        absent = rows.where(map(is_, values, repeat(paths.ABSENT))) | hollow
        _consume(map(values.__setitem__, rows.positions(absent), repeat(None)))
        return Field(name, values, absent, hollow)

    def _select(self, items: list[Any], chosen: Rows) -> list[Any]:
        return items if chosen.bit_count() == self.size else list(compress(items, rows.flags(chosen, self.size)))

    def cleanse(self, field: Field, pipeline: Cleanser, wanted: Rows) -> tuple[Any, Failures]:
        if wanted.bit_count() == self.size:
            return cleanse_list(field.values, pipeline)
        values: list[Any] = [None] * self.size
        _consume(map(values.__setitem__, rows.positions(wanted), self._select(field.values, wanted)))
        return self.cleanse(field._replace(values=values), pipeline, rows.first(self.size))

    def blocked(self, target: str) -> Rows:
        return rows.where(map(paths.is_blocked, self.records, repeat(target))) if "." in target else 0

    def store(self, writes: Sequence[Write]) -> None:
        for write in writes:
            records, results = self._select(self.records, write.rows), self._select(write.result, write.rows)
            if write.source.is_deep or ("." not in write.target and not write.beside):
                _consume(map(setitem, records, repeat(write.target), results))
                continue
            olds = self._select(write.source.values or [None] * self.size, write.rows)
            if paths.Gathered in map(type, olds) and not paths.name_beside(write.source.name, write.target):
                paths.check_outside_lists(self, write)
            for record, old, new in zip(records, olds, results, strict=True):
                if new is not old or write.target != write.source.name:
                    _store_nested(record, write, old, new)

    def assign(self, name: str, value: Any, chosen: Rows) -> None:
        for record in self._select(self.records, chosen):
            for mapping, key in paths.holders(record, name, makes=True):
                mapping[key] = deepcopy(value) if isinstance(value, list | dict) else value

    def rename(self, names: Mapping[str, str], chosen: Rows) -> None:
        for row in rows.positions(chosen):
            self.records[row] = {names.get(key, key): value for key, value in self.records[row].items()}

    def remove(self, field: Field, chosen: Rows, everywhere: bool) -> None:
        for record in self._select(self.records, chosen):
            for mapping, key in paths.holders(record, field.name, makes=False):
                del mapping[key]

    def items(self, field: Field, positions: Sequence[int]) -> list[Any]:
        return list(map(field.values.__getitem__, positions))
