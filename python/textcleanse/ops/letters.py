"""Operations that respell letters."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from textcleanse.ops.base import Operation, option
from textcleanse.ops.options import Choice, Respellings


class _Respelling(Operation):
    overrides: Mapping[str, str] | None = option(Respellings(), default=None)

    def settings(self) -> dict[str, Any]:
        overrides = self.overrides or {}
        return {"respelt": "".join(overrides), "spellings": list(overrides.values())}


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

    Whitespace stays whitespace. After a digit, a fraction gains a space and a superscript `^`.

    >>> Pipeline(["to_ascii"])("1¾ lb – 3€")
    '1 3/4 lb - 3EUR'
    """


class Normalize(Operation):
    """Put the text in a Unicode normal form.

    >>> Pipeline([{"kind": "normalize", "form": "NFKC"}])("Ｎｏ．５ m²")
    'No.5 m2'
    """

    form: Literal["NFC", "NFD", "NFKC", "NFKD"] = option(Choice("NFC", "NFD", "NFKC", "NFKD"), default="NFC")
