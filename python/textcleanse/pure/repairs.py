"""The repairs that are no more than a pattern."""

from __future__ import annotations

from textcleanse.pure.chars import substitute
from textcleanse.pure.engine import Step

_EMOJI = (
    r"(?:[0-9#*](?=[\ufe0f\u20e3])|[©®™](?=\ufe0f)|[\p{Emoji}--[0-9#*©®™]])[\ufe0e\ufe0f\u20e3\U000e0020-\U000e007f]*"
)


def plain_punctuation(fancy: str, plain: list[str]) -> Step:
    table = dict(zip(map(ord, fancy), plain, strict=True))
    return lambda text: text.translate(table)


def remove_emoji() -> Step:
    return substitute(rf"{_EMOJI}(?:\u200d{_EMOJI})*", "")
