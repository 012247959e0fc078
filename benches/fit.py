"""Fits the weights in rust/similar/src/traits.rs on two thirds of some labelled sets, and scores the other third.

    python benches/fit.py SETS [--write]

SETS/joins/*.json each hold `reference`, a list of texts, and `values`, a list of [text, [its right answers]].
SETS/clusters/*.json each hold a list of [text, count, entity]. It needs scipy.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import textcleanse as tc
from scipy.optimize import minimize

ROOT = Path(__file__).parents[1]
TRAITS = ROOT / "rust/similar/src/traits.rs"
LINE = re.compile(r"^    (\w+): (\S+), (\S+);$", re.MULTILINE)
NAMES = [name for name, _, _ in LINE.findall(TRAITS.read_text())]
# These can only raise a score, and the others only lower it, whatever some sets seem to say.
GOOD_SIGNS = {"LeftShare", "RightShare", "LeftMainShare", "BothWhole", "BothMainWhole", "Overlap", "Evidence"}
GOOD_SIGNS |= {"RarestShared", "UniqueShared", "First", "Last", "ShortList", "RarestMistyped"}
GOOD_SIGNS |= {"LeftLooseSmall", "RightLooseSmall", "CutShort"}
# Renamed things in the sets make a changed word or number look harmless, and users would call that a wrong match.
OTHER_BOUNDS = {
    "Conflict": (-7, -7),
    "IdeographReplaced": (-2, -2),
    "ReplacedInShortList": (-20, -1.5),
    "ShortenedAlone": (-20, -1.5),
    "LeftNumber": (-20, -1),
    "RightNumber": (-20, -1),
}
# Some labels are wrong or cannot be known from the text. At 0 the loss is the usual logarithm, which they would sway.
FORGIVENESS = 0.2
THRESHOLDS = [0.5, 0.7, 0.86, 0.95]


class Pairs(NamedTuple):
    """The candidates of one set's values."""

    # How much it counts in the fit.
    say: float
    # For each pair, the number of its value.
    value: np.ndarray
    traits: np.ndarray
    is_right: np.ndarray
    # For each value whose key is in the reference, whether that is its answer.
    exact: np.ndarray
    answerable: int


def traits_of(job, *lists):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(number)) for number in range(len(lists))]
        for path, lines in zip(paths, lists, strict=True):
            path.write_text("".join(re.sub("[\r\n]", " ", line) + "\n" for line in lines), "utf-8")
        printed = subprocess.check_output([ROOT / "target/debug/examples/traits", job, *paths])
    rows = np.array(printed.split(), float).reshape(-1, 2 + len(NAMES))
    return rows[:, 0].astype(int), rows[:, 1].astype(int), rows[:, 2:]


def mistyped(text, rng):
    at = rng.choice([at for at, letter in enumerate(text) if letter.isalpha()] or [0])
    pair, other = text[at : at + 2], rng.choice("abcdefghijklmnopqrstuvwxyz")
    return (
        text[:at] + rng.choice([pair[1:], other + pair[1:], pair[:1] + other + pair[1:], pair[::-1]]) + text[at + 2 :]
    )


def made_up(content):
    """The labelled sets have few typos and no short lists, so this makes a short list of a set's answers.

    Its values are the set's own, the names mistyped, and for half of them the likest name that is not on the list.
    """
    rng = random.Random(15)
    answers = sorted({answer for _, right in content["values"] for answer in right})
    names = rng.sample(answers, min(len(answers), 60))
    others = sorted(set(content["reference"]).difference(names))
    value, entry, traits = traits_of("match", others, names[::2])
    order = np.argsort(traits[:, NAMES.index("Overlap")], kind="stable")
    likest = dict(zip(value[order], entry[order], strict=True))
    values = [[text, right] for text, right in content["values"] if set(right) & set(names)]
    values += [[mistyped(name, rng), [name]] for name in names]
    values += [[others[at], []] for at in likest.values()]
    return {"reference": names, "values": values}


