"""Pipelines on one column, through each interface, beside the nearest code in each peer.

The peers do less than we do. For instance they drop accents, but leave letters such as "ł" and "ß".
"""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import duckdb
import ftfy
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import textcleanse as tc
from timing import Call, Setting, Table, ratio, seconds

FOLD = ["fold_latin", "replace_punctuation", "collapse_spaces", "trim", "lower"]
_SMALL_ROWS = 100
# A slow peer in Python is timed on so many rows.
_PYTHON_ROWS = 20_000
_SLOW_SECONDS = 0.3
_TEXT = pl.col("s").str
# A lone space is left alone, which spares the peers most of their replacements.
_GAP = r"[\p{P}\p{S}\s]{2,}|[\p{P}\p{S}\t\r\n]"
_PRIVATE = r"[\w.+-]+@[\w.-]+|\d{1,3}(?:\.\d{1,3}){3}"
_LEGAL_FORM = r"(?i),? +(?:ltd|inc|s\.a|llc|gmbh|plc|& co)\.? *$"
_WORDS = {"ltd": "Limited", "inc": "Incorporated", "co": "Company"}


class Work(NamedTuple):
    name: str
    corpora: list[str]
    pipeline: tc.Pipeline
    python: Callable[[str], object]
    polars: pl.Expr | None = None
    arrow: Callable[[pa.Array], object] | None = None
    sql: str | None = None


def _fold_in_arrow(array: pa.Array) -> object:
    bare = pc.replace_substring_regex(pc.utf8_normalize(array, "NFKD"), r"\p{M}+", "")
    return pc.utf8_lower(pc.utf8_trim_whitespace(pc.replace_substring_regex(bare, _GAP, " ")))


_without_marks = partial(re.compile("[\u0300-\u036f]+").sub, "")
_words_of = re.compile(r"\w+").findall
_without_tags = partial(re.compile("<[^>]*>").sub, "")
_fold = Work(
    "fold to a key",
    ["names", "prose", "accented"],
    tc.Pipeline(FOLD),
    lambda text: " ".join(_words_of(_without_marks(unicodedata.normalize("NFKD", text)))).lower(),
    _TEXT.normalize("NFKD")
    .str.replace_all(r"\p{M}+", "")
    .str.replace_all(_GAP, " ")
    .str.strip_chars()
    .str.to_lowercase(),
    _fold_in_arrow,
    f"lower(trim(regexp_replace(strip_accents(s), '{_GAP}', ' ', 'g')))",
)
WORKS = [
    _fold,
    _fold._replace(name="`tc.JOIN_KEY`", corpora=["names"], pipeline=tc.JOIN_KEY),
    Work(
        "`trim, upper, remove_spaces`",
        ["names"],
        tc.Pipeline(["trim", "upper", "remove_spaces"]),
        lambda text: "".join(text.upper().split()),
        _TEXT.to_uppercase().str.replace_all(" ", "", literal=True),
        lambda array: pc.replace_substring(pc.utf8_upper(array), " ", ""),
        "replace(upper(s), ' ', '')",
    ),
    Work(
        "`keep_digits`",
        ["logs"],
        tc.Pipeline(["keep_digits"]),
        partial(re.compile(r"\D+").sub, ""),
        _TEXT.replace_all("[^0-9]+", ""),
    ),
    Work("`lower`", ["names", "cyrillic"], tc.Pipeline(["lower"]), str.lower, _TEXT.to_lowercase(), pc.utf8_lower),
    Work("`title`", ["names"], tc.Pipeline(["title"]), str.title, _TEXT.to_titlecase(), pc.utf8_title),
    Work("`trim`", ["names"], tc.Pipeline(["trim"]), str.strip, _TEXT.strip_chars(), pc.utf8_trim_whitespace),
    Work(
        "`keep_start`",
        ["names", "hindi"],
        tc.Pipeline([{"kind": "keep_start", "count": 6}]),
        lambda text: text[:6],
        _TEXT.head(6),
    ),
    Work(
        "`replace_values`",
        ["names"],
        tc.Pipeline([{"kind": "replace_values", "values": _WORDS}]),
        partial(re.compile(rf"(?i)\b(?:{'|'.join(_WORDS)})\b").sub, lambda found: _WORDS[found[0].lower()]),
        _TEXT.replace_many(_WORDS, ascii_case_insensitive=True),
    ),
    Work("`fix_encoding`", ["garbled"], tc.Pipeline(["fix_encoding"]), ftfy.fix_encoding),
    Work(
        "`strip_html`",
        ["html"],
        tc.Pipeline(["strip_html"]),
        lambda text: html.unescape(_without_tags(text)),
        _TEXT.replace_all("<[^>]*>", ""),
    ),
    Work(
        "`remove_legal_form`",
        ["names"],
        tc.Pipeline(["remove_legal_form"]),
        partial(re.compile(_LEGAL_FORM).sub, ""),
        _TEXT.replace(_LEGAL_FORM, ""),
    ),
    Work(
        "`redact`",
        ["logs"],
        tc.Pipeline(["redact"]),
        partial(re.compile(_PRIVATE).sub, "*"),
        _TEXT.replace_all(_PRIVATE, "*"),
    ),
]


