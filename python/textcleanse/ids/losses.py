"""What a column would lose if each value became its ID. `ids` has that of each of the `texts`, or None."""

from __future__ import annotations

import re
from collections import defaultdict

# The part of a column's IDs that must stand bare to show that the text around the others is noise.
_LEAST_BARE = 0.05
# Notes on one order recur a few times. A code that is in more different texts than this classifies them.
_MOST_TEXTS_FOR_AN_ID = 4

_EDGES = re.compile(r"^[\W_]+|(?<![\W_])[\W_]++$")
# Such as the `ref:` in `ref:PO-1000`.
_LABEL = re.compile(r"[^\W\d]+[:=#]")
# One word, and perhaps a letter or a small number after it.
_BARE = re.compile(r"\S+(?:\s+\W*(?:[^\W\d]|\d{1,3}))?")


def _core(text: str) -> str:
    return text if text[:1].isalnum() and text[-1].isalnum() else _EDGES.sub("", text)


def has_bare_ids(texts: list[str], ids: list[str | None]) -> bool:
    is_bare = [_core(text) == _core(found) for text, found in zip(texts, ids, strict=True) if found]
    return sum(is_bare) >= _LEAST_BARE * len(is_bare)


def merges_bare_ids(texts: list[str], ids: list[str | None]) -> bool:
    """Whether values such as `EU-PO-1000` and `US-PO-1000` would become one."""
    spellings: dict[str, set[str]] = defaultdict(set)
    for text, found in zip(map(_core, texts), ids, strict=True):
        if found and _BARE.fullmatch(text):
            spellings[_core(found)].add(text)
    for found, bare in spellings.items():
        if len(bare) == 1:
            continue
        labelled = {text for text in bare if text.endswith(found) and _LABEL.fullmatch(text.removesuffix(found))}
        # With one label it is the same ID. Two may tell IDs apart.
        if len(labelled) > 1 or len(bare - labelled | ({found} if labelled else set())) > 1:
            return True
    return False


def are_categories(texts: list[str], ids: list[str | None]) -> bool:
    """Whether a few codes recur inside many different texts, as shelf marks do in lists of subjects."""
    holders = {text for text, found in zip(texts, ids, strict=True) if found}
    return len(holders) > _MOST_TEXTS_FOR_AN_ID * len(set(ids) - {None}) and not has_bare_ids(texts, ids)
