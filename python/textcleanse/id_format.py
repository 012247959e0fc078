"""Turns an ID format such as `AAA-0000+` into the rule that the engines scan with."""

from __future__ import annotations

from typing import Any

from textcleanse.errors import ConfigError, brief
from textcleanse.options import Text, compose

DIGITS = "0123456789"
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
CLASSES = {"A": LETTERS, "0": DIGITS, "X": LETTERS + DIGITS, "H": DIGITS + "ABCDEFabcdef"}
MAX_BYTES = 128
# How many rows a column's ID type is detected from.
SAMPLE_ROWS = 10_000

# The characters that one place takes, and how often: "1", "+", or at the end of a rule "?".
Step = tuple[str, str]

# Each known type: its format, and how many more letters or digits may follow. Their literals have either case.
KNOWN_TYPES = {
    "UUID": ("HHHHHHHH-HHHH-HHHH-HHHH-HHHHHHHHHHHH", 0),
    "ISIN": ("AAXXXXXXXXX0", 0),
    "CUSIP": ("XXXXXXXX0", 0),
    "FIGI": ("AAGXXXXXXXX0", 0),
    "LEI": ("XXXXXXXXXXXXXXXXXX00", 0),
    "IBAN": ("AA00XXXXXXXXXXX", 19),
    "UMR": ("B0000X", 11),
}


def steps(format: str) -> list[Step]:
    if format in KNOWN_TYPES:
        fixed, more = KNOWN_TYPES[format]
        return [(CLASSES.get(c, c + c.lower()), "1") for c in fixed] + [(CLASSES["X"], "?")] * more
    found: list[Step] = []
    chars = iter(compose(format))
    for c in chars:
        if c == "+":
            if not found or len(found[-1][0]) == 1 or found[-1][1] == "+":
                raise ConfigError(f"in {brief(format)}, + must follow A, 0, X or H; write \\+ for a plus sign")
            found[-1] = (found[-1][0], "+")
        elif c != "\\":
            found.append((CLASSES.get(c, c), "1"))
        elif literal := next(chars, None):
            found.append((literal, "1"))
        else:
            raise ConfigError(f"{brief(format)} ends in a backslash; write \\\\ for one")
    if all(len(chars) == 1 for chars, _ in found):
        raise ConfigError(f"{brief(format)} is no known type ({', '.join(KNOWN_TYPES)}) and has none of A, 0, X and H")
    if sum(len(chars[0].encode()) for chars, _ in found) > MAX_BYTES:
        raise ConfigError(f"{brief(format)} is longer than {MAX_BYTES} bytes; use + for a long run")
    return found


def escape(text: str) -> str:
    """The format that matches exactly `text`."""
    return "".join(f"\\{c}" if c in CLASSES or c in "+\\" else c for c in text)


class Format(Text):
    def _check(self, value: Any) -> str:
        steps(format := super()._check(value))
        return format
