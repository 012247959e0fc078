"""The operations: the one home of their names, options, defaults and descriptions.

Validation, `textcleanse ops` and docs/operations.md all follow from these classes. Each example is a test.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from textcleanse.operation import Operation, option
from textcleanse.options import Character, Choice, Count, Respellings, Switch, Text, Width

# Letters


class _Respelling(Operation):
    overrides: Mapping[str, str] | None = option(Respellings(), default=None)


class FoldLatin(_Respelling):
    """Spell Latin letters in ASCII and drop their marks. Other scripts and symbols stay.

    `overrides` gives single characters a spelling of your own. A capital that becomes several letters
    is written all in capitals when it stands among capitals.

    >>> Pipeline(["fold_latin"])("Ærø, Großmünster, 京都")
    'Aero, Grossmunster, 京都'
    >>> Pipeline([{"kind": "fold_latin", "overrides": {"ö": "oe", "Ö": "Oe"}}])("Köln KÖLN")
    'Koeln KOELN'
    """


class Transliterate(_Respelling):
    """Spell Latin, Cyrillic and Greek letters in ASCII. `overrides` is as in `fold_latin`.

    >>> Pipeline(["transliterate"])("Шуя, ШУЯ, Ναύπλιο")
    'Shuya, SHUYA, Navplio'
    """


class ToAscii(_Respelling):
    """Do what `transliterate` does, and spell every other character as AnyAscii does.

    >>> Pipeline(["to_ascii"])("1¾ lb – 3€")
    '1 3/4 lb - 3EUR'
    """


class Normalize(Operation):
    """Put the text in a Unicode normal form.

    >>> Pipeline([{"kind": "normalize", "form": "NFKC"}])("Ｎｏ．５ m²")
    'No.5 m2'
    """

    form: Literal["NFC", "NFD", "NFKC", "NFKD"] = option(Choice("NFC", "NFD", "NFKC", "NFKD"), default="NFC")


# Filters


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


# Whitespace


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


# Case


class Lower(Operation):
    """Put the text in lower case.

    >>> Pipeline(["lower"])("ΒΟΛΟΣ")
    'βολος'
    """


class Upper(Operation):
    """Put the text in upper case.

    >>> Pipeline(["upper"])("Gießen")
    'GIESSEN'
    """


class Casefold(Operation):
    """Remove all differences of case, for comparing.

    >>> Pipeline(["casefold"])("Gießen")
    'giessen'
    """


class Toggle(Operation):
    """Swap upper and lower case.

    >>> Pipeline(["toggle"])("cAPS lOCK")
    'Caps Lock'
    """


class Capitalize(Operation):
    """Put the first letter or digit in title case, and the rest in lower case.

    >>> Pipeline(["capitalize"])("(OUT OF STOCK)")
    '(Out of stock)'
    """


class Sentence(Operation):
    """Do what `capitalize` does, and again after each `.`, `!` or `?` that whitespace follows.

    >>> Pipeline(["sentence"])("V1.2 SHIPPED. ALL WELL")
    'V1.2 shipped. All well'
    """


class Title(Operation):
    """Put the first letter of each word in title case, and the rest in lower case.

    A letter after a digit or an inner apostrophe starts no word, except in names after O', D' or L'.

    >>> Pipeline(["title"])("O'NEILL'S, 3RD AVE, STOKE-ON-TRENT")
    "O'Neill's, 3rd Ave, Stoke-On-Trent"
    """


# Slices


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
