"""A column of lists of structs as a batch. Its rows are the column's, and its fields are those of the items."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, repeat
from typing import Any

from textcleanse import rows
from textcleanse.batches.base import Batch, Field, Write
from textcleanse.errors import CleanseError
from textcleanse.libraries.base import Cleanser, Kind, Nesting
from textcleanse.reasons import Failures
from textcleanse.rows import Rows


class ListBatch(Batch):
    has_schema = True

    def __init__(self, library: Nesting, lists: Any, batch_of: Callable[[Any], Batch]) -> None:
        """`batch_of` makes a batch of a column that has a row for each item."""
        self._library = library
        self._lists = lists
        self._flat = library.flatten(lists)
        self.size = len(lists)
        self.of_items = batch_of(self._flat.items)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(self._flat.lengths, initial=0))

    def _items_in(self, chosen: Rows) -> Rows:
        """A null item has no fields, and gets none."""
        if chosen.bit_count() == self.size:
            return self._flat.valid
        flags = chain.from_iterable(map(repeat, rows.flags(chosen, self.size), self._flat.lengths))
        return rows.where(flags) & self._flat.valid

    def _row_of(self, item: int) -> int:
        return bisect_right(self._starts, item) - 1

    def names(self) -> list[str]:
        return self.of_items.names()

    def text_fields(self, new_columns: bool) -> list[Field]:
        return self.fetch([field.name for field in self.of_items.text_fields(new_columns)])

    def fetch(self, names: Sequence[str]) -> list[Field]:
        return [
            Field(field.name, None, rows.first(self.size)) if field.values is None else Field(field.name, field, 0)
            for field in self.of_items.fetch(names)
        ]

    def cleanse(self, field: Field, pipeline: Cleanser, wanted: Rows) -> tuple[Any, Failures]:
        try:
            result, failures = self.of_items.cleanse(field.values, pipeline, self._items_in(wanted))
        except CleanseError as error:
            raise CleanseError(error.reason, row=error.row and self._row_of(error.row)) from None
        by_row = {self._row_of(item): reason for item, reason in reversed(failures)}
        return self._library.regroup(result, self._lists), sorted(by_row.items())

    def blocked(self, target: str) -> Rows:
        return 0

    def store(self, writes: Sequence[Write]) -> None:
        for write in writes:
            if write.source.values is not None:
                source, result = write.source.values, self._library.flatten(write.result).items
            else:
                # A value from outside the list goes to each of its items.
                owners = list(chain.from_iterable(map(repeat, range(self.size), self._flat.lengths)))
                source, result = write.source, self._library.take(write.result, owners)
            self.of_items.store([Write(source, write.target, result, self._items_in(write.rows), write.beside)])

    def assign(self, name: str, value: Any, chosen: Rows) -> None:
        self.of_items.assign(name, value, self._items_in(chosen))

    def rename(self, names: Mapping[str, str], chosen: Rows) -> None:
        self.of_items.rename(names, self._items_in(chosen))

    def remove(self, field: Field, chosen: Rows, everywhere: bool) -> None:
        self.of_items.remove(field.values, self._items_in(chosen), everywhere)

    def items(self, field: Field, positions: Sequence[int]) -> list[Any]:
        values, starts = self.of_items.items(field.values, range(self.of_items.size)), self._starts
        return [values[starts[row] : starts[row + 1]] or None for row in positions]

    def kind(self, field: Field) -> Kind:
        return "list"
