"""One set of recipes and joins on every engine, against the result in memory. Spark and Dask run for real."""

import pickle
from collections import Counter
from typing import NamedTuple

import duckdb
import polars as pl
import pyarrow as pa
import pytest
import textcleanse as tc
from frames import TABLES, records, without_nulls
from textcleanse.libraries.tasks import Task

KEY = tc.Pipeline(["fold_latin", "trim", "lower"])
TABLE = pa.table(
    {
        "id": [2**60 + 1, None, 3, 4],
        "my name": [" Été", None, "a long name", "B"],
        "ref": ["see QZ12345", "QZ00001", None, "QZ77777."],
    }
)


class Engine(NamedTuple):
    make: object
    collect: object
    session: object = None

    @property
    def options(self):
        return {"connection": self.session} if isinstance(self.session, duckdb.DuckDBPyConnection) else {}


@pytest.fixture(scope="module")
def spark(spark_session):
    # More partitions than rows, so that some are empty.
    return Engine(
        lambda table: spark_session.createDataFrame(table).repartition(5),
        lambda frame: frame.toArrow().to_pylist(),
        spark_session,
    )


@pytest.fixture(scope="module")
def dask():
    import dask.dataframe as dd
    from dask.distributed import Client, LocalCluster

    def make(table):
        frame = TABLES["pandas"](table)
        return dd.concat([dd.from_pandas(part, npartitions=1) for part in (frame[:0], frame[:1], frame[1:])])

    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
    ):
        yield Engine(make, lambda frame: records(frame.compute()))


@pytest.fixture
def duck():
    with duckdb.connect() as connection:
        yield Engine(connection.from_arrow, lambda relation: relation.to_arrow_table().to_pylist(), connection)


SIMPLE = {
    "lazy_polars": Engine(pl.LazyFrame, lambda frame: frame.collect().to_dicts()),
    "reader": Engine(lambda table: table.to_reader(max_chunksize=1), lambda reader: reader.read_all().to_pylist()),
    **{name: Engine(make, records) for name, make in TABLES.items()},
}
LAZY = ["lazy_polars", "duck", "dask", "spark"]


@pytest.fixture
def engine(request):
    return SIMPLE.get(request.param) or request.getfixturevalue(request.param)


def on(*names):
    return pytest.mark.parametrize("engine", names, indirect=True)


def in_any_order(rows):
    return Counter(repr(list(row.items())) for row in rows)


RECIPES = {
    "in place": {"fields": ["my name"], "operations": list(KEY.operations)},
    "new columns": {"fields": ["id", "my name"], "actions": {"trim": True}, "new_columns": True, "null": "empty"},
    "detection": {"fields": "*", "actions": {"extract_id": True, "case": "lower"}},
    "handlers": {
        "fields": ["my name"],
        "operations": ["upper"],
        "max_length": 5,
        "if": "id > 2",
        "on_failure": [{"set": {"field": "bad", "value": True}}, {"remove": {"field": "id"}}],
    },
    "removal": {
        "clean": {
            "field": "ref",
            "target_field": "digits",
            "mode": "numeric",
            "on_success": [{"remove": {"field": "ref"}}],
        }
    },
}


@on(*LAZY, "reader")
@pytest.mark.parametrize("config", RECIPES.values(), ids=RECIPES)
def test_a_recipe_gives_the_result_in_memory(engine, config):
    recipe, given = tc.Recipe(config), engine.make(TABLE)
    result = recipe(given, **engine.options)
    assert type(result) is type(given)
    assert in_any_order(engine.collect(result)) == in_any_order(recipe(TABLE).to_pylist())


@on("lazy_polars", "duck", "spark", "reader")
def test_nested_columns(engine):
    table = pa.table({"user": [{"tags": ["a"], "n": 1}, None]})
    result = tc.cleanse(engine.make(table), ["user.tags"], ["upper"], **engine.options)
    assert sorted(without_nulls(engine.collect(result)), key=len) == [{}, {"user": {"tags": ["A"], "n": 1}}]


