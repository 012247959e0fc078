"""The operation that masks private data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from textcleanse.ops import id_format, lists
from textcleanse.ops.base import Operation, option
from textcleanse.ops.options import Choices, Text

# In the order in which they are looked for.
_KINDS = ("secret", "email", "iban", "card", "ip", "phone")


class Redact(Operation):
    """Mask personal data (PII) and secrets. The `kinds` are `secret`, `email`, `iban`, `card`, `ip` and `phone`.

    In `to`, `{kind}` stands for the kind in capitals. [Masking](repair.md#masking-private-data) says what it does not
    find. A file of rejects holds whole rows as they came, unmasked.

    >>> Pipeline(["redact"])("eve@example.net from 198.51.100.4, token=k9x")
    '<EMAIL> from <IP>, token=<SECRET>'
    """

    kinds: Sequence[str] = option(Choices(*_KINDS), default=_KINDS)
    to: str = option(Text(), default="<{kind}>")

    def settings(self) -> dict[str, Any]:
        known = lists.read("private")
        kinds = [kind for kind in _KINDS if kind in self.kinds]
        return {
            **known,
            "secret_names": [spelling for name in known["secret_names"] for spelling in _spellings(name)],
            "kinds": kinds,
            "masks": [self.to.replace("{kind}", kind.upper()) for kind in kinds],
            "iban_lengths": id_format.iban_lengths() if "iban" in kinds else (),
        }


def _spellings(name: str) -> list[str]:
    return list(dict.fromkeys(name.replace(" ", gap) for gap in (" ", "_", "-", ".", "")))
