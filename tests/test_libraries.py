"""What no rule names keeps its values and its type, in every library; and every function agrees on what a table is."""

import datetime as dt

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import textcleanse as tc
from frames import TABLES
from textcleanse.libraries import registry

UPPER = tc.Pipeline(["upper"])

# DuckDB

ODD_VALUES = [
    "'09:30:00-05'::timetz",
    "'0190aaaa-0000-7000-8000-00000000000b'::uuid",
    f"{2**127 - 1}::hugeint",
    f"{2**128 - 2}::uhugeint",
    """'{"size": "s"}'::json""",
    "'0101'::bit",
    "'b'::enum('a', 'b')",
    "'infinity'::timestamp",
    "['0190aaaa-0000-7000-8000-00000000000b'::uuid]",
    "map {'k': '0101'::bit}",
    "[1, 2]::integer[2]",
]


def shown(relation, value):
    return relation.project(f"typeof({value}), ({value})::varchar").fetchall()


@pytest.mark.parametrize("value", ODD_VALUES)
@pytest.mark.parametrize(("layout", "path"), [("{}", "item"), ("[{}]", "item[1]")], ids=["struct", "list"])
def test_duckdb_keeps_the_field_beside_a_cleansed_one(value, layout, path):
    item = layout.format(f"{{name: 'lamp', odd: {value}}}")
    table = duckdb.sql(f"select {item} as item")
    result = tc.cleanse(table, "item.name", UPPER)
    assert shown(result, f"{path}.odd") == shown(table, f"{path}.odd")
    assert shown(result, f"{path}.name") == [("VARCHAR", "LAMP")]


@pytest.mark.parametrize("value", [value for value in ODD_VALUES if "enum" not in value])
def test_a_star_in_duckdb_takes_no_other_type_for_text(value):
    table = duckdb.sql(f"select 'lamp' as name, {value} as odd")
    assert shown(tc.cleanse(table, "*", UPPER), "odd") == shown(table, "odd")


@pytest.mark.parametrize("value", ODD_VALUES[:7])
def test_a_named_duckdb_column_becomes_its_text(value):
    table = duckdb.sql(f"select {value} as odd")
    assert tc.cleanse(table, "odd", UPPER).fetchall() == table.project("upper(odd::varchar)").fetchall()


def test_a_condition_reads_duckdbs_sums_and_uuids():
    table = duckdb.sql(f"select 'lamp' as name, sum(3) as total, {ODD_VALUES[1]} as id")
    recipe = tc.Recipe({"fields": "name", "operations": "upper", "if": "total > 2 && id.startsWith('0190')"})
    assert recipe(table).project("name").fetchall() == [("LAMP",)]


def with_one_name_twice():
    left = duckdb.sql("select 'lamp' as name, 1 as size").set_alias("l")
    return left.cross(duckdb.sql("select 2 as size").set_alias("r"))


def test_duckdb_columns_of_one_name_keep_their_values():
    assert tc.cleanse(with_one_name_twice(), "name", UPPER).fetchall() == [("LAMP", 1, 2)]


def test_duckdb_columns_of_one_name_keep_their_values_in_a_join():
    joined = tc.join(with_one_name_twice(), with_one_name_twice(), on="name")
    assert joined.fetchall() == [("lamp", 1, 2) * 2]


def test_only_a_pipeline_is_a_sql_function():
    with pytest.raises(tc.ConfigError, match="call a recipe on the table"):
        tc.register(tc.Recipe([]), "tidy", duckdb.connect())


# Spark and Dask


def test_spark_takes_any_column_names(spark_session):
    table = spark_session.sql("select 'lamp' as `item.name`, 1 as size, 2 as size")
    result = tc.cleanse(table, "item.name", UPPER)
    assert (result.columns, result.collect()) == (["item.name", "size", "size"], [("LAMP", 1, 2)])


@pytest.mark.parametrize(
    "cleanse", [lambda frame: UPPER(frame.room), lambda frame: tc.cleanse(frame, "room", UPPER).room]
)
def test_dask_still_finds_categories_that_it_did_not_know(cleanse):
    frame = dd.from_pandas(pd.DataFrame({"room": ["hall", "Hall", "shed"]}), npartitions=2).astype("category")
    assert sorted(cleanse(frame).cat.as_known().cat.categories) == ["HALL", "SHED"]


def test_dask_knows_the_category_that_nulls_become():
    rooms = dd.from_pandas(pd.Series(["hall", None], dtype="category"), npartitions=2)
    assert list(tc.Pipeline(["upper"], null="empty")(rooms).cat.categories) == ["HALL", ""]


def test_dask_forgets_the_divisions_of_a_cleansed_index():
    frame = dd.from_pandas(pd.DataFrame({"size": [1, 2, 3, 4]}, index=[*"YZab"]), npartitions=2)
    frame.index = UPPER(frame.index)
    assert frame.loc["A"].compute()["size"].tolist() == [3]


# pandas, Polars and pyarrow

SIZES = ["Small", "small", "medium", "large"]


def as_enum(frame):
    return pl.DataFrame({"size": pl.Series(frame["size"].tolist(), dtype=pl.Enum(SIZES)), "n": frame["n"].tolist()})


