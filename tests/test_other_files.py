"""One format into another, and the same recipes on every format."""

import csv
import datetime as dt
import itertools
import json
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import textcleanse as tc

UPPER = {"fields": ["name"], "operations": ["upper"]}
FORMATS = ["csv", "tsv", "jsonl", "json", "parquet", "xlsx", "csv.gz", "jsonl.zst"]
ROWS = [{"id": "007", "name": '=é,"x"\ty', "note": "NA"}, {"id": "1.10", "name": "a\r\nb\x01_x0041_", "note": " 東 "}]


pytestmark = pytest.mark.usefixtures("in_a_folder")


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


@pytest.mark.parametrize(
    ("name", "message"),
    [("in.parquet", "not a Parquet file"), ("in.xlsx", "not a workbook"), ("in.dat", "--format")],
)
def test_a_file_that_is_not_what_its_name_says(tmp_path, name, message):
    (tmp_path / name).write_text("name\nx\n")
    with pytest.raises(tc.Error, match=message):
        tc.cleanse_file(name, "out.csv", UPPER)


STOCK = [
    {"ref": "see QZ12345", "name": " crème  lamp ", "room": "Hall", "pin": "p1"},
    {"ref": "QZ00001.", "name": "a name that is too long", "room": "n/a", "pin": "p2"},
    {"ref": "QZ77777", "name": 'the "old", mill\n', "room": "東 wing", "pin": "p3"},
    {"ref": "none", "name": "desk", "room": "Hall", "pin": "p4"},
]
SHORT = {"fields": ["name"], "operations": ["trim", "upper"], "max_length": 16}
RECIPES = {
    "in place": {"fields": ["name", "room"], "operations": ["fold_latin", "collapse_spaces", "trim", "title"]},
    "every field": {"fields": "*", "operations": ["trim", "upper"]},
    "new columns": {"fields": ["name", "ref"], "operations": ["remove_spaces"], "new_columns": True},
    "nulls": {"fields": ["room"], "operations": [{"kind": "null_if", "values": ["n/a"]}]},
    "a condition": {"fields": ["name"], "operations": ["upper"], "if": "room == 'Hall'"},
    "detected IDs": {"fields": ["ref"], "actions": {"extract_id": True}},
    "a target": {"clean": {"field": "ref", "target_field": "key", "mode": "numeric"}},
    "handlers": SHORT
    | {"on_failure": [{"set": {"field": "room", "value": "?"}}], "on_success": [{"remove": {"field": "pin"}}]},
    "a removed column": {"clean": {"field": "ref", "on_success": [{"remove": {"field": "pin"}}]}},
    "a failing row": [{"fields": ["room"], "operations": ["lower"], "new_columns": True}, SHORT],
}


def save_delimited(path, separator):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([STOCK[0], *map(dict.values, STOCK)])


def load_delimited(path, separator):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter=separator))


def save_workbook(path):
    book = openpyxl.Workbook()
    for row in [STOCK[0], *map(dict.values, STOCK)]:
        book.active.append(list(row))
    book.save(path)


def load_workbook(path):
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows if any(row)]


# Each format is written and read back by another library.
SAVE_AND_LOAD = {
    "csv": (lambda path: save_delimited(path, ","), lambda path: load_delimited(path, ",")),
    "tsv": (lambda path: save_delimited(path, "\t"), lambda path: load_delimited(path, "\t")),
    "jsonl": (lambda path: Path(path).write_text("\n".join(map(json.dumps, STOCK))), json_lines),
    "json": (lambda path: Path(path).write_text(json.dumps(STOCK)), lambda path: json.loads(Path(path).read_bytes())),
    "parquet": (
        lambda path: pq.write_table(pa.Table.from_pylist(STOCK), path),
        lambda path: pq.read_table(path).to_pylist(),
    ),
    "xlsx": (save_workbook, load_workbook),
}


def filled(rows):
    """Not every format tells a null from an absent field or an empty one."""
    return [[(name, value) for name, value in row.items() if value] for row in rows]


@pytest.mark.parametrize("rejects", [None, "bad.jsonl"])
@pytest.mark.parametrize("config", RECIPES.values(), ids=RECIPES)
@pytest.mark.parametrize(("source", "target"), list(itertools.product(SAVE_AND_LOAD, repeat=2)))
def test_every_format_gives_the_result_in_memory(source, target, config, rejects):
    recipe, expected, failures = tc.Recipe(config).resolve(STOCK), [], 0
    for row in STOCK:
        try:
            expected.append(recipe(row))
        except tc.CleanseError:
            failures += 1
    SAVE_AND_LOAD[source][0](f"in.{source}")
    if failures and not rejects:
        with pytest.raises(tc.CleanseError, match="max_length"):
            tc.cleanse_file(f"in.{source}", f"out.{target}", config)
        assert not Path(f"out.{target}").exists()
        return
    counts = tc.cleanse_file(f"in.{source}", f"out.{target}", config, rejects=rejects)
    assert list(map(dict, filled(SAVE_AND_LOAD[target][1](f"out.{target}")))) == list(map(dict, filled(expected)))
    assert (counts.rows, counts.rejected) == (len(STOCK), failures)
    assert not rejects or len(json_lines(rejects)) == failures


def test_names_are_made_distinct_where_the_format_needs_it(read):
    [row] = read("note,,note, ,note_2,note\na,b,c,d,e,f\n")
    assert row == {"note": "a", "column_2": "b", "note_3": "c", "column_4": "d", "note_2": "e", "note_4": "f"}


def test_floats_and_the_last_instant_survive_in_a_new_workbook():
    pq.write_table(pa.table({"weight": [0.1 + 0.2], "until": [dt.datetime.max], "day": [dt.date(1900, 2, 1)]}), "in.pq")
    tc.cleanse_file("in.pq", "out.xlsx", [])
    last = dt.datetime(9999, 12, 31, 23, 59, 59, 999_000)
    assert load_workbook("out.xlsx") == [{"weight": 0.1 + 0.2, "until": last, "day": dt.datetime(1900, 2, 1)}]


def test_more_columns_than_a_sheet_holds_are_refused(run):
    with pytest.raises(tc.CleanseError, match="at most 16,384 columns"):
        run(",".join(f"c{number}" for number in range(16_385)) + "\n", [], to="out.xlsx")


def test_a_value_too_long_for_a_cell_fails_its_row(run):
    run(f"name\nshort\n{'😀' * 16_384}\n", [], to="out.xlsx", rejects="bad.jsonl")
    assert load_workbook("out.xlsx") == [{"name": "short"}]
    assert "32,767" in json_lines("bad.jsonl")[0]["reason"]
