"""The output's schema. It is fixed before most rows are seen, so it follows from the input's and the recipe."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from textcleanse.batches.names import name_key
from textcleanse.formats.base import Effects
from textcleanse.formats.parquet.reader import Reader, children, leaf_count, pa
from textcleanse.libraries.arrow_types import is_list, list_like
from textcleanse.libraries.base import Part

# A field's metadata that describes its values: Polars' categories, and the name of an extension type.
_ABOUT_VALUES = (b"_PL_ENUM", b"ARROW:extension:")


class Leaf(NamedTuple):
    """A column as the output stores it. `ParquetRewriter` takes these."""

    # Its place among the input's.
    source: int | None
    is_untouched: bool = False
    keeps_type: bool = False


class Column(NamedTuple):
    """A top-level column of the output."""

    # Its place in the input.
    source: int | None
    field: Any
    leaves: list[Leaf]
    is_changed: bool


class _Old(NamedTuple):
    """A field of the input."""

    field: Any
    first_leaf: int


def output_columns(reader: Reader, parts: list[Part], effects: Effects) -> list[Column]:
    columns = []
    for name, source, values in parts:
        old = None if source is None else _Old(reader.schema.field(source), reader.leaves[source].start)
        if old and source is not None and values is None:
            columns.append(
                Column(
                    source,
                    old.field.with_name(name),
                    [Leaf(at, is_untouched=True) for at in reader.leaves[source]],
                    False,
                )
            )
        else:
            is_renamed = old and old.field.name != name
            # Rules may know it by any of the names that it has had.
            planner = _Planner(effects.on_any_name() if is_renamed else effects, name_key(name))
            field = planner.field(pa.field(name, values.type), old, name_key(name), may_lose_parent=False)
            columns.append(Column(source, field, planner.leaves, True))
    return columns


def _value_type(kind: Any) -> Any:
    """The same for all the ways in which Arrow holds what Parquet stores in one."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return pa.string() if kind in (pa.large_string(), pa.string_view()) else kind


class _Planner:
    """Walks a changed column's new type beside its old one."""

    def __init__(self, effects: Effects, top: str) -> None:
        self._effects = effects
        self._top = top
        self.leaves: list[Leaf] = []

    def field(self, new: Any, old: _Old | None, path: str, may_lose_parent: bool) -> Any:
        """`may_lose_parent`: a rule can make a null parent a struct, in which this field is then null."""
        is_struct = pa.types.is_struct(new.type) and (old is None or pa.types.is_struct(old.field.type))
        if is_struct:
            kind = pa.struct(self._struct_fields(new, old, path))
        elif is_list(new.type) and (old is None or is_list(old.field.type)):
            item = _Old(old.field.type.value_field, old.first_leaf) if old else None
            kind = list_like(new.type, self.field(new.type.value_field, item, path, False))
        else:
            kind = self._unopened(new.type, old, path)
        if old is None:
            return pa.field(new.name, kind)
        becomes_text = pa.types.is_floating(old.field.type) and kind != old.field.type
        # NaN is spelt as a null.
        nullable = old.field.nullable or may_lose_parent or becomes_text or self._is_nulled(path)
        metadata = {
            key: value
            for key, value in (old.field.metadata or {}).items()
            if not (key.startswith(_ABOUT_VALUES) and self._is_written(path))
        }
        return pa.field(new.name, kind, nullable, metadata or None)

    def _struct_fields(self, new: Any, old: _Old | None, path: str) -> list[Any]:
        olds = {child.field.name: child for child in _children_of(old)} if old else {}
        may_be_made = old is not None and old.field.nullable
        fields = []
        for child in new.type:
            inner = f"{path}.{name_key(child.name)}"
            others = (name for name in self._effects.filled if name != inner and not name.startswith(f"{inner}."))
            may_lose_parent = may_be_made and any(name.startswith(f"{path}.") for name in others)
            fields.append(self.field(child, olds.get(child.name), inner, may_lose_parent))
        return fields

    def _unopened(self, kind: Any, old: _Old | None, path: str) -> Any:
        """The type of a leaf, or of something that no name reaches into, such as a map."""
        count = leaf_count(kind)
        if old is None or leaf_count(old.field.type) != count:
            self.leaves += [Leaf(None)] * count
            return kind
        is_same = _value_type(kind) == _value_type(old.field.type)
        # A whole struct that is set may bring values of a type that could only be copied.
        keeps_type = is_same and not self._is_replaced(path)
        self.leaves += [Leaf(old.first_leaf + at, keeps_type=keeps_type) for at in range(count)]
        if pa.types.is_dictionary(kind) and kind.index_type.bit_width < 32 and self._is_written(path):
            # The row groups together may have more values than this one's keys can count.
            return pa.dictionary(pa.int32(), kind.value_type, kind.ordered)
        return kind

    def _is_written(self, path: str) -> bool:
        return self._is_among(path, self._effects.written) or self._is_replaced(path)

    def _is_nulled(self, path: str) -> bool:
        return self._is_among(path, self._effects.nulled) or self._is_replaced(path)

    def _is_replaced(self, path: str) -> bool:
        """Whether a parent can be given a whole new value."""
        return any(path.startswith(f"{name}.") for name in self._effects.filled)

    def _is_among(self, path: str, names: frozenset[str]) -> bool:
        return path in names or "**" in names or ("*" in names and path == self._top)


def _children_of(old: _Old) -> Iterator[_Old]:
    first_leaf = old.first_leaf
    for child in children(old.field.type):
        yield _Old(child, first_leaf)
        first_leaf += leaf_count(child.type)
