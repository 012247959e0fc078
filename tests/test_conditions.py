"""Conditions see the same values in every container, and never call text unequal to a number."""

import datetime as dt
import json
from decimal import Decimal

import pyarrow as pa
import pytest
import textcleanse as tc
from frames import TABLES, records


def marked(condition, data):
    """Whether the rule ran, for each row."""
    result = tc.Recipe({"fields": ["mark"], "operations": ["upper"], "if": condition})(data)
    return [row["mark"] == "X" for row in (result if isinstance(result, list) else records(result))]


# The column `v`, of which the condition holds in the first row alone.
COLUMNS = {
    "text": (["é\0a", "é", None], r"v == 'é\x00a'"),
    "a whole number": ([2**62 + 1, 2**62], f"v == {2**62 + 1}"),
    "a float": ([1.5, float("nan"), 0.5], "v > 1"),
    "a boolean": ([True, False, None], "v"),
    "a decimal": ([Decimal("1.50"), Decimal("2")], "v == 1.5"),
    "a date": ([dt.date(2024, 7, 1), dt.date(2023, 7, 1)], "v >= '2024'"),
    "a time": ([dt.datetime(2024, 7, 1, 9), dt.datetime(2024, 7, 1)], "timestamp(v + 'Z').getHours() == 9"),
    "bytes": ([b"a", b"b"], "v == b'a'"),
    "a list": ([["a", "b"], ["b"], None], "v.exists(item, item == 'a')"),
    "a struct": ([{"n": 1}, {"n": 2}], "v == {'n': 1}"),
    "a list of structs": ([[{"n": 1}], [{"n": 2}]], "v[0].n == 1"),
    "categories": (pa.array(["a", "b", None]).dictionary_encode(), "v in ['a']"),
}


@pytest.mark.parametrize("make", [pa.Table.to_pylist, *TABLES.values()], ids=["records", *TABLES])
@pytest.mark.parametrize(("values", "condition"), COLUMNS.values(), ids=COLUMNS)
def test_each_kind_of_value(values, condition, make):
    table = pa.table({"mark": ["x"] * len(values), "v": values})
    assert marked(condition, make(table)) == [True] + [False] * (len(values) - 1)


@pytest.mark.parametrize("condition", ["'a' in v", "v['a'] == 1", "has(v.a)"])
def test_a_column_of_maps(condition):
    maps = pa.array([[("a", 1)], [("b", 1)], None], pa.map_(pa.string(), pa.int64()))
    assert marked(condition, pa.table({"mark": ["x"] * 3, "v": maps})) == [True, False, False]


def test_many_distinct_values_in_several_chunks():
    numbers = pa.chunked_array([range(30_000), [], range(30_000, 50_000)], pa.int64()).slice(3)
    table = pa.table({"mark": ["x"] * len(numbers), "n": numbers, "text": numbers.cast(pa.string())})
    assert marked("n % 7 == 0 && text.endsWith('1')", table) == [n % 70 == 21 for n in range(3, 50_000)]


@pytest.mark.parametrize("name", ["namespace", "if", "has", "list", "type", "größe", "名前"])
def test_a_field_may_have_any_name(name):
    assert marked(f"has({name}) && {name} == '{name}'", [{"mark": "x", name: name}]) == [True]


@pytest.mark.parametrize(("value", "condition"), [("5", "v == 5"), ("5", "v != 5"), (5, "v in ['5']"), (5, "v == '5'")])
def test_text_and_a_number_in_a_record_are_an_error(value, condition):
    with pytest.raises(tc.CleanseError, match="text is compared with a number"):
        marked(condition, [{"mark": "x", "v": value}])


def test_each_rejected_row_has_its_own_reason(run, tmp_path):
    recipe = {"fields": "name", "operations": "upper", "if": "int(size) > 1"}
    run("name,size\na,tall\nb,2\nc,wide\n", recipe, rejects=tmp_path / "bad")
    first, second = (json.loads(line)["reason"] for line in (tmp_path / "bad").read_text().splitlines())
    assert ("size is 'tall'" in first, "size is 'wide'" in second, "tall" in second) == (True, True, False)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("v.lower() == 'a'", "no function lower"),
        ("size(v)", "does not give true or false"),
        ("size(v) == '1'", "mixes text with a number"),
        ("size(ctx) > 1", "name a field of ctx"),
        ("(" * 5000 + "v" + ")" * 5000, "(?i)recursion|depth"),
        (" + ".join(["v"] * 50_000) + " > 1", "(?i)recursion|depth"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_found_at_load(condition, message):
    with pytest.raises(tc.ConfigError, match=message):
        tc.Recipe({"fields": "v", "operations": "trim", "if": condition})


def test_a_value_that_contains_itself_fails_its_row():
    endless = []
    endless.append(endless)
    with pytest.raises(tc.CleanseError, match="nested too deep"):
        marked("size(v) > 0", [{"mark": "x", "v": endless}])
