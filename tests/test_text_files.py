"""CSV, JSON and plain text: only the chosen values change, however the file was saved."""

import csv
import gzip
import io
import json
import random

import pytest
import randomness
import textcleanse as tc
from textcleanse.formats.io.text import TextReader

UPPER = {"fields": ["name"], "operations": ["upper"]}
TABLE = "id,name,note\n007,Crème brûlée,NA\n1.10,Château d'été,à côté\n"
UPPERED = TABLE.replace("Crème brûlée", "CRÈME BRÛLÉE").replace("Château d'été", "CHÂTEAU D'ÉTÉ")


SAVINGS = {
    "semicolons": lambda text: text.replace(",", ";").encode(),
    "tabs": lambda text: text.replace(",", "\t").encode(),
    "bars": lambda text: text.replace(",", "|").encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "titles": lambda text: ('Clients, 2024\n5" draft\n\n,,\n' + text).encode(),
    "excel's hint": lambda text: ("sep=;\n" + text.replace(",", ";")).encode(),
    "blank and short rows": lambda text: (text.replace("\n", "\n\n") + "9\n,,\n").encode(),
    "trailing separators": lambda text: text.replace("NA\n", "NA,,\n").encode(),
    "another header": lambda text: text.replace("name", " Name ").encode(),
    "quoted": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()).encode(),
}


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_files_as_people_save_them(run, save, tmp_path):
    assert run(save(TABLE)) == save(UPPERED)
    assert sum(run.counts.changed.values()) == 2
    words = tc.Dictionary.load(tmp_path / "in.csv", "name")
    assert tc.Pipeline([{"kind": "remove_values", "dictionary": words}])("x à côté") == "x"


def test_a_line_of_spaces_is_no_row(run):
    assert run("name,id\n  \na,1\n \n", {"fields": ["name"], "operations": ["trim"]}) == b"name,id\n  \na,1\n \n"
    assert run.counts.rows == 1


@pytest.mark.parametrize(
    "above",
    [
        "Stock,,,\n,,,\nNote 1,counted,,in May\nNote 2,,late,\n,,,\nid,name,,\n",
        "Stock\n ,name\n",
    ],
    ids=["notes as wide as the table", "a blank corner"],
)
def test_the_header_is_found_without_its_names(run, above):
    body = "".join(f"x{number},y{',,' * above.endswith(',,' + chr(10))}\n" for number in range(9))
    for fields in (["*"], ["name"]):
        result = run(above + body, {"fields": fields, "operations": ["upper"]}).decode()
        assert result.startswith(above)
        assert result.count(",Y") == 9


def test_an_accent_after_megabytes_of_ascii(run):
    padding = "1,PLAIN,x\n" * 400_000
    content, expected = (text.replace("\n", "\n" + padding, 1).encode("cp1252") for text in (TABLE, UPPERED))
    assert run(content) == expected
    assert run.counts.notes == ["read as windows-1252, which gives 'Crème brûlée'; if that is wrong, use --encoding"]


@pytest.mark.parametrize(
    ("content", "recipe", "message"),
    [
        ('id,name\n1,a\n2,"b\n3,c\n', UPPER, "in.csv, line 3: a quote is opened and not closed"),
        ('id,name\n1,"a\nb"\n2,"b\n3,"c"\n', UPPER, "line 4: a quote is opened"),
        ('id,"name\n1,a\n', UPPER, "line 1: a quote is opened"),
        ("id,name\n1,Smith, John\n", UPPER, "line 2: the row has 3 cells and the header 2"),
        ("id,city\n1,name\n", UPPER, "unknown column 'name'; choose from id, city"),
        ("name,name\na,b\n", UPPER, "2 columns have this name"),
        ("a,b;c\n1,2;3\n", UPPER | {"fields": "*"}, "line 1: the separator could be ',' or ';'; say which with --sep"),
        (TABLE.encode() + b"3,caf\xe9,x\n", UPPER, "line 4, field 'name'.*not UTF-8.*--encoding"),
        (
            TABLE.encode("cp1252"),
            {"fields": "name", "operations": [{"kind": "pad_start", "count": 13, "fill": "ж"}]},
            "line 2, field 'name': the result holds 'ж'",
        ),
        (
            "id,name\n" + "1,a\n" * 600_000 + "2,long\n",
            UPPER | {"max_length": 3},
            "line 600002, field 'name', rule 1: the result is longer",
        ),
        (TABLE, UPPER | {"if": "id > 5"}, r"int\(id\)"),
        ("", UPPER, "the file is empty"),
        (gzip.compress(TABLE.encode())[:-9], UPPER, "cut short"),
    ],
    ids=range(13),
)
def test_what_cannot_be_read_names_the_cause_and_leaves_no_output(run, tmp_path, content, recipe, message):
    with pytest.raises(tc.Error, match=message):
        run(content, recipe)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_flags_settle_how_a_file_is_read(run):
    content = "x;y\nname;a,b\nża;1,2\n".encode("iso8859-2")
    assert run(content, sep=";", encoding="latin2", header_row=2) == content.replace(b"\xbfa", b"\xafA")


