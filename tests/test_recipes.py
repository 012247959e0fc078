"""What rules do to records and tables."""

import copy
import json
import random
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import randomness
import textcleanse as tc
from frames import TABLES, records, without_nulls

CASES = [json.loads(line) for line in (Path(__file__).parent / "cases/records.jsonl").read_text("utf-8").splitlines()]
every_table = pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)


def through_json_lines(recipe, rows, folder):
    (folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    tc.cleanse_file(folder / "in.jsonl", folder / "out.jsonl", recipe)
    return [json.loads(line) for line in (folder / "out.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_cases(case, tmp_path):
    given = copy.deepcopy(case["input"])
    if "error" in case:
        with pytest.raises(getattr(tc, case["error"])):
            tc.Recipe(case["recipe"])(given)
    else:
        recipe = tc.Recipe(case["recipe"])
        assert recipe(given) == case["expected"] and list(recipe(given)) == list(case["expected"])
        assert recipe([given] * 2) == list(recipe(iter([given] * 2))) == [case["expected"]] * 2
        assert through_json_lines(recipe, [given] * 2, tmp_path) == [case["expected"]] * 2
    assert given == case["input"]


def random_rule(rng, depth=0):
    field, other = rng.sample("abc", 2)
    control = {}
    if rng.random() < 0.4:
        control["if"] = rng.choice(
            [f"{other} != null", f"size({other}) > 2", f"{other}.contains('a') || {field} == ''"]
        )
    if depth < 2:
        control |= {when: [random_rule(rng, depth + 1)] for when in ("on_success", "on_failure") if rng.random() < 0.4}
    if depth and rng.random() < 0.4:
        return {"set": {"field": rng.choice(["c", "new"]), "value": rng.choice(["set", None]), **control}}
    if rng.random() < 0.3:
        return {"clean": {"field": field, "target_field": rng.choice([other, "made"]), "mode": "letters", **control}}
    operations = [rng.choice(["upper", "trim", "null_if", "remove_spaces"]), {"kind": "drop_end", "count": 1}]
    rule = {
        "fields": rng.choice([[field], [field, other]]),
        "operations": operations,
        "null": rng.choice(["empty", "preserve"]),
    }
    return rule | control | {"max_length": rng.randint(2, 6), "ignore_failure": "on_failure" not in control}


@pytest.mark.parametrize("seed", range(randomness.ROUNDS // 6))
def test_a_table_gives_what_its_rows_give_as_records(seed, tmp_path):
    rng = random.Random(seed)
    recipe = tc.Recipe([random_rule(rng) for _ in range(rng.randint(1, 3))])
    rows = [
        {name: rng.choice([None, *[randomness.text(rng, "ab é-1", 7)] * 5]) for name in "abc"}
        for _ in range(rng.randint(0, 70))
    ]
    table, expected = pa.Table.from_pylist(rows, pa.schema(dict.fromkeys("abc", pa.string()))), recipe(rows)
    assert expected == list(map(recipe, rows)) == through_json_lines(recipe, rows, tmp_path)
    for name, make in TABLES.items():
        assert without_nulls(records(recipe(make(table)))) == without_nulls(expected), name
    # The columns that come out do not depend on the rows.
    assert recipe(table).schema == recipe(table.slice(0, 0)).schema
    assert recipe(pl.DataFrame(table)).schema == recipe(pl.DataFrame(table).clear()).schema


@every_table
def test_new_columns_follow_their_source_and_the_input_stays(make):
    table = make(pa.table({"name": [" a", None], "n": [407, None], "city": ["b ", "c"]}))
    before = records(table)
    result = tc.cleanse(table, ["name", "n"], tc.Pipeline(["trim"]), new_columns=True)
    assert type(result) is type(table) and records(table) == before
    assert list(records(result)[0].items()) == [
        ("name", " a"),
        ("name_Cleansed", "a"),
        ("n", 407),
        ("n_Cleansed", "407"),
        ("city", "b "),
    ]
    assert records(tc.cleanse(table, "*", ["trim"]))[0] == {"name": "a", "n": 407, "city": "b"}
    with pytest.raises(tc.CleanseError, match="'name_Cleansed' is there already"):
        tc.cleanse(result, ["name"], ["trim"], new_columns=True)
    with pytest.raises(
        tc.CleanseError, match=r"unknown column 'nmae' \(did you mean 'name'\?\); choose from name, n, city"
    ):
        tc.cleanse(table, ["nmae"], ["trim"])


@every_table
def test_skipped_rows_keep_their_value_as_text(make):
    table = make(pa.table({"n": [-1, -2, None], "k": [1, 2, 2]}))
    result = tc.Recipe({"fields": ["n"], "operations": ["keep_digits"], "if": "k > 1"})(table)
    assert [row["n"] for row in records(result)] == ["-1", "2", None]


@every_table
def test_remove_drops_a_column_only_where_it_reaches_every_row(make):
    table = make(pa.table({"a": ["x", "y"], "k": [1, 2]}))
    rule = {"field": "a", "target_field": "b", "on_success": [{"remove": {"field": "k"}}]}
    assert records(tc.Recipe({"clean": rule})(table)) == [{"a": "x", "b": "x"}, {"a": "y", "b": "y"}]
    partly = records(tc.Recipe({"clean": rule | {"if": "a == 'y'"}})(table))
    assert partly == [{"a": "x", "k": 1, "b": None}, {"a": "y", "k": None, "b": "y"}]


@every_table
def test_struct_and_list_columns(make):
    users = [{"id": 1, "phone": "(1) 2"}, None, {"id": 2, "phone": "(3)"}]
    table = make(pa.table({"user": users, "tags": [["[a]", None], None, ["[b]"]]}))
    recipe = tc.Recipe(
        [
            {"fields": ["user.phone"], "operations": ["keep_digits"], "new_columns": True},
            {
                "clean": {
                    "field": "user.phone",
                    "if": "user.id == 2",
                    "on_success": [{"set": {"field": "user.ok", "value": True}}],
                }
            },
            {"clean": {"field": "tags", "if": "'[a]' in tags"}},
        ]
    )
    assert without_nulls(records(recipe(table))) == [
        {"user": {"id": 1, "phone": "(1) 2", "phone_Cleansed": "12"}, "tags": ["a", None]},
        {},
        {"user": {"id": 2, "phone": "3", "phone_Cleansed": "3", "ok": True}, "tags": ["[b]"]},
    ]
    assert records(recipe(table))[1]["user"] is None


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"c": pd.Categorical(["a", "b", None]), "k": [1, 2, 2]}, index=[7, 7, 3]),
        pl.DataFrame({"c": ["a", "b", None], "k": [1, 2, 2]}, {"c": pl.Enum(["a", "b"]), "k": pl.Int8}),
        pl.DataFrame({"c": ["a", "b", None], "k": [1, 2, 2]}, {"c": pl.Categorical, "k": pl.Int8}),
        pa.table({"c": pa.array(["a", "b", None]).dictionary_encode(), "k": [1, 2, 2]}),
    ],
)
def test_categoricals_stay_categorical_under_a_condition(table):
    result = tc.Recipe({"fields": "*", "operations": ["upper"], "if": "k == 2 && c != 'a'"})(table)
    assert [row["c"] for row in records(result)] == ["a", "B", None]
    assert any(
        word in str(getattr(result["c"], "dtype", None) or result["c"].type).lower()
        for word in ("categor", "enum", "dictionary")
    )


@every_table
def test_conditions_coerce_nothing(make):
    table = make(pa.table({"status": ["500", "x", None], "n": [1, 2, 3]}))

    def run(condition, **more):
        return tc.Recipe({"fields": ["status"], "operations": ["upper"], "if": condition, **more})(table)

    for condition in ("status == 500", "status >= 500", "status in [500]", "status != null && status > 1.5"):
        with pytest.raises(tc.Error, match=r"int\(status\)"):
            run(condition)
    with pytest.raises(tc.Error, match="unknown column 'staus'"):
        run("staus == 'x'")
    with pytest.raises(tc.CleanseError, match=r"field 'status', row 1, rule 1: .*status is 'x'"):
        run("int(status) == 500")
    assert records(run("int(status) == 500 || n > 1.5", ignore_failure=True))[1]["status"] == "X"


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("type == 'a' && ctx['unit price'] > 1 && ctx.tags[0] == 'x'", True),
        ("has(ctx.nothing) && !has(user.name) && 'nothing' in ctx && !('absent' in ctx)", True),
        ("tags.exists(tag, tag.startsWith('x')) && type(flag) == bool", True),
        ("'absent.b' == \"absent.b\" && absent.b == null && type.upperAscii() == 'A'", True),
        ("absent > 1", False),
        ("nul == 'a'", False),
    ],
)
def test_what_a_condition_reads(condition, holds):
    record = {
        "m": "a",
        "type": "a",
        "unit price": 2,
        "tags": ["x"],
        "nothing": None,
        "user": {},
        "flag": True,
        "nul": "a\0b",
    }
    assert tc.Recipe({"fields": ["m"], "operations": ["upper"], "if": condition})(record)["m"] == "aA"[holds]