def column_peers(work: Work, rows: list[str]) -> dict[str, Call]:
    peers: dict[str, Call] = {}
    if work.polars is not None:
        peers["Polars"] = partial(pl.LazyFrame({"s": rows}).select(work.polars).collect, engine="streaming")
    if work.arrow:
        peers["pyarrow"] = partial(work.arrow, pa.array(rows))
    if work.sql:
        connection = duckdb.connect()
        connection.from_arrow(pa.table({"s": rows})).create("t")
        peers["DuckDB"] = lambda: connection.sql(f"select {work.sql} from t").to_arrow_table()
    return peers


def seconds_in_python(clean: Callable[[str], object], rows: list[str]) -> float:
    """One value a call."""
    some = rows[:_PYTHON_ROWS]
    estimate = seconds(lambda: list(map(clean, some))) * len(rows) / len(some)
    # For quick code the estimate is too kind, since a few rows stay in the cache.
    return estimate if estimate > _SLOW_SECONDS else seconds(lambda: list(map(clean, rows)))


def _fastest_peer(work: Work, rows: list[str], in_python: float) -> tuple[float, str]:
    return min([(in_python, "Python"), *((seconds(call), name) for name, call in column_peers(work, rows).items())])


def _row(work: Work, corpus: str, rows: list[str]) -> list[str]:
    megabytes = sum(len(row.encode()) for row in rows) / 1e6
    in_python = seconds_in_python(work.python, rows)
    best, peer = _fastest_peer(work, rows, in_python)
    ratios = [best / seconds(partial(work.pipeline, make(rows))) for make in (pl.Series, pa.array, pd.Series)]
    few = rows[:_SMALL_ROWS]
    best_on_few, _ = _fastest_peer(work, few, seconds_in_python(work.python, few))
    ratios.append(best_on_few / seconds(partial(work.pipeline, pl.Series(few))))
    ratios.append(in_python / seconds(partial(work.pipeline, rows)))
    ratios.append(in_python / seconds_in_python(work.pipeline, rows))
    return [work.name, corpus, f"{peer} {megabytes / best:,.0f}", *map(ratio, ratios)]


def figures(setting: Setting) -> Table:
    heading = [
        "Work",
        "Text",
        "Fastest peer, MB/s",
        "Polars",
        "Arrow",
        "pandas",
        f"{_SMALL_ROWS} rows",
        "`list`",
        "`str`",
    ]
    return [heading, *(_row(work, corpus, setting.texts(corpus)) for work in WORKS for corpus in work.corpora)]
