"""Recipes and joins on tables and records in memory."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import partial

import polars as pl
import textcleanse as tc
from timing import RACE_HEADING, Race, Setting, Table

ROWS = 500_000
STEPS = ["trim", "lower"]
TIDIED = pl.col("name").str.strip_chars().str.to_lowercase()
KEY = pl.col("name").str.normalize("NFKD").str.replace_all(r"[^\p{L}\p{N}]", "").str.to_lowercase().alias("key")


def customers(setting: Setting) -> pl.DataFrame:
    """No two have one name."""
    number = pl.int_range(pl.len())
    texts = {column: setting.texts(corpus, ROWS) for column, corpus in (("name", "names"), ("town", "accented"))}
    return pl.DataFrame(texts).with_columns(
        name=pl.format("{} no {}", "name", number),
        account=pl.format("C-{}", number),
        region=pl.format("R{}", number % 12),
        balance=number * 37 % 90_000,
    )


def retyped(table: pl.DataFrame) -> pl.DataFrame:
    """The same customers as another system has them."""
    return table.select(pl.col("name").str.to_uppercase(), policy="account").sample(fraction=1, shuffle=True, seed=1)


def polars_join(left: pl.LazyFrame, right: pl.LazyFrame) -> pl.LazyFrame:
    return left.with_columns(KEY).join(right.with_columns(KEY), on="key", maintain_order="left").drop("key")


def _races(table: pl.DataFrame) -> Iterator[Race]:
    rule = {"fields": ["name"], "operations": STEPS}
    recipe = tc.Recipe([rule])
    yield Race("`trim, lower` on a frame", partial(recipe, table), "Polars", partial(table.with_columns, TIDIED))
    for name, condition, test in (
        ("the same, `if` on few values", "region == 'R3'", pl.col("region") == "R3"),
        ("the same, `if` on distinct values", "account.endsWith('3')", pl.col("account").str.ends_with("3")),
    ):
        chosen = pl.when(test).then(TIDIED).otherwise("name")
        ours = partial(tc.Recipe([{**rule, "if": condition}]), table)
        yield Race(name, ours, "Polars", partial(table.with_columns, chosen))

    records = table.to_dicts()

    def by_hand() -> Iterator[dict[str, object]]:
        for record in records:
            yield {**record, "name": record["name"].strip().lower()}

    yield Race("a list of records", partial(recipe, records), "a loop", lambda: list(by_hand()))
    yield Race("an iterator of records", lambda: deque(recipe(iter(records)), 0), "a loop", lambda: deque(by_hand(), 0))

    other = retyped(table)
    in_polars = polars_join(table.lazy(), other.lazy()).collect
    yield Race("`join`, Polars frames", partial(tc.join, table, other, "name"), "Polars", in_polars)
    yield Race(
        "`join`, Arrow tables", partial(tc.join, table.to_arrow(), other.to_arrow(), "name"), "Polars", in_polars
    )
    yield Race("`join`, pandas", partial(tc.join, table.to_pandas(), other.to_pandas(), "name"), "Polars", in_polars)
    yield Race("`join_report`", partial(tc.join_report, table, other, "name"), "the join in Polars", in_polars)


def figures(setting: Setting) -> Table:
    return [RACE_HEADING, *(race.row() for race in _races(customers(setting)))]
