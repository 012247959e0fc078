"""A dotted name crosses lists, alike in records, JSON files, Parquet and every table library."""

import copy
import json
import random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import randomness
import textcleanse as tc
from frames import TABLES, records, without_nulls

ORDERS = [
    {"id": "a", "items": [{"name": "lamp", "pin": 1}, None, {"name": None, "pin": 2}, {"name": "desk", "pin": 3}]},
    {"id": "b", "items": []},
    {"id": "c", "items": [{"name": "stool", "pin": 4}]},
]
UPPER = {"fields": ["items.name"], "operations": ["upper"]}


def after(*handlers, **control):
    return {"clean": {"field": "id", "on_success": list(handlers), **control}}


# Each recipe, and the first item of the first and of the last order after it.
RECIPES = {
    "in place": (UPPER, {"name": "LAMP", "pin": 1}, {"name": "STOOL", "pin": 4}),
    "if": (UPPER | {"if": "id == 'c'"}, {"name": "lamp", "pin": 1}, {"name": "STOOL", "pin": 4}),
    "a failure": (
        UPPER | {"max_length": 4, "ignore_failure": True},
        {"name": "LAMP", "pin": 1},
        {"name": "stool", "pin": 4},
    ),
    "new columns": (
        UPPER | {"new_columns": True},
        {"name": "lamp", "name_Cleansed": "LAMP", "pin": 1},
        {"name": "stool", "name_Cleansed": "STOOL", "pin": 4},
    ),
    "a sibling": (
        {"clean": {"field": "items.name", "target_field": "items.key", "chars": "lo"}},
        {"name": "lamp", "pin": 1, "key": "amp"},
        {"name": "stool", "pin": 4, "key": "st"},
    ),
    "from outside": (
        {"clean": {"field": "id", "target_field": "items.of"}},
        {"name": "lamp", "pin": 1, "of": "a"},
        {"name": "stool", "pin": 4, "of": "c"},
    ),
    "set": (
        after({"set": {"field": "items.pin", "value": 0}}),
        {"name": "lamp", "pin": 0},
        {"name": "stool", "pin": 0},
    ),
    "remove": (after({"remove": {"field": "items.pin"}}), {"name": "lamp"}, {"name": "stool"}),
    "remove if": (
        after({"remove": {"field": "items.pin", "if": "id == 'a'"}}),
        {"name": "lamp"},
        {"name": "stool", "pin": 4},
    ),
}


