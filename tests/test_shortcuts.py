"""Each quick way gives what the general way does."""

import datetime as dt
import random
from collections import OrderedDict

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import randomness
import textcleanse as tc

COLUMNS = {
    "t": ["", "a", "ab", "é", " 5 ", "-7", "2.5", "nan", "1e400", None],
    "n": [0, 5, -7, 2**53 + 1, None],
    "x": [0.0, 2.5, 5.0, 2.0**53, float("nan"), None],
    "b": [True, False, None],
}
TEXTS = ["t", "t", "''", "'a'", "'é'", "null"]
NUMBERS = ["n", "x", "5", "-7", "2.5", "9007199254740993", "int(t)", "double(t)", "int(x)", "double(n)", "size(t)"]


def condition(rng, depth=2):
    if depth and rng.random() < 0.6:
        left, right = condition(rng, depth - 1), condition(rng, depth - 1)
        return rng.choice([f"({left} && {right})", f"({left} || {right})", f"!({left})"])
    one, other, third = rng.choices(rng.choice([TEXTS, NUMBERS, [*TEXTS, *NUMBERS, "b", "true"]]), k=3)
    comparison = f"{one} {rng.choice(['==', '!=', '<', '<=', '>', '>='])} {other}"
    search = f"t.{rng.choice(['startsWith', 'endsWith', 'contains'])}({rng.choice(TEXTS)})"
    return rng.choice([comparison, comparison, search, f"{one} in [{other}, {third}]", "b", "has(t)"])


def outcome(cleanse, data):
    try:
        return cleanse(data)
    except tc.Error as error:
        return str(error)


def marks(source, data):
    """Whether the condition holds, does not, or fails, for each row."""
    failed = [{"set": {"field": "mark", "value": "failed"}}]
    result = tc.Recipe({"fields": ["mark"], "operations": ["upper"], "if": source, "on_failure": failed})(data)
    return [row["mark"] for row in (result.to_pylist() if isinstance(result, pa.Table) else result)]


def test_a_plain_condition_means_what_the_interpreter_says():
    rng = random.Random(0)
    records = [{"mark": "x"} | {name: rng.choice(values) for name, values in COLUMNS.items()} for _ in range(150)]
    table = pa.concat_tables([pa.Table.from_pylist(records[:70]), pa.Table.from_pylist(records[70:])])
    coded = table.set_column(1, "t", table["t"].dictionary_encode())
    compared = 0
    for _ in range(300):
        source = condition(rng)
        for data in records, table, coded:
            # Only the interpreter knows the conditional operator.
            expected = outcome(lambda data: marks(f"({source}) ? true : false", data), data)  # noqa: B023
            if isinstance(expected, list):
                assert marks(source, data) == expected, source
                compared += 1
    assert compared > 500


def test_plain_rules_on_records_give_what_a_batch_does():
    rng = random.Random(1)
    for _ in range(300):
        rules = [
            {"fields": rng.choice(["*", ["t"], ["t", "n"]]), "operations": [rng.choice(["trim", "upper"])]}
            | rng.choice([{}, {"if": condition(rng, 1)}, {"if": "t.matches('^a')"}])
            | rng.choice([{}, {"null": "empty"}, {"max_length": 3}, {"ignore_missing": True}])
            for _ in range(rng.randint(1, 2))
        ]
        if isinstance(recipe := outcome(tc.Recipe, rules), str):
            continue
        for _ in range(10):
            record = {name: rng.choice(values) for name, values in COLUMNS.items() if rng.random() < 0.9}
            record |= rng.choice([{}, {1: " a"}, {"a.b": " a"}])
            # Any mapping but a dict takes a batch.
            expected = repr(outcome(recipe, [OrderedDict(record)]))
            assert repr(outcome(recipe, [record])) == repr(outcome(list, recipe(iter([record])))) == expected, rules


