"""What a join matches, and what cleansing has to do with it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from heapq import nlargest, nsmallest
from itertools import chain, islice, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from textcleanse.display.blocks import Bar, Block, Cell, Heading, Note, Table, counted
from textcleanse.display.report import Report
from textcleanse.display.values import Value
from textcleanse.matching.groups import Texts, cleansed, count_pairs, from_list, group_rows, pick, to_list
from textcleanse.matching.pairing import Pairing, Partner
from textcleanse.pipeline.default import Pipeline

_EXAMPLES = 5
_SCORED_EXAMPLES = 10
_SCORE = attrgetter("score")


class Scored(NamedTuple):
    left: str
    right: str
    score: float


class _Values:
    """One side's distinct values, which go by their numbers."""

    def __init__(self, columns: Sequence[Texts]) -> None:
        self.groups = group_rows(columns)
        self.columns = columns if len(self.groups) == len(columns[0]) else self.groups.distinct()

    def keys(self, pipelines: Iterable[Pipeline]) -> list[Texts]:
        return list(map(cleansed, self.columns, pipelines))

    def at(self, numbers: list[int]) -> list[Any]:
        parts = [pick(column, numbers) for column in self.columns]
        return parts[0] if len(parts) == 1 else list(zip(*parts, strict=True))

    def grouped(self, groups: list[list[int]]) -> list[list[Any]]:
        values = iter(self.at(list(chain.from_iterable(groups))))
        return [list(islice(values, len(group))) for group in groups]


def _shown(value: Any) -> Any:
    return " | ".join(part or "" for part in value) if isinstance(value, tuple) else value


class JoinReport(Report):
    """Counts of rows and of pairs of rows, with examples. With several keys, a value is a tuple."""

    title = "Join report"

    def __init__(
        self,
        left_keys: Sequence[Texts],
        right_keys: Sequence[Texts],
        pipeline: Pipeline,
        pairing: Pairing | None = None,
    ) -> None:
        # Of a similar join: the left value, the right value and the score, for those nearest to the threshold.
        self.weakest_matches: list[Scored] = []
        self.nearest_misses: list[Scored] = []
        self._thanks = "thanks to similarity" if pairing else "thanks to cleansing"

        left, right = _Values(left_keys), _Values(right_keys)
        if pairing:
            left_cleansed = self._paired_keys(left, pairing)
            right_cleansed = right.keys(chain([pairing.first_key], repeat(pipeline)))
        else:
            left_cleansed, right_cleansed = left.keys(repeat(pipeline)), right.keys(repeat(pipeline))
        counts = count_pairs(left.groups, left_cleansed, right.groups, right_cleansed, _EXAMPLES)
        self.left_rows = len(left_keys[0])
        self.right_rows = len(right_keys[0])
        self.pairs = counts.pairs
        # The pairs that matched as they stood, and those that matched thanks to cleansing.
        self.exact_pairs = counts.exact_pairs
        self.cleansed_pairs = self.pairs - self.exact_pairs
        ours, theirs = [one for one, _ in counts.gained], [other for _, other in counts.gained]
        self.cleansed_examples = list(zip(left.at(ours), right.at(theirs), strict=True))

        self.left_only, self.right_only = counts.alone
        self.left_only_examples = left.at(counts.commonest_alone[0])
        self.right_only_examples = right.at(counts.commonest_alone[1])
        left_shared, right_shared = counts.shared
        if pairing:
            # A similar join takes just one of a key's right spellings, so the others are worth seeing.
            keys = right.keys(repeat(pipeline))
            _, right_shared = count_pairs(right.groups, keys, right.groups, keys, 0).shared
        # Each group of different values on one side that share a key, largest first.
        self.left_shared = left.grouped(left_shared)
        self.right_shared = right.grouped(right_shared)

    def _paired_keys(self, left: _Values, pairing: Pairing) -> list[Texts]:
        columns = list(map(to_list, left.columns))
        partners = pairing.partners(columns)
        self._note_scores(columns[0], partners, pairing.threshold)
        return list(map(from_list, pairing.left_keys(columns, partners)))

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
