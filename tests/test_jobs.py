"""Several inputs and sheets, `check`, the log of changes, and summaries."""

import json
import os
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import textcleanse as tc

pytestmark = pytest.mark.usefixtures("in_a_folder")

TRIM = {"fields": ["name"], "operations": ["trim"]}
FLAGS = ["-f", "name", "--do", "trim"]


def write(files):
    for path, text in files.items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(text, "utf-8")


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def changes(name, text, recipe, **options):
    write({name: text})
    tc.cleanse_file(name, f"out_{name}", recipe, changes="log.jsonl", **options)
    return [{key: value for key, value in line.items() if key != "file"} for line in lines_of("log.jsonl")]


def test_a_folder_goes_to_a_folder():
    write({"in/a.csv": "name\n x\n", "in/b.jsonl": '{"name":"y "}\n', "in/notes.md": "", "in/.hidden.csv": ""})
    summary = tc.cleanse_files("in", "out", TRIM)
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {
        "a.csv": "name\nx\n",
        "b.jsonl": '{"name":"y"}\n',
    }
    assert (summary.ok, summary.rows, summary.changed) == (True, 2, {"name": 2})
    assert "notes.md" in str(summary)


def test_a_failed_file_leaves_no_output_and_no_line_in_the_log():
    good = {f"in/{number:02}.csv": f"name,n\n x{number},1\n" for number in range(30)}
    write(good | {"in/07.csv": "name,n\n" + " bad,1\n" * 300_000 + "a,b,c\n"})
    summary = tc.cleanse_files("in", "out", TRIM, changes="log.jsonl")
    assert [file.input for file in summary.failed] == [os.path.join("in", "07.csv")]
    assert len(os.listdir("out")) == 29
    assert [line["after"] for line in lines_of("log.jsonl")] == [f"x{number}" for number in range(30) if number != 7]


def test_after_an_interrupt_the_log_has_the_files_that_are_there():
    def interrupt(rows, part):
        if rows >= 5:
            raise KeyboardInterrupt

    write({f"in/{number:02}.csv": "name,n\n x," + "1" * 200_000 for number in range(40)})
    with pytest.raises(KeyboardInterrupt):
        tc.cleanse_files("in", "out", TRIM, changes="log.jsonl", progress=interrupt)
    assert sorted(os.listdir("out")) == [os.path.basename(line["file"]) for line in lines_of("log.jsonl")]
    assert len(os.listdir("out")) == 5


def test_rejects_name_their_file():
    write({"a.csv": "name,n\nx,1\ny,2,3\n", "b.csv": "name,n\nx,1\n"})
    tc.cleanse_files("*.csv", "out", TRIM, rejects="bad.jsonl")
    assert [(line["file"], line["line"]) for line in lines_of("bad.jsonl")] == [("a.csv", 3)]


def test_a_shared_log_is_as_private_as_the_most_private_input():
    write({"in/a.csv": "name\n x\n", "in/b.csv": "name\n y\n"})
    os.chmod("in/b.csv", 0o600)
    tc.cleanse_files("in", "out", TRIM, changes="log.jsonl")
    assert os.stat("log.jsonl").st_mode & 0o077 == 0


def test_another_format_changes_the_extension():
    write({"in/a.csv": "name\n x\n"})
    tc.cleanse_files("in", "out", TRIM, output_format="parquet")
    assert pq.read_table("out/a.parquet").to_pylist() == [{"name": "x"}]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["empty", "-o", "out/"], "holds no file"),
        (["*.tsv", "-o", "out/"], "no file matches"),
        (["a.csv", "b.csv", "-o", "one.csv"], "go to a folder"),
        (["a.csv", "b.csv"], "go to a folder"),
        (["a.csv", "a.csv", "-o", "out/"], "would both be written"),
        (["a.csv", "b.csv", "-o", "out/", "--changes", "b.csv"], "file of their own"),
        (["a.csv", "-o", "x.csv", "-o", "y.csv"], "given twice"),
        (["a.csv", "--sep", ",", "--sep", ";"], "given twice"),
    ],
)
def test_a_bad_call_writes_nothing(cli, arguments, message):
    write({"a.csv": "name\nx\n", "b.csv": "name\ny\n"})
    os.mkdir("empty")
    assert message in cli("run", *arguments, *FLAGS, status=2).stderr
    assert sorted(os.listdir()) == ["a.csv", "b.csv", "empty"]


