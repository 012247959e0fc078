"""What a recipe may do to a file's columns. A typed format must know before it has seen the rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from textcleanse.batches.names import name_key
from textcleanse.formats.base import Effects
from textcleanse.recipe.rules import Assign, Remove, Rule


def effects_of(rules: Sequence[Rule]) -> Effects:
    written, filled, nulled = set[str](), set[str](), set[str]()
    for action in (rule.action for rule in _with_handlers(rules)):
        if isinstance(action, Remove):
            nulled.add(action.field)
        elif isinstance(action, Assign):
            filled.add(action.field)
            if action.value is None:
                nulled.add(action.field)
        elif action.target and action.target not in action.fields:
            filled.add(action.target)
            nulled.add(action.target)
        elif not action.new_columns:
            written.update(action.fields)
            if any(operation.makes_nulls for operation in action.pipeline.operations):
                nulled.update(action.fields)
    return Effects(*(frozenset(map(name_key, names)) for names in (written | filled, filled, nulled)))


def _with_handlers(rules: Sequence[Rule]) -> Iterator[Rule]:
    for rule in rules:
        yield rule
        yield from _with_handlers(rule.on_success + rule.on_failure)
