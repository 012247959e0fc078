"""The operations that count characters as a reader sees them."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate, islice

from textcleanse.pure.chars import SPACE, pattern
from textcleanse.pure.engine import Step, check_size
from textcleanse.settings import MAX_VALUE_BYTES

_clusters = pattern(r"\X").findall
_spaces = pattern(SPACE).finditer


def keep_start(count: int) -> Step:
    return lambda text: "".join(_clusters(text)[:count])


def keep_end(count: int) -> Step:
    return lambda text: "".join(_clusters(text)[-count:]) if count else ""


def drop_start(count: int) -> Step:
    return lambda text: "".join(_clusters(text)[count:])


def drop_end(count: int) -> Step:
    return lambda text: "".join(_clusters(text)[: -count or None])


def keep_bytes(count: int) -> Step:
    def step(text: str) -> str:
        clusters = _clusters(text)
        ends = list(accumulate(len(cluster.encode()) for cluster in clusters))
        return "".join(clusters[: bisect_right(ends, count)])

    return step


def before_space(count: int) -> Step:
    skipped = min(count - 1, MAX_VALUE_BYTES)
    return lambda text: next((text[: space.start()] for space in islice(_spaces(text), skipped, None)), text)


def pad_start(count: int, fill: str) -> Step:
    def step(text: str) -> str:
        missing = count - len(_clusters(text)) if text else 0
        check_size(missing * len(fill.encode()))
        return fill * missing + text

    return step
