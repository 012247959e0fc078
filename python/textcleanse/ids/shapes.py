"""Finds the recurring shape of tokens that mix letters and digits, and writes it as a format."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from textcleanse.ids import lookalikes
from textcleanse.ops.id_format import escape
from textcleanse.settings import MAX_ID_FORMAT_BYTES

_TOKEN = re.compile(r"[^\W_]+(?:[-/._][^\W_]+)*")
# Every token that mixes letters and digits has this, and it is found far sooner than they are.
_MIXTURE = re.compile(r"[0-9](?:[-/._]?[A-Za-z]|(?<=[A-Za-z].)|(?<=[A-Za-z][-/._].))")
_SEPARATOR = re.compile(r"([-/._])")
_RUN = re.compile(r"[A-Za-z]+|[0-9]+")
_HEX = re.compile(r"[0-9A-Fa-f]+")
_KINDS = str.maketrans("0123456789" + "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", "0" * 10 + "A" * 52)
# What holds for this part of the tokens holds for the format; the rest are typing errors.
_NEARLY_ALL = 0.995
# Longer runs of letters that vary are words, as in user names and web addresses.
_LONGEST_PREFIX = 5


def candidates(texts: list[str], column: str, least_share: float) -> Iterator[tuple[str, dict[int, str]]]:
    """Formats to try, best first, each with the token that it was made from in each row."""
    if lookalikes.COLUMN.search(column):
        return
    mixed = [(row, text) for row, text in enumerate(texts) if _MIXTURE.search(text)]
    if len(mixed) < least_share * len(texts):
        return
    by_separators: dict[str, dict[int, str]] = defaultdict(dict)
    by_shape: dict[str, dict[int, str]] = defaultdict(dict)
    for row, text in mixed:
        for token in filter(_may_be_id, _TOKEN.findall(lookalikes.PASSAGES.sub(" ", text))):
            by_separators["".join(_SEPARATOR.findall(token))].setdefault(row, token)
            by_shape[token.translate(_KINDS)].setdefault(row, token)
    # A family of shapes may share a format. Failing that, one shape may stand out among other codes.
    for groups in (by_separators, by_shape):
        for tokens in sorted(groups.values(), key=len, reverse=True)[:3]:
            found = list(tokens.values())
            distinct = list(set(found))
            if len(found) < least_share * len(texts) or len(distinct) < min(max(len(texts) // 2, 2), 5):
                continue
            if _share(found, lookalikes.POSTCODE) < 0.8 and (format := _format(found)):
                yield format, tokens


def confirms(matches: list[str | None], tokens: dict[int, str], texts: list[str]) -> bool:
    """Whether a format extracts those tokens, and no ordinary words, times or amounts in their place."""
    missed = sum(matches[row] != token for row, token in tokens.items())
    strays = sum(
        match != text.strip() and not (_is_mixed(match) and not lookalikes.TOKEN.fullmatch(match))
        for match, text in zip(matches, texts, strict=True)
        if match
    )
    return missed <= 0.05 * len(tokens) and strays <= 0.02 * len(tokens)


def _is_mixed(token: str) -> bool:
    kinds = token.translate(_KINDS)
    return "A" in kinds and "0" in kinds


def _may_be_id(token: str) -> bool:
    if token.isalpha() or not token.isascii() or not 5 <= len(token) <= MAX_ID_FORMAT_BYTES:
        return False
    kinds = token.translate(_KINDS)
    is_mixed = "A" in kinds and kinds.count("0") >= (3 if len(token) < 6 else 2 if len(token) < 8 else 1)
    return is_mixed and not lookalikes.TOKEN.fullmatch(token) and not lookalikes.is_page_range(token)


def _share(texts: Sequence[str], pattern: re.Pattern[str]) -> float:
    return sum(1 for text in texts if pattern.fullmatch(text)) / len(texts)


def _usual(values: Sequence[object]) -> bool:
    """Whether nearly all `values` are the same."""
    return Counter(values).most_common(1)[0][1] >= _NEARLY_ALL * len(values)


def _commonest(values: Sequence[str]) -> str:
    return Counter(values).most_common(1)[0][0]


def _format(tokens: list[str]) -> str | None:
    parts = list(zip(*map(_SEPARATOR.split, tokens), strict=True))
    formats = [texts[0] if index % 2 else _segment(texts) for index, texts in enumerate(parts)]
    return None if None in formats else "".join(filter(None, formats))


def _segment(texts: Sequence[str]) -> str | None:
    """The format of what stands between two separators."""
    kinds = [text.translate(_KINDS) for text in texts]
    order_of = {kind: re.sub(r"(.)\1+", r"\1", kind) for kind in set(kinds)}
    orders = [order_of[kind] for kind in kinds]
    if _usual(orders):
        order = _commonest(orders)
        runs = zip(
            *(_RUN.findall(text) for text, found in zip(texts, orders, strict=True) if found == order), strict=True
        )
        formats = list(map(_run, runs))
        return None if None in formats else "".join(filter(None, formats))
    if not _usual(list(map(len, texts))):
        return None
    length = len(_commonest(texts))
    places = list(zip(*(text for text in texts if len(text) == length), strict=True))
    mixed = "H" if _share(texts, _HEX) >= _NEARLY_ALL else "X"
    # Few tokens agree on a place by chance, so with few, every place takes both kinds.
    return "".join(_place(chars, mixed) if len(texts) >= 30 else mixed for chars in places)


def _place(chars: Sequence[str], mixed: str) -> str:
    kinds = [c.translate(_KINDS) for c in chars]
    return _commonest(kinds) if _usual(kinds) else mixed


def _run(texts: Sequence[str]) -> str | None:
    usual = _commonest(texts)
    is_fixed = _usual(list(map(len, texts)))
    if usual.isdigit():
        return "0" * len(usual) if is_fixed else "0+"
    if _usual(texts):
        return escape(usual)
    if _usual(list(map(str.upper, texts))):
        return "A" * len(usual)
    is_wordy = sum(text.istitle() and len(text) > 2 for text in texts) > len(texts) / 2
    if is_fixed and not is_wordy:
        return "A" * len(usual)
    is_prefix = sum(text.isupper() and len(text) <= _LONGEST_PREFIX for text in texts) >= 0.9 * len(texts)
    return "A+" if is_prefix else None
