"""Seeded random tables: the joins and counts that Rust makes, against plain Python."""

import random
from collections import Counter

import polars as pl
import pyarrow as pa
import pytest
import textcleanse as tc
from textcleanse import _native
from textcleanse.pure import joins
from textcleanse.reports.faults import STEPS

WORDS = ["oak", "Oak", "OAK", " oak", "a long name for an elm", "A long name for an ELM", "é", "n/a", "R&D", "", None]


def column(rng, size):
    return [(word := rng.choice(WORDS)) and word + rng.choice(["", "", " 1", "  2"]) for _ in range(size)]


def expected_pairs(left, right, how):
    left, right = ([key or None for key in tc.JOIN_KEY(side)] for side in (left, right))
    found = [[at for at, other in enumerate(right) if key and key == other] for key in left]
    if how == "anti":
        return [(row,) for row, partners in enumerate(found) if not partners]
    pairs = [(row, at) for row, partners in enumerate(found) for at in partners or [None] * (how != "inner")]
    matched = {at for _, at in pairs}
    return pairs + [(None, at) for at in range(len(right)) if how == "full" and at not in matched]


@pytest.mark.parametrize("how", ["inner", "left", "full", "anti"])
@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_pairs(make, how):
    rng = random.Random(1)
    for _ in range(30):
        sides = [column(rng, rng.choice([0, 1, 5, 150])) for _ in range(2)]
        tables = [make(pa.table({"k": pa.array(side, pa.string()), "n": pa.arange(0, len(side))})) for side in sides]
        result = pl.DataFrame(tc.join(*tables, on="k", how=how, multiple="all"))
        assert result.select(pl.col("^n.*$")).rows() == expected_pairs(*sides, how)


def test_the_counts_of_a_report():
    rng = random.Random(2)
    for _ in range(100):
        width = rng.choice([1, 2])
        ours, pure = [], []
        for size in rng.choices([0, 3, 100], k=2):
            columns = [column(rng, size) for _ in range(width)]
            index = joins.KeyIndex(columns)
            keys = list(map(tc.JOIN_KEY, index.distinct()))
            pure += [index, keys]
            typed, cleansed = (list(map(_native.ArrowData.from_list, side)) for side in (columns, keys))
            ours += [_native.KeyIndex(typed), cleansed]
        found = _native.count_pairs(*ours, 5)
        for name, expected in joins.count_pairs(*pure, 5)._asdict().items():
            assert getattr(found, name) == expected, name


def test_the_command_writes_a_long_join_in_order(cli, tmp_path):
    numbers = random.Random(3).sample(range(70_000), 70_000)
    (tmp_path / "a.csv").write_text("name\n" + "".join(f"company number {n}\n" for n in range(70_000)))
    (tmp_path / "b.csv").write_text("name\n" + "".join(f"COMPANY NUMBER {n}\n" for n in numbers if n % 7))
    for how, kept in (("left", range(70_000)), ("inner", [n for n in range(70_000) if n % 7])):
        lines = cli("join", "a.csv", "b.csv", "--on", "name", "--how", how, "-q").stdout.decode().splitlines()
        assert lines[1:] == [f"company number {n}," + f"COMPANY NUMBER {n}" * bool(n % 7) for n in kept]


@pytest.mark.parametrize("size", [40, 3000])
def test_a_profile_counts_what_each_step_changes(size):
    values = [value for value in column(random.Random(size), size) if value is not None]
    [found] = tc.profile({"k": values}).columns
    for name, (step, _) in STEPS.items():
        assert found.steps[name] == sum(map(lambda a, b: a != b, values, tc.Pipeline([step])(values))), name
    assert found.commonest == Counter(filter(None, values)).most_common(5)
    assert found.examples["values"].value == values[0]


def test_a_preview_counts_the_chosen_rows():
    values = column(random.Random(4), 300)
    table = pl.DataFrame({"k": values, "n": range(300)})
    steps = ["remove_special", "lower", "null_if"]
    [found] = tc.preview(table, [{"fields": ["k"], "operations": steps, "if": "n % 3 == 0"}]).to_dict()["fields"]
    pairs = list(zip(values[::3], tc.Pipeline(steps)(values[::3]), strict=True))
    sharers = Counter(new for _, new in set(pairs) if new)
    assert found["changed"] == sum(old != new for old, new in pairs)
    assert found["become_null"] == sum(old is not None and new is None for old, new in pairs)
    assert found["distinct_merged"] == sum(count for count in sharers.values() if count > 1)
