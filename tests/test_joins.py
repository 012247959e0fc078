"""The join key, the report and the join command. The join itself is tested on every engine in test_engines."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import textcleanse as tc


def test_the_join_key():
    assert len(set(tc.JOIN_KEY(["Acme™ Straße", "ＡＣＭＥ_STRASSE", "acme\u200b-strasse."]))) == 1
    assert tc.JOIN_KEY("1, 12") != tc.JOIN_KEY("11 2")


def test_a_key_of_your_own():
    left, right = pl.DataFrame({"k": ["A+", "A-"]}), pl.DataFrame({"k": ["a+"]})
    assert (len(tc.join(left, right, on="k")), len(tc.join(left, right, on="k", key=["upper"]))) == (2, 1)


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
