"""Parquet, workbooks, compression, and one format into another."""

import datetime as dt
import decimal
import itertools
import json
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import textcleanse as tc

UPPER = {"fields": ["name"], "operations": ["upper"]}
FORMATS = ["csv", "tsv", "jsonl", "json", "parquet", "xlsx", "csv.gz", "jsonl.zst"]
ROWS = [{"id": "007", "name": '=é,"x"\ty', "note": "NA"}, {"id": "1.10", "name": "a\r\nb\x01_x0041_", "note": " 東 "}]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def json_lines(name):
    with open(name, encoding="utf-8") as file:
        return list(map(json.loads, file))


@pytest.mark.parametrize(("first", "second"), list(itertools.product(FORMATS, FORMATS)))
def test_any_format_into_any_other(tmp_path, first, second):
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    tc.cleanse_file("rows.jsonl", f"a.{first}", [], formulas="keep")
    counts = tc.cleanse_file(f"a.{first}", f"b.{second}", UPPER | {"new_columns": True}, formulas="keep")
    tc.cleanse_file(f"b.{second}", "back.jsonl", [])
    assert (counts.rows, counts.changed) == (2, {"name": 2})
    assert [list(row.items()) for row in json_lines("back.jsonl")] == [
        list(row.items()) for row in tc.cleanse(ROWS, "name", ["upper"], True)
    ]
    words = tc.Dictionary.load(f"a.{first}", "note")
    assert tc.Pipeline([{"kind": "replace_values", "dictionary": words}])("007 1.10") == "NA 東"


def test_json_into_columns_loses_no_late_key_and_no_digit(tmp_path):
    early = '{"name": "a", "n": 1, "x": 1.50}\n' * 40_000
    (tmp_path / "in.jsonl").write_text(
        early + '{"name": "b", "n": 2, "x": 0.12345678901234567890123, "late": {"k": [1.0]}}\n'
    )
    tc.cleanse_file("in.jsonl", "out.csv", UPPER)
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert [lines[0], lines[1], lines[-1]] == [
        "name,n,x,late",
        "A,1,1.50,",
        'B,2,0.12345678901234567890123,"{""k"":[1.0]}"',
    ]
    tc.cleanse_file("in.jsonl", "out.parquet", UPPER)
    assert pq.read_table("out.parquet").to_pylist()[-1] == {
        "name": "B",
        "n": 2,
        "x": "0.12345678901234567890123",
        "late": '{"k":[1.0]}',
    }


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


def workbook(*extra):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active["A1"] = "read me"
    sheet = book.create_sheet("Data")
    for row in (
        ["Clients"],
        [],
        ["id", "Name", "since"],
        [7, " =1+1", dt.date(2024, 1, 2)],
        [],
        [8, 407, None],
        *extra,
    ):
        sheet.append(row)
    sheet["B4"].font = openpyxl.styles.Font(bold=True)
    book.save("in.xlsx")


def values(name):
    return [
        list(row) for row in openpyxl.load_workbook(name)["Data"].iter_rows(min_row=3, values_only=True) if any(row)
    ]


def test_a_workbook_keeps_all_but_the_chosen_cells():
    workbook([9, '=CONCAT("a ")', "=A4+1"])
    counts = tc.cleanse_file("in.xlsx", "out.xlsx", {"fields": "name", "operations": "trim"})
    cell = openpyxl.load_workbook("out.xlsx")["Data"]["B4"]
    assert (cell.value, cell.data_type, cell.font.bold, counts.changed) == ("=1+1", "s", True, {"Name": 1})
    assert values("out.xlsx")[2:] == [[8, 407, None], [9, '=CONCAT("a ")', "=A4+1"]]
    before, after = zipfile.ZipFile("in.xlsx"), zipfile.ZipFile("out.xlsx")
    assert {name for name in before.namelist() if before.read(name) != after.read(name)} <= {
        "xl/worksheets/sheet2.xml",
        "xl/workbook.xml",
    }


@pytest.mark.parametrize(
    ("extra", "header"),
    [([], ["id", "Name", "Name_Cleansed", "since"]), ([["=C4"]], ["id", "Name", "since", "Name_Cleansed"])],
)
def test_a_new_column_moves_no_cell_that_a_formula_might_name(extra, header):
    workbook(*extra)
    tc.cleanse_file("in.xlsx", "in.xlsx", {"fields": "name", "operations": "trim", "new_columns": True})
    assert values("in.xlsx")[0] == header
    assert dict(zip(*values("in.xlsx")[:2], strict=True)) == {
        "id": 7,
        "Name": " =1+1",
        "Name_Cleansed": "=1+1",
        "since": dt.datetime(2024, 1, 2),
    }


def test_an_unclear_sheet_is_asked_for():
    workbook()
    with pytest.raises(tc.CleanseError, match="could be 'Notes' or 'Data'; say which with --sheet"):
        tc.cleanse_file("in.xlsx", "out.csv", [])
    tc.cleanse_file("in.xlsx", "out.jsonl", [], sheet="data")
    assert json_lines("out.jsonl") == [
        {"id": 7, "Name": " =1+1", "since": "2024-01-02"},
        {"id": 8, "Name": 407, "since": None},
    ]


@pytest.mark.parametrize(
    ("name", "message"),
    [("in.parquet", "not a Parquet file"), ("in.xlsx", "not a workbook"), ("in.dat", "--format")],
)
def test_a_file_that_is_not_what_its_name_says(tmp_path, name, message):
    (tmp_path / name).write_text("name\nx\n")
    with pytest.raises(tc.Error, match=message):
        tc.cleanse_file(name, "out.csv", UPPER)
