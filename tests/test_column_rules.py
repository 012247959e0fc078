"""`rename`, `column_names` and `require`, and recipes as steps of scikit-learn."""

import io

import dask.dataframe as dd
import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import textcleanse as tc
from frames import TABLES, records

TABLE = pa.table({"Payee": [" a"], "Net Sum": [2], "vatNo": ["b"]})
RULES = [
    {"rename": {"supplier": ["Vendor", "Payee"], "amount": "Net Sum"}},
    {"column_names": ["snake_case"]},
    {"fields": ["supplier"], "operations": ["trim"]},
]
RESULT = [{"supplier": "a", "amount": 2, "vat_no": "b"}]


@pytest.mark.parametrize("library", TABLES)
def test_tables(library):
    table = TABLES[library](TABLE)
    assert records(tc.Recipe(RULES)(table)) == RESULT
    assert list(records(table)[0]) == TABLE.column_names


@pytest.mark.parametrize("rules", [RULES, RULES[:2]], ids=["cleansed", "only renamed"])
def test_lazy_tables(rules, spark_session):
    recipe = tc.Recipe(rules)
    expected = recipe(TABLE).to_pylist()
    assert recipe(pl.DataFrame(TABLE).lazy()).collect().to_dicts() == expected
    assert recipe(duckdb.from_arrow(TABLE)).to_arrow_table().to_pylist() == expected
    assert records(recipe(dd.from_pandas(TABLE.to_pandas())).compute()) == expected
    assert recipe(spark_session.createDataFrame(TABLE)).toArrow().to_pylist() == expected


def test_each_record_has_its_own_names():
    given = [{"x": 1, "Payee": "a"}, {"Vendor": "b", "Payee": "c"}, {"supplier": "d"}]
    results = tc.Recipe({"rename": {"supplier": ["Vendor", "Payee"]}})(given)
    assert [list(record.items()) for record in results] == [
        [("x", 1), ("supplier", "a")],
        [("supplier", "b"), ("Payee", "c")],
        [("supplier", "d")],
    ]


def test_only_a_record_with_both_names_fails():
    with pytest.raises(tc.CleanseError, match=r"row 2.*would both be called 'a_b'"):
        tc.Recipe({"column_names": ["snake_case"]})([{"aB": 1}, {"a b": 2}, {"aB": 1, "a b": 2}])


def test_two_columns_can_swap_names():
    assert tc.Recipe({"rename": {"a": "b", "b": "a"}})({"a": 1, "b": 2}) == {"b": 1, "a": 2}


def test_ignore_missing_lets_a_table_lack_the_names():
    assert tc.Recipe({"rename": {"a": "b"}, "ignore_missing": True})(TABLE) == TABLE


def test_only_the_header_of_a_csv_file_changes(run):
    given = 'Spending\r\n\r\n"payee ";Net Sum;vatNo;;\r\n"a";2;b;;\r\n'
    assert run(given, RULES) == b'Spending\r\n\r\n"supplier";amount;vat_no;;\r\n"a";2;b;;\r\n'


def test_only_the_keys_of_json_change(run):
    given = '{"Payee" : "a", "Net Sum": 2.50, "in": {"vatNo": 1}}\n'
    assert run(given, RULES, "in.jsonl") == b'{"supplier" : "a", "amount": 2.50, "in": {"vatNo": 1}}\n'


def test_parquet(run):
    given = pa.BufferOutputStream()
    pq.write_table(TABLE.append_column("Tag List", pa.array([["t"]])), given)
    output = run(given.getvalue().to_pybytes(), RULES, "in.parquet")
    assert (
        pl.read_parquet(output).to_dicts()
        == pq.read_table(io.BytesIO(output)).to_pylist()
        == [RESULT[0] | {"tag_list": ["t"]}]
    )


def test_workbook(run):
    book, given = openpyxl.Workbook(), io.BytesIO()
    book.active.append(TABLE.column_names)
    book.active.append([" a", 2, "b"])
    book.save(given)
    sheet = openpyxl.load_workbook(io.BytesIO(run(given.getvalue(), RULES, "in.xlsx"))).active
    assert list(sheet.values) == [tuple(RESULT[0]), tuple(RESULT[0].values())]


def test_snake_case(Pipeline):
    names = ["XMLFile", "userIDs", " Größe (cm²) ", "line2Name", "__a__b", "名前 1"]
    assert Pipeline(["snake_case"])(names) == ["xml_file", "user_ids", "größe_cm", "line2_name", "a_b", "名前_1"]


@pytest.mark.parametrize("container", [list, pa.array, lambda values: pa.array(values).dictionary_encode()])
def test_require_shows_the_value_as_it_came_to_it(Pipeline, container):
    pipeline = Pipeline(["trim", "require:[a-z]+", "upper", "require:values=NL|BE", "keep_start:1"])
    with pytest.raises(tc.CleanseError, match="row 2: the value must be one of 'NL', 'BE', and is 'FR'"):
        pipeline(container(["nl", None, " fr", "4"]))


def test_require_shows_no_value_before_redact(Pipeline):
    with pytest.raises(tc.CleanseError, match=r"the value must match the pattern a\|b$"):
        Pipeline(["require:a|b", "redact"])("ab")


def test_a_pipeline_among_operations_brings_its_limit():
    recipe = tc.Recipe({"fields": ["a"], "operations": [tc.Pipeline(["trim"], max_length=1)]})
    with pytest.raises(tc.CleanseError, match="max_length"):
        tc.Recipe(recipe.to_dict())({"a": "xy"})


def test_a_short_form_finds_its_dictionary_beside_the_recipe(tmp_path):
    (tmp_path / "towns.csv").write_text("code,name\nGNT,Gent\n")
    (tmp_path / "recipe.yaml").write_text("fields: [a]\noperations:\n  - lookup:towns.csv\n")
    assert tc.Recipe.load(tmp_path / "recipe.yaml")({"a": "gent"}) == {"a": "GNT"}


def test_steps_of_scikit_learn():
    from sklearn.base import clone
    from sklearn.compose import make_column_transformer
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.pipeline import make_pipeline

    words = make_pipeline(tc.Pipeline(["fold_latin"]), CountVectorizer())
    steps = make_pipeline(tc.Recipe(RULES[:1]), make_column_transformer((words, "supplier")))
    frame = pd.DataFrame({"Payee": ["Zoë", "Zoe"], "Net Sum": [1, 2]})
    assert clone(steps).fit(frame).transform(frame).tolist() == [[1], [1]]
