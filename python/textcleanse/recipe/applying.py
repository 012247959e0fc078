"""Runs compiled rules on each kind of data in Python: a record, records, a table or a lazy table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, Self

from textcleanse.batches import intake
from textcleanse.batches.paths import Record
from textcleanse.batches.records import RecordBatch
from textcleanse.batches.table import TableBatch
from textcleanse.errors import CleanseError, ConfigError, brief
from textcleanse.libraries.base import Buildable, Lazy, Table, Work
from textcleanse.libraries.registry import adapter
from textcleanse.pipeline.default import Pipeline
from textcleanse.pipeline.estimator import Transformer
from textcleanse.recipe.rules import Cleanse, ColumnNames, Rename, Rule
from textcleanse.recipe.run import Run
from textcleanse.settings import ID_SAMPLE_ROWS

# Few enough that a batch's records stay in the cache from one rule to the next.
_RECORDS_PER_BATCH = 2048


class _PlainWrite(NamedTuple):
    field: str
    target: str
    pipeline: Pipeline


class Rules(Transformer):
    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = tuple(rules)
        self.detects = any(rule.detects for rule in rules)
        writes = list(map(_plain_writes, rules))
        # Empty unless there is no more to the rules than these, while they succeed.
        self._plain_writes = list(chain.from_iterable(writes)) if all(writes) else []

    def __call__(self, data: Any, *, connection: object = None) -> Any:
        """Cleanse a table, one record, or a list or an iterator of records, and return the same kind."""
        if type(data) is dict and self._plain_writes:
            # A batch costs microseconds a rule. Where rules only map text at the top level, one record needs none.
            record = data.copy()
            try:
                for field, target, pipeline in self._plain_writes:
                    if type(value := record[field]) is not str:
                        break
                    record[target] = pipeline(value)
                else:
                    return record
            except (KeyError, CleanseError):
                pass
        if isinstance(data, Mapping):
            return self._on_record(data)
        if adapter(data, Buildable):
            return self.on_table(data)
        if lazy := adapter(data, Lazy):
            return self._on_lazy(lazy, data, connection)
        if intake.is_records(data):
            return self._on_records(data)
        raise ConfigError(f"a recipe takes a table, a record, or a list or an iterator of records, not {brief(data)}")

    def _on_record(self, record: Mapping[Any, Any]) -> Record:
        if self.detects:
            raise ConfigError("one record is no sample to detect IDs in: give id_types, or use recipe.resolve(sample)")
        try:
            return next(self._batches([record], 1))[0]
        except CleanseError as error:
            raise error.moved(None) from None

    def _on_records(self, records: Iterable[object]) -> Iterable[Record]:
        if not isinstance(records, list | tuple):
            # One at a time, so that none is held back.
            return (record for batch in self._batches(records, 1) for record in batch)
        results: list[Record] = []
        for batch in self._batches(records, _RECORDS_PER_BATCH):
            results += batch
        return tuple(results) if isinstance(records, tuple) else results

    def _batches(self, records: Iterable[object], size: int) -> Iterator[list[Record]]:
        run = Run(self.rules)
        remaining = iter(records)
        done = 0
        while taken := list(islice(remaining, ID_SAMPLE_ROWS if run.needs_sample else size)):
            try:
                batch = RecordBatch(taken)
                run.apply(batch)
            except CleanseError as error:
                raise error.moved(done) from None
            done += len(taken)
            yield batch.records

    def on_batch(self, table: Table) -> TableBatch:
        """Run on a table in memory, and return the batch with its changes."""
        batch = intake.in_memory(table)
        Run(self.rules).apply(batch)
        return batch

    def on_table(self, table: Table) -> Table:
        return self.on_batch(table).finish()

    def _on_lazy(self, lazy: Lazy, table: Table, connection: object) -> Table:
        rules = self
        if self.detects:
            sample, table = lazy.peek(table, ID_SAMPLE_ROWS)
            rules = self.resolve(sample)
        # What comes out follows from the rules and the schema alone, so no rows are needed to learn it.
        empty = lazy.head(table, 0)
        dry_run = rules.on_batch(empty)
        touched = sorted(position for position in dry_run.touched if position is not None)
        [only] = rules._plain_writes if len(rules._plain_writes) == 1 else [None]
        is_one_column = only and len(touched) == 1 and only.field in dry_run.library.names(empty)
        only_pipeline = only.pipeline if only and is_one_column else None
        renames = any(isinstance(rule.action, Rename | ColumnNames) for rule in rules.rules)
        work = Work(rules.on_table, dry_run.finish(), dry_run.parts(), touched, only_pipeline, renames)
        return lazy.map(table, work, connection)

    def resolve(self, sample: Table) -> Self:
        """These rules with nothing left to detect."""
        return self


def _plain_writes(rule: Rule) -> list[_PlainWrite]:
    action = rule.action
    if not isinstance(action, Cleanse) or rule.condition or rule.on_success or action.new_columns or action.extract_id:
        return []
    if action.is_wildcard or "." in (action.target or ""):
        return []
    return [_PlainWrite(field, action.target or field, action.pipeline) for field in action.fields]
