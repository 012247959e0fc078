"""A pipeline from switches."""

from __future__ import annotations

from typing import Any, Literal

from textcleanse import ops
from textcleanse.errors import ConfigError, located, unknown
from textcleanse.ops.base import OperationLike
from textcleanse.ops.options import Choice, Switch
from textcleanse.pipeline.base import Null
from textcleanse.pipeline.default import Pipeline

# The switches that stand for one operation each, in the order in which they run.
SWITCHES = {
    "special_characters": "fold_latin",
    "punctuation": "replace_punctuation",
    "alphanumerics": "ascii_alphanumeric",
    "initials": "join_initials",
    "collapse": "collapse_spaces",
    "trim": "trim",
}
CASE = Choice("lower", "sentence", "title", "upper", default=None)


def actions(
    *,
    extract_id: str | None = None,
    special_characters: bool = False,
    punctuation: bool = False,
    alphanumerics: bool = False,
    initials: bool = False,
    collapse: bool = False,
    trim: bool = False,
    case: Literal["lower", "sentence", "title", "upper"] | None = None,
    null: Null = "preserve",
    max_length: int | None = None,
    **others: Any,
) -> Pipeline:
    """A pipeline from switches, which always run in the order of these parameters.

    >>> actions(punctuation=True, initials=True, collapse=True, case="upper")("E. T. A. Hoffmann")
    'ETA HOFFMANN'
    """
    for name in others:
        raise ConfigError(unknown("action", name, ["extract_id", *SWITCHES, "case"]))
    chosen = (special_characters, punctuation, alphanumerics, initials, collapse, trim)
    if extract_id is True:  # type: ignore[comparison-overlap]
        raise ConfigError("extract_id: give a format here; only a recipe, which sees whole columns, can detect one")
    operations: list[OperationLike] = [ops.ExtractId(extract_id)] if extract_id else []
    for (name, kind), is_on in zip(SWITCHES.items(), chosen, strict=True):
        with located(name):
            if Switch().check(is_on):
                operations.append(kind)
    with located("case"):
        if chosen_case := CASE.check(case):
            operations.append(chosen_case)
    return Pipeline(operations, null=null, max_length=max_length)
