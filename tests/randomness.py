"""Seeded random text and operations. The characters are all in Unicode 14, which every supported Python knows."""

import os

import textcleanse as tc

ROUNDS = int(os.environ.get("TEXTCLEANSE_TEST_ROUNDS", "600"))

PIECES = [
    *"   \t\n\r\xa0\u2003\u3000\x85\u200b\ufeff\u2060\x1c",
    *"abJRoOdLX07_-.!?,&#('''’[m\\",
    *["\r\n", ". ", "smith", "NORTH", "42", "\x1b", "\x1b[31m", "\x1b]0;t\x07"],
    *"éÉßẞÆæİıǅǆŉﬁłªǃ\u212a\u212bệＡȺⓐ",
    *"\u0301\u0323\u0308\u0345\u200c\u200d\ufe0f\u20e3\xad\U000e0067\0",
    *"ЖжЩУкьЪйΣσςΑαοΟευΥύϋΘᾳԺ",
    *"´ʼI\u0307ёيیـּَ＋$%+<≥−)",
    "and",
    *["Ã©", "Ã", "â€™", "\x92", "<b>", "<p>", "&amp;", " Ltd", "mc", "ii", "pwd=", "a@b.io", "1.2.3.4"],
    *"़ংொாกิ่",
    *"東か\u3099ｶﾞ한\u1112\u1161\u11abकि्٤２½²€™ﷺ\u0600❤👩🏽🇫🇷𐐀𝟗",
]


def alphabet(rng):
    """A few pieces, so that they meet often."""
    return [*rng.sample(PIECES, rng.randint(2, 14)), " ", "a"]


def text(rng, pieces, most):
    return "".join(rng.choices(pieces, k=rng.randint(0, most)))


def rows(rng, pieces, count=30):
    most = rng.choice([3, 10, 80])
    return [None if rng.random() < 0.05 else text(rng, pieces, most) for _ in range(count)]


def _some(rng, pieces):
    return text(rng, pieces, 4)


def _letter(rng):
    return rng.choice("éÉßЖжXaυ½&東\u0301")


def _keys(rng, pieces):
    return [rng.choice(pieces) + text(rng, pieces, 2) for _ in range(rng.randint(1, 4))]


def _matching(rng, pieces):
    words = rng.choice([{}, {}, {"whole_words": False}, {"delimiters": text(rng, pieces, 3)}])
    scope = rng.choice(["anywhere", "anywhere", "start", "end", "whole"])
    return {"values": _keys(rng, pieces), "case_sensitive": rng.random() < 0.3, "scope": scope, **words}


def _lookup(rng, pieces):
    # No two entries may be the same in NFC.
    entries = list(set(tc.Pipeline(["normalize"])([*_keys(rng, pieces), text(rng, pieces, 9) + "a"])))
    return {
        "dictionary": tc.Dictionary({"valid": [rng.choice(pieces) for _ in entries], "entry": entries}),
        "key": rng.choice([["join_key"], ["trim"], ["lower", {"kind": "keep_start", "count": 1}], []]),
        "similar": rng.choice([False, 0.1]),
        "missing": rng.choice(["keep", "keep", "null"]),
    }


_OPTIONS = {
    "lookup": _lookup,
    "fold_latin transliterate to_ascii": lambda rng, pieces: {
        "overrides": {_letter(rng): _some(rng, pieces) for _ in range(rng.randint(0, 2))}
    },
    "normalize": lambda rng, _: {"form": rng.choice(["NFC", "NFD", "NFKC", "NFKD"])},
    "replace_punctuation remove_special keep_digits": lambda rng, pieces: rng.choice(
        [{}, {"keep": _some(rng, pieces)}]
    ),
    "keep_letters": lambda rng, pieces: {"keep": _some(rng, pieces), "ascii": rng.random() < 0.5},
    "remove_chars trim trim_start trim_end": lambda rng, pieces: rng.choice([{}, {"chars": _some(rng, pieces)}]),
    "remove_spaces": lambda rng, _: {"separate_digits": rng.random() < 0.6},
    "ascii_alphanumeric remove_invisible join_initials collapse_spaces join_key": lambda *_: {},
    "lower upper casefold toggle capitalize sentence": lambda *_: {},
    "title": lambda rng, _: {"names": rng.random() < 0.5},
    "fix_encoding decode_entities strip_html plain_punctuation remove_emoji snake_case": lambda *_: {},
    "require": lambda rng, pieces: {"pattern": r"[^a]*|\w+", "values": _keys(rng, pieces), "invalid": "null"},
    "remove_legal_form": lambda rng, _: rng.choice([{}, {"forms": ["smith", "J.R"]}]),
    "redact": lambda rng, pieces: rng.choice([{}, {"kinds": ["ip", "email"], "to": _some(rng, pieces)}]),
    "keep_start keep_end keep_bytes drop_start drop_end": lambda rng, _: {"count": rng.randint(0, 14)},
    "before_space": lambda rng, _: {"count": rng.randint(1, 3)},
    "pad_start": lambda rng, _: {"count": rng.randint(0, 14), "fill": _letter(rng)},
    "replace_values": lambda rng, pieces: _matching(rng, pieces) | {"to": _some(rng, pieces)},
    "remove_values": _matching,
    "regex_replace": lambda rng, pieces: {
        "pattern": rng.choice([r"\s+", r"\W", "[^a-z]+", r"\ba", "^ ", "a*", "é|Ж."]),
        "to": rng.choice(["", "-", "<$0>"]),
    },
    "sort_words": lambda rng, _: {"unique": rng.random() < 0.5},
    "null_if": lambda rng, pieces: {"values": ["", *_keys(rng, pieces)], "case_sensitive": rng.random() < 0.3},
    "extract_id": lambda rng, _: {
        "format": rng.choice(["A", "0+", "X+", "A0", "A+-0+"]),
        "missing": rng.choice(["keep", "null"]),
    },
}
# How to draw each operation's options.
OPTIONS = {kind: draw for kinds, draw in _OPTIONS.items() for kind in kinds.split()}


def operation(rng, pieces):
    kind = rng.choice(list(OPTIONS))
    return {"kind": kind, **OPTIONS[kind](rng, pieces)}


def chain(rng, pieces):
    return [operation(rng, pieces) for _ in range(rng.randint(1, 5))]
