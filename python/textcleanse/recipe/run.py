"""The meaning of a rule, for tables, records and files alike."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from textcleanse import rows
from textcleanse.batches.base import Batch, Field, Grouping, Write, group_rows
from textcleanse.columns import Failures
from textcleanse.columns.spelling import is_null
from textcleanse.errors import CleanseError, ConfigError, MismatchError, Reason, describe, unknown
from textcleanse.id_format import SAMPLE_ROWS
from textcleanse.recipe.rules import EVERY_TEXT_FIELD, NEW_COLUMN_SUFFIX, Address, Assign, Cleanse, Remove, Rule
from textcleanse.rows import Rows
from textcleanse.tables.base import match_name

if TYPE_CHECKING:
    from textcleanse.ids import IdType


class Failure(NamedTuple):
    """Rows that failed for one reason."""

    rows: Rows
    reason: str
    field: str | None
    rule: Rule
    # Whether it is the table that is wrong, whatever its rows hold.
    of_schema: bool = False
    # By row, what an engine has said of it.
    details: Mapping[int, Reason] | None = None

    def error(self, row: int | None) -> CleanseError:
        if self.of_schema:
            return MismatchError(self.reason, self.field, None, self.rule.label)
        reason = self.reason if row is None or self.details is None else describe(self.details[row])
        return CleanseError(reason, self.field, row, self.rule.label)

    def errors(self) -> dict[int, CleanseError]:
        """By row. They do not name it, since its number in the batch means nothing to a reader."""
        if self.details is None:
            return dict.fromkeys(rows.positions(self.rows), self.error(None))
        return {row: self.error(row).moved(None) for row in rows.positions(self.rows)}


class Run:
    """One run of some rules, over any number of batches. The first is its sample for detecting IDs."""

    def __init__(
        self,
        rules: Sequence[Rule],
        collects_failures: bool = False,
        observe: Callable[[Batch, Rule, Sequence[Write]], None] | None = None,
        detected: dict[Address, dict[str, IdType]] | None = None,
    ) -> None:
        """With `collects_failures`, rows that fail unhandled are handed back, and do not raise.

        `observe` is shown each rule's writes before they are stored.
        """
        self.rules, self.collects_failures, self.observe = rules, collects_failures, observe
        self.detected = {} if detected is None else detected

    @property
    def needs_sample(self) -> bool:
        return not self.detected and any(rule.detects for rule in self.rules)

    def apply(self, batch: Batch) -> list[Failure]:
        """Run the rules on `batch`. No row is in two of the failures that come back."""
        execution = _Execution(self, batch)
        execution.rules(self.rules, rows.first(batch.size), True, ())
        return execution.unhandled


class _Execution:
    def __init__(self, run: Run, batch: Batch) -> None:
        self.run, self.batch = run, batch
        self.unhandled: list[Failure] = []
        self.lost: Rows = 0

    def rules(self, rules: Sequence[Rule], chosen: Rows, everywhere: bool, handled: Sequence[Failure]) -> None:
        """`everywhere`: the recipe gets here for every row. `handled`: the failures that these rules are handling."""
        for rule in rules:
            if chosen or self.batch.has_schema or rule.detects:
                try:
                    self.rule(rule, chosen & ~self.lost, everywhere and not rule.condition, handled)
                except CleanseError as error:
                    raise type(error)(error.reason, error.field, error.row, error.rule or rule.label) from None
                except ConfigError as error:
                    raise MismatchError(str(error), rule=rule.label) from None

    def rule(self, rule: Rule, chosen: Rows, everywhere: bool, handled: Sequence[Failure]) -> None:
        failures: list[Failure] = []
        if rule.condition:
            chosen = self.where(rule, chosen, handled, failures)
        action = rule.action
        if isinstance(action, Cleanse):
            chosen = self.cleanse(rule, action, chosen, everywhere, failures)
        elif isinstance(action, Assign):
            chosen = self.unblocked(rule, action.field, chosen, failures)
            self.batch.assign(action.field, action.value, chosen)
        elif isinstance(action, Remove):
            [found] = self.batch.fetch([action.field])
            chosen = self.present(rule, found, chosen, everywhere, failures)
            if found.values is not None:
                self.batch.remove(found, chosen & ~found.absent, everywhere)

        failed = 0
        for failure in failures:
            failed |= failure.rows
        if not rule.handles_failure:
            self.give_up(failures, failed)
        self.rules(rule.on_success, chosen, everywhere and not rule.handles_failure, handled)
        if not rule.ignore_failure:
            self.rules(rule.on_failure, failed, False, failures)

    def give_up(self, failures: list[Failure], failed: Rows) -> None:
        for failure in failures:
            if failure.of_schema:
                raise failure.error(None)
        if failed and not self.run.collects_failures:
            row = (failed & -failed).bit_length() - 1
            raise next(failure for failure in failures if failure.rows >> row & 1).error(row)
        self.unhandled += failures
        self.lost |= failed

    def cleanse(self, rule: Rule, action: Cleanse, chosen: Rows, everywhere: bool, failures: list[Failure]) -> Rows:
        batch, is_wildcard = self.batch, action.fields == EVERY_TEXT_FIELD
        fields = batch.text_fields(action.new_columns) if is_wildcard else batch.fetch(action.fields)
        formats = self.formats(rule, action, fields, chosen)
        writes = []
        for found in fields:
            if not is_wildcard:
                chosen = self.present(rule, found, chosen, everywhere, failures)
            chosen = self.readable(rule, found, chosen, failures)
            if found.values is None:
                continue
            target = found.name + NEW_COLUMN_SUFFIX if action.new_columns else action.target or found.name
            if action.new_columns and (there := batch.fetch([target])[0]).values is not None:
                taken = chosen & ~found.absent & ~there.absent
                if taken or (batch.has_schema and not there.absent):
                    failures.append(Failure(taken, f"{target!r} is there already", found.name, rule, batch.has_schema))
                    chosen &= ~taken
                    if batch.has_schema:
                        continue
            elif action.target:
                chosen = chosen & found.absent | self.unblocked(rule, target, chosen & ~found.absent, failures)
            try:
                result, failed = batch.cleanse(
                    found, action.pipeline_for(formats.get(found.name)), chosen & ~found.absent
                )
            except CleanseError as error:
                raise CleanseError(error.reason, found.name, error.row) from None
            for reason, details in _by_kind(failed).items():
                if bad := chosen & ~found.absent & rows.at(details, batch.size):
                    failures.append(Failure(bad, reason, found.name, rule, details=details))
                    chosen &= ~bad
            writes.append((found, target, result))
        # Only now is it known which rows succeeded in every field.
        done = [
            Write(found, target, result, chosen & ~found.absent, action.new_columns) for found, target, result in writes
        ]
        if self.run.observe:
            self.run.observe(batch, rule, [write._replace(rows=write.rows & ~write.source.spared) for write in done])
        batch.store(done)
        return chosen

    def present(self, rule: Rule, found: Field, chosen: Rows, everywhere: bool, failures: list[Failure]) -> Rows:
        """`chosen`, less the rows that fail because they lack the field."""
        lacks_column = found.values is None and self.batch.has_schema
        missing = chosen & found.absent & ~found.excused
        if rule.ignore_missing or not (missing or (lacks_column and everywhere)):
            return chosen
        reason = unknown("column", found.name, self.batch.names()) if lacks_column else "the field is missing"
        failures.append(Failure(missing, reason, found.name, rule, lacks_column))
        return chosen & ~missing

    def readable(self, rule: Rule, found: Field, chosen: Rows, failures: list[Failure]) -> Rows:
        if found.unreadable and (bad := chosen & found.unreadable.rows):
            failures.append(Failure(bad, found.unreadable.reason, found.name, rule))
            return chosen & ~bad
        return chosen

    def unblocked(self, rule: Rule, target: str, chosen: Rows, failures: list[Failure]) -> Rows:
        if blocked := chosen & self.batch.blocked(target):
            failures.append(Failure(blocked, "a parent of the field is not an object", target, rule))
        return chosen & ~blocked

    def formats(self, rule: Rule, action: Cleanse, fields: list[Field], chosen: Rows) -> dict[str, str]:
        """The format of each field that holds IDs."""
        if not action.extract_id:
            return {}
        if action.id_types is not None:
            names = [found.name for found in fields]
            return {match_name(name, names) or name: format for name, format in action.id_types.items()}
        if rule.address not in self.run.detected:
            from textcleanse.ids import detect

            sample = rows.first(min(self.batch.size, SAMPLE_ROWS))
            positions, wanted = (
                rows.positions(chosen & sample or sample),
                None if action.extract_id is True else action.extract_id,
            )
            needs_bare = action.fields == EVERY_TEXT_FIELD
            types = {
                found.name: detect(self.batch.items(found, positions), found.name, wanted, needs_bare=needs_bare)
                for found in fields
            }
            self.run.detected[rule.address] = {name: id_type for name, id_type in types.items() if id_type}
        return {name: id_type.format for name, id_type in self.run.detected[rule.address].items()}

    def where(self, rule: Rule, chosen: Rows, handled: Sequence[Failure], failures: list[Failure]) -> Rows:
        """The `chosen` rows for which the rule's condition holds."""
        condition, batch = rule.condition, self.batch
        assert condition
        names = [read.field for read in condition.reads if not read.field.startswith("_ingest.")]
        fields = dict(zip(names, batch.fetch(names), strict=True))
        for at, (name, is_test) in enumerate(condition.reads):
            if name in fields and batch.has_schema and not is_test:
                if fields[name].values is None:
                    raise MismatchError(f"if: {unknown('column', name, batch.names())}")
                condition.check_column(at, batch.kind(fields[name]))
            if name in fields and not is_test:
                chosen = self.readable(rule, fields[name], chosen, failures)
        if not chosen:
            return 0
        groups = self.group([(fields[name], is_test) for name, is_test in condition.reads if name in fields])
        columns = [
            self.read(fields[name], is_test, groups.firsts) if name in fields else None
            for name, is_test in condition.reads
        ]

        holds = 0
        reads_failure = None in columns
        for failure in handled if reads_failure and handled else [None]:
            part, about = chosen if failure is None else chosen & failure.rows, _ingest(failure)
            inputs = [
                [name in about if is_test else about.get(name)] * len(groups.firsts) if column is None else column
                for (name, is_test), column in zip(condition.reads, columns, strict=True)
            ]
            combinations = zip(*inputs, strict=True) if inputs else [()]
            verdicts = [condition.verdict(values, batch.blank_is_null) for values in combinations]
            holds |= part & rows.of_bitmap(groups.rows_of(bytes(verdict is True for verdict in verdicts)))
            if str in set(map(type, verdicts)):
                is_broken = bytes(type(verdict) is str for verdict in verdicts)
                if broken := part & rows.of_bitmap(groups.rows_of(is_broken)):
                    failures.append(self.unevaluated(rule, broken, fields, about))
        return holds

    def unevaluated(self, rule: Rule, broken: Rows, fields: dict[str, Field], about: dict[str, Any]) -> Failure:
        """The failure of the rows where the condition has no value, with the first one's as the example."""
        assert rule.condition
        first = [(broken & -broken).bit_length() - 1]
        values = [
            self.read(fields[name], is_test, first)[0] if name in fields else about.get(name)
            for name, is_test in rule.condition.reads
        ]
        reason = str(rule.condition.verdict(values, self.batch.blank_is_null))
        return Failure(broken, reason, next(iter(fields), None), rule)

    def read(self, found: Field, is_test: bool, positions: Sequence[int]) -> list[Any]:
        if not is_test:
            return self.batch.items(found, positions)
        if self.batch.has_schema:
            # A table has a null where a record would have nothing.
            return [not is_null(item) for item in self.batch.items(found, positions)]
        return list(
            map((True, False).__getitem__, map(rows.flags(found.absent, self.batch.size).__getitem__, positions))
        )

    def group(self, reads: list[tuple[Field, bool]]) -> Grouping:
        every_row = range(self.batch.size)
        return group_rows(self.batch, [found for found, _ in reads], lambda at: self.read(*reads[at], every_row))


def _by_kind(failed: Failures) -> dict[str, dict[int, Reason]]:
    kinds = {reason: describe(reason, with_length=False) for reason in {reason for _, reason in failed}}
    found: dict[str, dict[int, Reason]] = defaultdict(dict)
    for row, reason in failed:
        found[kinds[reason]][row] = reason
    return found


def _ingest(failure: Failure | None) -> dict[str, Any]:
    if failure is None:
        return {}
    message = str(CleanseError(failure.reason, failure.field))
    return {"_ingest.on_failure_message": message, "_ingest.on_failure_processor_tag": failure.rule.tag}
