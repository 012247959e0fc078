"""Seeded random text and operations. The characters are all in Unicode 14, which every supported Python knows."""

import os

ROUNDS = int(os.environ.get("TEXTCLEANSE_TEST_ROUNDS", "600"))

PIECES = [
    *"   \t\n\r\xa0\u2003\u3000\x85\u200b\ufeff\u2060\x1c",
    *"abJRoOdLX07_-.!?,&#('''’[m\\",
    *["\r\n", ". ", "smith", "NORTH", "42", "\x1b", "\x1b[31m", "\x1b]0;t\x07"],
    *"éÉßẞÆæİıǅǆŉﬁłªǃ\u212a\u212bệＡȺⓐ",
    *"\u0301\u0323\u0308\u0345\u200c\u200d\ufe0f\u20e3\xad\U000e0067\0",
    *"ЖжЩУкьЪйΣσςΑαοΟευΥύϋΘᾳԺ",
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


def operation(rng, pieces):
    def some():
        return text(rng, pieces, 4)

    def letter():
        return rng.choice("éÉßЖжXaυ½&東\u0301")

    choices = {
        "fold_latin transliterate to_ascii": lambda: {
            "overrides": {letter(): some() for _ in range(rng.randint(0, 2))}
        },
        "normalize": lambda: {"form": rng.choice(["NFC", "NFD", "NFKC", "NFKD"])},
        "replace_punctuation remove_special keep_digits": lambda: rng.choice([{}, {"keep": some()}]),
        "keep_letters": lambda: {"keep": some(), "ascii": rng.random() < 0.5},
        "remove_chars trim trim_start trim_end": lambda: rng.choice([{}, {"chars": some()}]),
        "remove_spaces": lambda: {"separate_digits": rng.random() < 0.6},
        "ascii_alphanumeric remove_invisible join_initials collapse_spaces": dict,
        "lower upper casefold toggle capitalize sentence title": dict,
        "keep_start keep_end drop_start drop_end": lambda: {"count": rng.randint(0, 14)},
        "before_space": lambda: {"count": rng.randint(1, 3)},
        "pad_start": lambda: {"count": rng.randint(0, 14), "fill": letter()},
    }
    kind, options = rng.choice([(kind, options) for kinds, options in choices.items() for kind in kinds.split()])
    return {"kind": kind, **options()}


def chain(rng, pieces):
    return [operation(rng, pieces) for _ in range(rng.randint(1, 5))]
