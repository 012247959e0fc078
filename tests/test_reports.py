"""explain, preview, profile and the suggested recipe."""

import csv
import json
import re
import shutil
import subprocess

import pyarrow as pa
import pytest
import textcleanse as tc
from frames import TABLES

NAMES = [" Café Noir", "CAFE  NOIR", "cafe\u00a0noir\u200b", "N/A", "Київ", "Zoe\u0308", "", "-.-"]
HOSTILE = (
    '</td><script>document.title="ran"</script><img src=x onerror=document.title="ran">\x1b[2J\u202e\n- x: #\u2028'
)


def write(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])


def test_explain(Pipeline):
    steps = Pipeline(["remove_invisible", {"kind": "keep_start", "count": 2}, "trim", "null_if"]).explain("  \u200bx")
    assert [(operation.kind, result) for operation, result in steps] == [
        ("remove_invisible", "  x"),
        ("keep_start", "  "),
        ("trim", ""),
        ("null_if", None),
    ]
    assert [line.split()[-1] for line in str(steps).splitlines()] == ["␣␣⟨U+200B⟩x", "␣␣x", "␣␣", "(empty)", "(null)"]


@pytest.mark.parametrize("make", [pa.Table.to_pylist, *TABLES.values()])
def test_a_profile_counts_each_fault(make):
    table = pa.table({"name": NAMES, "n": range(8), "user": [{"ref": f"see QZ{n:05}"} for n in range(8)]})
    found = tc.profile(make(table)).to_dict()
    name, ref = found["columns"]
    counts = {
        "values": 8,
        "empty": 1,
        "stray_whitespace": 2,
        "repeated_whitespace": 1,
        "unusual_whitespace": 1,
        "invisible": 1,
    }
    counts |= {"accents": 2, "decomposed": 1, "mixed_case": 3, "null_like": 1, "scripts": {"Latin": 5, "Cyrillic": 1}}
    assert {key: name[key] for key in counts} == counts and found["others"] == ["n"]
    assert list(name["groups"][0]) == NAMES[:3]
    assert (ref["name"], ref["shapes"], ref["id"]["format"]) == ("user.ref", {"aaa AA00000": 8}, "QZ00000")


def test_a_sample_is_called_one():
    report = tc.profile(pa.table({"a": ["x", " x"] * 60_000}))
    assert report["a"].counts["stray_whitespace"] == 60_000 and "first 50,000 values" in str(report)


def test_the_suggested_recipe_mends_the_safe_faults_and_no_more(cli, tmp_path):
    write(tmp_path / "in.csv", {HOSTILE: NAMES, "n": [" 1.10"] * 8, "notes": ["a  b\nc"] * 8, "case": ["a", "B"] * 4})
    cli("profile", "in.csv", "--suggest", "r.yaml")
    cli("run", "in.csv", "-o", "out.csv", "--recipe", "r.yaml")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        assert list(csv.reader(file))[1:3] == [
            ["Café Noir", " 1.10", "a b\nc", "a"],
            ["CAFE NOIR", " 1.10", "a b\nc", "B"],
        ]
    for column in json.loads(cli("profile", "out.csv", "--json").stdout)["columns"]:
        assert not any(
            column[fault] for fault in ("stray_whitespace", "repeated_whitespace", "invisible", "decomposed")
        )
    assert "there already" in cli("profile", "in.csv", "--suggest", "r.yaml", status=2).stderr

    (tmp_path / "all.yaml").write_text(re.sub(r"(?m)^( +)# ", r"\1", (tmp_path / "r.yaml").read_text("utf-8")), "utf-8")
    assert b"Cafe Noir, 1.10" in cli("run", "in.csv", "--recipe", "all.yaml").stdout


def test_a_suggestion_leaves_numbers_in_a_mixed_json_field(cli, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"a": " x"}\n{"a": 1.10}\n{"b": "tidy"}\n')
    cli("profile", "in.jsonl", "--suggest", "r.yaml")
    assert cli("run", "in.jsonl", "--recipe", "r.yaml").stdout == b'{"a": "x"}\n{"a": 1.10}\n{"b": "tidy"}\n'


