"""The options of a join, its report and the join command. The join itself is tested on every engine in test_engines."""

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import textcleanse as tc


def test_a_key_of_your_own():
    left, right = pl.DataFrame({"k": ["a/b", "a b"]}), pl.DataFrame({"k": ["A/B"]})
    assert (len(tc.join(left, right, on="k")), len(tc.join(left, right, on="k", key=["upper"]))) == (2, 1)


def test_a_key_applies_to_numbers():
    left, right = pl.DataFrame({"k": [501]}), pl.DataFrame({"k": ["00501"]})
    assert tc.join(left, right, on="k", key=[{"kind": "pad_start", "count": 5}]).rows() == [(501, "00501")]


def test_spellings_that_no_left_row_meets_are_harmless():
    left, right = pl.DataFrame({"k": ["elm"]}), pl.DataFrame({"k": ["oak", "OAK", "Elm"]})
    assert tc.join(left, right, on="k").rows() == [("elm", "Elm")]


def test_a_lazy_join_with_multiple_all_reads_nothing():
    def refuse(_):
        raise AssertionError

    table = pl.LazyFrame({"k": ["a"]}).map_batches(refuse)
    assert tc.join(table, table, on="k", multiple="all").collect_schema().names() == ["k", "k_right"]


def test_the_command_takes_a_key_for_numbers_a_choice_and_two_sheets(cli, tmp_path):
    book = openpyxl.Workbook()
    for name, rows in {"Sales": [[501, "lamp"]], "Towns": [["501", "a"], ["00501", "b"], ["501", "c"]]}.items():
        sheet = book.create_sheet(name)
        for row in [["zip", name], *rows]:
            sheet.append(row)
    book.save(tmp_path / "in.xlsx")
    call = ["join", "in.xlsx", "in.xlsx", "--on", "zip", "--key", "pad_start:5"]
    call += ["--left-sheet", "Sales", "--right-sheet", "Towns"]
    assert "'501', '00501'" in cli(*call, status=1).stderr
    assert cli(*call, "--multiple", "one").stdout == b"zip,Sales,zip_right,Towns\n501,lamp,501,a\n"


def test_plain_pandas_integers_survive_an_outer_join():
    left, right = (
        pd.DataFrame({"k": ["a"], "n": [2**60 + 1]}),
        pd.DataFrame({"k": pd.Categorical(["b"]), "k_right": [True]}),
    )
    result = tc.join(left, right, on="k", how="full")
    assert list(result) == ["k", "n", "k_right_right", "k_right"] and result["n"][0] == 2**60 + 1


def test_mistakes():
    table = pa.table({"name": ["a"], "tags": [["a"]]})
    for right, options, message in [
        (table, {"on": "nmae"}, "left table: unknown column 'nmae' .*choose from name, tags"),
        (pl.DataFrame(table), {"on": "name"}, "one library.*pyarrow Table and polars DataFrame"),
        (table, {"on": "name", "how": "outer"}, "choose from inner, left, full, anti"),
        (table, {"on": "name", "multiple": "first"}, "choose from all, one, error"),
        (table, {"left_on": "name"}, "either on, or both"),
        (table, {"on": "tags"}, "one value, not a list"),
    ]:
        with pytest.raises(tc.ConfigError, match=message):
            tc.join(table, right, **options)


def test_the_report():
    left, right = pl.DataFrame({"k": ["a b", "a b", "A-B", "x", None]}), pl.DataFrame({"k": ["a b", "<y>", ""]})
    report = tc.join_report(left, right, on="k")
    assert (report.pairs, report.exact_pairs, report.cleansed_pairs, report.left_only, report.right_only) == (
        3,
        2,
        1,
        2,
        2,
    )
    assert report.cleansed_examples == [("A-B", "a b")] and report.left_shared == [["a b", "A-B"]]
    assert "A-B" in str(report) and "&lt;y&gt;" in report._repr_html_()


def test_the_command_keeps_each_cells_spelling(cli, tmp_path):
    (tmp_path / "a.csv").write_bytes("Name;code;n\nCafé Noir;007;-5\nalone;NA;407\n".encode("utf-16"))
    (tmp_path / "b.jsonl").write_text('{"name": "CAFE-NOIR", "paid": 1.10, "n": 5}\n{"name": "z", "n": 407.0}\n')
    done = cli("join", "a.csv", "b.jsonl", "--on", "name", "--how", "left")
    assert done.stdout.decode() == "Name,code,n,name,paid,n_right\nCafé Noir,007,-5,CAFE-NOIR,1.10,5\nalone,NA,407,,,\n"
    assert "thanks to cleansing  1" in done.stderr
    cli("join", "b.jsonl", "a.csv", "--on", "n", "-o", "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet")["Name"].to_list() == ["alone"]
    assert "b.jsonl: unknown column 'code'" in cli("join", "a.csv", "b.jsonl", "--on", "code", status=2).stderr
