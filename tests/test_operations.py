"""What each operation gives, in both engines."""

import doctest
import json
import sys
import unicodedata
from pathlib import Path

import pytest
import textcleanse as tc
from containers import CONTAINERS, read
from textcleanse.ops.base import KINDS

LINES = (Path(__file__).parent / "cases/values.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("case", CASES, ids=lambda case: ascii(case["input"]))
def test_cases_on_one_value(Pipeline, case):
    assert Pipeline(case["operations"])(case["input"]) == case["expected"]


@pytest.mark.parametrize("container", CONTAINERS)
def test_cases_in_every_container(Pipeline, container):
    for case in CASES:
        result = Pipeline(case["operations"])(CONTAINERS[container]([case["input"], None, case["input"]]))
        assert read(result) == [case["expected"], None, case["expected"]], case


@pytest.mark.parametrize("kind", KINDS)
def test_the_example_of_each_operation(Pipeline, kind):
    examples = doctest.DocTestParser().get_doctest(KINDS[kind].__doc__, {"Pipeline": Pipeline}, kind, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


@pytest.mark.parametrize(
    ("operation", "text", "expected"),
    [
        ("transliterate", "ΟΥ Ού αύρα άυλος προϋπόθεση", "OU Ou avra aylos proypothesi"),
        ("transliterate", "БОРЩ, Щ, ЩИ", "BORSHCH, Shch, SHCHI"),
        ("to_ascii", "½ 3½", "1/2 3 1/2"),
        ({"kind": "fold_latin", "overrides": {"u\u0308": "ue"}}, "für", "fuer"),
        ("replace_punctuation", "a👩\u200d🍳b 1\ufe0f\u20e3", "a  b 1\ufe0f\u20e3"),
        ("remove_special", "র\u200d্যাব 1\u20e3", "র্যাব1"),
        ({"kind": "remove_chars", "chars": "❤e"}, "a❤\ufe0fe\u0301e", "aé"),
        ("remove_invisible", "\x1b]8;;http://a\x1b\\link\x1b]8;;\x07 \x1b(Bx", "link x"),
        ("remove_invisible", "\x1b]never ends", "]never ends"),
        ("remove_invisible", "1\ufe0f\u20e3 1\ufe0f ❤\ufe0f", "1\ufe0f\u20e3 1 ❤\ufe0f"),
        ("join_initials", "E\u0301 J a_ b", "E\u0301J a_ b"),
        ({"kind": "trim", "chars": "e"}, "ee\u0301clate", "e\u0301clat"),
        ("trim", "\x1c a\x85", "\x1c a"),
        ("title", "ǆep ßa ΟΔΟΣ d'é l'été", "ǅep Ssa Οδος D'é L'Été"),
        ("sentence", "wait... ¿qué? «ok»", "Wait... ¿Qué? «Ok»"),
        ({"kind": "keep_end", "count": 1}, "a\r\n", "\r\n"),
        ({"kind": "keep_start", "count": 10**30}, "abc", "abc"),
        ({"kind": "pad_start", "count": 3, "fill": "·"}, "e\u0301", "··e\u0301"),
        ("lower", "a\ud800B", "a\ufffdb"),
    ],
)
def test_corners(Pipeline, operation, text, expected):
    assert Pipeline([operation])(text) == expected


def test_engines_agree_on_every_character_that_both_know():
    def is_known(c):
        return unicodedata.category(c) not in ("Cn", "Co", "Cs")

    known = filter(is_known, map(chr, range(sys.maxunicode + 1)))
    texts = [
        f"{c}A{c} {c}"
        for c in known
        if not unicodedata.name(c, "").startswith(("CJK", "HANGUL SYL")) or ord(c) % 97 == 0
    ]
    kinds = ["to_ascii", "transliterate", "replace_punctuation", "remove_special", "keep_digits", "remove_invisible"]
    for kind in [
        *kinds,
        tc.ops.DropEnd(4),
        tc.ops.KeepStart(3),
        "join_initials",
        "trim",
        "upper",
        "casefold",
        "toggle",
        "title",
    ]:
        results = zip(texts, tc.Pipeline([kind])(texts), tc.pure.Pipeline([kind])(texts), strict=True)
        assert [(kind, *result) for result in results if result[1] != result[2] and all(map(is_known, result[1]))] == []
