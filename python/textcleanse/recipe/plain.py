"""Finds the rules that only map text at the top level. The extension runs those on records without a batch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from textcleanse.pipeline.default import Pipeline
from textcleanse.recipe.rules import EVERY_TEXT_FIELD, EVERY_TEXT_VALUE, Cleanse, Rule
from textcleanse.settings import EXTENSION

if TYPE_CHECKING:
    from textcleanse._native import Condition, _PlainRules


class PlainRule(NamedTuple):
    condition: Condition | None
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
    condition = rule.condition.compiled if rule.condition else None
    writes = [(field, action.target or field) for field in action.fields]
    return PlainRule(condition, None if action.fields == EVERY_TEXT_FIELD else writes, action.pipeline)


def compiled(rules: Sequence[Rule]) -> _PlainRules | None:
    """None unless all the rules are plain, and run on the Rust engine."""
    plain = plain_rules(rules)
    if EXTENSION and plain and all(isinstance(rule.pipeline, EXTENSION.Engine) for rule in plain):
        ready: _PlainRules = EXTENSION.Engine._plain_rules(plain)
        return ready
    return None