@pytest.mark.parametrize("make", [pd.DataFrame, pa.table, as_enum])
def test_a_cleansed_category_ranks_where_its_source_did(make):
    frame = pd.DataFrame({"size": pd.Categorical(SIZES[::-1], SIZES, ordered=True), "n": [1, 0, 1, 0]})
    result = tc.Recipe({"fields": "size", "operations": "upper", "if": "n == 1"})(make(frame))
    ranked = (result if isinstance(result, pd.DataFrame) else result.to_pandas())["size"].sort_values()
    assert ranked.tolist() == ["Small", "SMALL", "medium", "LARGE"]


def test_a_star_in_pandas_takes_the_text_among_objects_and_leaves_the_rest():
    others = [dt.date(2024, 7, 1), None, {"a": 1}]
    frame = pd.DataFrame({"ref": ["a-1", 407, None], "other": others}, dtype=object)
    result = tc.cleanse(frame, "*", tc.Pipeline(["upper"], null="empty"))
    assert result.to_dict("list") == {"ref": ["A-1", 407, ""], "other": others}


def test_pandas_may_forbid_repeated_labels():
    frame = pd.DataFrame({"name": ["a"]}).set_flags(allows_duplicate_labels=False)
    assert tc.cleanse(frame, "name", UPPER, new_columns=True)["name_Cleansed"].tolist() == ["A"]


def test_numbers_in_the_other_byte_order():
    assert UPPER(pd.Series(np.array([407], np.dtype("i4").newbyteorder()))).tolist() == ["407"]


def test_polars_lists_without_an_item_type():
    recipe = tc.Recipe({"fields": "tags", "operations": "upper", "if": "size(tags) == 0"})
    assert recipe(pl.DataFrame({"tags": [[]]})).rows() == [([],)]


def test_a_signal_handler_may_look_at_every_list(python):
    code = """
import gc, signal, textcleanse as tc
def look(*_):
    for found in gc.get_objects():
        if type(found) is list and len(found) == 500_000:
            found.count(None)
values = list(map(str, range(500_000)))
signal.signal(signal.SIGALRM, look)
signal.setitimer(signal.ITIMER_REAL, 0.002)
print(gc.is_tracked(tc.Pipeline(["upper"])(values)))
"""
    assert python(code) == "True"


# What a table is

COLUMNS = {"ref": [f"see AB{number}" for number in range(1000, 1040)]}
ARROW = pa.table(COLUMNS)
KINDS = {name: lambda make=make: make(ARROW) for name, make in TABLES.items()} | {
    "records": ARROW.to_pylist,
    "iterator": lambda: iter(ARROW.to_pylist()),
    "lists": lambda: COLUMNS,
    "lazy": lambda: pl.LazyFrame(COLUMNS),
    "duckdb": lambda: duckdb.from_arrow(ARROW),
    "dask": lambda: dd.from_pandas(pd.DataFrame(COLUMNS), npartitions=3),
    "reader": ARROW.to_reader,
}
DETECTING = tc.Recipe({"fields": "ref", "actions": {"extract_id": True}})
READERS = {
    "detect_ids": (lambda table: tc.detect_ids(table)["ref"].format, "\\AB0000"),
    "Dictionary": (lambda table: len(tc.Dictionary(table)), 40),
    "profile": (lambda table: tc.profile(table).rows, 40),
    "resolve": (lambda table: DETECTING.resolve(table)({"ref": "re AB7777"}), {"ref": "AB7777"}),
}


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
@pytest.mark.parametrize(("read", "expected"), READERS.values(), ids=READERS)
def test_every_function_reads_every_table(read, expected, make):
    assert read(make()) == expected


@pytest.mark.parametrize("data", [7, {"a": "b"}, {"a": [1], "b": []}], ids=repr)
@pytest.mark.parametrize("read", [read for read, _ in READERS.values()], ids=READERS)
def test_every_function_refuses_what_is_no_table(read, data):
    with pytest.raises(tc.ConfigError, match=r"takes (a table|columns of one length)"):
        read(data)


@pytest.mark.parametrize("data", [["a"], pl.Series(["a"])], ids=["list", "column"])
@pytest.mark.parametrize("name", sorted(READERS.keys() - {"profile"}))
def test_only_a_profile_takes_a_column(name, data):
    assert tc.profile(data).rows == 1
    with pytest.raises(tc.ConfigError, match="takes a table"):
        READERS[name][0](data)


NEW_LIBRARY = """
from textcleanse.libraries.base import Buildable
from textcleanse.libraries.builtin import Lists, ListTable
from toyframes import Frame

class Frames(Lists, Buildable):
    def build(self, table, parts):
        columns = [table.columns[part.source] if part.values is None else part.values for part in parts]
        return Frame([part.name for part in parts], columns)

    def new_column(self, column, table):
        return column.values

ADAPTERS = {Frame: Frames()}
"""


def test_a_new_library_takes_one_file_and_one_line(tmp_path, monkeypatch):
    (tmp_path / "toyframes.py").write_text(
        "from textcleanse.libraries.builtin import ListTable\nclass Frame(ListTable): pass"
    )
    (tmp_path / "toy.py").write_text(NEW_LIBRARY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(tc.libraries, "__path__", [*tc.libraries.__path__, str(tmp_path)])
    monkeypatch.setitem(registry._FILES, "toyframes", "toy")
    from toyframes import Frame

    result = tc.Recipe({"fields": "name", "operations": "upper", "if": "n > 1"})(
        Frame(["name", "n"], [[*"ab"], [1, 2]])
    )
    assert (type(result), result.columns) == (Frame, [["a", "B"], [1, 2]])
