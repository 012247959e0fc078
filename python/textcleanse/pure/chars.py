"""The classes of character that the definitions share, as parts of patterns."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import regex

from textcleanse.ops.options import compose
from textcleanse.pure.engine import Step

SPACE = r"\p{White_Space}"
BLANK = rf"[{SPACE}\u200b\u2060\ufeff]"
APOSTROPHE = "['’´ʼ]"
_UNSPACED_SCRIPTS = ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan")
UNSPACED = "[ーｰﾞﾟ" + "".join(rf"\p{{Script={script}}}" for script in _UNSPACED_SCRIPTS) + "]"
# Invisible, but each shapes the character that it follows.
SHAPER = r"[\u200c\u200d\U000e0020-\U000e007f\p{Variation_Selector}]"


def pattern(source: str) -> regex.Pattern[str]:
    return regex.compile(source, regex.V1 | regex.DOTALL)


def one_of(chars: str) -> str:
    """The class of these literal characters. With none, it matches nothing."""
    return "[" + "".join(f"\\U{ord(c):08x}" for c in compose(chars)) + "]" if chars else r"[\ud800]"


def substitute(source: str, replacement: str | Callable[[Any], str], *, composed: bool = False) -> Step:
    """The step that replaces every match, with `composed` after putting the text in NFC."""
    sub = pattern(source).sub
    return (lambda text: sub(replacement, compose(text))) if composed else (lambda text: sub(replacement, text))