def test_a_star_leaves_numbers_and_dates(run):
    content = "a,b,c,d\n-1.5,2024-01-02,x-y,\nNA,3/4/2024 10:00,7,\n"
    assert run(content, {"fields": "*", "operations": ["remove_special"]}) == content.replace("x-y", "xy").encode()
    assert run.counts.changed == {"c": 1, "d": 0}


def test_every_recipe_feature_on_a_csv(run):
    handlers = {"on_success": [{"set": {"field": "ok", "value": True}}, {"remove": {"field": "note"}}]}
    recipe = [UPPER | {"new_columns": True, "if": "int(id) > 1"}, {"clean": {"field": "name", **handlers}}]
    result = run('Title\r\nid,NAME,note\r\n1,a,x\r\n\r\n2,"b,c"\r\n,d,y', recipe)
    assert result == b'Title\r\nid,NAME,NAME_Cleansed,ok\r\n1,a,,true\r\n\r\n2,"bc","B,C",true\r\n,d,,true'


def test_a_lone_empty_cell_stays_a_row(run):
    assert run("name\n1\na\n", {"fields": "name", "operations": "keep_digits"}) == b'name\n1\n""\n'


def test_plain_text(run):
    assert run('a,"b\r\n\r\nc', {"fields": "line", "operations": "upper"}, "in.txt") == b'A,"B\r\n\r\nC'
    assert run(TABLE.replace(",", "\t"), name="in.txt") == UPPERED.replace(",", "\t").encode()


@pytest.mark.parametrize(
    ("name", "content", "kept", "rejected"),
    [
        (
            "in.csv",
            'id,name\n1,"a\n2,b\n3,long\n4,c,d\n5,"e"\n',
            'id,name\n2,B\n5,"E"\n',
            {2: '1,"a', 4: "3,long", 5: "4,c,d"},
        ),
        (
            "in.jsonl",
            '{"name":"a"}\n{"name":\n\n{"name":"long"}\r\n[1]\n{"name":"b"}',
            '{"name":"A"}\n\n{"name":"B"}',
            {2: '{"name":', 4: '{"name":"long"}', 5: "[1]"},
        ),
        (
            "in.json",
            '[{},\n {"name":"a"},\n 5,\n {"name":"long"}\n]',
            '[{"name":"A"}\n]',
            {1: "{}", 3: "5", 4: '{"name":"long"}'},
        ),
    ],
)
def test_rejects_hold_whole_rows_and_the_run_goes_on(run, tmp_path, name, content, kept, rejected):
    assert run(content, UPPER | {"max_length": 3}, name, rejects=tmp_path / "bad.jsonl") == kept.encode()
    entries = [json.loads(line) for line in (tmp_path / "bad.jsonl").read_text().splitlines()]
    assert {entry["line"]: entry["row"] for entry in entries} == rejected and all(entry["reason"] for entry in entries)
    assert run.counts.rejected == 3
    with pytest.raises(tc.CleanseError, match=f"line {min(rejected)}"):
        run(content, UPPER | {"max_length": 3}, name)


