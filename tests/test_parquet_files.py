"""Parquet: what a run does not change stays as it was, and the program that wrote the input reads the output."""

import datetime as dt
import decimal
import json
import os
import random
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import randomness
import textcleanse as tc

pytestmark = pytest.mark.usefixtures("in_a_folder")

UPPER = {"fields": ["name"], "operations": ["upper"]}
# It adds a column, and fails the row whose name is "too long".
KEYED = UPPER | {"new_columns": True, "max_length": 5}
FAR = dt.datetime(9999, 12, 31)


def json_lines(name):
    return list(map(json.loads, Path(name).read_bytes().splitlines()))


def cleanse(recipe, rejects=None):
    return tc.cleanse_file("in.parquet", "out.parquet", recipe, rejects=rejects)


def stored_types(path):
    """Each leaf as the file's own schema has it."""
    columns = "name, type, type_length, repetition_type, converted_type, scale, precision, field_id, logical_type"
    return duckdb.sql(f"select {columns} from parquet_schema('{path}') where type is not null").fetchall()


@pytest.mark.parametrize("codec", ["snappy", "zstd", "gzip", "lz4", "none"])
@pytest.mark.parametrize("rejects", [None, "bad.jsonl"])
def test_parquet_keeps_types_metadata_and_codec(codec, rejects):
    table = pa.table(
        {
            "name": pa.array(["a", None, "long", "b"] * 5, pa.large_string()),
            "when": pa.array(range(20), pa.timestamp("ns", "Europe/Oslo")),
            "price": [decimal.Decimal("1.10")] * 20,
            "kind": pa.array(["x"] * 20).dictionary_encode(),
            "user": [{"tags": ["p"], "id": 2**62}] * 20,
        },
        metadata={"owner": "data team"},
    )
    pq.write_table(table, "in.parquet", compression=codec, row_group_size=3)
    recipe = tc.Recipe(
        [{"fields": ["kind", "user.tags"], "operations": ["upper"]}, UPPER | {"max_length": 3 if rejects else 9}]
    )
    assert tc.cleanse_file("in.parquet", "in.parquet", recipe, rejects=rejects).rejected == (5 if rejects else 0)
    result = pq.ParquetFile("in.parquet")
    kept = table.filter([name != "long" or not rejects for name in table["name"].to_pylist()])
    assert result.read().to_pylist() == recipe(kept).to_pylist() and len(pl.read_parquet("in.parquet")) == len(kept)
    assert result.schema_arrow.types == table.schema.types and result.schema_arrow.metadata == {b"owner": b"data team"}
    assert {result.metadata.row_group(0).column(at).compression for at in range(6)} == {
        codec.upper().replace("NONE", "UNCOMPRESSED")
    }
    assert not rejects or [entry["line"] for entry in json_lines(rejects)] == [3, 7, 11, 15, 19]


@pytest.mark.parametrize("size", [0, 3])
def test_parquet_from_pandas_reads_back_in_pandas(size):
    pd.DataFrame({"name": pd.array([-1, 2, None], "Int64")}, index=pd.Index(list("xyz"), name="k")).head(
        size
    ).to_parquet("in.parquet")
    tc.cleanse_file("in.parquet", "out.parquet", {"fields": "name", "operations": "keep_digits"})
    assert pd.read_parquet("out.parquet")["name"].dropna().to_dict() == ({"x": "1", "y": "2"} if size else {})


def test_spark_reads_back_its_file(spark_session, tmp_path):
    columns = """name, timestamp'9999-12-31 00:00:00' as until, interval '1-2' year to month as term,
        cast(1.5 as decimal(5, 2)) as price, named_struct('city', name, 'at', timestamp'0001-01-01 00:00:00') as site"""
    frame = spark_session.sql(f"select {columns} from values ('lamp'), ('too long'), ('desk') as rows(name)")
    frame.coalesce(1).write.option("compression", "lz4").parquet(str(tmp_path / "spark"))
    next((tmp_path / "spark").glob("*.parquet")).rename("in.parquet")
    cleanse([KEYED, {"fields": ["site.city"], "operations": ["title"]}], "bad.jsonl")
    before, after = (spark_session.read.parquet(str(tmp_path / name)) for name in ("in.parquet", "out.parquet"))
    assert after.drop("name_Cleansed").schema == before.schema
    shown = after.selectExpr(
        "name_Cleansed", "site.city", *(f"string({one})" for one in ("until", "term", "price", "site.at"))
    )
    rest = ("9999-12-31 00:00:00", "INTERVAL '1-2' YEAR TO MONTH", "1.50", "0001-01-01 00:00:00")
    assert shown.collect() == [("LAMP", "Lamp", *rest), ("DESK", "Desk", *rest)]