def test_a_failure_names_field_row_and_rule():
    rows = [{"a": "x"}] * 5000 + [{"a": b"x"}]
    with pytest.raises(tc.CleanseError, match=r"^field 'a', row 5000, rule 2 \('second'\): bytes") as caught:
        tc.Recipe([{"clean": {"field": "b", "ignore_missing": True}}, {"clean": {"field": "a", "tag": "second"}}])(rows)
    assert (caught.value.field, caught.value.row) == ("a", 5000)
    with pytest.raises(tc.CleanseError, match="row 1: a record is a mapping"):
        tc.cleanse([{"a": "x"}, "x"], "a", ["trim"])


def test_handlers_see_each_rows_own_failure():
    handler = {"set": {"field": "why", "value": "absent", "if": "_ingest.on_failure_message.contains('missing')"}}
    recipe = tc.Recipe({"fields": ["a", "b"], "operations": ["upper"], "on_failure": [handler]})
    assert recipe([{"a": "x"}, {"a": "x", "b": b""}]) == [{"a": "x", "why": "absent"}, {"a": "x", "b": b""}]


def test_a_parent_that_is_no_object_is_not_overwritten(tmp_path):
    recipe = tc.Recipe({"clean": {"field": "a", "target_field": "p.q.r"}})
    assert (
        recipe({"a": "x", "p": None})
        == through_json_lines(recipe, [{"a": "x", "p": None}], tmp_path)[0]
        == {"a": "x", "p": {"q": {"r": "x"}}}
    )
    for run in (recipe, lambda row: through_json_lines(recipe, [row], tmp_path)):
        with pytest.raises(tc.CleanseError, match="not an object"):
            run({"a": "x", "p": {"q": 5}})


