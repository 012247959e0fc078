"""The join key forgives how a value is typed, and keeps what it means."""

import random

import pyarrow as pa
import pytest
import randomness
import textcleanse as tc

# The values in a group share a key, and no two groups do.
GROUPS = [
    ["Acme™ Straße", "ＡＣＭＥ_STRASSE", "acme\u200b-strasse.", "\x1b[1mAcme Stras\u00adse"],
    ["Oak & Elm", "oak and elm", "Oak-and-Elm", "OAK + ELM"],
    ["Oak and"],
    ["Oak", "Oak -", "(oak)", "Oak!"],
    ["and"],
    ["Sandy"],
    ["Άγιος Νικόλαος", "ΑΓΙΟΣ ΝΙΚΟΛΑΟΣ", "Ἅγιος Νικόλαος"],
    ["Пётр", "ПЕТР", "Пе\u0301тр"],
    ["мой"],
    ["мои"],
    ["ќе"],
    ["ке"],
    ["ملكي", "ملکی", "مَلِكِي", "مـلـكي"],
    ["שָׁלוֹם", "שלום"],
    ["はん"],
    ["ばん", "は\u3099ん"],
    ["葛\U000e0100城", "葛城"],
    ["O'Hara", "O´Hara", "OʼHara", "OʻHara", "O’Hara", "ohara"],
    ["C"],
    ["C++", "c++.", "(C++)"],
    ["C#", "C♯"],
    ["C++11", "C++ 11"],
    ["A+"],
    ["A-", "a− "],
    ["A"],
    ["PO 12", "PO# 12", "PO#12", "PO-12", "PO.12", "PO #: 12", "po ۱۲", "po १२"],
    ["7", "+7", "#7", "7.0", "7,00", "7."],
    ["-7", "−7", "–7", "(7)", "-7.0", '"-7"'],
    [".7"],
    ["-.7"],
    ["7.000"],
    ["7,000", "7 000"],
    ["7.5", "7,5", "٧٫٥"],
    ["7-5", "7 5", "7/5", "7, 5"],
    ["7 .5"],
    ["7 -5"],
    ["75"],
    ["7%", "7 %", "٧٪"],
    ["$7", "$ 7"],
    ["€7"],
    ["-$1,250.00", "($1,250.00)"],
    ["$1,250.00"],
    ["<7", "< 7"],
    ["≤7", "<= 7"],
    [">7"],
    ["7²", "7 2"],
    ["72"],
    ["7½", "7 1/2"],
    ["51.5,-0.1"],
    ["51.5,0.1"],
    ["(555) 010-0177", "(555)-010-0177", "555.010.0177"],
    ["1.2.2024", "(1.2.2024)", "1/2/2024"],
    ["12:00:00-05:00", "12:00:00 -05:00"],
    ["12:00:00+05:00"],
    ["20240701T1200-0500"],
    ["20240701T1200+0500"],
    ["09:00-11:00", "09:00 - 11:00"],
    ["UTC-5"],
    ["UTC+5"],
    [float("inf")],
    [float("-inf")],
]


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: ascii(group[0]))
def test_spellings_of_one_value_share_a_key(Pipeline, group):
    assert len(set(Pipeline(["join_key"])(group))) == 1


def test_different_values_have_different_keys(Pipeline):
    keys = Pipeline(["join_key"])([group[0] for group in GROUPS])
    assert [key for key in keys if keys.count(key) > 1] == []


def test_the_default_key_is_that_operation_alone():
    assert tc.Pipeline(["join_key"]) == tc.JOIN_KEY


def test_the_engines_agree_on_random_signs():
    signs = [*"--..,()+#$€%<≥=:/  téж0055²½", "and", "utc", "inf", "pt", "00", "120", "1200", "12:00", "-05:00", "1t"]
    pure = tc.pure.Pipeline(["join_key"])
    for seed in range(randomness.ROUNDS):
        rng = random.Random(seed)
        pieces = rng.sample(signs, rng.randint(3, 9))
        rows = [randomness.text(rng, pieces, 8) for _ in range(60)]
        found = zip(rows, tc.JOIN_KEY(pa.array(rows)).to_pylist(), pure(rows), strict=True)
        assert [one for one in found if one[1] != one[2]] == []
