"""Reads an operation that is written in one piece, as in `pad_start:5:fill=x`."""

from __future__ import annotations

import re
from collections.abc import Mapping

from textcleanse.errors import ConfigError
from textcleanse.ops.options import Option


def split(text: str, separator: str) -> list[str]:
    """Split at each `separator` that no backslash escapes. The escapes stay."""
    parts = [""]
    for piece in re.findall(r"\\.|.", text, re.DOTALL):
        if piece == separator:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


def read_options(kind: str, options: Mapping[str, Option], text: str) -> dict[str, object]:
    """For what follows the first colon. The options come in their order, or by name."""
    unnamed = iter(options)
    given: dict[str, object] = {}
    for word in split(text, ":"):
        named = re.match(r"([a-z_]+)=", word)
        option = named[1] if named else next(unnamed, None)
        if option is None or option in given:
            raise ConfigError(f"{kind}: too many values; its options are {', '.join(options) or 'none'}")
        value = re.sub(r"\\([\\,:=])", r"\1", word[named.end() if named else 0 :])
        given[option] = options[option].read(value) if option in options else value
    return given