def test_a_tidy_file_gets_a_recipe_that_runs(cli, tmp_path):
    (tmp_path / "in.csv").write_text("a\nx\n")
    cli("profile", "in.csv", "--suggest", "r.yaml")
    assert cli("run", "in.csv", "--recipe", "r.yaml").stdout == b"a\nx\n"


def test_a_preview_shows_regrets_first_and_writes_nothing(cli, tmp_path):
    write(tmp_path / "in.csv", {"calm": ["a"] * 8, "name": NAMES})
    text = cli(
        "preview", "in.csv", "-f", "calm", "-f", "name", "--do", "fold_latin,remove_special,upper"
    ).stdout.decode()
    assert re.search(
        r"(?s)name .*change +7 .*become empty +1 .*lose all their text: 1.*-\.-.*become one: 3 into 1.*\^.*calm", text
    )
    assert max(map(len, text.splitlines())) <= 80 and [path.name for path in tmp_path.iterdir()] == ["in.csv"]
    failing = cli("preview", "in.csv", "-f", "name", "--do", "extract_id:A0:error").stdout.decode()
    assert "8 rows would stop the run" in failing and "line 2" in failing


REPORTS = [["profile", "in.csv"], ["preview", "in.csv", "-f", "*", "--do", "upper"]]


@pytest.mark.parametrize("arguments", [*REPORTS, ["run", "in.csv", "-o", "out.csv", "-f", "*", "--do", "upper"]])
def test_a_terminal_is_shown_controls_and_never_sent_them(cli, tmp_path, arguments):
    write(tmp_path / "in.csv", {HOSTILE[-20:]: [HOSTILE[-20:], HOSTILE[-20:].upper()], "b": ["x", "y"]})
    done = cli(*arguments)
    text = done.stdout.decode() + done.stderr
    assert "⟨ESC⟩[2J⟨U+202E⟩⟨LF⟩" in text and text.replace("\n", "").isprintable()


@pytest.mark.parametrize("arguments", REPORTS)
def test_a_browser_shows_markup_as_text(cli, tmp_path, arguments):
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the test of the HTML report in a browser needs Chromium")
    write(tmp_path / "in.csv", {HOSTILE: [HOSTILE, HOSTILE.upper(), " stray"], "b": ["x", "y", "z"]})
    cli(*arguments, "--html", "report.html")
    # Without the page's own policy against scripts, so that it is the escaping that is tested.
    page = re.sub(r"<meta http-equiv.*", "", (tmp_path / "report.html").read_text("utf-8"))
    (tmp_path / "report.html").write_text(page, "utf-8")
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    command = [
        browser,
        *flags,
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        (tmp_path / "report.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert re.search("<title>P[a-z]+ of in.csv</title>", dom) and "&lt;script&gt;" in dom and 'class="bar"' in dom
    assert "<script" not in dom.lower() and "<img" not in dom.lower() and "http" not in dom


DAMAGED = ["JosÃ©  Ruiz", "<p>Fr&amp;eacute;d</p>", "Zo&euml;&nbsp;Li", "Ann\ufffd", "Ann\nLee", "Pаul", "Eve Ng"]


def test_profile_counts_each_kind_of_damage():
    counts = tc.profile([{"name": name} for name in DAMAGED])["name"].counts
    kinds = ("garbled", "tags", "entities", "replacement_characters", "line_breaks", "mixed_scripts")
    assert [counts[kind] for kind in kinds] == [1, 1, 2, 1, 1, 1]


def test_suggested_recipe_leaves_no_damage_that_can_be_repaired(tmp_path):
    rows = [{"name": name} for name in DAMAGED]
    (tmp_path / "recipe.yaml").write_text(tc.profile(rows).suggest(), "utf-8")
    assert [row["name"] for row in tc.Recipe.load(tmp_path / "recipe.yaml")(rows)][:3] == [
        "José Ruiz",
        "Fréd",
        "Zoë Li",
    ]


def test_suggested_recipe_keeps_what_is_left_of_a_letter(tmp_path):
    rows = [{"name": "c\x9cur "}]
    (tmp_path / "recipe.yaml").write_text(tc.profile(rows).suggest(), "utf-8")
    assert tc.Recipe.load(tmp_path / "recipe.yaml")(rows) == [{"name": "c\x9cur"}]
