"""Joins on cleansed keys. The keys are made by a recipe, and each library does its own join."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from textcleanse.base_pipeline import BasePipeline
from textcleanse.errors import located
from textcleanse.joins.keys import HOW, JOIN_KEY, Keys, Sides, plan_join
from textcleanse.joins.report import JoinReport
from textcleanse.recipe import Rules
from textcleanse.recipe.rules import Cleanse, Rule
from textcleanse.tables.base import How

__all__ = ["JOIN_KEY", "JoinReport", "join", "join_report"]


def join(
    left: Any,
    right: Any,
    on: Keys = None,
    *,
    left_on: Keys = None,
    right_on: Keys = None,
    how: How = "inner",
    key: BasePipeline | Sequence[Any] = JOIN_KEY,
    connection: Any = None,
) -> Any:
    """Join two tables of one library on keys cleansed by `key`, keeping both sides' original values.

    A key that is null, or empty once cleansed, matches nothing. Where either key column is not text,
    both are only trimmed. Names on the right that clash end in `_right`.
    """
    with located("how"):
        HOW.check(how)
    sides = Sides(left, right, on, left_on, right_on, key)
    plan = plan_join(sides.names[0], sides.names[1], len(sides.pipelines), how)

    def with_keys(table: Any, fields: list[str]) -> Any:
        steps = zip(fields, sides.pipelines, plan.keys, strict=True)
        return Rules([Rule(Cleanse((field,), pipeline, name)) for field, pipeline, name in steps])(
            table, connection=connection
        )

    return sides.joiner.join(with_keys(left, sides.fields[0]), with_keys(right, sides.fields[1]), plan)


def join_report(
    left: Any,
    right: Any,
    on: Keys = None,
    *,
    left_on: Keys = None,
    right_on: Keys = None,
    how: How = "inner",
    key: BasePipeline | Sequence[Any] = JOIN_KEY,
    connection: Any = None,
) -> JoinReport:
    """What `join` would match, and why. It reads the key columns into memory, and is the same for every `how`."""
    with located("how"):
        HOW.check(how)
    sides = Sides(left, right, on, left_on, right_on, key)
    return JoinReport(sides.key_values(0), sides.key_values(1), sides.pipelines)
