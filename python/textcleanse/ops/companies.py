"""The operation on company names."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from textcleanse.errors import ConfigError, brief
from textcleanse.ops import lists
from textcleanse.ops.base import Operation, option
from textcleanse.ops.entries import Values
from textcleanse.ops.options import compose

_LONGEST_FORM = 60


class RemoveLegalForm(Operation):
    """Remove legal forms (company suffixes) such as `Ltd`, `Inc.` and `GmbH & Co. KG`, and any more `forms`.

    See [repair](repair.md#company-names).

    >>> Pipeline(["remove_legal_form"])(["Tern Marine Pty. Ltd.", "Velo S.p.A.", "Lakeside Spa"])
    ['Tern Marine', 'Velo', 'Lakeside Spa']
    """

    forms: Iterable[str] | None = option(Values(), default=None)

    def _check(self) -> None:
        for form in self.forms or ():
            if not any(map(str.isalnum, form)) or len(_decomposed(form)) > _LONGEST_FORM:
                raise ConfigError(
                    f"{self.kind}: forms: {brief(form)} must have a letter, and at most {_LONGEST_FORM} characters"
                )

    def settings(self) -> dict[str, Any]:
        known = lists.read("legal_forms")
        forms = {**known, "last": [*known["last"], *(self.forms or ())]}
        # A value is cut as it is typed, composed or not.
        return {
            place: list(dict.fromkeys(spell(form) for form in listed for spell in (compose, _decomposed)))
            for place, listed in forms.items()
        }


def _decomposed(text: str) -> str:
    from unicodedata import normalize

    return normalize("NFD", text)
