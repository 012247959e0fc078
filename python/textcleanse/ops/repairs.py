"""Operations that repair damaged text."""

from __future__ import annotations

from typing import Any

from textcleanse.ops import lists
from textcleanse.ops.base import Operation

# The first stands for Latin-1 too, and wins a tie.
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "mac-roman", "cp437", "cp1257", "iso8859-2")


class FixEncoding(Operation):
    r"""Repair garbled text (mojibake): UTF-8 that was read in another encoding. Correct text stays.

    Put it first, since other operations destroy what it needs. See [repair](repair.md#garbled-text).

    >>> Pipeline(["fix_encoding"])(["FranÃ§ois", "Ð¡Ð¾Ñ„Ð¸Ñ\x8f", "SÃO PAULO"])
    ['François', 'София', 'SÃO PAULO']
    """

    def settings(self) -> dict[str, Any]:
        kinds = lists.read("garbled")
        return {**kinds, "rare": "".join(kinds["rare"]), "code_pages": list(map(lists.upper_half, _CODE_PAGES))}


class DecodeEntities(Operation):
    """Decode HTML entities and character references that end in `;`, once.

    >>> Pipeline(["decode_entities"])("Cr&egrave;me &amp; th&#233;, ?a=1&copy=2")
    'Crème & thé, ?a=1&copy=2'
    """

    def settings(self) -> dict[str, Any]:
        return _entities()


class StripHtml(Operation):
    """Remove HTML tags, comments, scripts and styles, and decode entities. Block tags become one space.

    What only looks like a tag stays. It is no sanitiser: see [repair](repair.md#html).

    >>> Pipeline(["strip_html"])("<h1>Nuts &amp; bolts</h1><p>M4 <b>only</b>, a<b</p>")
    'Nuts & bolts M4 only, a<b'
    """

    def settings(self) -> dict[str, Any]:
        return _entities() | {name: words.split() for name, words in lists.read("html").items()}


def _entities() -> dict[str, Any]:
    from html.entities import html5

    names = [name for name in html5 if name.endswith(";")]
    return {"names": names, "texts": list(map(html5.get, names)), "windows_1252": lists.upper_half("cp1252")}


class PlainPunctuation(Operation):
    r"""Turn curly (smart) quotes, look-alike apostrophes, dashes, the minus sign and the ellipsis into ASCII.

    >>> Pipeline(["plain_punctuation"])("„it’s 9–5…“")
    '"it\'s 9-5..."'
    """

    def settings(self) -> dict[str, Any]:
        plain = {c: written for written, chars in lists.read("punctuation").items() for c in chars}
        return {"fancy": "".join(plain), "plain": list(plain.values())}


class RemoveEmoji(Operation):
    """Remove emoji, each with its skin tone and joined parts.

    Digits, `#`, `*`, `©`, `®` and `™` stay, unless they are marked to show as emoji.

    >>> Pipeline(["remove_emoji"])("Brio™ #2🎉🇳🇴")
    'Brio™ #2'
    """
