"""Operations on whitespace."""

from __future__ import annotations

from textcleanse.ops.base import Operation, option
from textcleanse.ops.options import Switch, Text


class JoinInitials(Operation):
    """Remove the whitespace between single letters.

    A letter is single if it has case, and no other letter, digit or `_` shares its word.

    >>> Pipeline(["join_initials"])("E T A Hoffmann")
    'ETA Hoffmann'
    """


class CollapseSpaces(Operation):
    r"""Turn each run of whitespace into one space.

    >>> Pipeline(["collapse_spaces"])("Rue \u00a0Cler\n75007")
    'Rue Cler 75007'
    """


class _Trimming(Operation):
    chars: str | None = option(Text(), default=None)


class Trim(_Trimming):
    r"""Remove whitespace and zero-width spaces from both ends, or with `chars`, those characters.

    >>> Pipeline(["trim"])("\ufeff Oslo\t")
    'Oslo'
    """


class TrimStart(_Trimming):
    """Do what `trim` does, at the start only.

    >>> Pipeline([{"kind": "trim_start", "chars": "0"}])("007100")
    '7100'
    """


class TrimEnd(_Trimming):
    """Do what `trim` does, at the end only.

    >>> Pipeline([{"kind": "trim_end", "chars": ".,"}])("Acme Inc.,")
    'Acme Inc'
    """


class RemoveSpaces(Operation):
    """Remove all whitespace and zero-width spaces. With `separate_digits`, one space stays between digits.

    >>> Pipeline([{"kind": "remove_spaces", "separate_digits": True}])("Unit 2  40 Elm Rd")
    'Unit2 40ElmRd'
    """

    separate_digits: bool = option(Switch(), default=False)
