"""pyarrow RecordBatchReaders, which can be read only once."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from textcleanse.engines.base import LazyEngine, Rules
from textcleanse.errors import CleanseError
from textcleanse.id_format import SAMPLE_ROWS


def _first_batches(reader: Any, count: int) -> list[Any]:
    batches = []
    while count > 0 and (batch := next(reader, None)) is not None:
        batches.append(batch)
        count -= len(batch)
    return batches


class Reader(LazyEngine):
    def head(self, table: Any, count: int) -> Any:
        return pa.Table.from_batches(_first_batches(table, count), table.schema)

    def run_recipe(self, rules: Rules, table: Any, connection: Any) -> Any:
        sample = _first_batches(table, SAMPLE_ROWS * rules.detects)
        rules = rules.resolve(pa.Table.from_batches(sample, table.schema))

        def batches() -> Iterator[Any]:
            done = 0
            for batch in chain(sample, table):
                try:
                    yield rules.on_table(batch)
                except CleanseError as error:
                    raise error.moved(done) from None
                done += len(batch)

        return pa.RecordBatchReader.from_batches(rules.on_table(table.schema.empty_table()).schema, batches())


ENGINE = Reader()
