"""A batch that is a table of any library. A dot in a name reaches into a column of structs, or of lists of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from textcleanse import rows
from textcleanse.batches.among import Among
from textcleanse.batches.base import Batch, Field, Write, as_text
from textcleanse.batches.lists import ListBatch
from textcleanse.batches.names import match_name
from textcleanse.batches.paths import splits
from textcleanse.batches.records import RecordBatch
from textcleanse.errors import CleanseError, ConfigError, MismatchError, brief
from textcleanse.libraries.base import (
    ArrowColumn,
    Buildable,
    Cleanser,
    Editable,
    HoldsObjects,
    Kind,
    Nesting,
    Part,
    Table,
    Values,
)
from textcleanse.libraries.spelling import as_cell, is_null
from textcleanse.reasons import Failures, describe
from textcleanse.rows import Rows

_FITS = {str: ("text",), bool: ("bool",), int: ("int", "float"), float: ("float",)}


# The one field of a batch that is made of a column's cells, or of its lists' items.
_CELL = "cell"
# The source of a write into a column that the source is not in.
_OUTSIDE = Field("", None, 0)


class Column:
    def __init__(self, name: str, source: int | None, values: Any = None) -> None:
        self.name = name
        self.source = source
        # None while the column is as the table has it.
        self.values = values
        # The rows that no longer have the table's value.
        self.overwritten: Rows = 0


class _Inside(NamedTuple):
    """A dotted name as a column, and the name in the batch that `_open` makes of that column."""

    column: Column
    name: str


class _Nested(NamedTuple):
    """A field inside a column, as the batch of that column's own fields has it."""

    column: Column
    batch: Batch
    field: Field


