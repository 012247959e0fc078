"""Seeded random chains: the fused kernel against the operations one by one, and against the pure engine."""

import random
import re
from pathlib import Path

import polars as pl
import pyarrow as pa
import pytest
import randomness
import textcleanse as tc
from containers import read
from textcleanse._native import code_paths
from textcleanse.ops.base import KINDS


def check_random_chains(seeds):
    for seed in seeds:
        rng = random.Random(seed)
        pieces = randomness.alphabet(rng)
        chain, rows = randomness.chain(rng, pieces), randomness.rows(rng, pieces)
        expected, fused, one_by_one = tc.pure.Pipeline(chain)(rows), tc.Pipeline(chain), rows
        for operation in chain:
            one_by_one = tc.Pipeline([operation])(one_by_one)
        views, offsets = pa.array(rows, pa.string_view()), pa.array(rows, pa.string())
        for results in (one_by_one, fused(rows), list(map(fused, rows)), read(fused(views)), read(fused(offsets))):
            wrong = [found for found in zip(rows, results, expected, strict=True) if found[1] != found[2]]
            assert not wrong, ascii((seed, chain, wrong[0]))
    return len(seeds)


def test_every_operation_is_in_the_random_chains():
    assert set(randomness.OPTIONS) == set(KINDS)


def test_every_operation_is_in_the_kernels_random_chains():
    """`lookup` is not in that crate."""
    oracle = (Path(__file__).parents[1] / "rust/core/tests/oracle/mod.rs").read_text("utf-8")
    lists = re.findall(r"const KINDS\w*: &\[&str\] =\s+&\[(.*?)\];", oracle, re.DOTALL)
    assert set(re.findall(r"\w+", " ".join(lists))) == set(KINDS) - {"lookup"}


def test_random_chains():
    check_random_chains(range(randomness.ROUNDS))


@pytest.mark.parametrize("path", code_paths())
def test_random_chains_on_each_code_path(python, path):
    code = "import test_properties as t; print(t.check_random_chains(range(10**6, 10**6 + 200)))"
    assert python(code, TEXTCLEANSE_SIMD=path, PYTHONPATH=str(Path(__file__).parent)) == "200"


@pytest.mark.parametrize("seed", range(12))
def test_large_columns_on_threads_equal_their_values(seed):
    rng = random.Random(seed)
    pieces = randomness.alphabet(rng)
    pipeline = tc.Pipeline(randomness.chain(rng, pieces), null=rng.choice(["preserve", "empty"]))
    distinct = randomness.rows(rng, pieces, 300)
    rows = rng.choices(distinct, k=60_000 if max(map(len, filter(None, distinct))) > 60 else 250_000)
    # Rows longer than a tile and than a task.
    for length in (20_000, 300_000):
        rows[rng.randrange(len(rows))] = "".join(rng.choices(pieces, k=length))
    results = {row: pipeline(row) for row in set(rows)}
    expected = [results[row] for row in rows]
    chunked = pa.chunked_array([rows[:7], rows[7:40_000], rows[40_000:]], pa.large_string())
    for column in (rows, pa.array(rows, pa.string()), pa.array(rows, pa.string_view()), chunked, pl.Series(rows)):
        assert read(pipeline(column)) == expected


def test_a_column_that_grows_only_at_its_end():
    rows = ["plain text"] * 200_000 + ["ﷺ" * 4] * 100_000
    pipeline = tc.Pipeline([{"kind": "normalize", "form": "NFKC"}])
    assert read(pipeline(pa.array(rows))) == pipeline(rows)
