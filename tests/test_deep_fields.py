"""`"**"`: every text value at any depth."""

import io

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import textcleanse as tc
from frames import TABLES, records

UPPER = {"fields": "**", "operations": ["upper"]}
ROWS = [
    {"n": 1, "name": "a", "user": {"age": 3, "tags": ["b", None]}, "items": [{"sku": "c", "sold": True}]},
    {"n": 2, "name": None, "user": None, "items": []},
    {"n": 3, "name": "d", "user": {"age": 4, "tags": ["ee"]}, "items": [{"sku": "f", "sold": False}]},
]
RESULTS = [
    {"n": 1, "name": "A", "user": {"age": 3, "tags": ["B", None]}, "items": [{"sku": "C", "sold": True}]},
    ROWS[1],
    {"n": 3, "name": "D", "user": {"age": 4, "tags": ["EE"]}, "items": [{"sku": "F", "sold": False}]},
]
# Through pandas' own types a list comes back as an array, which cannot be compared.
LIBRARIES = [name for name in TABLES if name not in ("pandas", "pandas_arrow")]


def test_records_are_not_changed_in_place():
    assert tc.Recipe(UPPER)(ROWS) == RESULTS
    assert ROWS[0]["user"]["tags"] == ["b", None]


@pytest.mark.parametrize("library", LIBRARIES)
def test_tables(library):
    table = TABLES[library](pa.Table.from_pylist(ROWS))
    assert records(tc.Recipe(UPPER)(table)) == RESULTS


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_condition_spares_whole_rows(library):
    table = TABLES[library](pa.Table.from_pylist(ROWS))
    assert records(tc.Recipe(UPPER | {"if": "n == 3"})(table)) == [*ROWS[:2], RESULTS[2]]


def test_pandas_in_arrow():
    result = tc.Recipe(UPPER)(TABLES["pandas_arrow"](pa.Table.from_pylist(ROWS)))
    assert pa.Table.from_pandas(result).to_pylist() == RESULTS


def test_lazy_tables():
    table = pa.Table.from_pylist(ROWS)
    assert tc.Recipe(UPPER)(pl.DataFrame(table).lazy()).collect().to_dicts() == RESULTS
    assert tc.Recipe(UPPER)(duckdb.from_arrow(table)).to_arrow_table().to_pylist() == RESULTS


def test_maps_keep_their_keys(Pipeline):
    maps = pa.array([[("x", "y")], [("k", "v"), ("l", None)], None], pa.map_(pa.string(), pa.string()))
    table = pa.table({"m": pa.chunked_array([maps[1:], maps[:1]])})
    assert tc.cleanse(table, "**", Pipeline(["upper"]))["m"].to_pylist() == [
        [("k", "V"), ("l", None)],
        None,
        [("x", "Y")],
    ]


@pytest.mark.parametrize("data", [ROWS, pa.Table.from_pylist(ROWS)], ids=["records", "table"])
def test_a_failure_names_its_row(data):
    with pytest.raises(tc.CleanseError, match="field 'user', row 2"):
        tc.Recipe(UPPER | {"max_length": 1})(data)


def test_json_keeps_all_but_the_texts(run):
    given = r'{"a.b": "x", "a": {"b" : ["y\"", 1.10, {"k": "\\"}], "b": "z"}, "n": [1e3]}' + "\n"
    expected = r'{"a.b": "X", "a": {"b" : ["Y\"", 1.10, {"k": "\\"}], "b": "Z"}, "n": [1e3]}' + "\n"
    assert run(given, UPPER, "in.jsonl").decode() == expected
    assert run.counts.changed == {"a.b": 1, "a": 2}


def test_parquet(run):
    given = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(ROWS), given)
    assert pq.read_table(io.BytesIO(run(given.getvalue().to_pybytes(), UPPER, "in.parquet"))).to_pylist() == RESULTS
    assert run.counts.changed == {"name": 2, "user": 2, "items": 2}


@pytest.mark.parametrize("fields", ["*", "**"])
def test_redact_reaches_a_csv_column_of_digits(run, fields):
    given = "card,sum\n4111111111111111,1.50\n"
    assert run(given, {"fields": fields, "operations": ["redact"]}) == b"card,sum\n<CARD>,1.50\n"


def test_it_takes_no_new_columns():
    with pytest.raises(tc.ConfigError, match="in its place"):
        tc.Recipe(UPPER | {"new_columns": True})
