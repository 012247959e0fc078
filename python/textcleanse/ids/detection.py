"""Says which type of ID a column holds, if any."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from textcleanse.batches import intake
from textcleanse.ids import known, lookalikes, losses, shapes
from textcleanse.ops import ExtractId
from textcleanse.ops.id_format import KNOWN_TYPES
from textcleanse.pipeline.default import Pipeline
from textcleanse.settings import ID_SAMPLE_ROWS

MISC = "Misc-ID"
# The part of a column's values that must hold an ID.
LEAST_SHARE = 0.5
# An ID is not looked for further into a value, which bounds the time for a sample.
_READ_CHARACTERS = 2000


class IdType(NamedTuple):
    """`format` is what `extract_id` takes; `share` is the part of the sampled non-empty values that hold one."""

    name: str
    format: str
    share: float


def detect_ids(table: Any) -> dict[str, IdType]:
    """The type of ID in each text column that holds IDs, bare or inside text, going by its first 10,000 rows.

    >>> detect_ids([{"note": f"paid INV-{n}, thanks", "city": "Leeds"} for n in range(2040, 2050)])
    {'note': IdType(name='Misc-ID', format='INV-0000', share=1.0)}
    """
    batch = intake.read(table, "detect_ids", ID_SAMPLE_ROWS)
    found = {}
    for field in batch.all_fields():
        may_hold_text = batch.kind(field) in ("text", "objects")
        if may_hold_text and (id_type := detect(batch.items(field, range(batch.size)), field.name)):
            found[field.name] = id_type
    return found


def detect(
    values: list[Any], column: str, wanted: Collection[str] | None = None, *, needs_bare: bool = False
) -> IdType | None:
    """The type of ID in one column's sample. `wanted` limits it to these type names and formats.

    With `needs_bare`, it has one only if some IDs stand without other text.
    """
    cells = (item for value in values for item in (value if isinstance(value, list | tuple) else [value]))
    texts = [cell[:_READ_CHARACTERS] for cell in cells if isinstance(cell, str) and cell.strip()]
    found = _likeliest(texts, column, wanted) if texts else None
    if found and needs_bare and not losses.has_bare_ids(texts, _matches(found.format, texts)):
        return None
    return found


def _matches(format: str, texts: list[str]) -> list[str | None]:
    return Pipeline([ExtractId(format, "null")])(texts)


def _likeliest(texts: list[str], column: str, wanted: Collection[str] | None) -> IdType | None:
    def share(format: str) -> float:
        return 1 - _matches(format, texts).count(None) / len(texts)

    # The user vouches for a format of their own, so any match of it counts.
    own = [IdType(MISC, format, share(format)) for format in wanted or () if format not in (*KNOWN_TYPES, MISC)]
    if best := max((found for found in own if found.share), key=lambda found: found.share, default=None):
        return best
    unlinked = [lookalikes.URL.sub(" ", text) if "/" in text or "www." in text else text for text in texts]
    named = [name for name in KNOWN_TYPES if known.holds(name, _matches(name, unlinked), LEAST_SHARE)]
    if named:
        name = max(named, key=share)
        is_wanted = wanted is None or name in wanted
        is_safe = not losses.merges_bare_ids(texts, _matches(name, texts))
        return IdType(name, name, share(name)) if is_wanted and is_safe else None
    if wanted is None or MISC in wanted:
        for format, tokens in shapes.candidates(unlinked, column, LEAST_SHARE):
            ids = _matches(format, texts)
            is_safe = not losses.merges_bare_ids(texts, ids) and not losses.are_categories(texts, ids)
            if is_safe and shapes.confirms(ids, tokens, texts):
                return IdType(MISC, format, share(format))
    return None
