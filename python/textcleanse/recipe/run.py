"""The meaning of a rule, for tables, records and files alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from textcleanse import rows
from textcleanse.batches.base import Batch, Field, Write
from textcleanse.batches.deep import Deep
from textcleanse.batches.names import match_name
from textcleanse.errors import CleanseError, ConfigError, MismatchError, unknown
from textcleanse.pipeline.default import Pipeline
from textcleanse.reasons import describe
from textcleanse.recipe import columns
from textcleanse.recipe.observer import Observer
from textcleanse.recipe.rules import (
    EVERY_TEXT_FIELD,
    EVERY_TEXT_VALUE,
    NEW_COLUMN_SUFFIX,
    Address,
    Assign,
    Cleanse,
    ColumnNames,
    Remove,
    Rename,
    Rule,
    redacts,
)
from textcleanse.rows import Rows
from textcleanse.settings import ID_SAMPLE_ROWS

if TYPE_CHECKING:
    from textcleanse.ids.detection import IdType
    from textcleanse.recipe.conditions import Condition


class Failure(NamedTuple):
    """Rows that failed in one step of a rule."""

    rows: Rows
    # The same for all, or by row.
    reason: str | Callable[[int], str]
    field: str | None
    rule: Rule
    # Whether it is the table that is wrong, whatever its rows hold.
    of_schema: bool = False

    def reason_in(self, row: int) -> str:
        return self.reason if isinstance(self.reason, str) else self.reason(row)

    def errors(self) -> dict[int, CleanseError]:
        """By row. They do not name it, since its number in the batch means nothing to a reader."""
        positions = rows.positions(self.rows)
        if isinstance(self.reason, str):
            return dict.fromkeys(positions, CleanseError(self.reason, self.field, None, self.rule.label))
        error_for = cache(lambda reason: CleanseError(reason, self.field, None, self.rule.label))
        return {row: error_for(self.reason(row)) for row in positions}


class Run:
    """One run of some rules, over any number of batches. The first is its sample for detecting IDs."""

    def __init__(
        self,
        rules: Sequence[Rule],
        *,
        collects_failures: bool = False,
        observers: Sequence[Observer] = (),
        detected: dict[Address, dict[str, IdType]] | None = None,
    ) -> None:
        """With `collects_failures`, rows that fail unhandled are handed back, and do not raise."""
        self.rules = rules
        self.collects_failures = collects_failures
        self.observers = observers
        # By rule and field.
        self.detected = {} if detected is None else detected

    @property
    def needs_sample(self) -> bool:
        return not self.detected and any(rule.detects for rule in self.rules)

    @cached_property
    def is_private(self) -> bool:
        """Whether its errors must show no value, since a later rule may be there to mask it."""
        return redacts(self.rules)

    def apply(self, batch: Batch) -> list[Failure]:
        """Run the rules on `batch`. No row is in two of the failures that come back."""
        execution = _Execution(self, batch)
        execution.rules(self.rules, rows.first(batch.size), is_everywhere=True, handled=())
        return execution.unhandled


class _Execution:
    """Some rules on one batch, and their handlers."""

    def __init__(self, run: Run, batch: Batch) -> None:
        self._run = run
        self._batch = batch
        self.unhandled: list[Failure] = []
        # Their rows, which no later rule sees.
        self._lost: Rows = 0

    def rules(self, rules: Sequence[Rule], chosen: Rows, is_everywhere: bool, handled: Sequence[Failure]) -> None:
        """`is_everywhere`: the recipe gets here for every row. `handled`: the failures that these rules handle."""
        for rule in rules:
            if not (chosen or self._batch.has_schema or rule.detects):
                continue
            try:
                self._rule(rule, chosen & ~self._lost, is_everywhere and not rule.condition, handled)
            except CleanseError as error:
                raise type(error)(error.reason, error.field, error.row, error.rule or rule.label) from None
            except ConfigError as error:
                raise MismatchError(str(error), rule=rule.label) from None

    def _rule(self, rule: Rule, chosen: Rows, is_everywhere: bool, handled: Sequence[Failure]) -> None:
        step = _Step(self._run, self._batch, rule, chosen, is_everywhere)
        if rule.condition:
            step.filter(rule.condition, handled)
        step.act()
        if step.failures and not rule.handles_failure:
            self._give_up(step.failures, step.failed)
        if rule.on_success:
            self.rules(rule.on_success, step.chosen, is_everywhere and not rule.handles_failure, handled)
        if rule.on_failure and not rule.ignore_failure:
            self.rules(rule.on_failure, step.failed, False, step.failures)

    def _give_up(self, failures: list[Failure], failed: Rows) -> None:
        for failure in failures:
            if failure.of_schema:
                raise MismatchError(failure.reason_in(0), failure.field, None, failure.rule.label)
        if failed and not self._run.collects_failures:
            row = rows.lowest(failed)
            first = next(failure for failure in failures if failure.rows >> row & 1)
            raise CleanseError(first.reason_in(row), first.field, row, first.rule.label)
        self.unhandled += failures
        self._lost |= failed


class _Step:
    """One rule on one batch, without its handlers. A row leaves `chosen` when it is skipped or fails."""

    def __init__(self, run: Run, batch: Batch, rule: Rule, chosen: Rows, is_everywhere: bool) -> None:
        self._run = run
        self._batch = batch
        self._rule = rule
        self._is_everywhere = is_everywhere
        self.chosen = chosen
        self.failures: list[Failure] = []
        self.failed: Rows = 0

    def _fail(
        self, among: Rows, reason: str | Callable[[int], str], field: str | None, of_schema: bool = False
    ) -> None:
        failing = self.chosen & among
        if failing or of_schema:
            self.failures.append(Failure(failing, reason, field, self._rule, of_schema))
            self.failed |= failing
            self.chosen &= ~failing

    def filter(self, condition: Condition, handled: Sequence[Failure]) -> None:
        sources = condition.sources(self._batch)
        fields = [source.field for source in sources if source.field and not source.read.is_test]
        for source in sources:
            if source.field:
                self._tell_read(source.field)
        for field in fields:
            self._fail_unreadable(field)
        if not self.chosen:
            return
        size = self._batch.size
        verdicts = condition.evaluate(
            self._batch, sources, self.chosen, lambda name: _about(handled, name, size), lambda: self._run.is_private
        )
        self._fail(verdicts.failing, verdicts.reason, fields[0].name if fields else None)
        self.chosen = verdicts.holding

    def act(self) -> None:
        action = self._rule.action
        if isinstance(action, Cleanse):
            self._cleanse(action)
        elif isinstance(action, Assign):
            self._fail_blocked(action.field, self.chosen)
            for observer in self._run.observers:
                observer.replaces(self._batch, self._rule, self._batch.fetch([action.field])[0], self.chosen)
            self._batch.assign(action.field, action.value, self.chosen)
        elif isinstance(action, Remove):
            [field] = self._batch.fetch([action.field])
            self._fail_missing(field)
            if field.values is not None:
                for observer in self._run.observers:
                    observer.replaces(self._batch, self._rule, field, self.chosen & ~field.absent)
                self._batch.remove(field, self.chosen & ~field.absent, self._is_everywhere)
        else:
            self._rename(action)

    def _rename(self, action: Rename | ColumnNames) -> None:
        batch = self._batch
        for among, names in columns.groups(batch, action, self.chosen):
            try:
                renamed = columns.new_names(action, names, batch.forgives_names, self._rule.ignore_missing)
            except columns.Unfit as unfit:
                self._fail(among, str(unfit), None, of_schema=batch.has_schema)
                continue
            if renamed:
                for observer in self._run.observers:
                    observer.renames(batch, self._rule, renamed)
                batch.rename(renamed, among)

    def _tell_read(self, field: Field) -> None:
        for observer in self._run.observers:
            observer.reads(self._batch, field)

    def _cleanse(self, action: Cleanse) -> None:
        batch = self._batch
        fields = self._fields(action)
        formats = self._id_formats(action, fields) if action.extract_id else {}
        results = []
        for field in fields:
            if not action.is_wildcard:
                self._fail_missing(field)
            self._fail_unreadable(field)
            if field.values is not None and (target := self._target(action, field)) is not None:
                results.append((field, target, self._result(field, action.pipeline_for(formats.get(field.name)))))
        # Only now is it known which rows succeeded in every field.
        writes = [
            Write(field, target, result, self.chosen & ~field.absent, action.new_columns)
            for field, target, result in results
        ]
        if self._run.observers:
            observed = [write._replace(rows=write.rows & ~write.source.spared) for write in writes]
            for observer in self._run.observers:
                observer.writes(batch, self._rule, observed)
        batch.store(writes)

    def _fields(self, action: Cleanse) -> list[Field]:
        if action.is_wildcard and action.pipeline.redacts and (cells := self._batch.cell_fields()):
            # A card number in a CSV file looks like any number.
            return cells
        if action.fields == EVERY_TEXT_VALUE:
            return self._batch.deep_fields()
        if action.fields == EVERY_TEXT_FIELD:
            return self._batch.text_fields(action.new_columns)
        return self._batch.fetch(action.fields)

    def _target(self, action: Cleanse, field: Field) -> str | None:
        """Where the field's results go. None if a table has that new column already."""
        if not action.new_columns:
            if action.target:
                self._fail_blocked(action.target, ~field.absent)
            return action.target or field.name
        target = field.name + NEW_COLUMN_SUFFIX
        [existing] = self._batch.fetch([target])
        if existing.values is None:
            return target
        taken = self.chosen & ~field.absent & ~existing.absent
        has_column = self._batch.has_schema and bool(taken or not existing.absent)
        self._fail(taken, f"{target!r} is there already", field.name, of_schema=has_column)
        return None if has_column else target

    def _result(self, field: Field, pipeline: Pipeline) -> object:
        cleanser = Deep(pipeline) if field.is_deep else pipeline
        try:
            result, failures = self._batch.cleanse(field, cleanser, self.chosen & ~field.absent)
        except CleanseError as error:
            raise CleanseError(error.reason, field.name, error.row) from None
        if failures:
            reasons = dict(reversed(failures))
            failing = rows.at(reasons, self._batch.size) & ~field.absent

            def reason_in(row: int) -> str:
                return describe(reasons[row], self._run.is_private)

            has_one_reason = len(set(reasons.values())) == 1
            self._fail(failing, reason_in(failures[0][0]) if has_one_reason else reason_in, field.name)
        return result

    def _fail_missing(self, field: Field) -> None:
        if self._rule.ignore_missing:
            return self._tell_read(field)
        missing = self.chosen & field.absent & ~field.excused
        if field.values is not None or not self._batch.has_schema:
            self._fail(missing, "the field is missing", field.name)
        elif missing or self._is_everywhere:
            self._fail(missing, unknown("column", field.name, self._batch.names()), field.name, of_schema=True)

    def _fail_unreadable(self, field: Field) -> None:
        if field.unreadable:
            self._fail(field.unreadable.rows, field.unreadable.reason, field.name)

    def _fail_blocked(self, target: str, among: Rows) -> None:
        self._fail(self._batch.blocked(target) & among, "a parent of the field is not an object", target)

    def _id_formats(self, action: Cleanse, fields: list[Field]) -> dict[str, str]:
        """The format of each field that holds IDs."""
        if action.id_types is not None:
            names = [field.name for field in fields]
            return {match_name(name, names) or name: format for name, format in action.id_types.items()}
        detected = self._run.detected
        if self._rule.address not in detected:
            detected[self._rule.address] = self._detect_ids(action, fields)
        return {name: id_type.format for name, id_type in detected[self._rule.address].items()}

    def _detect_ids(self, action: Cleanse, fields: list[Field]) -> dict[str, IdType]:
        from textcleanse.ids.detection import detect

        sample = rows.first(min(self._batch.size, ID_SAMPLE_ROWS))
        positions = rows.positions(self.chosen & sample or sample)
        wanted = action.extract_id if isinstance(action.extract_id, tuple) else None
        needs_bare = action.fields == EVERY_TEXT_FIELD
        found = {}
        for field in fields:
            if id_type := detect(self._batch.items(field, positions), field.name, wanted, needs_bare=needs_bare):
                found[field.name] = id_type
        return found


def _about(handled: Sequence[Failure], name: str, size: int) -> list[str | None]:
    """A column of what a handler's condition is told about each row's failure."""
    column: list[str | None] = [None] * size
    for failure in handled:
        for row in rows.positions(failure.rows):
            if name == "_ingest.on_failure_message":
                column[row] = str(CleanseError(failure.reason_in(row), failure.field))
            elif name == "_ingest.on_failure_processor_tag":
                column[row] = failure.rule.tag
    return column