def test_an_iterator_names_the_row_that_fails():
    results = tc.Recipe({"fields": ["a"], "operations": ["trim"]})(iter([{"a": " x"}, {"a": 1}, {}]))
    assert [next(results), next(results)] == [{"a": "x"}, {"a": "1"}]
    with pytest.raises(tc.CleanseError) as raised:
        next(results)
    assert raised.value.row == 2


@pytest.mark.parametrize("dtype", ["U", ">U200", "T", np.dtypes.StringDType(na_object=None)], ids=str)
def test_numpy_text_gives_what_a_list_does(Pipeline, dtype):
    rng = random.Random(2)
    texts = ["".join(rng.choices(" aB\0ßé名😀", k=rng.randint(0, 40))) for _ in range(2100)]
    array = np.array([texts, texts[::-1]], dtype).T
    for steps in ["trim", "lower"], ["upper"], [{"kind": "pad_start", "count": 250}], [tc.ops.NullIf([""])]:
        pipeline = Pipeline(steps)
        expected = np.array(pipeline(array.tolist()), object)
        result = pipeline(array)
        has_nulls = None in expected.ravel().tolist() and not hasattr(array.dtype, "na_object")
        assert result.dtype.kind == ("O" if has_nulls else array.dtype.kind)
        assert result.tolist() == expected.astype(result.dtype).tolist()


def test_list_cells_give_what_their_items_do():
    rng = random.Random(3)
    pipeline = tc.Pipeline(["trim", "upper"])
    for _ in range(50):
        pieces = randomness.alphabet(rng)
        cells = [[*randomness.rows(rng, pieces, rng.randint(1, 3)), 5, None][: rng.randint(0, 5)] for _ in range(9)]
        assert pipeline([None, *cells, " a"]) == [None, *map(pipeline, cells), "A"]


@pytest.mark.parametrize("distinct", [3, 300])
def test_categories_give_what_their_rows_do(Pipeline, distinct):
    rng = random.Random(4)
    texts = [rng.choice([None, f" A{rng.randrange(distinct)}", f"a{rng.randrange(distinct)}"]) for _ in range(300)]
    pipeline = Pipeline(["trim", "lower"], null="empty")
    assert pipeline(pd.Series(texts, dtype="category")).tolist() == pipeline(texts)
    result = pipeline(pl.Series(texts, dtype=pl.Categorical))
    assert result.dtype == pl.Categorical and result.to_list() == pipeline(texts)


def test_long_columns_of_numbers_and_times_are_spelt_as_python_spells_them():
    rng = random.Random(5)
    draws = [
        lambda: rng.randint(-(2**63), 2**63 - 1),
        lambda: rng.choice([0.0, -0.0, 1.0, rng.uniform(-1, 1)]) * 10.0 ** rng.randint(-20, 20),
        lambda: dt.date.fromordinal(rng.randint(1, dt.date.max.toordinal())),
        lambda: dt.datetime.min + dt.timedelta(seconds=rng.randrange(3 * 10**11)),
    ]
    for draw in draws:
        values = [draw() if row % 7 else None for row in range(13_000)]
        assert tc.Pipeline([])(pa.array(values)).to_pylist() == tc.pure.Pipeline([])(values)


@pytest.mark.parametrize("make", [pl.DataFrame, pd.DataFrame, pa.table], ids=["polars", "pandas", "arrow"])
def test_many_rules_that_each_choose_a_few_rows(make):
    rng = random.Random(6)
    records = [{"n": rng.randrange(5), "t": rng.choice([None, "a", "a text too long for a view"])} for _ in range(200)]
    append = {"kind": "regex_replace", "pattern": "$", "to": "!"}
    recipe = tc.Recipe([{"fields": ["t"], "operations": [append], "if": f"n == {at % 4}"} for at in range(40)])
    result = recipe(make({name: [record[name] for record in records] for name in "nt"}))
    assert pa.table(result)["t"].to_pylist() == [record["t"] for record in recipe(records)]
