"""Operations that keep some characters, and drop or blank the rest."""

from __future__ import annotations

from textcleanse.ops.base import Operation, option
from textcleanse.ops.options import Switch, Text


class ReplacePunctuation(Operation):
    """Turn each punctuation character or symbol that is not in `keep` into one space.

    Its marks and joiners go with it.

    >>> Pipeline(["replace_punctuation"])("Saint-Denis/unit_4")
    'Saint Denis unit_4'
    """

    keep: str = option(Text(), default="_")


class AsciiAlphanumeric(Operation):
    """Keep A to Z in both cases, 0 to 9, `_` and whitespace. Whitespace outside ASCII becomes a space.

    >>> Pipeline(["ascii_alphanumeric"])("lot #7 (Genève)")
    'lot 7 Genve'
    """


class RemoveSpecial(Operation):
    """Keep letters with their marks, digits, and the characters in `keep`.

    >>> Pipeline([{"kind": "remove_special", "keep": "-"}])("ÉT-09 / β")
    'ÉT-09β'
    """

    keep: str = option(Text(), default="")


class KeepLetters(Operation):
    """Keep letters with their marks, and the characters in `keep`. With `ascii`, only A to Z are letters.

    >>> Pipeline(["keep_letters"])("Zoë, 31")
    'Zoë'
    """

    keep: str = option(Text(), default="")
    ascii: bool = option(Switch(), default=False)


class KeepDigits(Operation):
    """Keep digits, written as 0 to 9 whatever their script, and the characters in `keep`.

    The full-width form of one of those becomes that character.

    >>> Pipeline([{"kind": "keep_digits", "keep": "+"}])("+91 (२२) 555-01")
    '+912255501'
    """

    keep: str = option(Text(), default="")


class RemoveChars(Operation):
    """Remove the characters in `chars`, with their marks. The default is quotes, brackets and `,;:!?|`.

    >>> Pipeline(["remove_chars"])("[warn] disk: 91.5")
    'warn disk 91.5'
    """

    chars: str = option(Text(), default="\"'`“”‘’«»()[]{}<>,;:!?|")


class RemoveInvisible(Operation):
    r"""Remove terminal escape sequences, controls other than whitespace, and characters that show nothing.

    Joiners, variation selectors and tags stay after a character outside ASCII and in a keycap, since
    Persian, Indic text and emoji need them. Of an unfinished sequence only the escape character goes.

    >>> Pipeline(["remove_invisible"])("\x1b[1mco\u00adop\x1b[0m")
    'coop'
    """
