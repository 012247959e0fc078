"""Joins on cleansed keys. The keys are made by a recipe, and each library's adapter joins on them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from textcleanse.errors import located
from textcleanse.libraries.base import How, JoinPlan, Table
from textcleanse.matching.groups import Texts, to_list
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
    threshold = check_options(how, multiple, similar)
    joiner = joiner_of(left, right)
    matching = Matching(_sides(left, right, on, left_on, right_on), key, multiple, threshold)
    return joiner.join(*matching.keyed(how, connection))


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
    threshold = check_options(how, multiple, similar)
    joiner_of(left, right)
    return Matching(_sides(left, right, on, left_on, right_on), key, multiple, threshold).report()


class Keyed(NamedTuple):
    """What is left to a library's join."""

    left: Table
    right: Table
    plan: JoinPlan


class Matching:
    """How the rows of two tables match, for their join and for its report."""

    def __init__(
        self,
        sides: tuple[Side, Side],
        key: BasePipeline | Sequence[Any],
        multiple: Multiple | None,
        threshold: float | None,
    ) -> None:
        self._sides = sides
        self._pipeline = key_pipeline(key)
        self._multiple = multiple
        self._pairing = None
        if threshold is not None:
            self._pairing = Pairing(list(map(to_list, self._right_columns)), self._pipeline, threshold, multiple)

    @cached_property
    def _right_columns(self) -> list[Texts]:
        return self._sides[1].typed_columns()

    def keyed(self, how: How, connection: object = None) -> Keyed:
        """The tables with their key columns. It raises if `multiple` refuses them."""
        sides, multiple = self._sides, self._multiple
        plan = plan_join(sides[0].names, sides[1].names, len(sides[0].fields), how)
        if self._pairing:
            plan, keyings = similar_plan(plan, sides, self._pairing)
        else:
            keyings = [side.keying([self._pipeline] * len(plan.keys), plan.keys) for side in sides]
        left, right = (keying(side.table, connection=connection) for keying, side in zip(keyings, sides, strict=True))
        if how == "anti" or multiple == "all":
            return Keyed(left, right, plan)

        right_keys = sides[1].key_columns(right, keyings[1], plan.keys)
        if multiple != "one":
            check = check_single if multiple == "error" else check_spellings
            check(lambda: sides[0].key_columns(left, keyings[0], plan.keys), right_keys)
            return Keyed(left, right, plan)

        choices = choose(right_keys)
        if choices.spellings:
            number = f"{plan.keys[0]}_spelling"
            plan = plan._replace(keys=[*plan.keys, number])
            left = Numbering(sides[0].fields, choices.spellings, number)(left, connection=connection)
            right = Numbering(sides[1].fields, choices.spellings, number)(right, connection=connection)
        return Keyed(left, right, plan._replace(first_only=choices.has_repeats))

    def report(self) -> JoinReport:
        right = self._right_columns
        return JoinReport(self._sides[0].typed_columns(), right, self._pipeline, self._pairing)


def check_options(how: How, multiple: Multiple | None, similar: bool | float) -> float | None:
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
