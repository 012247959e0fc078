"""Operations that change case."""

from __future__ import annotations

from textcleanse.ops.base import Operation, option
from textcleanse.ops.options import Switch


class Lower(Operation):
    """Put the text in lower case. `İ` becomes a plain `i`.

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


class SnakeCase(Operation):
    """Put the words in lower case, joined by `_`. Words part at spaces, punctuation and capitals.

    >>> Pipeline(["snake_case"])(["Buyer's VAT No.", "netAmountGBP"])
    ['buyers_vat_no', 'net_amount_gbp']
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
    With `names`, a value in mixed case stays, `Mc` is followed by a capital, and II, III, IV, VII and VIII after the
    first word are capitals.

    >>> Pipeline(["title"])("O'NEILL'S, 3RD AVE, STOKE-ON-TRENT")
    "O'Neill's, 3rd Ave, Stoke-On-Trent"
    >>> Pipeline([{"kind": "title", "names": True}])(["IAN MCKAY III", "Ida van der Berg"])
    ['Ian McKay III', 'Ida van der Berg']
    """

    names: bool = option(Switch(), default=False)
