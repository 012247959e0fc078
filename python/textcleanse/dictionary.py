"""`Dictionary`: a table of spellings."""

from __future__ import annotations

import os
from itertools import chain
from typing import Any, Self

from textcleanse.batches import intake
from textcleanse.batches.names import match_name
from textcleanse.errors import CleanseError, ConfigError, located
from textcleanse.ops.entries import DictionaryTable
from textcleanse.pipeline.default import Pipeline


class Dictionary(DictionaryTable):
    """Spellings for `replace_values` and `remove_values`, from a table or a list of mappings.

    The cells outside the `valid` column are the entries, and empty cells are skipped. Without `valid`,
    every cell is an entry, and the first column is the valid one where one is needed.

    >>> streets = Dictionary([{"short": "Sq", "long": "Square", "typo": "Sqare"}], valid="short")
    >>> Pipeline([{"kind": "replace_values", "dictionary": streets}])("1 Elm SQARE")
    '1 Elm Sq'
    """

    def __init__(self, rows: Any, valid: str | None = None) -> None:
        batch = intake.read(rows, "a dictionary")
        cells: dict[str, list[str]] = {}
        for field in batch.all_fields():
            cells[_distinct(field.name, cells)] = _texts(batch.items(field, range(batch.size)), field.name)
        super().__init__(cells, valid)

    @classmethod
    def load(cls, path: str | os.PathLike[str], valid: str | None = None, **reading: Any) -> Self:
        """Read a table file with a header row. Spaces around its cells do not count.

        `reading` takes `format`, `sep`, `quoting`, `encoding`, `header_row`, `no_header` and `sheet`, as
        `cleanse_file` does.
        """
        from textcleanse.formats.base import Reading
        from textcleanse.formats.convert.values import items
        from textcleanse.formats.opening import open_source, read_columns

        # A dictionary is known to have a header, and an empty cell in it is no entry.
        settled = Reading(**{"uncalculated": "empty", **reading}, asks=False)
        with located(source := os.fspath(path)):
            try:
                with open_source(source, settled, [] if valid is None else [valid]) as file:
                    columns, lines = read_columns(file, lambda parts: list(chain.from_iterable(map(items, parts))))
            except (CleanseError, OSError) as error:
                raise ConfigError(getattr(error, "strerror", None) or str(error)) from None
            cells: dict[str, list[str]] = {}
            for name, values in columns:
                cells[_distinct(name, cells)] = _texts(values, name, "trim")
            self = cls.__new__(cls)
            DictionaryTable.__init__(self, cells, valid and (match_name(valid, list(cells)) or valid), source, lines)
        return self


def _distinct(name: str, taken: dict[str, Any]) -> str:
    """Columns of variants often share one heading."""
    while name in taken:
        name += "'"
    return name


def _texts(values: list[Any], column: str, *operations: str) -> list[str]:
    try:
        texts: list[str] = Pipeline(operations, null="empty")(values)
    except CleanseError as error:
        raise ConfigError(str(CleanseError(error.reason, column, error.row))) from None
    if set(map(type, texts)) - {str}:
        raise ConfigError(f"the column {column!r} holds lists, not single values")
    return texts
