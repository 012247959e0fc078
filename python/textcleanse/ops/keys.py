"""Operations that reduce a value to what identifies it."""

from __future__ import annotations

from typing import Any, Literal

from textcleanse.ops import id_format
from textcleanse.ops.base import Operation, _Finding, option
from textcleanse.ops.options import Choice


class JoinKey(Operation):
    """Make the key that [joins](joins.md) compare: equal for values that differ only in how they are typed.

    It forgives case, accents, spaces and punctuation, and keeps the signs that carry a meaning.

    >>> Pipeline(["join_key"])(["Smith & Sons", "SMITH and SONS.", "C++", "−1,5 €"])
    ['smithsons', 'smithsons', 'c++', '-1.5€']
    """


class ExtractId(_Finding):
    """Keep only the first ID of this [format](ids.md), as it was typed.

    Where there is none, `missing` says whether to `keep` the value, make it `null`, or raise an `error`.

    >>> Pipeline([{"kind": "extract_id", "format": "INV-0+"}])("paid INV-2041, thanks")
    'INV-2041'
    """

    format: str = option(id_format.Format())
    missing: Literal["keep", "null", "error"] = option(Choice("keep", "null", "error"), default="keep")

    def settings(self) -> dict[str, Any]:
        steps, times = zip(*id_format.steps(self.format), strict=True)
        lengths = id_format.iban_lengths() if self.format == "IBAN" else None
        return {"steps": steps, "times": "".join(times), "missing": self.missing, "iban_lengths": lengths}