def in_json_lines(recipe, rows, folder):
    (folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    tc.cleanse_file(folder / "in.jsonl", folder / "out.jsonl", recipe)
    return [json.loads(line) for line in (folder / "out.jsonl").read_bytes().splitlines()]


def in_parquet(recipe, rows, folder):
    pq.write_table(pa.Table.from_pylist(rows), folder / "in.parquet")
    tc.cleanse_file(folder / "in.parquet", folder / "out.parquet", recipe)
    return pq.read_table(folder / "out.parquet").to_pylist()


def in_table(make):
    return lambda recipe, rows, _: records(recipe(make(pa.Table.from_pylist(rows))))


HOMES = {"jsonl": in_json_lines, "parquet": in_parquet} | {name: in_table(make) for name, make in TABLES.items()}


@pytest.mark.parametrize(("config", "first", "last"), RECIPES.values(), ids=RECIPES)
def test_a_name_reaches_each_object_in_a_list(config, first, last):
    given = copy.deepcopy(ORDERS)
    result = tc.Recipe(config)(given)
    assert [list(result[at]["items"][0].items()) for at in (0, 2)] == [list(first.items()), list(last.items())]
    assert result[0]["items"][1] is None and result[1] == ORDERS[1] and given == ORDERS


@pytest.mark.parametrize("home", ["jsonl", "parquet", "polars"])
def test_a_target_below_a_sibling_gets_each_objects_own_value(home, tmp_path):
    recipe = tc.Recipe({"clean": {"field": "items.name", "target_field": "items.tidy.key", "chars": "lo"}})
    assert HOMES[home](recipe, ORDERS, tmp_path)[0]["items"][0]["tidy"] == {"key": "amp"}


@pytest.mark.parametrize("home", HOMES.values(), ids=HOMES)
@pytest.mark.parametrize("config", [config for config, *_ in RECIPES.values()], ids=RECIPES)
def test_files_and_tables_give_what_records_give(home, config, tmp_path):
    recipe = tc.Recipe(config)
    assert without_nulls(home(recipe, ORDERS, tmp_path)) == without_nulls(recipe(ORDERS))


@pytest.mark.parametrize("home", HOMES.values(), ids=HOMES)
def test_a_target_outside_the_list_gets_a_list(home, tmp_path):
    recipe = tc.Recipe({"clean": {"field": "items.name", "target_field": "names", "chars": "l"}})
    assert home(recipe, ORDERS[2:], tmp_path)[0]["names"] == ["stoo"]


@pytest.mark.parametrize("home", HOMES.values(), ids=HOMES)
def test_a_name_crosses_several_lists(home, tmp_path):
    def nested(name):
        return [{"a": [[{"b": {"c": [{"name": name}, {"name": name}]}}], []]}]

    recipe = tc.Recipe({"fields": ["a.b.c.name"], "operations": ["upper"]})
    result = home(recipe, nested("x"), tmp_path)
    assert json.loads(json.dumps(result, default=list)) == nested("X")


@pytest.mark.parametrize("home", HOMES.values(), ids=HOMES)
def test_a_failing_item_fails_its_row(home, tmp_path):
    with pytest.raises(tc.CleanseError, match="max_length") as caught:
        home(tc.Recipe(UPPER | {"max_length": 4}), ORDERS, tmp_path)
    assert caught.value.row == 2


def test_a_field_is_missing_if_no_object_has_it():
    assert tc.Recipe(UPPER)({"items": [{"name": "a"}, {}]}) == {"items": [{"name": "A"}, {}]}
    with pytest.raises(tc.CleanseError, match="missing"):
        tc.Recipe(UPPER)({"items": [{}]})


def test_a_null_list_stays_null_in_pandas():
    frame = pd.DataFrame({"items": [None, [{"name": "a"}]]})
    assert tc.Recipe(UPPER)(frame)["items"].tolist() == [None, [{"name": "A"}]]


@pytest.mark.parametrize("fields", [["card"], "*"])
def test_every_value_of_a_repeated_key_is_cleansed(run, fields):
    recipe = {"fields": fields, "operations": [{"kind": "keep_end", "count": 2}]}
    content = '{"card":"4142","c\\u0061rd":null,"c\\u0061rd":"4177"}\n'
    assert run(content, recipe, "in.jsonl").decode() == content.replace('"41', '"')


def random_value(rng, depth):
    kind = rng.choice(["text", "null", "list", "object", "object"] if depth else ["text", "null"])
    if kind == "list":
        return [random_value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    if kind == "object":
        return {key: random_value(rng, depth - 1) for key in rng.sample(["a", "b", "a.b"], rng.randint(0, 3))}
    return "x-y" if kind == "text" else None


@pytest.mark.parametrize("seed", range(randomness.ROUNDS // 2))
def test_json_files_and_records_agree_on_any_shape(seed, tmp_path):
    rng = random.Random(seed)
    name, other = rng.sample(["a.a", "a.b", "a.b.a", "a.a.b"], 2)
    control = {"on_failure": [{"set": {"field": "failed", "value": True}}]}
    rule = rng.choice(
        [
            {"fields": [name], "operations": ["upper"], "new_columns": rng.random() < 0.5, **control},
            {"clean": {"field": name, "target_field": other, "mode": "letters", **control}},
            after({"set": {"field": name, "value": 1, **control}}),
            after({"remove": {"field": name, **control}}),
        ]
    )
    recipe, rows = tc.Recipe(rule), [{"id": "i", "a": random_value(rng, 4)} for _ in range(15)]
    try:
        expected = recipe(rows)
    except tc.ConfigError:
        with pytest.raises(tc.ConfigError, match="outside every list"):
            in_json_lines(recipe, rows, tmp_path)
    else:
        assert in_json_lines(recipe, rows, tmp_path) == expected