def test_only_a_rule_has_the_default_length_limit():
    record = {"a": "x" * 32769}
    assert tc.cleanse(record, ["a"], ["trim"]) == record
    with pytest.raises(tc.CleanseError, match="max_length"):
        tc.Recipe({"fields": ["a"], "operations": ["trim"]})(record)


@pytest.mark.parametrize("name", [name for name in TABLES if name != "pandas_object"])
@pytest.mark.parametrize(("field", "value"), [("n", "x"), ("n", 1.5), ("n", 2**70), ("a", 1), ("n", True)])
def test_a_set_value_must_fit_its_column(name, field, value):
    recipe = tc.Recipe({"clean": {"field": "a", "on_failure": [{"set": {"field": field, "value": value}}]}})
    table = TABLES[name](pa.table({"a": ["x"], "n": [1]}))
    with pytest.raises(tc.ConfigError, match="does not fit the column"):
        # In pandas 2, text arrives as objects, among which anything fits.
        recipe(table.astype({"a": "string"}) if name == "pandas" else table)


def test_ids_are_detected_once_as_earlier_rules_leave_them():
    rows = [{"ref": f"see AB {n:05}" if n < 10_000 else f"ZZ{n:07} AB {n:05}", "who": "Acme 1"} for n in range(25_000)]
    for row in rows[:10_000:5]:
        row["ref"] = row["ref"].removeprefix("see ")
    join = {"fields": ["ref"], "operations": [{"kind": "regex_replace", "pattern": "AB ", "to": "AB"}]}
    recipe = tc.Recipe([join, {"fields": "*", "actions": {"extract_id": True}}])
    expected = [{"ref": f"AB{n:05}", "who": "Acme 1"} for n in range(25_000)]
    assert recipe(rows) == list(recipe(iter(rows))) == records(recipe(pl.DataFrame(rows))) == expected
    resolved = recipe.resolve(rows)
    assert resolved.to_dict()["rules"][1]["id_types"] == {"ref": "\\AB00000"} and resolved(rows[-1]) == expected[-1]
    assert tc.Recipe({"fields": "*", "actions": {"extract_id": ["ISIN", "00-00"]}})(rows[:50]) == rows[:50]


def test_the_pure_engine_runs_recipes_without_compiled_code(python):
    code = """
import sys, pandas, polars, pyarrow, textcleanse as tc
recipe = tc.Recipe({"fields": ["a"], "operations": ["upper"], "max_length": 1, "ignore_failure": True})
data = {"a": ["y", "long"], "k": [1, 2]}
print(*(str(list(recipe(make(data))["a"])[0]) for make in (pandas.DataFrame, polars.DataFrame, pyarrow.table)))
print(recipe({"a": "z", "k": 2}), "textcleanse._native" in sys.modules)
"""
    assert python(code, TEXTCLEANSE_PURE="1") == "Y Y Y\n{'a': 'Z', 'k': 2} False"
