"""A batch that is a table of any library. A dot in a field's name reaches into a struct column."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from textcleanse import rows
from textcleanse.batches.base import Batch, Field, Write, as_text
from textcleanse.batches.records import RecordBatch, splits
from textcleanse.columns import Engine, Failures
from textcleanse.columns.spelling import is_null
from textcleanse.errors import REASONS, CleanseError, ConfigError, MismatchError, brief
from textcleanse.rows import Rows
from textcleanse.tables.base import Library, Part, match_name

_FITS = {str: ("text",), bool: ("bool",), int: ("int", "float"), float: ("float",)}


class _Column:
    def __init__(self, name: str, source: int | None, values: Any = None) -> None:
        # `values` is None while the column is as the table has it.
        self.name, self.source, self.values = name, source, values


class _Nested(NamedTuple):
    """A field inside a column, as the batch of that column's own fields has it."""

    batch: Batch
    field: Field


class TableBatch(Batch):
    has_schema = True

    def __init__(self, library: Library, table: Any) -> None:
        self.library, self.table, self.size = library, table, len(table)
        self.blank_is_null = library.blank_is_null
        # The positions of the columns that any rule has asked for.
        self.touched: set[int | None] = set()
        self._columns = [_Column(name, position) for position, name in enumerate(library.names(table))]

    def parts(self) -> list[Part]:
        return [Part(column.name, column.source, column.values) for column in self._columns]

    def finish(self) -> Any:
        return self.library.build(self.table, self.parts())

    def names(self) -> list[str]:
        return [column.name for column in self._columns]

    def _values(self, column: _Column) -> Any:
        return self.library.column(self.table, column.source or 0) if column.values is None else column.values

    def _find(self, name: str) -> _Column | None:
        if self.library.forgives_names:
            name = match_name(name, self.names()) or name
        found = [column for column in self._columns if column.name == name]
        if len(found) > 1:
            raise MismatchError(f"{len(found)} columns have this name; rename all but one", name)
        self.touched.update(column.source for column in found)
        return found[0] if found else None

    def _parent(self, name: str) -> tuple[_Column, str] | None:
        """The column that a dotted name reaches into, and the rest of the name."""
        for parent, rest in () if self._find(name) else splits(name):
            if (column := self._find(parent)) and self.library.kind(self._values(column)) in ("struct", "objects"):
                return column, rest
        return None

    def _open(self, column: _Column) -> Batch:
        values = self._values(column)
        if self.library.kind(values) == "struct":
            return TableBatch(self.library, self.library.open(values))
        return RecordBatch(
            [cell if isinstance(cell, Mapping) else {} for cell in self.library.items(values, range(self.size))]
        )

    def _edit_inside(self, name: str, filled: Rows, edit: Callable[[Batch, str], None]) -> bool:
        """Edit a nested field, if `name` is one. A null parent stays null, except in the rows that are `filled`."""
        if not (found := self._parent(name)):
            return False
        column, rest = found
        inner, old = self._open(column), self._values(column)
        edit(inner, rest)
        if isinstance(inner, RecordBatch):
            cells = zip(self.library.items(old, range(self.size)), inner.records, strict=True)
            column.values = self.library.objects(
                [new if new or isinstance(cell, Mapping) else cell for cell, new in cells], old
            )
        elif isinstance(inner, TableBatch) and inner.names():
            column.values = self.library.close(inner.finish(), old, filled)
        else:
            self._columns.remove(column)
        return True

    def all_fields(self) -> list[Field]:
        return [Field(column.name, column, 0) for column in self._columns]

    def text_fields(self) -> list[Field]:
        found = [
            column for column in self._columns if self.library.holds_text(self.table, column.source, column.values)
        ]
        self.touched.update(column.source for column in found)
        return [Field(column.name, column, 0) for column in found]

    def fetch(self, names: Sequence[str]) -> list[Field]:
        return list(map(self._fetch, names))

    def _fetch(self, name: str) -> Field:
        if column := self._find(name):
            return Field(column.name, column, 0)
        if found := self._parent(name):
            [field] = (inner := self._open(found[0])).fetch([found[1]])
            if field.values is not None:
                # As in a struct column, a field of a null is null and not absent.
                nulls = 0 if inner.has_schema else rows.where(not record for record in getattr(inner, "records", ()))
                return Field(name, _Nested(inner, field), field.absent, nulls)
        return Field(name, None, rows.first(self.size))

    def cleanse(self, field: Field, engine: Engine, wanted: Rows) -> tuple[Any, Failures]:
        if isinstance(nested := field.values, _Nested):
            result, failures = nested.batch.cleanse(nested.field, engine, wanted)
            return (
                result if nested.batch.has_schema else self.library.objects(result, self.library.column(self.table, 0))
            ), failures
        return self.library.cleanse(self._values(field.values), engine)

    def results(self, write: Write, positions: Sequence[int]) -> list[Any]:
        return self.library.items(write.result, positions)

    def changes(self, write: Write) -> int:
        columns = self.arrow(write.source), self.library.arrow(write.result)
        if self.kind(write.source) == "text" and all(column is not None for column in columns):
            from textcleanse._native import ArrowData

            before, after = map(ArrowData, columns)
            if before.is_text and after.is_text:
                return before.differences(after, rows.bitmap(write.rows, self.size))
        return super().changes(write)

    def blocked(self, target: str) -> Rows:
        if not (found := self._parent(target)):
            return 0
        column, rest = found
        values, odd = self._values(column), 0
        if self.library.kind(values) == "objects":
            cells = self.library.items(values, range(self.size))
            odd = rows.where(not (isinstance(cell, Mapping) or is_null(cell)) for cell in cells)
        return odd | self._open(column).blocked(rest)

    def store(self, writes: Sequence[Write]) -> None:
        for write in writes:
            self._store(write)

    def _store(self, write: Write) -> None:
        source, target, result, chosen, beside = write
        column = source.values if target == source.name and isinstance(source.values, _Column) else None

        def inside(inner: Batch, rest: str) -> None:
            inner_source = (
                source.values.field
                if isinstance(source.values, _Nested) and (beside or target == source.name)
                else None
            )
            [fresh] = inner.fetch([inner_source.name if inner_source else rest])
            if inner.has_schema:
                inner.store([Write(fresh, rest, result, chosen, beside)])
            else:
                there = ~fresh.absent if inner_source else chosen
                inner.store([Write(fresh, rest, self.library.items(result, range(self.size)), chosen & there, beside)])

        is_beside_column = beside and isinstance(source.values, _Column)
        if (
            not column
            and not is_beside_column
            and self._edit_inside(target, 0 if beside or target == source.name else chosen, inside)
        ):
            return
        column = column or self._find(target)
        if chosen.bit_count() < self.size:
            result = self.library.choose(chosen, result, column and self._text_of(column, chosen))
        self._place(column, target, result, chosen, source.values if is_beside_column else None)

    def _text_of(self, column: _Column, ignored: Rows) -> Any:
        """The values that skipped rows keep in a column that becomes text."""
        values = self._values(column)
        if self.library.kind(values) == "text":
            return values
        text, failures = self.library.cleanse(values, as_text())
        if self.library.kind(values) == "objects":
            # What has no spelling stays as it is.
            return self.library.choose(rows.at(dict(failures), self.size), values, text) if failures else text
        for row, key in failures:
            if not ignored >> row & 1:
                raise CleanseError(
                    f"the column becomes text, and this row's value would be lost: {REASONS[key]}", column.name, row
                )
        return text

    def _place(
        self, column: _Column | None, name: str, values: Any, filled: Rows, after: _Column | None = None
    ) -> None:
        if column:
            column.values = values
            return
        if not after and self.library.can_nest(self.table) and "." in name and not self._find(name.partition(".")[0]):
            name, *inner = name.split(".")
            for key in reversed(inner):
                values = self.library.close(self.library.single(key, values), None, filled)
        self._columns.insert(
            self._columns.index(after) + 1 if after else len(self._columns), _Column(name, None, values)
        )

    def assign(self, name: str, value: Any, chosen: Rows) -> None:
        if self._edit_inside(name, chosen, lambda inner, rest: inner.assign(rest, value, chosen)):
            return
        column = self._find(name)
        old = column and self._values(column)
        kind = "null" if old is None else self.library.kind(old)
        old = None if kind == "null" else old
        if value is None and old is not None:
            return self._place(column, name, self.library.choose(rows.first(self.size) ^ chosen, old, None), chosen)
        try:
            if (
                kind not in ("null", "objects", *_FITS.get(type(value), ("other", "struct", "list")))
                and not self.library.spells_values
            ):
                raise ValueError
            constant = self.library.constant(value, self.table, old)
        except ValueError:
            raise ConfigError(
                f"set: {brief(value)} does not fit the column {name!r}, which holds {kind} values"
            ) from None
        self._place(column, name, self.library.choose(chosen, constant, old), chosen)

    def remove(self, field: Field, chosen: Rows, everywhere: bool) -> None:
        if isinstance(field.values, _Nested):
            self._edit_inside(
                field.name, 0, lambda inner, rest: inner.remove(inner.fetch([rest])[0], chosen, everywhere)
            )
        elif everywhere:
            self._columns.remove(field.values)
        else:
            field.values.values = self.library.choose(rows.first(self.size) ^ chosen, self._values(field.values), None)

    def items(self, field: Field, positions: Sequence[int]) -> list[Any]:
        if isinstance(nested := field.values, _Nested):
            return nested.batch.items(nested.field, positions)
        return [None] * len(positions) if nested is None else self.library.items(self._values(nested), positions)

    def kind(self, field: Field) -> str:
        if isinstance(column := field.values, _Nested):
            return column.batch.kind(column.field)
        kind = self.library.kind(self._values(column))
        return (
            "text"
            if kind == "objects" and self.size and self.library.holds_text(self.table, column.source, column.values)
            else kind
        )

    def arrow(self, field: Field) -> Any | None:
        if isinstance(nested := field.values, _Nested):
            return nested.batch.arrow(nested.field)
        return None if nested is None else self.library.arrow(self._values(nested))
