"""Reads the operations of `--do`: `trim,keep_start:8,pad_start:5:fill=x`."""

from __future__ import annotations

import re

from textcleanse.errors import ConfigError, located
from textcleanse.ops.base import Operation, operation_class


def parse_steps(text: str, flag: str = "--do") -> list[Operation]:
    with located(flag):
        return [_parse_step(step) for step in _split(text, ",")]


def _parse_step(step: str) -> Operation:
    name, *words = _split(step.lstrip(), ":")
    cls = operation_class(name.strip())
    unnamed = iter(cls.options)
    given: dict[str, object] = {}
    for word in words:
        named = re.match(r"([a-z_]+)=", word)
        option = named[1] if named else next(unnamed, None)
        if option is None or option in given:
            raise ConfigError(f"{cls.kind}: too many values; its options are {', '.join(cls.options) or 'none'}")
        value = re.sub(r"\\([\\,:=])", r"\1", word[named.end() if named else 0 :])
        given[option] = cls.options[option].read(value) if option in cls.options else value
    if isinstance(path := given.get("dictionary"), str) and "dictionary" in cls.options:
        from textcleanse.dictionary import Dictionary

        given["dictionary"] = Dictionary.load(path)
    return cls(**given)


def _split(text: str, separator: str) -> list[str]:
    """Split at each `separator` that no backslash escapes. The escapes stay."""
    parts = [""]
    for piece in re.findall(r"\\.|.", text, re.DOTALL):
        if piece == separator:
            parts.append("")
        else:
            parts[-1] += piece
    return parts