class TableBatch(Batch):
    has_schema = True

    def __init__(self, library: Editable, table: Table) -> None:
        self.library = library
        self.table = table
        self.size = len(table)
        self.blank_is_null = library.blank_is_null
        self.forgives_names = library.forgives_names
        # The positions of the columns that any rule has asked for.
        self.touched: set[int | None] = set()
        self.columns = [Column(name, position) for position, name in enumerate(library.names(table))]

    def parts(self) -> list[Part]:
        return [Part(column.name, column.source, column.values) for column in self.columns]

    def filled_parts(self) -> list[Part]:
        """The columns as they now are, each with its values."""
        return [Part(column.name, column.source, self.values_of(column)) for column in self.columns]

    def finish(self) -> Table:
        assert isinstance(self.library, Buildable)
        return self.library.build(self.table, self.parts())

    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def values_of(self, column: Column) -> Values:
        return self.library.column(self.table, column.source or 0) if column.values is None else column.values

    def field_of(self, column: Column) -> Field:
        return Field(column.name, column, 0)

    def holds_text(self, column: Column) -> bool:
        return self.library.holds_text(self.values_of(column))

    def _find(self, name: str) -> Column | None:
        if self.forgives_names:
            name = match_name(name, self.names()) or name
        found = [column for column in self.columns if column.name == name]
        if len(found) > 1:
            raise MismatchError(f"{len(found)} columns have this name; rename all but one", name)
        self.touched.update(column.source for column in found)
        return found[0] if found else None

    def _inside(self, name: str) -> _Inside | None:
        """The column that a dotted name reaches into."""
        if not isinstance(self.library, Nesting) or self._find(name):
            return None
        for parent, rest in splits(name):
            if not (column := self._find(parent)):
                continue
            values = self.values_of(column)
            kind = self.library.kind(values)
            if kind == "struct":
                return _Inside(column, rest)
            if kind == "objects" or (kind == "list" and self.library.holds_structs(values)):
                return _Inside(column, f"{_CELL}.{rest}")
        return None

    @property
    def _nesting(self) -> Nesting:
        """The library, once `_inside` has found a column."""
        assert isinstance(self.library, Nesting)
        return self.library

    def _objects(self, cells: list[Any], like: Values) -> Values:
        assert isinstance(self.library, HoldsObjects)
        return self.library.objects(cells, like)

    def _open(self, column: Column) -> Batch:
        library = self._nesting
        values = self.values_of(column)
        if library.kind(values) == "struct":
            return TableBatch(library, library.open(values))
        if library.kind(values) == "list":
            return ListBatch(library, values, lambda items: TableBatch(library, library.single(_CELL, items)))
        return RecordBatch(
            [{_CELL: None if is_null(cell) else cell} for cell in library.items(values, range(self.size))]
        )

    def _close(self, inner: Batch, old: Any, filled: Rows) -> Any | None:
        """The column that `_open` made `inner` of, after an edit. None if it has no field left."""
        if isinstance(inner, RecordBatch):
            cells = zip(self.library.items(old, range(self.size)), inner.records, strict=True)
            return self._objects([cell if new[_CELL] is None else new[_CELL] for cell, new in cells], old)
        of_fields = inner.of_items if isinstance(inner, ListBatch) else inner
        assert isinstance(of_fields, TableBatch)
        if not of_fields.columns:
            return None
        if isinstance(inner, ListBatch):
            return self._nesting.regroup(of_fields.values_of(of_fields.columns[0]), old)
        return self._nesting.close(of_fields.finish(), old, filled)

    def _edit(self, column: Column, filled: Rows, edit: Callable[[Batch], None]) -> None:
        """Edit the fields inside a column. A null parent stays null, except in the rows that are `filled`."""
        inner = self._open(column)
        edit(inner)
        column.values = self._close(inner, self.values_of(column), filled)
        if column.values is None:
            self.columns.remove(column)

    def all_fields(self) -> list[Field]:
        return list(map(self.field_of, self.columns))

    def text_fields(self, new_columns: bool) -> list[Field]:
        found = list(filter(self.holds_text, self.columns))
        self.touched.update(column.source for column in found)
        spared = (self.library.rows_without_text(self.values_of(column)) for column in found)
        return [Field(column.name, column, 0, spared=rest) for column, rest in zip(found, spared, strict=True)]

    def deep_fields(self) -> list[Field]:
        if not isinstance(self.library, Nesting):
            return super().deep_fields()
        fields = []
        for column in self.columns:
            kind = self.library.kind(values := self.values_of(column))
            if kind in ("text", "objects") or (
                kind in ("struct", "list", "map") and self.library.has_text_inside(values)
            ):
                self.touched.add(column.source)
                fields.append(Field(column.name, column, 0, is_deep=kind != "text"))
        return fields

    def fetch(self, names: Sequence[str]) -> list[Field]:
        return list(map(self._fetch, names))

    def _fetch(self, name: str) -> Field:
        if column := self._find(name):
            return self.field_of(column)
        if inside := self._inside(name):
            inner = self._open(inside.column)
            [field] = inner.fetch([inside.name])
            if field.values is not None:
                return Field(name, _Nested(inside.column, inner, field), field.absent, field.excused | _hollow(inner))
        return Field(name, None, rows.first(self.size))

    def current(self, field: Field) -> Field:
        if not isinstance(field.values, Column):
            return super().current(field)
        # Its name may be another column's too.
        return (
            self.field_of(field.values)
            if field.values in self.columns
            else Field(field.name, None, rows.first(self.size))
        )

    def identity(self, field: Field) -> object:
        return field.values if isinstance(field.values, Column) else field.name

    def cleanse(self, field: Field, pipeline: Cleanser, wanted: Rows) -> tuple[Any, Failures]:
        if not isinstance(nested := field.values, _Nested):
            # A caller that wants no row in particular gets them all.
            cleanser = Among(pipeline, wanted) if 0 < 2 * wanted.bit_count() < self.size else pipeline
            return self._cleanse_column(self.values_of(field.values), cleanser, field.spared)
        result, failures = nested.batch.cleanse(nested.field, pipeline, wanted)
        if nested.batch.has_schema:
            return result, failures
        return self._objects(result, self.values_of(nested.column)), failures

    def _cleanse_column(self, values: Values, pipeline: Cleanser, spared: Rows) -> tuple[Values, Failures]:
        if spared and spared.bit_count() == self.size:
            return values, []
        result, failures = self.library.cleanse(values, pipeline)
        if not spared:
            return result, failures
        is_spared = rows.flags(spared, self.size)
        return self.library.choose(spared, values, result), [
            failure for failure in failures if not is_spared[failure[0]]
        ]

    def results(self, write: Write, positions: Sequence[int]) -> list[Any]:
        return self.library.items(write.result, positions)

    def changes(self, write: Write) -> int:
        columns = self.arrow(write.source), self.library.arrow(write.result)
        if self.kind(write.source) == "text" and all(column is not None for column in columns):
            from textcleanse._native import ArrowData

            before, after = map(ArrowData, columns)
            if before.is_text and after.is_text:
                return (rows.of_bitmap(before.differences(after, self.blank_is_null)) & write.rows).bit_count()
        return super().changes(write)

    def blocked(self, target: str) -> Rows:
        inside = self._inside(target)
        return self._open(inside.column).blocked(inside.name) if inside else 0

    def store(self, writes: Sequence[Write]) -> None:
        for write in writes:
            self._store(write)

    def _store_inside(self, write: Write, inside: _Inside) -> None:
        def store(inner: Batch) -> None:
            nested, source = write.source.values, _OUTSIDE
            if isinstance(nested, _Nested) and nested.column is inside.column:
                [source] = inner.fetch([nested.field.name])
            target = source.name if write.target == write.source.name else inside.name
            result = write.result if inner.has_schema else self.library.items(write.result, range(self.size))
            inner.store([Write(source, target, result, write.rows, write.beside)])

        self._edit(inside.column, 0 if write.beside or write.target == write.source.name else write.rows, store)

    def _store(self, write: Write) -> None:
        source, target, result, chosen, beside = write
        column = source.values if target == source.name and isinstance(source.values, Column) else None
        is_beside_column = beside and isinstance(source.values, Column)
        if not column and not is_beside_column and (inside := self._inside(target)):
            return self._store_inside(write, inside)
        column = column or self._find(target)
        if chosen.bit_count() < self.size:
            others = column and (self.values_of(column) if source.is_deep else self._text_of(column, chosen))
            result = self.library.choose(chosen, result, others)
        self._place(column, target, result, chosen, source.values if is_beside_column else None)

    def _text_of(self, column: Column, ignored: Rows) -> Any:
        """The values that skipped rows keep in a column that becomes text."""
        values = self.values_of(column)
        if self.library.kind(values) == "text":
            return values
        text, failures = self.library.cleanse(values, as_text())
        if self.library.kind(values) == "objects":
            # What has no spelling stays as it is.
            return self.library.choose(rows.at(dict(failures), self.size), values, text) if failures else text
        for row, key in failures:
            if not ignored >> row & 1:
                raise CleanseError(
                    f"the column becomes text, and this row's value would be lost: {describe(key)}", column.name, row
                )
        return text

    def _place(self, column: Column | None, name: str, values: Any, filled: Rows, after: Column | None = None) -> None:
        if column:
            column.values = values
            column.overwritten |= filled
            return
        makes_structs = isinstance(self.library, Nesting) and self.library.makes_structs
        if makes_structs and not after and "." in name and not self._find(name.partition(".")[0]):
            name, *inner = name.split(".")
            for key in reversed(inner):
                values = self._nesting.close(self._nesting.single(key, values), None, filled)
        self.columns.insert(self.columns.index(after) + 1 if after else len(self.columns), Column(name, None, values))

    def assign(self, name: str, value: Any, chosen: Rows) -> None:
        if inside := self._inside(name):
            return self._edit(inside.column, chosen, lambda inner: inner.assign(inside.name, value, chosen))
        column = self._find(name)
        old = column and self.values_of(column)
        kind = "null" if old is None else self.library.kind(old)
        old = None if kind == "null" else old
        if value is None and old is not None:
            return self._place(column, name, self.library.choose(rows.first(self.size) ^ chosen, old, None), chosen)
        fitting_kinds = ("null", "objects", *_FITS.get(type(value), ("other", "struct", "list", "map")))
        try:
            if kind not in fitting_kinds and not self.library.converts_values:
                raise ValueError
            constant = self.library.constant(value, self.table, old)
        except ValueError:
            raise ConfigError(
                f"set: {brief(value)} does not fit the column {name!r}, which holds {kind} values"
            ) from None
        self._place(column, name, self.library.choose(chosen, constant, old), chosen)

    def rename(self, names: Mapping[str, str], chosen: Rows) -> None:
        for column in self.columns:
            column.name = names.get(column.name, column.name)

    def remove(self, field: Field, chosen: Rows, everywhere: bool) -> None:
        if isinstance(nested := field.values, _Nested):
            name = nested.field.name
            self._edit(nested.column, 0, lambda inner: inner.remove(inner.fetch([name])[0], chosen, everywhere))
        elif everywhere:
            self.columns.remove(field.values)
        else:
            kept = self.library.choose(rows.first(self.size) ^ chosen, self.values_of(field.values), None)
            self._place(field.values, field.name, kept, chosen)

    def items(self, field: Field, positions: Sequence[int]) -> list[Any]:
        if isinstance(nested := field.values, _Nested):
            return nested.batch.items(nested.field, positions)
        return [None] * len(positions) if nested is None else self.library.items(self.values_of(nested), positions)

    def kind(self, field: Field) -> Kind:
        if isinstance(column := field.values, _Nested):
            return column.batch.kind(column.field)
        values = self.values_of(column)
        kind = self.library.kind(values)
        may_be_text = kind == "objects" and self.size and self.holds_text(column)
        return "text" if may_be_text and not self.library.rows_without_text(values) else kind

    def arrow(self, field: Field) -> ArrowColumn | None:
        if isinstance(nested := field.values, _Nested):
            return nested.batch.arrow(nested.field)
        return None if nested is None else self.library.arrow(self.values_of(nested))


def _hollow(inner: Batch) -> Rows:
    """The cells of a column of objects that have no fields. As in a struct column, theirs are null and not absent."""
    if not isinstance(inner, RecordBatch):
        return 0
    cells = (record[_CELL] for record in inner.records)
    return rows.where(not (cell if isinstance(cell, Mapping) else as_cell(cell)) for cell in cells)