@on(*LAZY, "reader")
def test_nothing_runs_until_asked_and_an_error_names_field_and_rule(engine):
    recipe = tc.Recipe({"fields": ["my name"], "operations": ["trim"], "max_length": 5, "tag": "names"})
    result = recipe(engine.make(TABLE), **engine.options)
    with pytest.raises(Exception, match=r"field 'my name', (row 2, )?rule 1 \('names'\): the result is longer"):
        engine.collect(result)
    with pytest.raises(tc.Error, match="unknown column 'gone'"):
        tc.cleanse(engine.make(TABLE), ["gone"], KEY, **engine.options)


def test_polars_expressions():
    frame = pl.LazyFrame(
        {"s": [" É", None], "n": [1, 2], "l": [["A"], None], "e": pl.Series(["A", "a"], dtype=pl.Enum(["A", "a"]))}
    )
    result = frame.select(KEY(pl.all()))
    assert result.collect_schema() == {"s": pl.String, "n": pl.String, "l": pl.List(pl.String), "e": pl.Enum(["a"])}
    assert result.collect().row(0) == ("e", "1", ["a"], "a")
    strict = tc.Pipeline([{"kind": "extract_id", "format": "A0", "missing": "error"}])
    assert pl.LazyFrame({"s": ["x a1"]}).select(strict(pl.col("s"))).collect().item() == "a1"
    with pytest.raises(tc.CleanseError, match="field 's': the value holds no ID"):
        frame.select(strict(pl.col("s"))).collect()
    assert tc.cleanse(frame, "s", KEY).filter(pl.col("s") == "e").select("n").collect().item() == 1


def test_dask_series(dask):
    assert KEY(dask.make(TABLE)["my name"]).compute().dropna().tolist() == ["ete", "a long name", "b"]


def test_spark_columns_and_sql(spark):
    frame = spark.make(TABLE).where("id = 4")
    assert tuple(frame.select(KEY(frame["my name"]), KEY(frame.id)).first()) == ("b", "4")
    tc.register(KEY, "tidy", spark.session)
    assert tuple(spark.session.sql("select tidy(' É'), tidy(cast(null as string))").first()) == ("e", None)


def test_duckdb_sql_and_connections(duck):
    tc.register(tc.Pipeline(["null_if", "upper"], null="empty"), "tidy", duck.session)
    assert duck.session.sql("select tidy('é'), tidy(null), tidy('')").fetchall() == [("É", "", None)]
    assert tc.cleanse(duckdb.sql("""select 'a' as "x""y" """), ['x"y'], ["upper"]).fetchall() == [("A",)]
    with pytest.raises(tc.ConfigError, match="connection="):
        tc.cleanse(duck.make(TABLE), ["ref"], KEY)


def test_a_worker_builds_a_task_once():
    sent = pickle.dumps(Task(KEY))
    assert pickle.loads(sent) is pickle.loads(sent)


LEFT = pa.table({"k": ["North-West", None, "--", "alone", "Flat 1, 12"], "n": [2**60 + 1, 2, 3, 4, 5]})
RIGHT = pa.table({"k": ["north west", "NORTHWEST", None, "", "flat 112"], "n": [2**60 + 3, 7, 8, 9, 10]})
MATCHED = [("North-West", 2**60 + 1, "north west", 2**60 + 3), ("North-West", 2**60 + 1, "NORTHWEST", 7)]
LEFT_ONLY = [(None, 2), ("--", 3), ("alone", 4), ("Flat 1, 12", 5)]
JOINED = {
    "inner": MATCHED,
    "left": MATCHED + [(*row, None, None) for row in LEFT_ONLY],
    "full": MATCHED
    + [(*row, None, None) for row in LEFT_ONLY]
    + [(None, None, *row) for row in [(None, 8), ("", 9), ("flat 112", 10)]],
    "anti": LEFT_ONLY,
}


@on(*LAZY, *TABLES)
@pytest.mark.parametrize("how", JOINED)
def test_joins_keep_both_sides_values(engine, how, request):
    joined = tc.join(engine.make(LEFT), engine.make(RIGHT), on="k", how=how, multiple="all", **engine.options)
    rows = engine.collect(joined)
    expected = [dict(zip(["k", "n", "k_right", "n_right"], row, strict=False)) for row in JOINED[how]]
    assert in_any_order(rows) == in_any_order(expected)
    assert rows == expected or request.node.callspec.params["engine"] in LAZY