def test_json_keeps_every_other_spelling(run):
    content = '{ "n": 1.10, "n\\u0061me" : "\\u00e9", "big": 1e400, "s": "\\ud800\\/" }\n'
    content += '{"name": "\\u00c9\\/", "x": NaN}\n{"name": "a\\udc00"}\n'
    expected = content.replace('"\\u00e9"', '"É"').replace("a\\udc00", "A\ufffd")
    assert run(content, name="in.jsonl") == run(content, name="in.json") == expected.encode()
    pretty = json.dumps([{"name": "a", "tags": ["X"]}], indent=2)
    recipe = {"fields": ["name", "tags"], "operations": ["upper"]}
    assert run(pretty, recipe, "in.json") == pretty.replace('"a"', '"A"').encode()
    assert (
        run(pretty, UPPER | {"new_columns": True}, "in.json")
        == json.dumps([{"name": "a", "name_Cleansed": "A", "tags": ["X"]}], indent=2).encode()
    )


def test_a_removed_key_leaves_no_twin(run):
    recipe = {"clean": {"field": "a", "on_success": [{"remove": {"field": "secret"}}]}}
    assert run('{"secret":0,"secret":1,"a":"x","secret":2}\n', recipe, "in.jsonl") == b'{"a":"x"}\n'


PIECES = [*'aé東😀 ,;"\n\r\\\t\ufeff', '""', "\r\n", "word"]


@pytest.mark.parametrize("seed", range(randomness.ROUNDS // 4))
def test_random_csv_changes_only_its_chosen_cells(run, small_chunks, seed):
    rng = random.Random(seed)
    separator, end, codec = (
        rng.choice(",;\t"),
        rng.choice(["\n", "\r\n", "\r"]),
        rng.choice(["utf-8", "utf-8", "utf-16"]),
    )
    pieces = rng.sample(PIECES, rng.randint(2, 8))

    def cell():
        text = randomness.text(rng, pieces, 6)
        plain = not text.lstrip(" ").startswith('"') and not {separator, "\n", "\r"} & set(text) and rng.random() < 0.7
        return text if plain else '"' + text.replace('"', '""') + '"'

    rows = [[cell() for _ in range(3)] + [end * rng.choice([1, 1, 2])] for _ in range(rng.randint(0, 30))]

    def saved(change):
        lines = (separator.join([a, change(b), c]) + ending for a, b, c, ending in rows)
        return (separator.join(["id", "name", "note"]) + end + "".join(lines)).encode(codec)

    nothing = {"fields": "name", "operations": [{"kind": "drop_end", "count": 0}]}
    assert run(saved(str), nothing, quoting="csv") == saved(str)
    assert run(saved(str), quoting="csv") == saved(str.upper)
    expected = csv.reader(io.StringIO(saved(str.upper).decode(codec), newline=""), delimiter=separator)
    lines = run(saved(str), to="out.jsonl", quoting="csv").split(b"\n")[:-1]
    assert [list(json.loads(line).values()) for line in lines] == list(filter(None, expected))[1:]


@pytest.mark.parametrize("seed", range(randomness.ROUNDS // 6))
def test_random_json_changes_only_its_chosen_values(run, small_chunks, seed):
    rng = random.Random(seed)
    separators, end = rng.choice([(",", ":"), (", ", ": "), (" , ", " : ")]), rng.choice(["\n", "\r\n"])
    rows = [
        {
            "n": rng.random() * 1e30,
            "user": {"x": [text, {"name": text}], "name": text},
            "name": rng.choice([text, None]),
        }
        for text in (randomness.text(rng, PIECES, 6) for _ in range(rng.randint(0, 20)))
    ]
    recipe = tc.Recipe({"fields": ["user.name", "name"], "operations": ["upper"], "new_columns": rng.random() < 0.3})

    def saved(rows):
        return "".join(json.dumps(row, ensure_ascii=False, separators=separators) + end for row in rows).encode()

    assert run(saved(rows), recipe, "in.jsonl") == saved(recipe(rows))


def test_ids_are_detected_in_the_first_rows_only(run, monkeypatch):
    monkeypatch.setattr(TextReader.read, "__defaults__", (4096,))
    refs = [
        f"ref QZ{n:06} {'x' * 150}" if 3000 < n < 10_000 else "none" if n < 3000 else f"PO-{n} QZ{n:06}"
        for n in range(40_000)
    ]
    for name, content in (
        ("in.csv", "ref\n" + "\n".join(refs)),
        ("in.jsonl", "\n".join(json.dumps({"ref": ref}) for ref in refs)),
    ):
        result = run(content, {"fields": "ref", "actions": {"extract_id": True}}, name)
        assert run.counts.ids["ref"].format == "QZ000000" and b"QZ039999" in result and b"PO-" not in result
