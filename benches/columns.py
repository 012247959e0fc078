"""Typical chains: both engines, through each interface, beside the nearest code in each peer.

The peers do somewhat less than we do: they drop accents, but leave letters such as "ł" and "ß".
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Any

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import textcleanse as tc

CHAINS = {
    "join_key": ["fold_latin", "replace_punctuation", "collapse_spaces", "trim", "lower"],
    "product_code": ["trim", "upper", "remove_spaces"],
    "digits": ["keep_digits"],
}
# A lone space is left alone, which spares the peers most of their replacements.
GAP = r"[\p{P}\p{S}\s]{2,}|[\p{P}\p{S}\t\r\n]"


def _polars(chain: str, rows: list[str]) -> Callable[[], Any]:
    text = pl.col("s").str
    bare = text.normalize("NFKD").str.replace_all(r"\p{M}+", "")
    expression = {
        "join_key": bare.str.replace_all(GAP, " ").str.strip_chars().str.to_lowercase(),
        "product_code": text.to_uppercase().str.replace_all(" ", "", literal=True),
        "digits": text.replace_all("[^0-9]+", ""),
    }[chain]
    return partial(pl.LazyFrame({"s": rows}).select(expression).collect, engine="streaming")


def _pyarrow(chain: str, rows: list[str]) -> Callable[[], Any]:
    array, replace = pa.array(rows), pc.replace_substring_regex
    return {
        "join_key": lambda: pc.utf8_lower(
            pc.utf8_trim_whitespace(replace(replace(pc.utf8_normalize(array, "NFKD"), r"\p{M}+", ""), GAP, " "))
        ),
        "product_code": lambda: pc.replace_substring(pc.utf8_upper(array), " ", ""),
        "digits": lambda: replace(array, "[^0-9]+", ""),
    }[chain]


def _duckdb(chain: str, rows: list[str]) -> Callable[[], Any]:
    connection = duckdb.connect()
    connection.from_arrow(pa.table({"s": rows})).create("t")
    expression = {
        "join_key": f"lower(trim(regexp_replace(strip_accents(s), '{GAP}', ' ', 'g')))",
        "product_code": "replace(upper(s), ' ', '')",
        "digits": "regexp_replace(s, '[^0-9]+', '', 'g')",
    }[chain]
    return lambda: connection.sql(f"select {expression} from t").to_arrow_table()


def _python(chain: str, rows: list[str]) -> Callable[[], Any]:
    marks, words, others = re.compile("[\u0300-\u036f]+").sub, re.compile(r"\w+").findall, re.compile(r"\D+").sub
    clean: Callable[[str], str] = {
        "join_key": lambda text: " ".join(words(marks("", unicodedata.normalize("NFKD", text)))).lower(),
        "product_code": lambda text: "".join(text.upper().split()),
        "digits": partial(others, ""),
    }[chain]
    return lambda: list(map(clean, rows))


def _ours(engine: Any, container: Callable[[list[str]], Any], chain: str, rows: list[str]) -> Callable[[], Any]:
    return partial(engine(CHAINS[chain]), container(rows))


CONTESTANTS: dict[str, Callable[[str, list[str]], Callable[[], Any]]] = {
    "rust_polars": partial(_ours, tc.Pipeline, pl.Series),
    "rust_arrow": partial(_ours, tc.Pipeline, pa.array),
    "rust_pandas": partial(_ours, tc.Pipeline, pd.Series),
    "rust_list": partial(_ours, tc.Pipeline, list),
    "rust_str": lambda chain, rows: partial(lambda clean: list(map(clean, rows)), tc.Pipeline(CHAINS[chain])),
    "pure_list": partial(_ours, tc.pure.Pipeline, list),
    "peer_polars": _polars,
    "peer_pyarrow": _pyarrow,
    "peer_duckdb": _duckdb,
    "peer_python": _python,
}


@pytest.mark.parametrize("contestant", CONTESTANTS)
@pytest.mark.parametrize("chain", CHAINS)
def test_chain(benchmark: Any, chain: str, contestant: str, corpus: str, rows: list[str]) -> None:
    benchmark.group = f"{chain} on {corpus}"
    benchmark.extra_info.update(chain=chain, corpus=corpus, contestant=contestant)
    benchmark.extra_info["megabytes"] = sum(len(row.encode()) for row in rows) / 1e6
    rounds = 1 if contestant.startswith("pure") else 3 if contestant.startswith("peer") else 15
    assert len(benchmark.pedantic(CONTESTANTS[contestant](chain, rows), rounds=rounds)) == len(rows)