@pytest.fixture
def months(in_a_folder):
    book = openpyxl.Workbook()
    book.active.append(["remark"])
    for title in ("Jan", "Feb", "Mar"):
        sheet = book.create_sheet(title)
        sheet.append(["name", "n"])
        sheet.append([f" {title}", 1])
    book.save("in.xlsx")


@pytest.mark.usefixtures("months")
def test_every_sheet_is_cleansed_and_logged():
    tc.cleanse_file("in.xlsx", "out.xlsx", TRIM, sheet="*", changes="log.jsonl")
    assert [sheet["A2"].value for sheet in openpyxl.load_workbook("out.xlsx")] == [None, "Jan", "Feb", "Mar"]
    assert [(line["sheet"], line["line"]) for line in lines_of("log.jsonl")] == [("Jan", 2), ("Feb", 2), ("Mar", 2)]


@pytest.mark.usefixtures("months")
def test_a_failure_names_its_sheet():
    rule = {"fields": ["name"], "operations": ["trim", "require:Jan|Mar"]}
    with pytest.raises(tc.CleanseError, match="sheet 'Feb', row 2"):
        tc.cleanse_file("in.xlsx", "out.xlsx", rule, sheet=["Jan", "Feb"])


@pytest.mark.usefixtures("months")
def test_several_sheets_do_not_fit_one_csv_file():
    with pytest.raises(tc.ConfigError, match="one --sheet"):
        tc.cleanse_file("in.xlsx", "out.csv", TRIM, sheet="*")


def test_the_log_has_the_first_value_the_last_and_the_last_rule_that_changed_it():
    recipe = [TRIM, {"fields": ["name"], "operations": ["upper"], "tag": "caps"}]
    assert changes("a.csv", 'name,n\n a,1\n\n"B\nB ",2\nC,3\n', recipe) == [
        {"line": 2, "field": "name", "rule": "rule 2 ('caps')", "before": " a", "after": "A"},
        {"line": 4, "field": "name", "rule": "rule 1", "before": "B\nB ", "after": "B\nB"},
    ]


def test_a_value_that_comes_back_is_no_change():
    recipe = [{"fields": ["name"], "operations": [case]} for case in ("upper", "lower")]
    assert changes("a.csv", "name,n\nx,1\n", recipe) == []


def test_a_rejected_row_is_no_change():
    recipe = [TRIM, {"fields": ["name"], "operations": ["require:x"]}]
    assert [line["line"] for line in changes("a.csv", "name,n\n y,1\n x,2\n", recipe, rejects="bad.jsonl")] == [3]


@pytest.mark.parametrize(("name", "text"), [("a.csv", "old,n\n x,1\n"), ("a.jsonl", '{"old":" x"}\n')])
def test_the_log_follows_a_renamed_field(name, text):
    recipe = [
        {"fields": ["old"], "operations": ["trim"]},
        {"rename": {"name": "old"}},
        TRIM | {"operations": ["upper"]},
    ]
    assert [(line["field"], line["before"], line["after"]) for line in changes(name, text, recipe)] == [
        ("name", " x", "X")
    ]


@pytest.mark.parametrize(
    "hiding",
    [
        [{"fields": ["user.mail"], "operations": ["redact"]}],
        [{"fields": "**", "operations": ["redact"]}],
        [{"remove": {"field": "user.mail"}}],
        [{"remove": {"field": "user"}}],
        [{"rename": {"person": "user"}}, {"fields": ["person.mail"], "operations": ["redact"]}],
    ],
)
@pytest.mark.parametrize("first", ["**", "user.mail"])
def test_the_log_holds_nothing_that_was_masked_or_removed(first, hiding):
    recipe = [{"fields": first, "operations": ["trim"]}, *hiding]
    logged = changes("a.jsonl", '{"user":{"mail":" eve@example.net"}}\n', recipe)
    assert logged and "example" not in str(logged)


