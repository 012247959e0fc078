"""`Dictionary`: a table of spellings."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import chain
from typing import Any, Self

from textcleanse.batches import intake
from textcleanse.batches.names import match_name
from textcleanse.errors import CleanseError, ConfigError, brief, located, unknown
from textcleanse.ops.base import OperationLike
from textcleanse.ops.entries import DictionaryTable
from textcleanse.pipeline.default import Pipeline

# Each column's name and values.
_Columns = list[tuple[str, list[Any]]]

CLUSTER_COLUMNS = ("value", "valid", "count", "score")
# In a delimited table of those columns, a cell that starts like this has one more apostrophe before it. A spreadsheet
# then shows it as text, and `load` takes the apostrophe off.
FORMULA_START = "['\\s]*[-=+@＝＋－＠]"


class Dictionary(DictionaryTable):
    """Spellings for `lookup`, `replace_values` and `remove_values`, from a table or a list of mappings.

    The cells outside the `valid` column are the entries, and empty cells are skipped. Without `valid`,
    every cell is an entry, and the first column is the valid one where one is needed. `entries` names the only
    columns to read beside it. A table as `cluster` writes it needs neither.

    >>> streets = Dictionary([{"short": "Sq", "long": "Square", "typo": "Sqare"}], valid="short")
    >>> Pipeline([{"kind": "replace_values", "dictionary": streets}])("1 Elm SQARE")
    '1 Elm Sq'
    """

    def __init__(self, rows: Any, valid: str | None = None, entries: Sequence[str] | None = None) -> None:
        batch = intake.read(rows, "a dictionary")
        columns = [(field.name, batch.items(field, range(batch.size))) for field in batch.all_fields()]
        columns, valid = _chosen(columns, valid, entries)
        super().__init__(_cells(columns), valid)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        valid: str | None = None,
        entries: Sequence[str] | None = None,
        **reading: Any,
    ) -> Self:
        """Read a table file with a header row. Spaces around its cells do not count.

        `reading` takes `format`, `sep`, `quoting`, `encoding`, `header_row`, `no_header` and `sheet`, as
        `cleanse_file` does.
        """
        from textcleanse.formats.base import Reading
        from textcleanse.formats.convert.values import items
        from textcleanse.formats.names import SEPARATORS
        from textcleanse.formats.opening import open_source, read_columns

        # A dictionary is known to have a header, and an empty cell in it is no entry.
        settled = Reading(**{"uncalculated": "empty", **reading}, asks=False)
        with located(source := os.fspath(path)):
            try:
                with open_source(source, settled, [] if valid is None else [valid]) as file:
                    columns, lines = read_columns(file, lambda parts: list(chain.from_iterable(map(items, parts))))
            except (CleanseError, OSError) as error:
                raise ConfigError(getattr(error, "strerror", None) or str(error)) from None
            names = [name for name, _ in columns]
            steps: list[OperationLike] = ["trim"]
            if sorted(names) == sorted(CLUSTER_COLUMNS) and file.format in SEPARATORS:
                steps += [{"kind": "regex_replace", "pattern": f"^'({FORMULA_START})", "to": "$1"}, "trim"]
            valid = valid and (match_name(valid, names) or valid)
            entries = entries and [match_name(name, names) or name for name in _names(entries)]
            columns, valid = _chosen(columns, valid, entries)
            self = cls.__new__(cls)
            DictionaryTable.__init__(self, _cells(columns, *steps), valid, source, list(lines))
        return self


def _names(entries: object) -> list[str]:
    names = [entries] if isinstance(entries, str) else entries
    if not isinstance(names, list | tuple) or not names or not all(isinstance(name, str) for name in names):
        raise ConfigError(f"entries: must be a list of one or more names of columns, not {brief(entries)}")
    return list(names)


def _chosen(columns: _Columns, valid: str | None, entries: Sequence[str] | None) -> tuple[_Columns, str | None]:
    """The columns to read, and the name of the valid one."""
    names = [name for name, _ in columns]
    if sorted(names) == sorted(CLUSTER_COLUMNS) and valid in (None, "valid"):
        valid = "valid"
        entries = entries or ["value"]
    if entries is None:
        return columns, valid
    entries = _names(entries)
    for name in entries:
        if name not in names:
            raise ConfigError(f"entries: {unknown('column', name, names)}")
    if valid is None and names[0] not in entries:
        valid = names[0]
    if valid is not None and valid not in names:
        raise ConfigError(unknown("valid column", valid, names))
    return [(name, values) for name, values in columns if name == valid or name in entries], valid


def _cells(columns: _Columns, *operations: OperationLike) -> dict[str, list[str]]:
    cells: dict[str, list[str]] = {}
    for name, values in columns:
        cells[_distinct(name, cells)] = _texts(values, name, *operations)
    return cells


def _distinct(name: str, taken: dict[str, Any]) -> str:
    """Columns of variants often share one heading."""
    while name in taken:
        name += "'"
    return name


def _texts(values: list[Any], column: str, *operations: OperationLike) -> list[str]:
    try:
        texts: list[str] = Pipeline(operations, null="empty")(values)
    except CleanseError as error:
        raise ConfigError(str(CleanseError(error.reason, column, error.row))) from None
    if set(map(type, texts)) - {str}:
        raise ConfigError(f"the column {column!r} holds lists, not single values")
    return texts