def join_pairs(content, has_gaps, say=1.0):
    """With gaps, half of the answers are taken out of the reference."""
    answers = sorted({answer for _, right in content["values"] for answer in right})
    gone = set(random.Random(15).sample(answers, len(answers) // 2)) if has_gaps else set()
    reference = sorted(set(content["reference"]) - gone)
    by_key = {tc.JOIN_KEY(text): text for text in reversed(reference)}
    values = [(text, set(right) - gone) for text, right in content["values"]]
    exact = [by_key[tc.JOIN_KEY(text)] in right for text, right in values if tc.JOIN_KEY(text) in by_key]
    others = [(text, right) for text, right in values if tc.JOIN_KEY(text) not in by_key]
    value, entry, traits = traits_of("match", reference, [text for text, _ in others])
    is_right = np.array([reference[to] in others[at][1] for at, to in zip(value, entry, strict=True)])
    return Pairs(say, value, traits, is_right, np.array(exact), sum(bool(right) for _, right in values))


def cluster_pairs(path):
    rows = sorted(json.loads(path.read_text("utf-8")), key=lambda row: (-row[1], row[0].isupper(), row[0]))
    value, entry, traits = traits_of("cluster", [f"{count}\t{text}" for text, count, _ in rows])
    is_right = np.array([rows[at][2] == rows[to][2] for at, to in zip(value, entry, strict=True)])
    # Each pair is judged alone, as if it were a value with one candidate.
    return Pairs(1.0, np.arange(len(value)), traits, is_right, np.array([]), int(is_right.sum()))


def shares(pairs, weights):
    odds = np.exp(pairs.traits @ weights)
    return odds, 1 + np.bincount(pairs.value, odds)


def fit(sets, start, pull):
    """The weights that make the right answers likeliest. `pull` holds them near `start`."""

    def loss(weights):
        total = pull * np.sum((weights - start) ** 2)
        slope = 2 * pull * (weights - start)
        for pairs in sets:
            odds, all_odds = shares(pairs, weights)
            right_odds = np.bincount(pairs.value, odds * pairs.is_right)
            right_odds[right_odds == 0] = 1
            # A very small set has less say.
            say = pairs.say / (len(all_odds) + 100) / len(sets)
            heed = (right_odds / all_odds) ** FORGIVENESS
            total += say * (1 - heed).sum() / FORGIVENESS
            excess = odds / all_odds[pairs.value] - odds * pairs.is_right / right_odds[pairs.value]
            slope += say * (heed[pairs.value] * excess) @ pairs.traits
        return total, slope

    bounds = [OTHER_BOUNDS.get(name) or ((0, 20) if name in GOOD_SIGNS else (-20, 0)) for name in NAMES]
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x.round(2)


def precision_and_recall(pairs, weights, thresholds):
    odds, all_odds = shares(pairs, weights)
    order = np.lexsort((-odds, pairs.value))
    best = order[np.unique(pairs.value[order], return_index=True)[1]]
    taken = (odds / all_odds[pairs.value])[best] >= np.array(thresholds)[:, None]
    hits = (taken & pairs.is_right[best]).sum(1) + pairs.exact.sum()
    count = taken.sum(1) + len(pairs.exact)
    return np.where(count, hits / np.maximum(count, 1), 1), hits / pairs.answerable


def report(title, whole, with_gaps, weights):
    def means(sets, thresholds):
        return np.mean([precision_and_recall(pairs, weights, thresholds) for pairs in sets], 0)

    precision, recall = means(whole + with_gaps, np.linspace(0, 1, 1001))
    print(f"{title}: recall at precision 0.9 is {np.where(precision >= 0.9, recall, 0).max():.3f}")
    for threshold, *figures in zip(THRESHOLDS, *means(whole, THRESHOLDS), means(with_gaps, THRESHOLDS)[0], strict=True):
        print("  {}: precision {:.3f}, recall {:.3f}, precision with gaps {:.3f}".format(threshold, *figures))


def parted(sets):
    """The sets to fit on, and those that are held out."""
    return [one for at, one in enumerate(sets) if at % 3 != 2], sets[2::3]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    subprocess.run(["cargo", "build", "-q", "--profile=test", "--example=traits", "-ptextcleanse-similar"], check=True)

    contents = [json.loads(path.read_text("utf-8")) for path in sorted(args.sets.glob("joins/*.json"))]
    whole, held_whole = parted([join_pairs(content, has_gaps=False) for content in contents])
    with_gaps, held_with_gaps = parted([join_pairs(content, has_gaps=True) for content in contents])
    short = [join_pairs(made_up(content), has_gaps=False, say=0.7) for content in parted(contents)[0]]
    matching = fit(whole + with_gaps + short, np.zeros(len(NAMES)), pull=2e-4)
    report("Fitted sets", whole, with_gaps, matching)
    report("Held-out sets", held_whole, held_with_gaps, matching)
    report("All sets", whole + held_whole, with_gaps + held_with_gaps, matching)

    fitted, _ = parted(sorted(args.sets.glob("clusters/*.json")))
    clustering = fit(list(map(cluster_pairs, fitted)), matching, pull=3e-4)
    weights = dict(zip(NAMES, zip(matching, clustering, strict=True), strict=True))
    text = LINE.sub(lambda line: "    {}: {:.2f}, {:.2f};".format(line[1], *weights[line[1]]), TRAITS.read_text())
    if args.write:
        TRAITS.write_text(text)


if __name__ == "__main__":
    main()
