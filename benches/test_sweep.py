"""Looks for cliffs: each operation alone beside Polars and pyarrow, random chains, and awkward columns."""

from __future__ import annotations

import random
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import textcleanse as tc
from columns import FOLD
from textcleanse.ops.base import KINDS

OPTIONS: dict[str, dict[str, Any]] = {
    **{kind: {"count": 6} for kind in ("keep_start", "keep_end", "drop_start", "drop_end", "keep_bytes")},
    "before_space": {"count": 1},
    "pad_start": {"count": 20},
    "replace_values": {"values": {"ltd": "Limited", "inc": "Incorporated", "co": "Company"}},
    "remove_values": {"values": ["ltd", "inc", "co"]},
    "regex_replace": {"pattern": "[aа]+", "to": "-"},
    "null_if": {"values": ["", "n/a"]},
    "require": {"pattern": ".*"},
    "lookup": {"dictionary": {"ltd": "Limited"}},
    "extract_id": {"format": "AAA0000"},
}
OPERATIONS = {kind: {"kind": kind, **OPTIONS.get(kind, {})} for kind in KINDS}
TEXT = pl.col("s").str
# The same operation, or the nearest, in Polars and in pyarrow.
PEERS: dict[str, tuple[Any, Callable[[Any], Any] | None]] = {
    "normalize": (TEXT.normalize("NFC"), partial(pc.utf8_normalize, form="NFC")),
    "replace_punctuation": (TEXT.replace_all(r"[\p{P}\p{S}]", " "), None),
    "keep_digits": (TEXT.replace_all(r"\D+", ""), None),
    "keep_letters": (TEXT.replace_all(r"[^\p{L}\p{M}]+", ""), None),
    "remove_chars": (TEXT.replace_many(list(tc.ops.RemoveChars().chars), [""] * len(tc.ops.RemoveChars().chars)), None),
    "collapse_spaces": (TEXT.replace_all(r"\s+", " "), None),
    "trim": (TEXT.strip_chars(), pc.utf8_trim_whitespace),
    "trim_start": (TEXT.strip_chars_start(), pc.utf8_ltrim_whitespace),
    "trim_end": (TEXT.strip_chars_end(), pc.utf8_rtrim_whitespace),
    "remove_spaces": (
        TEXT.replace_all(" ", "", literal=True),
        partial(pc.replace_substring, pattern=" ", replacement=""),
    ),
    "lower": (TEXT.to_lowercase(), pc.utf8_lower),
    "upper": (TEXT.to_uppercase(), pc.utf8_upper),
    "toggle": (None, pc.utf8_swapcase),
    "capitalize": (None, pc.utf8_capitalize),
    "title": (TEXT.to_titlecase(), pc.utf8_title),
    "keep_start": (TEXT.head(6), partial(pc.utf8_slice_codeunits, start=0, stop=6)),
    "keep_end": (TEXT.tail(6), partial(pc.utf8_slice_codeunits, start=-6)),
    "drop_start": (TEXT.slice(6), partial(pc.utf8_slice_codeunits, start=6)),
    "drop_end": (TEXT.head(-6), partial(pc.utf8_slice_codeunits, start=0, stop=-6)),
    "before_space": (TEXT.splitn(" ", 2).struct[0], None),
    "pad_start": (TEXT.pad_start(20, "0"), partial(pc.utf8_lpad, width=20, padding="0")),
    "replace_values": (TEXT.replace_many(OPTIONS["replace_values"]["values"], ascii_case_insensitive=True), None),
    "remove_values": (TEXT.replace_many(OPTIONS["remove_values"]["values"], [""], ascii_case_insensitive=True), None),
    "regex_replace": (
        TEXT.replace_all("[aа]+", "-"),
        partial(pc.replace_substring_regex, pattern="[aа]+", replacement="-"),
    ),
    "extract_id": (TEXT.extract(r"\b([A-Za-z]{3}[0-9]{4})\b"), None),
}
CONTESTS = [(kind, "rust_polars") for kind in KINDS] + [
    (kind, name)
    for kind, peers in PEERS.items()
    for name, peer in zip(("peer_polars", "peer_pyarrow"), peers, strict=True)
    if peer is not None
]
# Each takes another way through the kernel than the run of a class in `OPTIONS`.
PATTERNS = {
    "words": ("ba|ka|ло", "-"),
    "boundaries": (r"\bLtd\b", "Limited"),
    "anchor": (r"^\w", ""),
    "groups": (r"(\w+) (\w+)", "$2 $1"),
}
RANDOM_CHAINS = {f"random_{seed}": random.Random(seed).sample(list(KINDS), 2 + seed % 4) for seed in range(20)}
SHAPES: dict[str, Callable[[list[str]], Any]] = {
    "plain": pl.Series,
    "few_null": lambda rows: pl.Series([row if random.random() < 0.99 else None for row in rows]),
    "half_null": lambda rows: pl.Series([row if random.random() < 0.5 else None for row in rows]),
    "categorical": lambda rows: pl.Series(rows, dtype=pl.Categorical),
    "pandas_categorical": lambda rows: pd.Series(rows, dtype="category"),
    "pandas_object": lambda rows: pd.Series(rows, dtype=object),
}


