"""The quoting and the header of delimited text are found as their author meant them, or are asked for."""

import csv
import io
import random

import pytest
import randomness
import textcleanse as tc

TRIM = {"fields": ["name"], "operations": ["trim"]}
EVERY = {"fields": "*", "operations": ["upper"]}

# The file, and the name that its first row has.
QUOTED = {
    "backslashes": ('id,name\n1,"the \\"old\\" mill, bath"\n', 'the "old" mill, bath'),
    "a backslash before the closing quote": ('id,name\n1,"size 5\\""\n2,"a \\\\ b"\n', 'size 5"'),
    "backslashes without quotes": ('id,name\n1,the \\"old\\" mill\\, bath\n', 'the "old" mill, bath'),
    "a backslash before a line break": ("id,name\n1,top\\\nbox\n2,lamp\n", "top\nbox"),
    "a path": ('id,name,note\n1,"c:\\data\\","the ""old"" disk"\n', "c:\\data\\"),
    "a path without quotes": ("id,name,note\n1,c:\\data\\,disk\n", "c:\\data\\"),
    "a quote that closes early": ('id,name\n1,"lucky" horseshoe\n', '"lucky" horseshoe'),
    "a space before the quote": ('id,name,note\n1, "shelf, oak" , x\n', "shelf, oak"),
    "a space before a quote that never closes": ('id,name\n1, "5 inch\n2,b\n', ' "5 inch'),
    "TSV without quoting": ('id\tname\n1\t"open\n2\t"whole"\n3\t8" nail\n4\ta "b" c\n', '"open'),
    "TSV from a spreadsheet": ('id\tname\r\n1\t"top\n""red"" box"\r\n', 'top\n"red" box'),
    "JSON in TSV": ('id\tname\n1\t{"1": "\\"2\\""}\n', '{"1": "\\"2\\""}'),
    "an address": (
        'id,name\n1,"flat 2\n12 high st, soho\nlondon, uk"\n2,"a, b"\n',
        "flat 2\n12 high st, soho\nlondon, uk",
    ),
}


@pytest.mark.parametrize(("content", "name"), QUOTED.values(), ids=QUOTED)
def test_quotes_are_read_as_they_were_meant(read, content, name):
    assert read(content)[0]["name"] == name


@pytest.mark.parametrize("content", [content for content, _ in QUOTED.values()], ids=QUOTED)
def test_quotes_are_written_back_the_same_way(run, content):
    header, end, rows = content.partition("\n")
    assert run(content, EVERY).decode() == header + end + rows.upper()


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("has_rejects", [False, True])
def test_a_quote_that_joins_whole_rows_stops_the_run(read, tmp_path, separator, has_rejects):
    content = 'id,name,bin\n1,a,A\n2,"oak,A\n3,lamp,B\n4,plate 10",C\n'.replace(",", separator)
    with pytest.raises(tc.CleanseError, match=r"line 3: .*--quoting none"):
        read(content, rejects=tmp_path / "bad.jsonl" if has_rejects else None)
    assert [len(read(content, quoting=quoting)) for quoting in ("none", "csv")] == [4, 2]


def test_an_escaped_quote_far_down_stops_the_run(read):
    content = "id,name\n" + '1,"a"\n' * 400_000 + '2,"the \\"old\\" mill"\n'
    with pytest.raises(tc.CleanseError, match=r"line 400002: .*--quoting backslash"):
        read(content, TRIM)


def test_quoting_is_found_at_a_first_quote_far_down(read):
    content = "id,name\n" + "1,a\n" * 400_000 + '2,"the \\"old\\" mill"\n'
    assert read(content)[-1]["name"] == 'the "old" mill'


def test_a_quoted_cell_far_below_quotes_that_were_data_stops_the_run(read):
    content = 'id\tname\n1\t8" nail\n' + "1\ta\n" * 400_000 + '2\t"top\tbox"\n'
    with pytest.raises(tc.CleanseError, match=r"line 400003: .*--quoting csv"):
        read(content)


