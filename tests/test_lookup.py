"""The operation `lookup`, and the columns that a dictionary reads."""

import json
import pickle

import pyarrow as pa
import pytest
import textcleanse as tc

SHOPS = tc.Dictionary(
    {
        "code": ["S1", "S1", "S2", "S3", "S4"],
        "name": ["Alder Street Bakery", "Alder Street Bakeries", "Birchwood Motors", "Re-sort", "Resort"],
    }
)


@pytest.mark.parametrize(
    ("options", "value", "result"),
    [
        ({}, "BIRCHWOOD-MOTORS ", "S2"),
        ({}, "s2", "S2"),
        ({}, "Birchwood Motros", "Birchwood Motros"),
        ({}, "Re-sort", "S3"),
        ({"missing": "null"}, "RE SORT", None),
        ({"missing": "null", "similar": 0}, "RE SORT", None),
        ({"missing": "error"}, "", ""),
        ({"key": ["trim"]}, " Resort ", "S4"),
        ({"key": ["trim"]}, "resort", "resort"),
        ({"key": [{"kind": "keep_start", "count": 5}, "lower"]}, "BIRCH & Co", "S2"),
        ({"similar": True}, "Birchwood Motros", "S2"),
        ({"similar": 1}, "Birchwood Motros", "Birchwood Motros"),
        # Its two likest entries are no rivals.
        ({"similar": True}, "Alder Street Bakerie", "S1"),
    ],
)
def test_results(Pipeline, options, value, result):
    pipeline = Pipeline([{"kind": "lookup", "dictionary": SHOPS, **options}])
    assert pipeline(value) == result
    assert pickle.loads(pickle.dumps(pipeline))(pa.array([value, None] * 2)).to_pylist() == [result, None] * 2


def test_a_missing_value_can_fail_its_row(Pipeline):
    with pytest.raises(tc.CleanseError, match="row 1: the value is not in the dictionary"):
        Pipeline([tc.ops.Lookup(SHOPS, missing="error"), "lower"])(["Resort", "Zenith"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dictionary": tc.Dictionary({"code": ["A", "B"], "name": ["x", "x"]})}, r"'A' \(row 0\), and 'B' \(row 1\)"),
        ({"similar": 80}, "from 0 to 1"),
        ({"key": ["trim", "trim", {"kind": "regex_replace", "pattern": "(", "to": ""}]}, "lookup: key: .* bad pattern"),
    ],
)
def test_mistakes(Pipeline, options, message):
    with pytest.raises(tc.ConfigError, match=message):
        Pipeline([{"kind": "lookup", "dictionary": SHOPS, **options}])


def test_a_threshold_of_one_is_not_true():
    assert len({tc.ops.Lookup(SHOPS, similar=similar) for similar in (False, 0, True, 1)}) == 4


def test_a_recipe_names_its_table_and_its_entries(tmp_path):
    (tmp_path / "shops.csv").write_text("remark,Code,Name\nchecked,S2,Birchwood Motors\n")
    (tmp_path / "recipe.yaml").write_text("""
dictionaries:
  shops: {path: shops.csv, valid: code, entries: [name]}
rules:
  - fields: [shop]
    operations: [{kind: lookup, dictionary: shops, similar: 0.7, key: [{kind: keep_start, count: 4}]}]
""")
    recipe = tc.Recipe.load(tmp_path / "recipe.yaml")
    rows = [{"shop": shop} for shop in ("Birc", "Brichwood Motors", "checked")]
    for same in (recipe, tc.Recipe(json.loads(json.dumps(recipe.to_dict()))), pickle.loads(pickle.dumps(recipe))):
        assert [row["shop"] for row in same(rows)] == ["S2", "S2", "checked"]


def test_an_unknown_column_of_entries_is_named():
    with pytest.raises(tc.ConfigError, match="entries: unknown column 'nam'"):
        tc.Dictionary({"code": ["A"], "name": ["x"]}, entries=["nam"])


def test_preview_counts_the_misses(tmp_path):
    (tmp_path / "in.csv").write_text("shop,n\nResort,1\nZenith,2\n Zenith,3\n,4\n")
    recipe = {"fields": ["shop"], "operations": ["trim", tc.ops.Lookup(SHOPS)]}
    assert "lookup does not find: 2 times value 2 Zenith" in " ".join(
        str(tc.preview(tmp_path / "in.csv", recipe)).split()
    )