def test_the_log_of_a_typed_file():
    pq.write_table(pa.table({"name": [" x", "y"], "n": [1, 2]}), "a.parquet")
    recipe = [TRIM, {"set": {"field": "n", "value": 2}}, {"fields": ["n"], "operations": ["trim"]}]
    tc.cleanse_file("a.parquet", "b.parquet", recipe, changes="log.jsonl")
    assert [(line["line"], line["before"], line["after"]) for line in lines_of("log.jsonl")] == [
        (1, " x", "x"),
        (1, 1, "2"),
    ]


def test_check_fails_on_inputs_and_passes_on_their_outputs(cli):
    write({"in/a.csv": "Full Name,n\n x,1\nn/a,2\n,3\n", "in/b.jsonl": '{"name":"y"}\n'})
    rules = [
        {"rename": {"name": ["Full Name"]}},
        TRIM | {"operations": ["trim", {"kind": "null_if", "values": ["", "n/a"]}]},
        {"fields": ["name"], "operations": ["upper"], "target_field": "key"},
        {"set": {"field": "source", "value": "ledger"}},
    ]
    write({"recipe.json": json.dumps(rules)})
    assert (
        "line 2, field 'name', rule 2: ' x' becomes 'x'"
        in cli("check", "in", "--recipe", "recipe.json", status=1).stdout.decode()
    )
    cli("run", "in", "-o", "out", "--recipe", "recipe.json")
    assert tc.check("out", rules).ok


def test_check_fails_on_a_name_alone():
    write({"a.csv": "Full Name,n\nx,1\n"})
    assert not tc.check("a.csv", [{"column_names": ["snake_case"]}]).ok


def test_check_fails_where_the_writer_would():
    write({"a.csv": "name,n\nx=1+1,1\n"})
    assert tc.check("a.csv", TRIM | {"operations": ["drop_start:1"]}).rejected == 1


@pytest.mark.parametrize(
    "failing", [{"operations": ["require:[0-9]+"]}, {"operations": ["trim"], "if": "int(name) > 1"}]
)
@pytest.mark.parametrize("flags", [["check"], ["check", "--json"], ["run"], ["preview", "--json"]])
def test_no_message_shows_what_the_recipe_would_mask(cli, failing, flags):
    rules = [TRIM | failing, TRIM | {"operations": ["redact"]}]
    write({"a.csv": "name,n\neve@example.net,1\n", "recipe.json": json.dumps(rules)})
    done = cli(*flags, "a.csv", "--recipe", "recipe.json", status=int("preview" not in flags))
    told = done.stdout.decode() + done.stderr
    assert "rule 1" in told and "eve@" not in told


def test_summary_names_a_field_that_no_row_had():
    write({"a.jsonl": '{"name":"x"}\n'})
    counts = tc.cleanse_file("a.jsonl", "b.jsonl", [TRIM | {"if": "levle == 'error' || name == 'x'"}])
    assert counts.notes == ["no row has the field 'levle', which a rule reads"]


def test_json_goes_beside_data_on_standard_output(cli):
    done = cli("run", "-", *FLAGS, "--json", stdin=b"name,n\n x,1\n")
    assert (done.stdout, json.loads(done.stderr)["changed"]) == (b"name,n\nx,1\n", {"name": 1})


def test_a_report_on_several_files_names_one_that_fails(cli):
    write({"in/a.csv": "name,n\n x,1\n", "in/b.csv": "town,n\ny,1\n"})
    report = json.loads(cli("preview", "in", *FLAGS, "--json", status=1).stdout)
    assert report["fields"][0]["changed"] == 1 and "b.csv" in report["errors"][0]
