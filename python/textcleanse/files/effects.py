"""What a recipe may do to a file's columns. A typed format must know before it has seen the rows."""

from __future__ import annotations

from collections.abc import Sequence

from textcleanse.batches.names import name_key
from textcleanse.formats.base import Effects
from textcleanse.recipe.rules import Assign, Cleanse, ColumnNames, Remove, Rename, Rule, with_handlers


def effects_of(rules: Sequence[Rule]) -> Effects:
    written, filled, nulled = set[str](), set[str](), set[str]()
    for action in (rule.action for rule in with_handlers(rules)):
        if isinstance(action, Rename | ColumnNames):
            continue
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


def private_fields(rules: Sequence[Rule]) -> frozenset[str]:
    """The `name_key` of each field that they redact or remove."""
    names = set[str]()
    for action in (rule.action for rule in with_handlers(rules)):
        if isinstance(action, Remove):
            names.add(action.field)
        elif isinstance(action, Cleanse) and action.pipeline.redacts:
            names.update(action.fields, filter(None, [action.target]))
    return frozenset(map(name_key, names))