CLAIMS = pa.table({"k": ["Oak Lane", "oak lane", "OAK-LANE", "Elm", None], "claim": [1, 2, 3, 4, 5]})
POLICIES = pa.table(
    {"k": ["OAK-LANE", "Elm", "Oak Lane", "Oak Lane", None, "Elm", ""], "policy": [1, 2, 3, 4, 5, 6, 7]}
)


def pairs_joined(engine, policies=POLICIES, **options):
    if engine.session is not None and not engine.options:
        # Spark's fixture shuffles the rows, and which is the first must be known here.
        engine = engine._replace(make=engine.session.createDataFrame)
    joined = tc.join(engine.make(CLAIMS), engine.make(policies), on="k", **options, **engine.options)
    return Counter((row["claim"], row.get("policy")) for row in engine.collect(joined))


@on(*LAZY, *TABLES)
def test_a_left_row_that_meets_two_spellings_is_an_error(engine):
    with pytest.raises(tc.CleanseError, match=r"different right values: 'OAK-LANE', 'Oak Lane';.*multiple="):
        pairs_joined(engine, how="left")


@on(*LAZY, *TABLES)
def test_right_rows_that_are_equal_as_typed_all_match(engine):
    assert pairs_joined(engine, POLICIES.take([1, 4, 5, 6])) == Counter([(4, 2), (4, 6)])


@on(*LAZY, *TABLES)
def test_multiple_error_refuses_rows_that_are_equal_as_typed(engine):
    with pytest.raises(tc.CleanseError, match="'Elm' matches 2 right rows"):
        pairs_joined(engine, POLICIES.take([1, 4, 5, 6]), multiple="error")


@on(*LAZY, *TABLES)
def test_multiple_one_prefers_the_same_spelling_and_loses_no_right_row(engine):
    unmatched = [(5, None), (None, 4), (None, 5), (None, 6), (None, 7)]
    assert pairs_joined(engine, how="full", multiple="one") == Counter([(1, 3), (2, 1), (3, 1), (4, 2), *unmatched])


@on(*LAZY, *TABLES)
def test_an_anti_join_needs_no_choice(engine):
    assert pairs_joined(engine, how="anti") == Counter([(5, None)])


@on(*LAZY, *TABLES)
def test_numbers_meet_their_text_and_keep_their_sign(engine):
    left = engine.make(pa.table({"n": [407, -5, 6], "city": ["Köln", "x", "x"]}))
    right = engine.make(pa.table({"code": [" 407", "5", "6"], "town": ["KOLN", "x", "y"]}))
    keys = {"left_on": ["n", "city"], "right_on": ["code", "town"], **engine.options}
    assert engine.collect(tc.join(left, right, **keys)) == [{"n": 407, "city": "Köln", "code": " 407", "town": "KOLN"}]
    assert tc.join_report(left, right, **keys).cleansed_examples == [(("407", "Köln"), (" 407", "KOLN"))]


SHOPS = pa.table({"shop": ["Alder Street Bakery", "Birchwood Motors"], "town": ["York", "Hull"], "code": ["S1", "S2"]})
SALES = pa.table({"shop": ["Alder Stret Bakery", "BIRCHWOOD MOTORS", "Zenith", None], "town": ["york", "Hull"] * 2})


@on(*LAZY)
@pytest.mark.parametrize("how", ["left", "anti"])
def test_a_similar_join_gives_the_result_in_memory(engine, how):
    options = {"on": ["shop", "town"], "how": how, "similar": True}
    result = tc.join(engine.make(SALES), engine.make(SHOPS), **options, **engine.options)
    assert in_any_order(engine.collect(result)) == in_any_order(tc.join(SALES, SHOPS, **options).to_pylist())


@on(*LAZY)
def test_lookup_runs_on_workers(engine):
    lookup = tc.ops.Lookup(tc.Dictionary(SHOPS, valid="code", entries=["shop"]), similar=True)
    result = tc.Recipe({"fields": ["shop"], "operations": [lookup]})(engine.make(SALES), **engine.options)
    assert {row["shop"] for row in engine.collect(result)} == {"S1", "S2", "Zenith", None}
