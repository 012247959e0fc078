"""Turns an ID format such as `AAA-0000+` into the rule that the engines scan with."""

from __future__ import annotations

from functools import cache
from itertools import groupby, pairwise, product
from typing import Any

from textcleanse.errors import ConfigError, brief
from textcleanse.ops.options import Text, compose
from textcleanse.settings import MAX_ID_FORMAT_BYTES

DIGITS = "0123456789"
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
CLASSES = {"A": LETTERS, "0": DIGITS, "X": LETTERS + DIGITS, "H": DIGITS + "ABCDEFabcdef"}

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
    has_placeholder = False
    pieces = _pieces(compose(format))
    for piece, following in pairwise([*pieces, ""]):
        if piece == "+":
            if not found or len(found[-1][0]) == 1 or found[-1][1] == "+":
                raise ConfigError(f"in {brief(format)}, + must follow A, 0, X or H; write \\+ for a plus sign")
            found[-1] = (found[-1][0], "+")
        elif piece == "\\":
            raise ConfigError(f"{brief(format)} ends in a backslash; write \\\\ for one")
        elif piece.startswith("\\"):
            found.append((piece[1], "1"))
        else:
            found += _letters(piece, following == "+") if piece[0].isalpha() else [(CLASSES.get(piece, piece), "1")]
            has_placeholder = has_placeholder or any(c in CLASSES for c in piece)
    if not has_placeholder:
        raise ConfigError(f"{brief(format)} is no known type ({', '.join(KNOWN_TYPES)}) and has none of A, 0, X and H")
    if sum(len(chars[0].encode()) for chars, _ in found) > MAX_ID_FORMAT_BYTES:
        raise ConfigError(f"{brief(format)} is longer than {MAX_ID_FORMAT_BYTES} bytes; use + for a long run")
    return found


def _pieces(format: str) -> list[str]:
    """Escaped characters, runs of letters that have case, and single characters."""
    pieces, is_in_run = [""], False
    for c in format:
        is_letter = c.isalpha() and (c.isupper() or c.islower())
        if pieces[-1] == "\\" or (is_in_run and is_letter):
            pieces[-1] += c
        else:
            pieces.append(c)
        is_in_run = is_letter and not pieces[-1].startswith("\\")
    return pieces[1:]


def _letters(run: str, is_before_plus: bool) -> list[Step]:
    """A run that has other letters than A, X and H is a word such as `SHIP`, but for `XXX` and `X+` in it."""
    is_word = not set(run) <= set(CLASSES)
    found: list[Step] = []
    for c, repeats in groupby(run):
        count = len(list(repeats))
        is_class = not is_word or count >= 3 or (is_before_plus and len(found) + count == len(run))
        found += [(CLASSES.get(c, c) if is_class else c, "1")] * count
    return found


@cache
def iban_lengths() -> tuple[str, ...]:
    """Each country's, such as `GB22`."""
    import re

    from stdnum import numdb

    registry, found = numdb.get("iban"), []
    for country in map("".join, product(LETTERS[:26], repeat=2)):
        # The account's layout is such as `4!a6!n8!n`.
        if layout := registry.info(country)[0][1].get("bban"):
            found.append(f"{country}{4 + sum(map(int, re.findall('[0-9]+', layout)))}")
    return tuple(found)


def escape(text: str) -> str:
    """The format that matches exactly `text`."""
    return "".join(f"\\{c}" if c in CLASSES or c in "+\\" else c for c in text)


class Format(Text):
    def _check(self, value: Any) -> str:
        steps(format := super()._check(value))
        return format
