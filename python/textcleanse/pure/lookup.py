"""`lookup`. Similarity exists only in the extension, which is loaded if it is asked for."""

from __future__ import annotations

from typing import Any

from textcleanse.ops.options import compose
from textcleanse.pure.engine import Engine, Failure, Step


def lookup(
    entries: list[str], valid: list[str], key: list[tuple[str, dict[str, Any]]], threshold: float | None, missing: str
) -> Step:
    key_engine = Engine(key, False, None)

    def key_of(text: str) -> str | None:
        [result], _, failures = key_engine._cleanse_list([text])
        return None if failures else result or None

    by_text = dict(zip(entries, valid, strict=True))
    # None where a key fits two valid values.
    by_key: dict[str | None, str | None] = {}
    for entry, result in by_text.items():
        if (entry_key := key_of(entry)) and by_key.setdefault(entry_key, result) != result:
            by_key[entry_key] = None
    similar = None
    if threshold is not None:
        from textcleanse._native import SimilarEntries

        similar = SimilarEntries(entries, valid, threshold)

    def find(text: str) -> str | None:
        if text in by_text:
            return by_text[text]
        if (text_key := key_of(text)) in by_key:
            return by_key[text_key]
        return similar.valid(text) if similar else None

    def step(text: str) -> str | None:
        text = compose(text)
        if (result := find(text)) is not None:
            return result
        if missing == "error" and text:
            raise Failure("no_entry")
        return None if missing == "null" else text

    return step
