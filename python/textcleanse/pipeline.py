"""`Pipeline` and `actions`. This is the only module that picks an engine."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Literal

from textcleanse import ops
from textcleanse.base_pipeline import BasePipeline, Null
from textcleanse.errors import ConfigError, located, unknown
from textcleanse.operation import OperationLike
from textcleanse.options import Choice, Count, Switch


def _thread_cap() -> int | None:
    count = Count(1)
    with located("TEXTCLEANSE_THREADS"):
        return min(count.check(count.read(word)), 1024) if (word := os.environ.get("TEXTCLEANSE_THREADS")) else None


THREAD_CAP = _thread_cap()
ENGINE: Literal["rust", "python"] = (
    "rust" if os.environ.get("TEXTCLEANSE_PURE", "").lower() in ("", "0", "false") else "python"
)

if TYPE_CHECKING or ENGINE == "python":
    from textcleanse.pure.engine import Engine
else:
    from textcleanse._native import Engine, configure

    configure(os.environ.get("TEXTCLEANSE_SIMD") or None, THREAD_CAP)


class Pipeline(BasePipeline, Engine):
    __doc__ = BasePipeline.__doc__
    __module__ = "textcleanse"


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
            operations += [kind] * Switch().check(is_on)
    with located("case"):
        operations += filter(None, [CASE.check(case)])
    return Pipeline(operations, null=null, max_length=max_length)
