"""Runs rules on one record without a batch, which costs microseconds a rule.

It knows only rules that map text at the top level, and only while they succeed. All else is left to `Run`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textcleanse.batches.paths import Record
from textcleanse.errors import CleanseError
from textcleanse.pipeline.default import Pipeline
from textcleanse.recipe.rules import EVERY_TEXT_FIELD, EVERY_TEXT_VALUE, Cleanse, Rule


class PlainRule(NamedTuple):
    # Whether the condition holds in a record, or None if that takes a batch.
    holds_in: Callable[[Record], bool | None] | None
    # Each field with its target. None for every text field.
    writes: list[tuple[str, str]] | None
    pipeline: Pipeline


def plain_rules(rules: Sequence[Rule]) -> list[PlainRule]:
    """Empty unless all the rules are plain."""
    found = [plain for plain in map(_plain_rule, rules) if plain]
    return found if len(found) == len(rules) else []


def _plain_rule(rule: Rule) -> PlainRule | None:
    action = rule.action
    if not isinstance(action, Cleanse) or rule.on_success or action.new_columns or action.extract_id:
        return None
    if action.fields == EVERY_TEXT_VALUE or "." in (action.target or ""):
        return None
    holds_in = rule.condition.holds_in if rule.condition else None
    writes = [(field, action.target or field) for field in action.fields]
    return PlainRule(holds_in, None if action.fields == EVERY_TEXT_FIELD else writes, action.pipeline)


def cleansed(given: object, rules: Sequence[PlainRule]) -> Record | None:
    """A new record, or None if this one takes a batch."""
    if type(given) is not dict:
        return None
    record = given.copy()
    try:
        for holds_in, writes, pipeline in rules:
            if holds_in and not (holds := holds_in(record)):
                if holds is None:
                    return None
            elif writes:
                for field, target in writes:
                    value = record[field]
                    if type(value) is not str and value is not None:
                        return None
                    record[target] = pipeline(value)
            else:
                for key, value in record.items():
                    if isinstance(value, str) and isinstance(key, str):
                        record[key] = pipeline(value)
    except (KeyError, CleanseError):
        return None
    return record
