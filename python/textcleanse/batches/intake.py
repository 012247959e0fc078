"""Decides what a table is, for every function that reads one.

It is a table of a library, in memory or lazy; a mapping of lists; or a list or an iterator of records.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from textcleanse.batches.base import Batch
from textcleanse.batches.records import RecordBatch
from textcleanse.batches.table import TableBatch
from textcleanse.errors import ConfigError, brief
from textcleanse.libraries.base import Buildable, Lazy, Table
from textcleanse.libraries.builtin import Lists, ListTable
from textcleanse.libraries.registry import adapter


def is_lazy(data: object) -> bool:
    return adapter(data, Lazy) is not None


def is_records(data: object) -> bool:
    """Whether it can be a sequence of records. Its items are checked as they are read."""
    is_sequence = isinstance(data, Iterable) and not isinstance(data, str | bytes | Mapping)
    return is_sequence and not adapter(data, Buildable) and not is_lazy(data)


def in_memory(table: Table) -> TableBatch:
    """For what is known to be a library's table."""
    library = adapter(table, Buildable)
    assert library
    return TableBatch(library, table)


def schema_of(table: Table) -> TableBatch:
    """A library's table, in memory or lazy, as a batch that need have no rows."""
    lazy = adapter(table, Lazy)
    return in_memory(lazy.head(table, 0) if lazy else table)


def columns_of(table: Table, names: Sequence[str]) -> Table:
    """A library's table in memory. Of a lazy one, only these columns."""
    lazy = adapter(table, Lazy)
    return lazy.collect(table, list(dict.fromkeys(names))) if lazy else table


def read(data: Table, reader: str, most_rows: int | None = None) -> Batch:
    """All of a table, or its first rows. `reader` is how a message calls what needs it."""
    return next(read_batches(data, reader, most_rows, most_lazy_rows=most_rows))


def read_batches(data: Table, reader: str, size: int | None, most_lazy_rows: int | None) -> Iterator[Batch]:
    """At least one batch, of up to `size` rows each. Of a lazy table only the first rows are computed."""
    if lazy := adapter(data, Lazy):
        data = lazy.collect(data, None) if most_lazy_rows is None else lazy.head(data, most_lazy_rows)
    if library := adapter(data, Buildable):
        for start, stop in _ranges(len(data), size):
            yield TableBatch(library, library.slice(data, start, stop))
    elif isinstance(data, Mapping) and all(isinstance(values, list) for values in data.values()):
        lengths = set(map(len, data.values()))
        if len(lengths) > 1:
            raise ConfigError(
                f"{reader} takes columns of one length; these have {min(lengths)} to {max(lengths)} values"
            )
        for start, stop in _ranges(max(lengths, default=0), size):
            columns = [values[start:stop] for values in data.values()]
            yield TableBatch(Lists(), ListTable(list(map(str, data)), columns))
    elif is_records(data):
        records = iter(data)
        yield _record_batch(list(islice(records, size)), data, reader)
        while taken := list(islice(records, size)):
            yield _record_batch(taken, data, reader)
    else:
        raise _no_table(data, reader)


def _ranges(length: int, size: int | None) -> list[tuple[int, int]]:
    if size is None or length <= size:
        return [(0, length)]
    return [(start, start + size) for start in range(0, length, size)]


def _record_batch(records: list[object], data: object, reader: str) -> RecordBatch:
    if not all(issubclass(kind, Mapping) for kind in set(map(type, records))):
        raise _no_table(data, reader)
    return RecordBatch(records)


def _no_table(data: object, reader: str) -> ConfigError:
    return ConfigError(f"{reader} takes a table, a list of mappings or a mapping of lists, not {brief(data)}")
