"""Loading, storing and checking recipes."""

import json
import pickle
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
import textcleanse as tc

STORED, EXAMPLES = Path(__file__).parent / "stored_recipes", Path(__file__).parents[1] / "examples"
SCHEMA = json.loads(files("textcleanse").joinpath("recipe.schema.json").read_text("utf-8"))


def test_the_stored_recipe_with_rules_for_columns_still_loads():
    given = {"Supplier(T)": "<b>MCRAE</b> LTD", "streetType": "street", "Notes": ["JosÃ© j@example.org"], "PIN": "1"}
    assert tc.Recipe.load(STORED / "columns.yaml")(given) == {
        "supplier": "MCRAE LTD",
        "street_type": "St",
        "notes": ["José [EMAIL]"],
        "key": "McRae",
        "source": "ledger",
    }


@pytest.mark.parametrize("syntax", ["yaml", "json", "toml"])
def test_stored_recipes_still_load(syntax):
    recipe = tc.Recipe.load(STORED / f"recipe.{syntax}")
    rows = [
        {"ref": "see ab123", "street": "Elm street", "country": "NO", "user": {"phone": "(1) 2"}},
        {"ref": "", "street": None, "country": "null"},
    ]
    expected = [
        {
            "ref": "see ab123",
            "ref_Cleansed": "AB123",
            "street": "Elm St",
            "country": "on",
            "user": {},
            "digits": "12",
            "score": 1.5,
        },
        {"ref": "", "ref_Cleansed": "", "street": "", "country": "010", "note": "true"},
    ]
    for same in (recipe, pickle.loads(pickle.dumps(recipe)), tc.Recipe(json.loads(json.dumps(recipe.to_dict())))):
        assert same(rows) == expected and same == tc.Recipe.load(STORED / "recipe.yaml")
    jsonschema.validate(recipe.to_dict(), SCHEMA)


def test_a_dictionary_object_goes_into_to_dict():
    operation = tc.ops.ReplaceValues(dictionary=tc.Dictionary([{"new": "b", "old": "a"}], "new"))
    config = json.loads(json.dumps(tc.Recipe({"fields": ["x"], "operations": [operation]}).to_dict()))
    assert tc.Recipe(config)({"x": "a"}) == {"x": "b"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "r.YML").write_text(
        "- &base {fields: é, operations: upper}\n- {<<: *base, fields: b}\n", encoding, newline="\r\n"
    )
    assert tc.Recipe.load(tmp_path / "r.YML")({"é": "a", "b": "c"}) == {"é": "A", "b": "C"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "r.yaml",
            "- {fields: [a], operations: [trim]}\n- {fields: [a], operations: [trimm]}",
            "rule 2: operation 1: .*did you mean 'trim'",
        ),
        ("r.yaml", "- clean: {field: a, tag: t, mode: numerc}", r"rule 1 \('t'\): mode: .*did you mean 'numeric'"),
        ("r.yaml", "- clean: {field: a, on_failure: [{sett: {}}]}", "rule 1 on_failure 1: .*did you mean 'set'"),
        ("r.yaml", "- clean: {field: a}\n  if: x", "'if' stands beside clean"),
        ("r.yaml", "- clean: {field: a, on_success: [{rename: {a: b}}]}", "cannot stand under on_success"),
        ("r.yaml", "- clean: {field: a, if: 'a >'}", "rule 1: if: 'a >': Syntax error"),
        ("r.yaml", "- clean: {field: a, ignore_missing: 'true'}", "must be true or false"),
        ("r.yaml", "- {fields: [a], operations: [{kind: remove_values, dictionary: d}]}", "unknown dictionary 'd'"),
        ("r.yaml", "dictionaries: {d: gone.csv}\nrules: []", "dictionary 'd': .*gone.csv: No such file"),
        ("r.yaml", "rule: []", "did you mean 'rules'"),
        ("r.yaml", "fields: [a]\nfields: [b]", "line 2: the key 'fields' is given twice"),
        ("r.yaml", "a: [b\nc: d", "line 2"),
        ("r.yaml", "", "empty"),
        ("r.json", '{"rules": [], "rules": []}', "given twice"),
        ("r.json", '{"rules": [,]}', "line 1"),
        ("r.toml", "a = 1\na = 2", "line 2|end of document"),
        ("r.txt", "", "ends in .yaml"),
    ],
)
def test_a_mistake_names_the_file_and_the_place(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(tc.ConfigError, match=f"{name}: .*({message})"):
        tc.Recipe.load(tmp_path / name)


def test_the_schema_refuses_what_loading_refuses():
    for mistake in ({"fields": ["a"], "operations": ["keep_start"]}, [{"clean": {"field": "a", "keep_char": "-"}}]):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(mistake, SCHEMA)


@pytest.mark.parametrize(
    ("name", "data", "lines"),
    [
        (
            "claims",
            "csv",
            {
                2: "re: PRP0098311 (reopened),PRP0098311,Müller & Söhne,Muller Sohne,0.00",
                5: "pending,PENDING,HARBOUR  MILLS,Harbour Mills,45.10",
            },
        ),
        ("addresses", "csv", {1: '"12 COURT ST",02134', 2: '"7 ELM AVE",94103-1234', 3: "400 MILL RD,"}),
        (
            "logs",
            "jsonl",
            {
                0: '{"level": "error", "http": {"status": 503}, "message": "db timeout", "took": 1.50}',
                1: '{"level": "info", "message": "[auth] ok", '
                '"user": {"id": 12345678901234567890, "phone_digits": "15550100199"}}',
                2: '{"level": "warn", "message": "odd form", "user": {"phone": {"home": "555"}}, "needs_review": true}',
            },
        ),
    ],
)
def test_the_examples(cli, name, data, lines):
    output = cli("run", EXAMPLES / f"{name}.{data}", "--recipe", EXAMPLES / f"{name}.yaml").stdout.decode().splitlines()
    assert {number: output[number] for number in lines} == lines