@pytest.fixture(scope="session")
def series(rows: list[str]) -> Any:
    return pl.Series("s", rows)


@pytest.fixture(scope="session")
def array(rows: list[str]) -> Any:
    return pa.array(rows)


def measure(benchmark: Any, run: Callable[[], Any], size: int, **about: str) -> None:
    benchmark.group = f"{about['chain']} on {about['corpus']}"
    benchmark.extra_info.update(about)
    assert len(benchmark.pedantic(run, rounds=5)) == size


@pytest.mark.parametrize(("kind", "contestant"), CONTESTS)
def test_operation(benchmark: Any, kind: str, contestant: str, corpus: str, series: Any, array: Any) -> None:
    expression, function = PEERS.get(kind, (None, None))
    run = {
        "rust_polars": partial(tc.Pipeline([OPERATIONS[kind]]), series),
        "peer_polars": lambda: series.to_frame().lazy().select(expression).collect(),
        "peer_pyarrow": lambda: function and function(array),
    }[contestant]
    measure(benchmark, run, len(series), chain=kind, corpus=corpus, contestant=contestant)


@pytest.mark.parametrize("contestant", ["rust_polars", "peer_polars"])
@pytest.mark.parametrize("name", PATTERNS)
def test_pattern(benchmark: Any, name: str, contestant: str, corpus: str, series: Any) -> None:
    pattern, to = PATTERNS[name]
    run = {
        "rust_polars": partial(tc.Pipeline([{"kind": "regex_replace", "pattern": pattern, "to": to}]), series),
        "peer_polars": series.to_frame().lazy().select(TEXT.replace_all(pattern, to)).collect,
    }[contestant]
    measure(benchmark, run, len(series), chain=f"pattern: {name}", corpus=corpus, contestant=contestant)


@pytest.mark.parametrize("name", [*RANDOM_CHAINS, "JOIN_KEY"])
def test_chain(benchmark: Any, name: str, corpus: str, series: Any) -> None:
    pipeline = tc.Pipeline([OPERATIONS[kind] for kind in RANDOM_CHAINS[name]]) if name in RANDOM_CHAINS else tc.JOIN_KEY
    measure(benchmark, partial(pipeline, series), len(series), chain=name, corpus=corpus, contestant="rust_polars")


@pytest.mark.parametrize("shape", SHAPES)
def test_column_shape(benchmark: Any, shape: str, corpus: str, rows: list[str]) -> None:
    run = partial(tc.Pipeline(FOLD), SHAPES[shape](rows))
    measure(benchmark, run, len(rows), chain="column shapes", corpus=corpus, contestant=shape)