def test_ditto_marks_stop_the_run(read):
    content = 'name,room\nlamp,hall\nstool,"\ndesk,"\n'
    with pytest.raises(tc.CleanseError, match=r"line 3: .*--quoting none"):
        read(content)


def test_a_result_that_needs_quotes_fails_where_there_are_none(run):
    recipe = {"fields": "name", "operations": [{"kind": "pad_start", "count": 2, "fill": ","}]}
    with pytest.raises(tc.CleanseError, match=r"line 3, field 'name': the result needs quotes"):
        run("id,name\n1,ab\n2,c\n", recipe, quoting="none")


WRITERS = {
    "csv": [{}, {"quoting": csv.QUOTE_ALL}],
    "backslash": [
        {"doublequote": False, "escapechar": "\\", "quoting": csv.QUOTE_ALL},
        {"doublequote": False, "escapechar": "\\"},
    ],
}


@pytest.mark.parametrize("seed", range(randomness.ROUNDS // 4))
def test_what_pythons_writer_writes_is_read_and_written_back(run, read, seed):
    rng = random.Random(seed)
    quoting = rng.choice(list(WRITERS))
    options = rng.choice(WRITERS[quoting]) | {"delimiter": rng.choice(",;\t")}
    pieces = rng.sample([*'é ,;"\n\\\t', "word", '""'], 4)
    rows = [
        [str(number), "a" + randomness.text(rng, pieces, 5), randomness.text(rng, pieces, 3)] for number in range(9)
    ]

    def saved(change):
        out = io.StringIO(newline="")
        csv.writer(out, **options).writerows([["id", "name", "note"], *([a, change(b), c] for a, b, c in rows)])
        return out.getvalue().encode()

    assert [list(row.values()) for row in read(saved(str), quoting=quoting)] == rows
    assert run(saved(str), quoting=quoting) == saved(str.upper)


# What stands above the first row of data, and the rows.
HEADERS = {
    "a comment as wide": ("# made on Monday, by the night job\nname,bin\n", "lamp,a\nstool,b\n"),
    "many comments": ("# note\n" * 100 + "name,count\n", "lamp,4\nstool,7\n"),
    "a comment that names the field": ("# columns: id, name\nid,name\n", "a,lamp\nb,stool\n"),
    "a title as wide": ("Stock list, spring\nname,count\n", "lamp,4\nstool,7\n"),
    "a title that is wider": ("Made by,the night job, Monday\nname,count\n", "lamp,4\nstool,7\n"),
    "a date above": ("Generated,2024-07-01\nname,count\n", "lamp,4\nstool,7\n"),
    "labels above": ("Owner:,Sales\nPeriod:,Spring\n\nname,room\n", "lamp,hall\nstool,shed\ndesk,loft\nbed,hall\n"),
    "a title one cell short": ("Stock\nname,room\n", "lamp,hall\nstool,shed\n"),
    "sparse rows": ("Visitors,,,\nhost,day,name,topic\n", "sales,mon,oak,rent\n,,elm,\n,,ash,\n,,fir,\n"),
    "stray cells": (
        "Aug-11,,,\n,,,\n,,Transaction,\nentity,name,number,sum\n",
        ",,,\nnorth,oak,1,10\nnorth,elm,2,20\n",
    ),
    "a title like the field": ("name,,\nname,room,bin\n", "lamp,hall,a\nstool,shed,b\n"),
    "a hash": ("#,name\n", "#a,lamp\n#b,stool\n"),
    "a hash before the header": ("# id,name\n", "1,lamp\n2,stool\n"),
    "row names": ('"name","room"\n', '"1","lamp","hall"\n"2","stool","shed"\n'),
    "years": ("name,2022,2023\n", "peru,14.5,17\nchad,3,4\n"),
    "days": ("name,2024-07-01,2024-07-02\n", "peru,14,17\nchad,3,4\n"),
    "months": ("name,1,2,3\n", "peru,14,17,1\nchad,3,4,1\n"),
    "a blank line below": ("name,room\n\n", "lamp,hall\nstool,shed\n"),
    "a word among figures": ("name,count\n", "lamp,unknown\nstool,7\ndesk,8\n"),
    "a late note": ("name,\n", "lamp,\nstool,\ndesk,broken\n"),
    "one column with bars": ("name\n", "a|b\nc|d\ne|f\n"),
}


@pytest.mark.parametrize("fields", [["name"], "*"])
@pytest.mark.parametrize(("top", "rows"), HEADERS.values(), ids=HEADERS)
def test_the_header_is_found(run, read, top, rows, fields):
    recipe = EVERY | {"fields": fields}
    names = [row["name"] for row in read(top + rows, recipe) if row["name"]]
    assert run(top + rows, recipe).decode().startswith(top)
    assert len(names) == len(rows.replace(",,,\n", "").splitlines()) and all(map(str.isupper, names))


@pytest.mark.parametrize(
    "content",
    [
        "lamp,31\nstool,44\n",
        "lamp,2019\nstool,2020\n",
        "lamp,01/02/2024\nstool,03/02/2024\n",
        "lamp,hall,oak\nstool,hall,oak\ndesk,hall,oak\n",
        "lamp,INV-204\nstool,INV-205\ndesk,INV-311\n",
        "lamp,a@example.org\nstool,b@example.org\ndesk,c@example.org\n",
    ],
    ids=["numbers", "years", "dates", "values that recur", "codes", "addresses"],
)
def test_a_first_row_of_data_stops_the_run(run, content):
    with pytest.raises(tc.CleanseError, match=r"line 1: .*--no-header"):
        run(content, EVERY)
    assert run(content, EVERY, no_header=True).decode() == content.upper()


def test_a_sentence_above_text_is_asked_about(run):
    with pytest.raises(tc.CleanseError, match=r"line 1: .*--header-row"):
        run("Stock list, spring\nname,room\nlamp,hall\nstool,shed\n", EVERY)


def test_a_value_like_the_field_makes_no_header(run):
    with pytest.raises(tc.ConfigError, match=r"unknown column 'name'.*--header-row 2"):
        run("key,value\nname,lamp\nroom,hall\n")


def test_without_a_header_the_fields_are_numbers_and_none_is_written(run, read):
    recipe = {"fields": ["2"], "operations": ["upper"], "new_columns": True}
    assert read("1,a\n", recipe, no_header=True) == [{"1": "1", "2": "a", "2_Cleansed": "A"}]
    assert run("1,a\n", recipe, no_header=True) == b"1,a,A\n"
    assert run("1,a\n", recipe, to="out.tsv", no_header=True) == b"1\ta\tA\n"


def test_row_names_are_a_column_without_a_name(run, read):
    content, recipe = "name,room\nr1,lamp,hall\nr2,desk,shed\n", TRIM | {"new_columns": True}
    assert read(content)[0] == {"column_1": "r1", "name": "lamp", "room": "hall"}
    assert run(content, recipe) == b"name,name_Cleansed,room\nr1,lamp,lamp,hall\nr2,desk,desk,shed\n"


def test_a_decimal_comma_makes_no_row_names(read):
    with pytest.raises(tc.CleanseError, match="line 2: the row has 3 cells"):
        read("name,price\napple,1,50\npear,2,25\n")


def test_a_late_row_without_a_row_name_is_not_shifted(run):
    with pytest.raises(tc.CleanseError, match="line 102: the row has 2 cells"):
        run("name,room\n" + "".join(f"{number},a,b\n" for number in range(100)) + "a,b\n")


@pytest.mark.parametrize("header", ['"Supplier\r\nName"', "SUPPLIER  NAME", "supplier\u00a0name "])
def test_a_field_matches_whatever_the_whitespace(run, header):
    assert run(f"{header},sum\noak,1\n", EVERY | {"fields": "supplier name"}).decode() == f"{header},sum\nOAK,1\n"


def test_a_dictionary_is_never_asked_about(tmp_path):
    (tmp_path / "words.csv").write_text('1,2\n3,4\n5,"a\n6,b\n7,c"\n')
    assert len(tc.Dictionary.load(tmp_path / "words.csv")) == 2


@pytest.mark.parametrize("header", ["# alias,valid\n", "alias,valid\n\n"])
def test_a_dictionarys_first_row_is_its_header(tmp_path, header):
    (tmp_path / "words.csv").write_text(header + "st,street\nrd,road\n")
    words = tc.Dictionary.load(tmp_path / "words.csv", valid="valid")
    assert tc.Pipeline([{"kind": "replace_values", "dictionary": words}])("st rd") == "street road"


# "*"


@pytest.mark.parametrize("count", [2000, 200_000])
def test_a_star_cleanses_text_below_figures_and_leaves_the_figures(run, count):
    figures = "ref,room\n" + "-1.5,hall\n" * count
    assert run(figures + "A-1,hall\n", EVERY | {"operations": ["remove_special"]}).decode() == figures + "A1,hall\n"


def test_late_text_that_has_no_new_column_fails_its_row(run):
    with pytest.raises(tc.CleanseError, match=r"line 400002, field 'ref'.*name it as a field"):
        run("ref,room\n" + "1,hall\n" * 400_000 + "a,hall\n", EVERY | {"new_columns": True})


@pytest.mark.parametrize(("name", "content"), [("in.csv", "a,b\n1,2\n"), ("in.json", '{"items": [{"name": "a"}]}')])
def test_a_star_that_selects_nothing_is_an_error(run, name, content):
    with pytest.raises(tc.ConfigError, match='"\\*" selects no field'):
        run(content, EVERY, name)
    assert run(content, EVERY | {"ignore_missing": True}, name) == content.encode()


# Formulas


@pytest.mark.parametrize("cell", ["=1+1", "+SUM(A1)", "@SUM(A1)", "-app|topic!A1"])
@pytest.mark.parametrize(
    ("name", "layout"), [("in.csv", "id,name\n1, {}\n"), ("in.jsonl", '{{"name": "a", "b": "{}"}}')]
)
def test_a_run_makes_no_formula(run, cell, name, layout):
    with pytest.raises(tc.CleanseError, match=r"line \d, field '\w+': .* formula; use --formulas"):
        run(layout.format(cell), TRIM, name, "out.csv")
    assert run(layout.format(cell), TRIM, name, "out.csv", formulas="keep").decode().endswith(f",{cell}\n")
    assert run(layout.format(cell), TRIM, name, "out.csv", formulas="quote").decode().endswith(f",'{cell}\n")


def test_a_new_formula_fails_only_its_row(run, tmp_path):
    assert run("id,name\n1, =A1\n2, -5\n3,=A1 \n", TRIM, rejects=tmp_path / "bad") == b"id,name\n2,-5\n3,=A1\n"


def test_a_formula_that_the_input_had_is_written_in_another_format(run):
    assert run("name\n=A1\n", TRIM | {"new_columns": True}, to="out.tsv") == b"name\tname_Cleansed\n=A1\t=A1\n"


def test_a_key_makes_no_formula_in_the_header(run):
    with pytest.raises(tc.CleanseError, match="the column's name as a formula"):
        run('{"=A1": "a"}', [], "in.jsonl", "out.csv")


def test_a_join_makes_no_formula(cli, tmp_path):
    (tmp_path / "left.csv").write_text("name,sum\noak,=A1\n")
    (tmp_path / "right.jsonl").write_text('{"name": "oak", "note": "=B1"}')
    call = ["join", "left.csv", "right.jsonl", "--on", "name"]
    assert "field 'note'" in cli(*call, status=1).stderr
    assert cli(*call, "--formulas", "quote").stdout.endswith(b"oak,=A1,oak,'=B1\n")