def test_polars_reads_back_its_file():
    sizes = pl.Enum(["s", "m", "l"])
    frame = pl.DataFrame(
        {"name": ["lamp", "too long", "desk"], "size": ["l", "s", "m"], "fit": ["l", "s", "m"], "took": [1, 2, 3]},
        schema_overrides={"size": sizes, "fit": sizes, "took": pl.Duration("ms")},
    )
    frame.write_parquet("in.parquet")
    cleanse([KEYED, {"fields": ["fit"], "operations": ["upper"]}], "bad.jsonl")
    result = pl.read_parquet("out.parquet")
    assert result.select("name", "size", "took").equals(frame.drop("fit")[[0, 2]]) and result["size"].dtype == sizes
    assert result.select("name_Cleansed", "fit").rows() == [("LAMP", "L"), ("DESK", "M")]


def test_an_enum_beside_a_changed_field_stays_an_enum():
    kind = pl.Struct({"name": pl.String, "size": pl.Enum(["small", "large"])})
    pl.DataFrame({"item": [{"name": "lamp", "size": "large"}]}, schema={"item": kind}).write_parquet("in.parquet")
    cleanse(UPPER | {"fields": ["item.name"]})
    out = pl.read_parquet("out.parquet")
    assert (out.schema["item"], out.rows()) == (kind, [({"name": "LAMP", "size": "large"},)])


def test_untouched_categories_keep_their_order_where_a_row_is_rejected():
    size = pd.Categorical(["small", "large", "small"], ["medium", "large", "small"])
    pd.DataFrame({"name": ["a", "too long", "b"], "size": size}).to_parquet("in.parquet")
    cleanse(KEYED, "bad.jsonl")
    assert list(pd.read_parquet("out.parquet")["size"].cat.categories) == ["medium", "large", "small"]


def test_a_list_of_nulls_survives_a_rejected_row():
    items = [{"name": name, "tags": [None]} for name in ("a", "too long")]
    pq.write_table(pa.table({"item": items}), "in.parquet")
    cleanse(UPPER | {"fields": ["item.name"], "max_length": 5}, "bad.jsonl")
    assert pq.read_table("out.parquet")["item"].to_pylist() == [{"name": "A", "tags": [None]}]


def test_duckdb_reads_back_its_file():
    columns = """interval 3 month as term, '01:00:00+00'::timetz as opens, 1.25::decimal(4, 2) as price,
        '00000000-0000-0000-0000-000000000007'::uuid as id, '[1]'::json as doc, map {'k': 1} as tags,
        '\\xFF'::blob as raw"""
    duckdb.sql(f"copy (select unnest(['lamp', 'too long', 'desk']) as name, {columns}) to 'in.parquet'")
    cleanse(KEYED, "bad.jsonl")
    expected = duckdb.sql("select name, upper(name), * exclude (name) from 'in.parquet' where name != 'too long'")
    result = duckdb.sql("from 'out.parquet'")
    assert result.types == expected.types
    assert result.project("columns(*)::text").fetchall() == expected.project("columns(*)::text").fetchall()
    assert json_lines("bad.jsonl")[0]["row"]["raw"] == "0xff"


def test_pandas_reads_back_its_file():
    levels = pd.Categorical(["high", "low", "mid"], ["low", "mid", "high", "unused"], ordered=True)
    frame = pd.DataFrame({"name": ["lamp", "too long", "desk"], "level": levels, "count": pd.array([1, 2, None])})
    frame.index = pd.Index([10, 20, 30], name="id")
    frame.to_parquet("in.parquet")
    cleanse(KEYED, "bad.jsonl")
    expected = frame.loc[[10, 30]]
    expected.insert(1, "name_Cleansed", expected["name"].str.upper())
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), expected)


