"""What the value operations look for: the `values` option, and the cells of a dictionary."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress
from typing import Any

from textcleanse.errors import ConfigError, brief, unknown
from textcleanse.ops.options import FrozenMapping, Option, whole_text


def texts(values: Iterable[Any]) -> tuple[str, ...]:
    """`values`, which must be strings. They can number millions, so the usual case has no loop in Python."""
    values = tuple(values)
    try:
        "".join(values).encode()
    except UnicodeEncodeError:
        return tuple(map(whole_text, values))
    except TypeError:
        odd = next(value for value in values if not isinstance(value, str))
        raise ConfigError(f"must hold only text, not {brief(odd)}") from None
    return values


class Values(Option):
    """A list of strings or, with `mapping`, also a mapping of them."""

    def __init__(self, *, mapping: bool = False, empty: bool = False) -> None:
        super().__init__()
        self.takes_mapping = mapping
        self.takes_empty = empty

    def _check(self, value: object) -> tuple[str, ...] | FrozenMapping:
        checked: tuple[str, ...] | FrozenMapping
        if self.takes_mapping and isinstance(value, Mapping):
            checked = FrozenMapping(zip(texts(value), texts(value.values()), strict=True))
        elif isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
            checked = tuple(sorted(texts(value))) if isinstance(value, set | frozenset) else texts(value)
        else:
            wanted = "a list or a mapping" if self.takes_mapping else "a list"
            raise ConfigError(f"must be {wanted} of text, not {brief(value)}")
        if "" in checked and not self.takes_empty:
            raise ConfigError("holds an empty key, which would match everywhere")
        return checked

    def read(self, word: str) -> object:
        return word.split("|")

    def schema(self) -> dict[str, Any]:
        listed = {"type": "array", "items": {"type": "string"}}
        mapped = {"type": "object", "additionalProperties": {"type": "string"}}
        return {"anyOf": [listed, mapped]} if self.takes_mapping else listed


class DictionaryTable:
    """The text of a table, by column. An empty cell is ""."""

    def __init__(
        self,
        columns: Mapping[str, Sequence[str]],
        valid: str | None,
        source: str | None = None,
        lines: Sequence[int] = (),
    ) -> None:
        if not columns:
            raise ConfigError("a dictionary needs at least one column")
        if valid is not None and valid not in columns:
            raise ConfigError(unknown("valid column", valid, columns))
        self._columns = {name: tuple(cells) for name, cells in columns.items()}
        self._valid = valid
        self._source = source
        self._lines = lines

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def entries(self) -> list[str]:
        return list(filter(None, chain.from_iterable(self._outside(self._valid))))

    def replacements(self) -> tuple[list[str], list[str], int]:
        """Keys, their valid values, and how many of the keys are entries. The rest are the valid values themselves."""
        valid, others = self._split()
        if "" in valid:
            for row, cells in enumerate(zip(valid, *others, strict=True)):
                if not cells[0] and any(cells):
                    raise ConfigError(f"{self._place(row)}: {brief(next(filter(None, cells)))} has no valid value")
        keys = list(filter(None, chain.from_iterable(others)))
        results = list(chain.from_iterable(compress(valid, cells) for cells in others))
        entries = len(keys)
        # Many rows often share one valid value.
        distinct = dict.fromkeys(filter(None, valid))
        keys += distinct
        results += distinct
        return keys, results, entries

    def place_of(self, entry: int) -> str:
        """Where key number `entry` of `replacements` is."""
        return self._place([row for cells in self._split()[1] for row in compress(range(len(self)), cells)][entry])

    def _split(self) -> tuple[Sequence[str], list[Sequence[str]]]:
        name = next(iter(self._columns)) if self._valid is None else self._valid
        return self._columns[name], self._outside(name)

    def _outside(self, name: str | None) -> list[Sequence[str]]:
        return [cells for other, cells in self._columns.items() if other != name]

    def _place(self, row: int) -> str:
        where = f"line {self._lines[row]}" if self._lines else f"row {row}"
        return f"{self._source}, {where}" if self._source else where

    def to_config(self) -> dict[str, Any]:
        """It as a recipe's `dictionaries` holds it, cells and all."""
        rows = [dict(zip(self._columns, cells, strict=True)) for cells in zip(*self._columns.values(), strict=True)]
        return {"rows": rows} | ({} if self._valid is None else {"valid": self._valid})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DictionaryTable) and (self._valid, *self._columns.items()) == (
            other._valid,
            *other._columns.items(),
        )

    def __hash__(self) -> int:
        return hash((self._valid, *self._columns, len(self)))

    def __repr__(self) -> str:
        return f"<Dictionary of {len(self):,} rows>"


class DictionaryOption(Option):
    def _check(self, value: object) -> DictionaryTable:
        if isinstance(value, str | os.PathLike):
            from textcleanse.dictionary import Dictionary

            return Dictionary.load(value)
        if not isinstance(value, DictionaryTable):
            raise ConfigError(f"must be a tc.Dictionary, its file or, in a recipe, the name of one; not {brief(value)}")
        return value

    def schema(self) -> dict[str, Any]:
        return {"type": "string"}
