"""Joins on cleansed keys. The keys are made by a recipe, and each library does its own join."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from textcleanse.errors import located
from textcleanse.libraries.base import How, Table
from textcleanse.matching.join_report import JoinReport
from textcleanse.matching.keys import HOW, JOIN_KEY, Keys, key_fields, key_pipeline, plan_join
from textcleanse.matching.multiple import MULTIPLE, Multiple, check_single, check_spellings, choose
from textcleanse.matching.pairing import Pairing, similar_plan
from textcleanse.matching.sides import Numbering, Side, joiner_of
from textcleanse.ops.options import Similar, threshold_of
from textcleanse.pipeline.base import BasePipeline


def join(
    left: Table,
    right: Table,
    on: Keys = None,
    *,
    left_on: Keys = None,
    right_on: Keys = None,
    how: How = "inner",
    key: BasePipeline | Sequence[Any] = JOIN_KEY,
    multiple: Multiple | None = None,
    similar: bool | float = False,
    connection: object = None,
) -> Table:
    """Join two tables of one library on keys cleansed by `key`, keeping both sides' original values.

    A key that is null, or empty once cleansed, matches nothing. Names on the right that clash end in `_right`.
    `multiple` says what a left row gets when several right rows match: "all", "one" or an "error". By default
    it gets all if they are equal as typed, and otherwise that is an error.
    With `similar`, true or a threshold, each left value of the first key takes the right value that is most like it,
    and the column `similarity` has the score.
    """
    threshold = _check(how, multiple, similar)
    joiner = joiner_of(left, right)
    sides = _sides(left, right, on, left_on, right_on)
    pipeline = key_pipeline(key)
    plan = plan_join(sides[0].names, sides[1].names, len(sides[0].fields), how)
    if threshold is None:
        keyings = [side.keying([pipeline] * len(plan.keys), plan.keys) for side in sides]
    else:
        pairing = Pairing(sides[1].typed_columns(), pipeline, threshold, multiple)
        plan, keyings = similar_plan(plan, sides, pairing)
    left, right = (keying(side.table, connection=connection) for keying, side in zip(keyings, sides, strict=True))
    if how == "anti" or multiple == "all":
        return joiner.join(left, right, plan)

    right_keys = sides[1].key_columns(right, keyings[1], plan.keys)
    if multiple != "one":
        check = check_single if multiple == "error" else check_spellings
        check(lambda: sides[0].key_columns(left, keyings[0], plan.keys), right_keys)
        return joiner.join(left, right, plan)

    choices = choose(right_keys)
    if choices.spellings:
        number = f"{plan.keys[0]}_spelling"
        plan = plan._replace(keys=[*plan.keys, number])
        left = Numbering(sides[0].fields, choices.spellings, number)(left, connection=connection)
        right = Numbering(sides[1].fields, choices.spellings, number)(right, connection=connection)
    return joiner.join(left, right, plan._replace(first_only=choices.has_repeats))


def join_report(
    left: Table,
    right: Table,
    on: Keys = None,
    *,
    left_on: Keys = None,
    right_on: Keys = None,
    how: How = "inner",
    key: BasePipeline | Sequence[Any] = JOIN_KEY,
    multiple: Multiple | None = None,
    similar: bool | float = False,
    connection: object = None,
) -> JoinReport:
    """What `join` would match, and why. It reads the key columns into memory.

    It counts every pair of rows with one key, whatever `how` and `multiple` say.
    """
    threshold = _check(how, multiple, similar)
    joiner_of(left, right)
    left_side, right_side = _sides(left, right, on, left_on, right_on)
    pipeline = key_pipeline(key)
    right_columns = right_side.typed_columns()
    pairing = None if threshold is None else Pairing(right_columns, pipeline, threshold, multiple)
    return JoinReport(left_side.typed_columns(), right_columns, pipeline, pairing)


def _check(how: How, multiple: Multiple | None, similar: bool | float) -> float | None:
    """Returns the threshold, if keys are matched by similarity."""
    with located("how"):
        HOW.check(how)
    with located("multiple"):
        MULTIPLE.check(multiple)
    with located("similar"):
        return threshold_of(Similar().check(similar))


def _sides(left: Table, right: Table, on: Keys, left_on: Keys, right_on: Keys) -> tuple[Side, Side]:
    left_fields, right_fields = key_fields(on, left_on, right_on)
    return Side(left, left_fields, "left"), Side(right, right_fields, "right")
