"""What a join matches, and what cleansing has to do with it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from heapq import nlargest, nsmallest
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from textcleanse.display.blocks import Bar, Block, Cell, Heading, Note, Table, counted
from textcleanse.display.report import Report
from textcleanse.display.values import Value
from textcleanse.matching.keys import Key
from textcleanse.matching.pairing import KeyTexts, Pairing, Partner
from textcleanse.pipeline.default import Pipeline

_EXAMPLES = 5
_SCORED_EXAMPLES = 10
_SCORE = attrgetter("score")


class Scored(NamedTuple):
    left: str
    right: str
    score: float


class _Side:
    def __init__(self, columns: Sequence[Sequence[str | None]], keys_of: Callable[[KeyTexts], KeyTexts]) -> None:
        self.rows = Counter[Key](zip(*columns, strict=True))
        distinct = zip(*self.rows, strict=True) if self.rows else [()] * len(columns)
        keys = zip(*keys_of(list(map(list, distinct))), strict=True)
        self.key_of = dict(zip(self.rows, keys, strict=True))
        self.by_key: dict[Key, list[Key]] = defaultdict(list)
        for value, key in self.key_of.items():
            if None not in key:
                self.by_key[key].append(value)

    def count(self, values: Sequence[Key]) -> int:
        return sum(map(self.rows.__getitem__, values))

    def unmatched(self, other: _Side) -> list[Key]:
        return [value for value, key in self.key_of.items() if key not in other.by_key]

    def shared(self) -> list[list[Key]]:
        return sorted((values for values in self.by_key.values() if len(values) > 1), key=len, reverse=True)


def _plain(value: Key) -> Any:
    return value[0] if len(value) == 1 else value


def _shown(value: Any) -> Any:
    return " | ".join(part or "" for part in value) if isinstance(value, tuple) else value


class JoinReport(Report):
    """Counts of rows and of pairs of rows, with examples. With several keys, a value is a tuple."""

    title = "Join report"

    def __init__(
        self,
        left_keys: Sequence[Sequence[str | None]],
        right_keys: Sequence[Sequence[str | None]],
        pipeline: Pipeline,
        pairing: Pairing | None = None,
    ) -> None:
        # Of a similar join: the left value, the right value and the score, for those nearest to the threshold.
        self.weakest_matches: list[Scored] = []
        self.nearest_misses: list[Scored] = []
        self._thanks = "thanks to similarity" if pairing else "thanks to cleansing"

        def keys_of(columns: KeyTexts) -> KeyTexts:
            return list(map(pipeline, columns))

        def paired_keys_of(columns: KeyTexts) -> KeyTexts:
            assert pairing
            partners = pairing.partners(columns)
            self._note_scores(columns[0], partners, pairing.threshold)
            return pairing.left_keys(columns, partners)

        left = _Side(left_keys, paired_keys_of if pairing else keys_of)
        right = _Side(right_keys, pairing.right_keys if pairing else keys_of)
        both = [(values, right.by_key[key]) for key, values in left.by_key.items() if key in right.by_key]
        self.left_rows = left.rows.total()
        self.right_rows = right.rows.total()
        self.pairs = sum(left.count(ours) * right.count(theirs) for ours, theirs in both)
        # The pairs that matched as they stood, and those that matched thanks to cleansing.
        self.exact_pairs = sum(left.rows[value] * right.rows[value] for ours, _ in both for value in ours)
        self.cleansed_pairs = self.pairs - self.exact_pairs
        gained = ((_plain(a), _plain(b)) for ours, theirs in both for a in ours[:2] for b in theirs[:2] if a != b)
        self.cleansed_examples = list(islice(gained, _EXAMPLES))

        only_left, only_right = left.unmatched(right), right.unmatched(left)
        self.left_only = left.count(only_left)
        self.right_only = right.count(only_right)
        self.left_only_examples = list(map(_plain, nlargest(_EXAMPLES, only_left, left.rows.__getitem__)))
        self.right_only_examples = list(map(_plain, nlargest(_EXAMPLES, only_right, right.rows.__getitem__)))
        # Each group of different values on one side that share a key, largest first.
        self.left_shared = [list(map(_plain, values)) for values in left.shared()]
        # A similar join takes just one of a key's right spellings, so the others are worth seeing.
        spellings = _Side(right_keys, keys_of) if pairing else right
        self.right_shared = [list(map(_plain, values)) for values in spellings.shared()]

    def _note_scores(self, values: list[str | None], partners: list[Partner | None], threshold: float) -> None:
        pairs = zip(values, partners, strict=True)
        scored = dict.fromkeys(
            Scored(value, *partner) for value, partner in pairs if value and partner and partner.score < 1
        )
        self.weakest_matches = nsmallest(_SCORED_EXAMPLES, (one for one in scored if one.score >= threshold), _SCORE)
        self.nearest_misses = nlargest(_SCORED_EXAMPLES, (one for one in scored if one.score < threshold), _SCORE)

    def counts(self) -> Table:
        return Table(
            [
                ["pairs that matched as they stood", self.exact_pairs, Bar(self.exact_pairs, self.pairs)],
                [f"pairs that matched {self._thanks}", self.cleansed_pairs, Bar(self.cleansed_pairs, self.pairs)],
                ["left rows without a match", self.left_only, Bar(self.left_only, self.left_rows)],
                ["right rows without a match", self.right_only, Bar(self.right_only, self.right_rows)],
                ["keys shared by different left values", len(self.left_shared)],
                ["keys shared by different right values", len(self.right_shared)],
            ]
        )

    def blocks(self) -> list[Block]:
        sizes = (
            f"{counted(self.pairs, 'pair')} from {self.left_rows:,} left and {counted(self.right_rows, 'right row')}"
        )
        blocks: list[Block] = [Note(sizes), self.counts()]
        if self.cleansed_examples:
            pairs = [Value.changes(_shown(a), _shown(b)) for a, b in self.cleansed_examples]
            blocks += [Heading(f"Matched {self._thanks}"), Table(pairs, ["left", "right"])]
        for title, scored in (("Weakest matches", self.weakest_matches), ("Nearest misses", self.nearest_misses)):
            if scored:
                lines: list[list[Cell]] = [[f"{score:.3f}", *Value.changes(a, b)] for a, b, score in scored]
                blocks += [Heading(title), Table(lines, ["score", "left", "right"])]
        for side, groups, examples in (
            ("left", self.left_shared, self.left_only_examples),
            ("right", self.right_shared, self.right_only_examples),
        ):
            if groups:
                rows: list[list[Cell]] = [
                    [len(values), *Value.changes(*map(_shown, values[:2]))] for values in groups[:_EXAMPLES]
                ]
                blocks += [
                    Heading(f"Different {side} values that share a key"),
                    Table(rows, ["values", "such as", "and"]),
                ]
            if examples:
                blocks += [
                    Heading(f"Without a match on the {side}"),
                    Table([[Value.of(_shown(value))] for value in examples]),
                ]
        return blocks
