"""`match`, similar joins and `cluster`."""

import random
import signal
import string

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import textcleanse as tc
from frames import TABLES, records

BAKERY = "Alder Street Bakery"
GARAGE = "Birchwood Motor Repairs"
NAMES = [
    BAKERY,
    GARAGE,
    "Cormorant Shipping International",
    "Dunmore East Primary School",
    "Elmfield Income Trust 4",
    "Foxglove Holdings Series B",
    "Glenbrook Women's Rowing Club",
    "Московский Кредитный Банк",
    "Εθνική Τράπεζα Ελλάδος",
    "شركة الاتصالات السعودية",
    "中国石油化工股份有限公司",
    "北京市朝阳区人民医院",
    "トヨタファイナンシャルサービス",
    "삼성바이오로직스",
    "ธนาคารกรุงศรีอยุธยา",
    "भारतीय जीवन बीमा निगम",
    "jane.doe@example.com",
]


def random_names(rng, count):
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(count // 2)]
    return [" ".join(rng.choices(words, k=rng.randint(1, 4))) for _ in range(count)]


def mistyped(rng, name):
    at = rng.randrange(len(name))
    return name[:at] + rng.choice(string.ascii_lowercase) + name[at + 1 :]


@pytest.mark.parametrize(
    ("value", "name"),
    [
        ("Alder Stret Bakery", BAKERY),
        ("ALDER ST. BAKERY", BAKERY),
        ("Birch Wood Motor Repiars", GARAGE),
        ("Cormorant Shipping Intl", NAMES[2]),
        ("Elmfield Income Trust IV", NAMES[4]),
        ("Московский кредитнй банк", NAMES[7]),
        ("ΕΘΝΙΚΗ ΤΡΑΠΕΖΑ ΕΛΑΔΟΣ", NAMES[8]),
        ("شركة الاتصلات السعودية", NAMES[9]),
        ("中国石油化工股份有限公司（总部）", NAMES[10]),
        ("トヨタフィイナンシャルサービス", NAMES[12]),
        ("삼성바이오로적스", NAMES[13]),
        ("ธนาคารกรุงศรีอยุทยา", NAMES[14]),
        ("भारतीय जिवन बीमा निगम", NAMES[15]),
    ],
)
def test_another_spelling_matches(value, name):
    [row] = tc.match([value], NAMES)
    assert row["match"] == name and 0.8 <= row["score"] < 1


@pytest.mark.parametrize(
    "value",
    [
        "Dunmore West Primary School",
        "Elmfield Income Trust 5",
        "Elmfield Income Trust III",
        "Foxglove Holdings Series C",
        "Glenbrook Men's Rowing Club",
        "Alder Street Dentist",
        "john.doe@example.com",
        "Cormorant Aviation International",
        "北京市海淀区人民医院",
        "南京市朝阳区人民医院",
        "中国石油天然气股份有限公司",
        "",
        "---",
        None,
    ],
)
def test_another_thing_does_not_match(value):
    assert tc.match([value], [*NAMES, "", "***", None]) == [{"row": 0, "value": value, "match": None, "score": None}]


def test_a_value_takes_its_own_spelling_of_a_key():
    assert [row["match"] for row in tc.match(["Acme", "ACME", "a.c.m.e"], ["Acme", "ACME"])] == ["Acme", "ACME", "ACME"]


@pytest.mark.parametrize("seed", range(3))
def test_a_match_depends_only_on_the_value_and_the_set_of_names(seed):
    rng = random.Random(seed)
    names = random_names(rng, 3000)
    values = [mistyped(rng, name) for name in names]
    together = tc.match(values, names, threshold=0)
    assert together == tc.match(values, rng.sample(names * 2, 6000), threshold=0)
    assert together[:5] == tc.match(values[:5], names, threshold=0)
    several = tc.match(values, names, threshold=0, top=3)
    assert together == list({row["row"]: row for row in reversed(several)}.values())[::-1]


@pytest.mark.parametrize("column", [pd.Series, pd.Categorical, pl.Series, pa.array])
@pytest.mark.parametrize("values", [["Alder Stret Bakery", None, "Zenith"], [None, None]])
def test_a_column_gives_a_table(column, values):
    assert records(tc.match(column(values), column([*NAMES, None]))) == tc.match(values, NAMES)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tc.match(["a"], ["a"], threshold=80), "threshold: must be a number from 0 to 1"),
        (lambda: tc.match(["a"], ["a"], threshold=float("nan")), "threshold"),
        (lambda: tc.match(["a"], ["a"], top=0), "top"),
        (lambda: tc.match(["a"], ["a", 5]), "reference: must hold text, and row 1 has 5"),
        (lambda: tc.match(["a"], pl.Series([1.5])), "reference: must hold text"),
        (lambda: tc.match("a", ["a"]), "values: must be a list or a column"),
        (lambda: tc.match([["a"]], ["a"]), "values: must hold text"),
        (lambda: tc.cluster(pd.DataFrame({"a": ["a"]})), "not a DataFrame"),
        (lambda: tc.cluster(["a"], threshold=-1), "threshold"),
        (lambda: tc.join(pa.table({"a": ["a"]}), pa.table({"a": ["a"]}), "a", similar=2), "similar: must be a number"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises(tc.ConfigError, match=message):
        call()


def test_a_very_long_value_matches_only_by_its_key():
    long = "lorem ipsum " * 50_000
    assert [row["score"] for row in tc.match([long.upper(), long + "x"], [long], threshold=0)] == [1, None]


def test_a_signal_ends_a_long_match():
    from textcleanse._native import Matcher

    def interrupt(*_):
        raise KeyboardInterrupt

    # Without the check for signals these would take minutes.
    names = [" ".join(random_names(random.Random(seed), 40)) for seed in range(50)]
    matcher, values = Matcher(names, None), [names[0] + "x"] * 3_000_000
    earlier = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    try:
        with pytest.raises(KeyboardInterrupt):
            matcher.find(values, None, 0, 1)
    finally:
        signal.signal(signal.SIGALRM, earlier)


LEFT = pa.table({"name": ["Alder Stret Bakery", "Alder Stret Bakery", "Zenith", None], "town": ["york", "Hull"] * 2})
RIGHT = pa.table({"name": [BAKERY, BAKERY + " Ltd", GARAGE], "town": ["York", "Hull", "York"], "id": ["1", "2", "3"]})


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize(
    ("how", "ids"), [("inner", ["1", "2"]), ("left", ["1", "2", None, None]), ("full", ["1", "2", None, None, "3"])]
)
def test_a_join_finds_the_likest_among_rows_with_the_same_further_keys(make, how, ids):
    rows = records(tc.join(make(LEFT), make(RIGHT), ["name", "town"], how=how, similar=0.5))
    assert [row["id"] for row in rows] == ids
    assert [row["similarity"] is not None for row in rows] == [at < 2 for at in range(len(ids))]


def test_an_anti_join_has_no_scores():
    assert tc.join(LEFT, RIGHT, ["name", "town"], how="anti", similar=0.5) == LEFT[2:]


def test_a_column_called_similarity_is_kept():
    left = pa.table({"name": [BAKERY], "similarity": ["mine"]})
    [row] = tc.join(left, RIGHT, "name", similar=True).to_pylist()
    assert (row["similarity"], row["similarity_2"]) == ("mine", 1)


def test_a_left_value_takes_one_right_spelling_unless_multiple_asks_for_all():
    left, right = pa.table({"name": ["Alder Stret Bakery"]}), pa.table({"name": [BAKERY, BAKERY.upper()]})
    assert len(tc.join(left, right, "name", similar=True)) == 1
    assert tc.join_report(left, right, "name", similar=True).right_shared == [[BAKERY, BAKERY.upper()]]
    assert len(tc.join(left, right, "name", similar=True, multiple="all")) == 2
    with pytest.raises(tc.CleanseError, match="matches 2 right rows"):
        tc.join(left, right, "name", similar=True, multiple="error")


def test_a_key_is_applied_before_similarity():
    left = pa.table({"name": ["CARD 0412 / Birchwood Motor Repiars"]})
    key = [{"kind": "regex_replace", "pattern": "^CARD.*/", "to": ""}, "join_key"]
    assert tc.join(left, RIGHT, "name", key=key, similar=0.9)["id"].to_pylist() == ["3"]


def test_the_report_has_the_weakest_matches_and_nearest_misses():
    left = pa.table({"name": ["Birchwood Motor Repiars", "Birchwood Dental Care", GARAGE]})
    report = tc.join_report(left, RIGHT, "name", similar=True)
    assert (report.pairs, report.exact_pairs, report.left_only) == (2, 1, 1)
    assert [one[:2] for one in report.weakest_matches] == [("Birchwood Motor Repiars", GARAGE)]
    assert [one[:2] for one in report.nearest_misses] == [("Birchwood Dental Care", GARAGE)]
    assert "Nearest misses" in str(report)


def test_the_command_joins_by_similarity(cli, tmp_path):
    (tmp_path / "a.csv").write_text("name\nBirchwood Motor Repiars\nZenith\n")
    pl.DataFrame(RIGHT).write_csv(tmp_path / "b.csv")
    [row] = pl.read_csv(cli("join", "a.csv", "b.csv", "--on", "name", "--similar").stdout).to_dicts()
    assert row["id"] == 3 and row["similarity"] == tc.match([row["name"]], RIGHT["name"])[0]["score"]
    assert "from 0 to 1" in cli("join", "a.csv", "b.csv", "--on", "name", "--similar", "90", status=2).stderr


@pytest.mark.parametrize("seed", range(3))
def test_groups_are_named_after_their_commonest_and_do_not_chain(seed):
    rng = random.Random(seed)
    names = random_names(rng, 400)
    values = rng.choices(names, k=1500) + [mistyped(rng, name) for name in names] + [name.upper() for name in names]
    clusters = tc.cluster(values)
    assert len(clusters.groups) > 200 and set(clusters.mapping).isdisjoint(clusters.mapping.values())
    for group in clusters.groups:
        assert group.members[0].rows == max(values.count(member.value) for member in group.members)
        assert min(member.score for member in group.members) >= clusters.threshold
    assert tc.cluster(rng.sample(values, len(values))).mapping == clusters.mapping


def test_a_tidy_spelling_wins_a_tie():
    assert tc.cluster([" Acme", "Acme", "", None, "-", "?"]).mapping == {" Acme": "Acme"}


@pytest.mark.parametrize("extension", ["csv", "tsv.gz", "jsonl", "parquet", "xlsx"])
def test_saved_clusters_give_the_same_results_and_stay_text(tmp_path, extension):
    values = ["=Acme()", "=Acme()", "=ACME()", "'=acme", "@home", "007", "007", "0 07 ", 'a "b", c', "Zenith"]
    clusters = tc.cluster(values)
    clusters.save(path := tmp_path / f"table.{extension}")
    lookup = tc.Pipeline([tc.ops.Lookup(tc.Dictionary.load(path), missing="error")])
    assert lookup(values) == [clusters.mapping.get(value, value).strip() for value in values]
    if extension == "csv":
        assert not any(cell[0] in "=@" for row in pl.read_csv(path, infer_schema=False).rows() for cell in row)


@pytest.mark.parametrize("extension", ["csv", "jsonl", "xlsx", "parquet"])
def test_no_values_make_an_empty_table(tmp_path, extension):
    clusters = tc.cluster([None])
    clusters.save(tmp_path / f"table.{extension}")
    assert (clusters.mapping, tc.Pipeline([tc.ops.Lookup(clusters)])("a")) == ({}, "a")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("-f nam", 2, "did you mean 'name'"),
        ("-f name -f town", 2, "one field"),
        ("-f name --threshold high", 2, "from 0 to 1"),
        ("-f name -o in.csv", 2, "named twice"),
    ],
)
def test_the_cluster_command_refuses(cli, tmp_path, arguments, status, message):
    pl.DataFrame(RIGHT).write_csv(tmp_path / "in.csv")
    assert message in cli("cluster", "in.csv", *arguments.split(), status=status).stderr