def test_pandas_reads_an_index_that_became_text():
    pd.DataFrame({"count": [1]}, index=pd.Index([7], name="zip")).to_parquet("in.parquet", index=True)
    cleanse({"fields": ["zip"], "operations": [{"kind": "pad_start", "count": 3}]})
    assert pd.read_parquet("out.parquet").index.tolist() == ["007"]


def test_pandas_reads_a_named_column_beside_numbered_ones():
    pd.DataFrame({0: ["lamp"], 1: [2]}).to_parquet("in.parquet")
    cleanse(KEYED | {"fields": ["0"]})
    assert pd.read_parquet("out.parquet")["0_Cleansed"].tolist() == ["LAMP"]


def save_with_int96(columns):
    pq.write_table(pa.table(columns), "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False)


@pytest.mark.parametrize(
    "rule",
    [
        {"fields": ["site.city"], "operations": ["upper"]},
        {"clean": {"field": "name", "on_success": [{"set": {"field": "site.open", "value": True}}]}},
        {"clean": {"field": "name", "if": "name == 'lamp'", "on_success": [{"remove": {"field": "site"}}]}},
        {"clean": {"field": "name", "if": "name == 'lamp'", "on_success": [{"remove": {"field": "visits.at"}}]}},
    ],
    ids=["cleansed", "set", "parent removed", "removed in a list"],
)
def test_int96_survives_inside_a_changed_column(rule):
    sites = [{"city": "york", "at": FAR}, {"city": "bath", "at": dt.datetime(1, 1, 1)}, None, {"city": None, "at": FAR}]
    columns = {"name": ["lamp", "too long", "desk", "bed"], "site": sites, "visits": [[site] * 2 for site in sites]}
    save_with_int96(columns)
    recipe = tc.Recipe([rule, UPPER | {"max_length": 5}])
    cleanse(recipe, "bad.jsonl")
    result = pq.read_table("out.parquet", coerce_int96_timestamp_unit="us")
    assert result.to_pylist() == recipe(pa.table(columns).take([0, 2, 3])).to_pylist()
    assert [kind for name, kind, *_ in stored_types("out.parquet") if name == "at"] == ["INT96"] * 2


def test_int96_keeps_far_dates_and_nanoseconds_in_another_format():
    save_with_int96({"far": [FAR], "fine": pa.array([1_000_000_001], pa.timestamp("ns"))})
    tc.cleanse_file("in.parquet", "out.jsonl", [])
    assert json_lines("out.jsonl") == [{"far": "9999-12-31T00:00:00", "fine": "1970-01-01T00:00:01.000000001"}]


def with_id(name, kind, number):
    return pa.field(name, kind, nullable=False, metadata={"PARQUET:field_id": str(number)})


def save_required():
    site = pa.struct([with_id("city", pa.string(), 4), with_id("price", pa.decimal128(5, 2), 5)])
    schema = pa.schema([with_id("name", pa.string(), 1), with_id("zip", pa.int32(), 2), pa.field("site", site)])
    sites = [{"city": "york", "price": decimal.Decimal("1.50")}, None]
    table = pa.table([["lamp", "n/a"], [501, 7], sites], schema=schema)
    pq.write_table(table, "in.parquet", store_schema=False, store_decimal_as_integer=True)


def test_required_columns_and_ids_stay():
    save_required()
    cleanse({"fields": ["name", "site.city"], "operations": ["upper"]})
    assert stored_types("out.parquet") == stored_types("in.parquet")
    assert pq.read_table("out.parquet")["site"].to_pylist() == [
        {"city": "YORK", "price": decimal.Decimal("1.50")},
        None,
    ]


def test_only_a_column_that_a_rule_can_make_null_becomes_optional():
    save_required()
    cleanse([{"fields": ["name"], "operations": [{"kind": "null_if", "values": ["n/a"]}]}, UPPER | {"fields": ["zip"]}])
    leaves = [(name, repetition, number) for name, _, _, repetition, _, _, _, number, _ in stored_types("out.parquet")]
    assert leaves[:2] == [("name", "OPTIONAL", 1), ("zip", "REQUIRED", 2)]
    assert pq.read_table("out.parquet")["name"].to_pylist() == ["lamp", None]


def test_only_the_order_of_untouched_columns_is_still_declared():
    order = [pq.SortingColumn(1), pq.SortingColumn(0)]
    pq.write_table(pa.table({"name": ["b", "a"], "id": [1, 2]}), "in.parquet", sorting_columns=order)
    cleanse([KEYED, UPPER])
    assert pq.read_metadata("out.parquet").row_group(0).sorting_columns == (pq.SortingColumn(2),)


@pytest.mark.parametrize("width", [1, 20, 200])
@pytest.mark.parametrize("has_orders", [True, False])
def test_the_footer_declares_the_column_orders_of_the_input(width, has_orders):
    table = pa.table({"name": ["a"]} | {f"c{number}": [1.5] for number in range(width)})
    pq.write_table(table, "in.parquet")
    if not has_orders:
        # Old writers declare none. Here the list gets a field number that no reader knows.
        data = bytearray(Path("in.parquet").read_bytes())
        list_header = 1 if width < 14 else 2 if width < 127 else 3
        data[-9 - 3 * (width + 1) - list_header - 1] += 0xA0
        Path("in.parquet").write_bytes(data)
    cleanse(UPPER)
    orders = [
        duckdb.sql(f"select column_orders from parquet_file_metadata('{name}.parquet')") for name in ("in", "out")
    ]
    [(before,)], [(after,)] = (one.fetchall() for one in orders)
    assert before == after and bool(after) == has_orders
    assert pq.read_table("out.parquet").drop_columns("name").equals(table.drop_columns("name"))


def test_a_rejected_rows_unmasked_category_is_not_in_the_output():
    table = pa.table({"name": ["too long", "lamp"], "card": pa.array(["4111-0042", "4111-0077"]).dictionary_encode()})
    pq.write_table(table, "in.parquet", compression="none")
    cleanse([UPPER | {"max_length": 5}, {"fields": ["card"], "operations": [{"kind": "keep_end", "count": 4}]}], "bad")
    assert b"4111" not in Path("out.parquet").read_bytes()


@pytest.mark.parametrize("output", ["out.parquet", "out.csv"])
@pytest.mark.parametrize("damaged", [b"lamp", b"hall"], ids=["chosen", "not chosen"])
def test_page_checksums_are_verified(output, damaged):
    options = {"compression": "none", "write_statistics": False, "write_page_checksum": True}
    pq.write_table(pa.table({"name": ["lamp"], "room": ["hall"]}), "in.parquet", **options)
    Path("in.parquet").write_bytes(Path("in.parquet").read_bytes().replace(damaged, b"????"))
    with pytest.raises(tc.CleanseError, match=r"damaged.*(CRC|checksum)"):
        tc.cleanse_file("in.parquet", output, UPPER)


def test_the_file_that_was_opened_is_read_to_its_end():
    for name, word in (("in.parquet", "old"), ("new.parquet", "new")):
        pq.write_table(pa.table({"name": [word] * 50, "room": [word] * 50}), name, row_group_size=5)

    def deliver(*_):
        if os.path.exists("new.parquet"):
            os.replace("new.parquet", "in.parquet")

    tc.cleanse_file("in.parquet", "out.parquet", UPPER, progress=deliver)
    assert pq.read_table("out.parquet").to_pylist() == [{"name": "OLD", "room": "old"}] * 50


def test_damage_anywhere_is_an_error_or_harmless(capfd):
    table = pa.table({"name": ["lamp", "too long", None], "tags": [["a"], [], None], "count": [1, 2, 3]})
    pq.write_table(table, "whole.parquet", compression="none", store_schema=False)
    whole, rng, refused = Path("whole.parquet").read_bytes(), random.Random(0), 0
    for _ in range(randomness.ROUNDS // 2):
        data = bytearray(whole)
        data[rng.randrange(len(data))] = rng.randrange(256)
        Path("in.parquet").write_bytes(data)
        try:
            cleanse(KEYED, "bad.jsonl")
        except tc.Error:
            refused += 1
    assert refused and "panicked" not in capfd.readouterr().err
