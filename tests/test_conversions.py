"""Conversions work on Arrow memory. Python's own `json`, `csv` and `gzip` say what they must give."""

import csv
import gzip
import json
import random
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import textcleanse as tc

TEXTS = [" Ab ", 'say "é"', "a\\b\n", "", " \U0001f600 long enough not to be inlined "]
TRIM = {"fields": "*", "operations": ["trim"]}


def random_value(rng, depth=0):
    nested = [] if depth else [[random_value(rng, 1)], {"k é": random_value(rng, 1)}]
    return rng.choice([*TEXTS, None, True, -3, 2.5, *nested])


def random_records(seed):
    """Some keys are in most records, and others in one or two."""
    rng = random.Random(seed)
    records = []
    for _ in range(200):
        keys = [*rng.sample("abc", rng.randint(1, 3)), f"rare.{rng.randrange(150)}"]
        records.append({key: random_value(rng) for key in keys})
    return records


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "rules",
    [
        [TRIM],
        [{**TRIM, "fields": "**"}],
        [{**TRIM, "new_columns": True}],
        [{**TRIM, "if": "has(doc.a)"}, {**TRIM, "operations": ["upper"]}],
    ],
)
def test_rare_keys_are_cleansed_as_in_memory(tmp_path, seed, rules):
    records = random_records(seed)
    tc.cleanse_file(write_lines(tmp_path / "in.jsonl", records), tmp_path / "out.jsonl", rules)
    assert read_lines(tmp_path / "out.jsonl") == tc.Recipe(rules)(records)


@pytest.mark.parametrize("seed", range(20))
def test_many_rules_on_json_give_the_result_in_memory(tmp_path, seed):
    rng = random.Random(seed)
    records = [
        {"n": row, **{key: rng.choice([*TEXTS, None]) for key in rng.sample("ab", 1 + row % 2)}} for row in range(40)
    ]

    def random_rule():
        rule = {"fields": [rng.choice("ab")], "operations": [rng.choice(["trim", "upper", "lower", "null_if"])]}
        extra = rng.choice([{}, {}, {"if": f"n % {rng.randint(2, 4)} == 0"}, {"target_field": rng.choice("abc")}])
        return {**rule, **extra, "ignore_missing": True}

    rules = [random_rule() for _ in range(8)]
    expected = tc.Recipe(rules)(records)
    source = write_lines(tmp_path / "in.jsonl", records)
    tc.cleanse_file(source, tmp_path / "out.jsonl", rules)
    tc.cleanse_file(source, tmp_path / "out.parquet", rules)
    assert read_lines(tmp_path / "out.jsonl") == expected
    table = pq.read_table(tmp_path / "out.parquet")
    assert table.to_pylist() == [{key: record.get(key) for key in table.column_names} for record in expected]


@pytest.mark.parametrize("seed", range(3))
def test_json_becomes_csv(tmp_path, seed):
    def cell(value):
        if value is None or isinstance(value, str):
            return (value or "").strip()
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False)

    records = random_records(seed)
    tc.cleanse_file(write_lines(tmp_path / "in.jsonl", records), tmp_path / "out.csv", [TRIM])
    keys = list(dict.fromkeys(key for record in records for key in record))
    with open(tmp_path / "out.csv", newline="", encoding="utf-8") as file:
        assert list(csv.reader(file)) == [keys, *([cell(record.get(key)) for key in keys] for record in records)]


@pytest.mark.parametrize(
    ("last", "kind", "value"),
    [
        ("9007199254740993", pa.int64(), 9007199254740993),
        ("-0", pa.int64(), 0),
        ("0.30000000000000004", pa.float64(), 0.30000000000000004),
        ("1E3", pa.float64(), 1000.0),
        ("0.1000000000000000000001", pa.string(), "0.1000000000000000000001"),
        ("12345678901234567890", pa.string(), "12345678901234567890"),
        ("true", pa.string(), "true"),
        ('"7"', pa.string(), "7"),
    ],
)
def test_the_last_value_can_settle_a_parquet_type(tmp_path, last, kind, value):
    filler = '{"s":"%s","n":1}\n' % ("x" * 1000)
    (tmp_path / "in.jsonl").write_text(filler * 1500 + f'{{"n":{last}}}\n')
    tc.cleanse_file(tmp_path / "in.jsonl", tmp_path / "out.parquet", [TRIM])
    column = pq.read_table(tmp_path / "out.parquet")["n"]
    assert (column.type, len(column), column[-1].as_py()) == (kind, 1501, value)


def test_a_wide_table_becomes_few_row_groups(tmp_path):
    rows = [[f"c{column}" for column in range(300)], *([f"{row}-abcdef"] * 300 for row in range(2000))]
    (tmp_path / "in.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    tc.cleanse_file(tmp_path / "in.csv", tmp_path / "out.parquet", [TRIM])
    file = pq.ParquetFile(tmp_path / "out.parquet")
    assert file.num_row_groups <= 3
    assert file.read()["c299"].to_pylist() == [row[-1] for row in rows[1:]]


def test_gzip_of_text_that_hardly_packs(tmp_path):
    text = b"line\n" + b"".join(random.Random(row).randbytes(300).hex().encode() + b"\n" for row in range(5000))
    (tmp_path / "in.csv.gz").write_bytes(gzip.compress(text[:1000]) + gzip.compress(text[1000:]))
    tc.cleanse_file(tmp_path / "in.csv.gz", tmp_path / "out.csv.gz", [TRIM])
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()) == text


def test_a_pipe_does_not_make_a_row_group_of_each_read(tmp_path):
    text = "name,town\n" + " Ann ,Leeds\n" * 100_000
    command = [sys.executable, "-m", "textcleanse", "run", "-", "-f", "name", "--do", "trim", "-o", "out.parquet"]
    subprocess.run(command, input=text.encode(), cwd=tmp_path, check=True)
    metadata = pq.read_metadata(tmp_path / "out.parquet")
    assert (metadata.num_rows, metadata.num_row_groups <= 2) == (100_000, True)
