"""Fuzzy matching beside TF-IDF of character 3-grams. Its accuracy on real data comes from `fit.py`."""

from __future__ import annotations

import os
import random
from functools import partial

import textcleanse as tc
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn
from timing import RACE_HEADING, Race, Setting, Table

_NAMES = 30_000


def _mistyped(name: str, rng: random.Random) -> str:
    at = rng.randrange(len(name))
    return name[:at] + rng.choice(["", "e", name[at] * 2]) + name[at + 1 :]


def _with_tf_idf(values: list[str], reference: list[str]) -> object:
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    known = vectors.fit_transform(reference)
    return sp_matmul_topn(vectors.transform(values), known.T, top_n=1, n_threads=os.cpu_count())


def figures(setting: Setting) -> Table:
    rng = random.Random(0)
    pairs = zip(setting.texts("accented", _NAMES), setting.texts("names", _NAMES), strict=True)
    reference = [f"{town} {name}" for town, name in pairs]
    values = [_mistyped(name, rng) for name in reference]
    peer = partial(_with_tf_idf, values, reference)
    races = [
        Race(
            f"`match`, {_NAMES:,} names with a typo among as many", partial(tc.match, values, reference), "TF-IDF", peer
        ),
        Race("`cluster`, both lists together", partial(tc.cluster, values + reference), "that TF-IDF match", peer),
    ]
    return [RACE_HEADING, *(race.row() for race in races)]
