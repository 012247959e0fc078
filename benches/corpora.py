"""Columns to time: generated ones, or the user's own files of one value a line."""

from __future__ import annotations

import random
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

Maker = Callable[[random.Random], str]


def _word(rng: random.Random, consonants: str = "bcdfghklmnprstvw", vowels: Sequence[str] = "aeiou") -> str:
    return "".join(rng.choice(consonants) + rng.choice(vowels) for _ in range(rng.randint(1, 4)))


def _name(rng: random.Random) -> str:
    words = [_word(rng).title() for _ in range(rng.randint(1, 4))]
    name = " ".join(words) + rng.choice(["", " Ltd.", ", Inc.", " & Co", " S.A.", " (Holdings)", " A B"])
    return rng.choice([name, name, name.upper(), f" {name} ", name.replace(" ", "  ", 1)])


def _accented(rng: random.Random) -> str:
    return rng.choice(" -").join(
        _word(rng, "bcdgklłmnrsštzž", "aaeeiioouuáéöü").title() for _ in range(rng.randint(1, 3))
    )


def _cyrillic(rng: random.Random) -> str:
    return " ".join(_word(rng, "бвгдклмнпрстчш", "аеиоуыя").title() for _ in range(rng.randint(1, 3)))


def _cjk(rng: random.Random) -> str:
    return "".join(chr(rng.randint(0x4E00, 0x5A00)) for _ in range(rng.randint(2, 9))) + rng.choice(
        ["", "（株）", " 3号"]
    )


def _hindi(rng: random.Random) -> str:
    return " ".join(_word(rng, "कगचजटडतदनपबमयरलवशसह", ["", "", *"ािीुेों्"]) for _ in range(rng.randint(1, 3)))


def _japanese(rng: random.Random) -> str:
    kana = "".join(chr(rng.randint(0x30A1, 0x30F3)) for _ in range(rng.randint(2, 7)))
    return _cjk(rng)[:4] + rng.choice(["の", "・", "ヶ", ""]) + kana


def _garbled(rng: random.Random) -> str:
    name = _accented(rng)
    return name.encode().decode("latin-1") if rng.random() < 0.1 else name


def _html(rng: random.Random) -> str:
    parts = ["<p>{}</p>", "<b>{}</b>", '<a href="/item?id=7">{}</a>', "{} &amp;", "{}<br>", "{}", "{}"]
    return " ".join(rng.choice(parts).format(_name(rng)) for _ in range(rng.randint(1, 8)))


def _log(rng: random.Random) -> str:
    address = ".".join(str(rng.randint(1, 254)) for _ in range(4))
    detail = rng.choice([f"from {address}", f"user {_word(rng)}@example.org", "cache miss", "retrying", "done"])
    time = f"2024-05-{rng.randint(10, 28)} {rng.randint(10, 23)}:{rng.randint(10, 59)}"
    return f"{time} INFO [{_word(rng)}] GET /{_word(rng)} took {rng.randint(1, 900)} ms, {detail}"


GENERATED: dict[str, Maker] = {
    "names": _name,
    "prose": lambda rng: " ".join(
        _word(rng) + rng.choice(["", "", "", "", ",", "."]) for _ in range(rng.randint(40, 90))
    ),
    "rare_accents": lambda rng: _accented(rng) + " é" if rng.random() < 0.01 else _name(rng),
    "accented": _accented,
    "decomposed": lambda rng: unicodedata.normalize("NFD", _accented(rng)),
    "cyrillic": _cyrillic,
    "cjk": _cjk,
    "japanese": _japanese,
    "hindi": _hindi,
    "garbled": _garbled,
    "html": _html,
    "logs": _log,
}


def names(folder: Path | None) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.txt")) if folder else list(GENERATED)


@cache
def _distinct(name: str, folder: Path | None) -> list[str]:
    if folder:
        return (folder / f"{name}.txt").read_text("utf-8").splitlines()
    rng = random.Random(name)
    return [GENERATED[name](rng) for _ in range(3000 if name == "prose" else 30_000)]


def draw(name: str, folder: Path | None, megabytes: float, count: int | None = None) -> list[str]:
    """Rows in random order, each a `str` object of its own as in real data. A `count` overrides the size."""
    lines = [line.encode() for line in _distinct(name, folder)]
    count = count or round(megabytes * 1e6 * len(lines) / sum(map(len, lines)))
    return [line.decode() for line in random.Random(name).choices(lines, k=count)]
