"""Runs compiled rules on each kind of data in Python: a record, records, a table or a lazy table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

from textcleanse.batches import intake
from textcleanse.batches.paths import Record
from textcleanse.batches.records import RecordBatch
from textcleanse.batches.table import TableBatch
from textcleanse.errors import CleanseError, ConfigError, brief
from textcleanse.libraries.base import Buildable, Cleanser, Lazy, Table, Work
from textcleanse.libraries.registry import adapter
from textcleanse.pipeline.estimator import Transformer
from textcleanse.recipe import plain
from textcleanse.recipe.rules import ColumnNames, Rename, Rule
from textcleanse.recipe.run import Run
from textcleanse.settings import ID_SAMPLE_ROWS

if TYPE_CHECKING:
    from textcleanse._native import _PlainRules

# Few enough that a batch's records stay in the cache from one rule to the next.
_RECORDS_PER_BATCH = 2048


class Rules(Transformer):
    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = tuple(rules)
        self.detects = any(rule.detects for rule in rules)

    @cached_property
    def _plain(self) -> _PlainRules | None:
        """Made only for records, since rules on a lazy table are pickled."""
        return plain.compiled(self.rules)

    def __call__(self, data: Any, *, connection: object = None) -> Any:
        """Cleanse a table, one record, or a list or an iterator of records, and return the same kind."""
        if type(data) is dict and self._plain and (record := self._plain.on_record(data)) is not None:
            return record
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
            return self._one_by_one(records)
        results: list[Record] = []
        for batch in self._batches(records, _RECORDS_PER_BATCH):
            results += batch
        return tuple(results) if isinstance(records, tuple) else results

    def _one_by_one(self, records: Iterable[object]) -> Iterator[Record]:
        """No record is held back, except for a sample."""
        if not self._plain:
            for batch in self._batches(records, 1):
                yield from batch
            return
        on_record = self._plain.on_record
        for row, given in enumerate(records):
            record = on_record(given)
            yield next(self._batches([given], 1, row))[0] if record is None else record

    def _batches(self, records: Iterable[object], size: int, done: int = 0) -> Iterator[list[Record]]:
        """`done` records came before these."""
        run = Run(self.rules)
        remaining = iter(records)
        while taken := list(islice(remaining, ID_SAMPLE_ROWS if run.needs_sample else size)):
            results = self._plain.on_records(taken) if self._plain else None
            try:
                if results is None:
                    batch = RecordBatch(taken)
                    run.apply(batch)
                    results = batch.records
            except CleanseError as error:
                raise error.moved(done) from None
            done += len(taken)
            yield results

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
        only_pipeline = rules._only_pipeline(dry_run.library.names(empty)) if len(touched) == 1 else None
        renames = any(isinstance(rule.action, Rename | ColumnNames) for rule in rules.rules)
        work = Work(rules.on_table, dry_run.finish(), dry_run.parts(), touched, only_pipeline, renames)
        return lazy.map(table, work, connection)

    def _only_pipeline(self, names: list[str]) -> Cleanser | None:
        """The pipeline, if all that the rules do is to run it on one of these columns."""
        if len(rules := plain.plain_rules(self.rules)) != 1:
            return None
        [rule] = rules
        fields = [field for field, _ in rule.writes or ()]
        return rule.pipeline if not rule.condition and len(fields) == 1 and fields[0] in names else None

    def resolve(self, sample: Table) -> Self:
        """These rules with nothing left to detect."""
        return self
