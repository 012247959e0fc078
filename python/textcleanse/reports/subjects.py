"""What a profile or a preview can be of."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from textcleanse.batches import intake
from textcleanse.batches.base import Batch
from textcleanse.display.blocks import Note, counted
from textcleanse.display.report import Report
from textcleanse.errors import Error
from textcleanse.files.cleansing import about_file
from textcleanse.files.inputs import Paths, find_inputs
from textcleanse.files.several import failed
from textcleanse.formats.base import Reading, Source
from textcleanse.formats.io.permissions import Origin
from textcleanse.formats.opening import open_source
from textcleanse.libraries.base import Column, Listable
from textcleanse.libraries.registry import adapter, adapter_of_class
from textcleanse.settings import PROFILE_LAZY_ROWS

_ROWS_PER_BATCH = 100_000
_MOST_NOTES = 10


def names_files(data: object) -> bool:
    """In a list, text is values and only `Path` objects are files."""
    is_paths = isinstance(data, list | tuple) and bool(data) and all(isinstance(item, os.PathLike) for item in data)
    return is_paths or isinstance(data, str | os.PathLike)


class DataReport(Report):
    """A report on files or a table. Among several files, one that cannot be read is in `errors`."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.rows = 0
        self.notes: list[str] = []
        self.errors: list[str] = []
        self.origins: list[Origin] = []

    def read_files(
        self, paths: Paths, reading: Reading, fields: list[str], read: Callable[[Source, str], list[str]]
    ) -> None:
        """`read` is given each file, and what to put before a place in it. It returns its notes."""
        reading.check()
        found = find_inputs(paths, bool(reading.format))
        self.title += f" of {os.path.basename(found.paths[0]) if found.is_one else counted(len(found.paths), 'file')}"
        self.notes += found.notes
        for path in found.paths:
            prefix = "" if found.is_one else f"{path}: "
            try:
                with about_file(path), open_source(path, reading, fields) as source:
                    self.origins.append(source.input.origin)
                    notes = read(source, prefix)
            except (Error, OSError) as error:
                if found.is_one:
                    raise
                self.errors.append(failed(path, error).error or "")
            else:
                self.notes += [prefix + note for note in source.notes + notes]

    def batches(self, data: Any, reader: str) -> Iterator[Batch]:
        """Of a table, records, a column or a list of values. `reader` is how a message calls the report."""
        rows = 0
        for batch in intake.read_batches(_as_table(data), reader, _ROWS_PER_BATCH, PROFILE_LAZY_ROWS):
            rows += batch.size
            yield batch
        if intake.is_lazy(data) and rows >= PROFILE_LAZY_ROWS:
            self.notes.append(f"only the first {rows:,} rows of a lazy table are read")

    def note_blocks(self) -> list[Note]:
        told = [*(f"failed: {error}" for error in self.errors), *self.notes[:_MOST_NOTES]]
        if len(self.notes) > _MOST_NOTES:
            told.append(f"there are {len(self.notes) - _MOST_NOTES:,} more notes")
        return [Note(note, is_warning=True) for note in told]


def _as_table(data: Any) -> Any:
    name = getattr(data, "name", None)
    name = name if isinstance(name, str) and name else "values"
    if library := adapter(data, Listable):
        return {name: library.to_list(data)}
    kind: type = type(data)
    is_list = (
        isinstance(data, list | tuple) and bool(data) and not any(isinstance(item, Mapping) for item in data[:100])
    )
    return {name: list(data)} if is_list or isinstance(adapter_of_class(kind), Column) else data
