"""Operations that keep one stretch of a value, or pad it."""

from __future__ import annotations

from textcleanse.ops.base import Operation, option
from textcleanse.ops.options import Character, Count, Width


class _Slice(Operation):
    count: int = option(Count(0))


class KeepStart(_Slice):
    """Keep the first `count` characters.

    >>> Pipeline([{"kind": "keep_start", "count": 2}])("🇳🇴 Oslo")
    '🇳🇴 '
    """


class KeepEnd(_Slice):
    """Keep the last `count` characters.

    >>> Pipeline([{"kind": "keep_end", "count": 4}])("4111-0042")
    '0042'
    """


class DropStart(_Slice):
    """Remove the first `count` characters.

    >>> Pipeline([{"kind": "drop_start", "count": 4}])("INV-0042")
    '0042'
    """


class DropEnd(_Slice):
    """Remove the last `count` characters.

    >>> Pipeline([{"kind": "drop_end", "count": 5}])("94103-1234")
    '94103'
    """


class KeepBytes(_Slice):
    """Keep the longest start that has at most `count` bytes of UTF-8, and cuts no character in two.

    >>> Pipeline([{"kind": "keep_bytes", "count": 6}])("Tromsø havn")
    'Troms'
    """


class BeforeSpace(Operation):
    """Keep what stands before whitespace character number `count`, or everything if there are fewer.

    >>> Pipeline([{"kind": "before_space", "count": 1}])("SW1A 2AA")
    'SW1A'
    """

    count: int = option(Count(1))


class PadStart(Operation):
    """Put `fill` in front until there are `count` characters. Empty text stays empty.

    >>> Pipeline([{"kind": "pad_start", "count": 5}])("501")
    '00501'
    """

    count: int = option(Width(0))
    fill: str = option(Character(), default="0")
