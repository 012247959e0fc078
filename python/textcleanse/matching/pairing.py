"""Similar joins. Each left value gets the key of its likest right value, and the library joins on equal keys."""

from __future__ import annotations

from collections.abc import Collection
from itertools import repeat
from typing import NamedTuple

from textcleanse import ops
from textcleanse.batches import intake
from textcleanse.batches.table import TableBatch
from textcleanse.libraries.base import JoinPlan, NewColumn, Table
from textcleanse.matching.keys import Key, texts
from textcleanse.matching.matcher import Matcher
from textcleanse.matching.multiple import Multiple
from textcleanse.matching.sides import Side, add_column
from textcleanse.pipeline.default import Pipeline
from textcleanse.recipe.applying import Rules

SIMILARITY = "similarity"

# A side's key columns.
KeyTexts = list[list[str | None]]


class Partner(NamedTuple):
    # The right value of the first key, as typed.
    value: str
    score: float


# A value of the first key, with the number of its row's further keys. Named tuples made a join a fifth slower.
_Value = tuple[str, int]


class Pairing:
    def __init__(self, right: KeyTexts, key: Pipeline, threshold: float, multiple: Multiple | None) -> None:
        self.threshold = threshold
        self.key = key
        # Unless the caller asks about all the spellings of a right key, a left value takes just one.
        self.first_key = key if multiple in ("all", "error") else Pipeline(["null_if"])
        # The matcher folds as `join_key` does, and needs the spaces that it would drop.
        self._prepare = Pipeline([step for step in key.operations if step != ops.JoinKey()])
        further = self._further_keys(right)
        self._blocks = {
            keys: block for block, keys in enumerate(sorted({keys for keys in further if None not in keys}))
        }
        self._known = set(filter(None, self._values(right)))
        self._right = sorted(self._known)
        self._matcher = Matcher(self._prepared(self._right), [block for _, block in self._right])
        # A report after a join asks about the same values.
        self._latest: dict[_Value | None, Partner | None] = {}

    def _further_keys(self, columns: KeyTexts) -> list[Key]:
        return list(zip(*map(self.key, columns[1:]), strict=True) if columns[1:] else repeat((), len(columns[0])))

    def _values(self, columns: KeyTexts) -> list[_Value | None]:
        """None for a row that can match nothing."""
        blocks = map(self._blocks.get, self._further_keys(columns))
        rows = zip(columns[0], blocks, strict=True)
        return [(text, block) if text and block is not None else None for text, block in rows]

    def _prepared(self, values: list[_Value]) -> list[str]:
        return [text or "" for text in self._prepare([text for text, _ in values])]

    def partners(self, left: KeyTexts) -> list[Partner | None]:
        """Each left row's likest right value, even below the threshold."""
        values = self._values(left)
        earlier = self._latest
        partner_of = {value: earlier.get(value) for value in values}
        distinct = [value for value in partner_of if value and value not in earlier]
        found = self._matcher.find(self._prepared(distinct), 0, blocks=[block for _, block in distinct])
        for value, best in zip(distinct, found, strict=True):
            for place, score in best:
                is_own = score == 1 and value in self._known
                text, _ = value if is_own else self._right[place]
                partner_of[value] = Partner(text, score)
        self._latest = partner_of
        return list(map(partner_of.get, values))

    def taken(self, partners: list[Partner | None]) -> list[Partner | None]:
        return [partner if partner and partner.score >= self.threshold else None for partner in partners]

    def left_keys(self, left: KeyTexts, partners: list[Partner | None]) -> KeyTexts:
        return self.right_keys([[partner.value if partner else None for partner in self.taken(partners)], *left[1:]])

    def right_keys(self, right: KeyTexts) -> KeyTexts:
        return [self.first_key(right[0]), *map(self.key, right[1:])]


class _LeftKeying(Rules):
    """Adds the key columns, and that of the scores."""

    def __init__(self, pairing: Pairing, fields: list[str], keys: list[str], scores: str | None) -> None:
        super().__init__([])
        self._pairing = pairing
        self._fields = fields
        self._keys = keys
        self._scores = scores

    def on_batch(self, table: Table) -> TableBatch:
        batch = intake.in_memory(table)
        fields = batch.fetch(self._fields)
        typed = [texts(batch, field, range(batch.size)) for field in fields]
        partners = self._pairing.partners(typed)
        if self._scores:
            scores = [partner.score if partner else None for partner in self._pairing.taken(partners)]
            add_column(batch, table, fields[0], NewColumn(self._scores, "float", scores))
        for name, keys in zip(self._keys, self._pairing.left_keys(typed, partners), strict=True):
            add_column(batch, table, fields[0], NewColumn(name, "text", keys))
        return batch


def similarity_name(taken: Collection[str]) -> str:
    """Some libraries do not tell names apart by case."""
    lowered = {name.lower() for name in taken}
    names = (f"{SIMILARITY}_{number}" if number > 1 else SIMILARITY for number in range(1, len(lowered) + 2))
    return next(name for name in names if name not in lowered)


def similar_plan(plan: JoinPlan, sides: tuple[Side, Side], pairing: Pairing) -> tuple[JoinPlan, list[Rules]]:
    """The plan with its column of scores, and the rules that give each side its keys."""
    left, right = sides
    scores = None if plan.how == "anti" else similarity_name([*plan.left, *plan.right.values()])
    pipelines = [pairing.first_key] + [pairing.key] * (len(plan.keys) - 1)
    right_keying = right.keying(pipelines, plan.keys)
    left_keying = _LeftKeying(pairing, left.fields, plan.keys, scores)
    return plan._replace(left=[*plan.left, scores] if scores else plan.left), [left_keying, right_keying]
