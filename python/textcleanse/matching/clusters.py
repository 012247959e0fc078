"""`cluster`: the spellings of one thing, under the commonest."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from textcleanse.dictionary import CLUSTER_COLUMNS, FORMULA_START
from textcleanse.display.blocks import Block, Cell, Heading, Note, Table, counted
from textcleanse.display.progress import in_steps
from textcleanse.display.report import Report
from textcleanse.display.values import Value, visible
from textcleanse.errors import located
from textcleanse.formats.io.output import Outputs
from textcleanse.libraries.base import Values
from textcleanse.matching.matcher import VALUES_A_STEP, column_texts
from textcleanse.ops.entries import DictionaryTable
from textcleanse.ops.options import Threshold
from textcleanse.settings import CLUSTER_THRESHOLD, configured_extension

# From this part of the threshold on, the review page suggests a value.
_SUGGESTED_FROM = 0.5
_SHOWN_GROUPS = 10
_SHOWN_MEMBERS = 6


class Member(NamedTuple):
    value: str
    # The rows that hold it.
    rows: int
    # Against the name of its group.
    score: float


class Group(NamedTuple):
    # The first is the commonest, and names the group.
    members: list[Member]
    # Values that stand alone, and fell short of the threshold.
    suggestions: list[Member]

    @property
    def name(self) -> str:
        return self.members[0].value


def cluster(values: Values, *, threshold: float | None = None) -> Clusters:
    """Group the spellings of one thing in a list or a column. Every member is similar to the commonest.

    >>> cluster(["Alder Street Bakery", "Alder Street Bakery", "Alder Street Bakey", "Zenith"]).mapping
    {'Alder Street Bakey': 'Alder Street Bakery'}
    """
    least = cluster_threshold(threshold)
    return Clusters(Counter(filter(None, column_texts(values, "values"))), least)


def cluster_threshold(given: object) -> float:
    with located("threshold"):
        return CLUSTER_THRESHOLD if given is None else float(Threshold().check(given))


def _untidiness(text: str) -> tuple[bool, bool]:
    """Of spellings that are equally common, one without stray spaces and not in capitals names the group."""
    return not text.isprintable() or " ".join(text.split()) != text, text.isupper()


def _find_groups(counts: Mapping[str, int], threshold: float) -> tuple[list[Group], list[Member]]:
    """The groups that have a second member or a suggestion, largest first; and the values that stand alone."""
    from textcleanse._native import Clusterer

    configured_extension()
    texts = sorted(counts)
    texts.sort(key=_untidiness)
    texts.sort(key=counts.__getitem__, reverse=True)
    clusterer = Clusterer(texts, list(map(counts.__getitem__, texts)))
    placements = []
    for _ in in_steps(len(texts), VALUES_A_STEP, "value"):
        placements += clusterer.advance(VALUES_A_STEP, threshold)

    groups: dict[str, Group] = {}

    def group_of(centre: str) -> Group:
        if centre not in groups:
            groups[centre] = Group([Member(centre, counts[centre], 1.0)], [])
        return groups[centre]

    members = set()
    near: list[tuple[Member, str]] = []
    for text, placement in zip(texts, placements, strict=True):
        if placement and placement[1] >= threshold * _SUGGESTED_FROM:
            centre, score, has_joined = placement
            member = Member(text, counts[text], score)
            if has_joined:
                group_of(texts[centre]).members.append(member)
                members.add(text)
            else:
                near.append((member, texts[centre]))
    alone = [Member(text, counts[text], 1.0) for text in texts if text not in members and text not in groups]
    # A suggestion never leads to or from another, or ticking both would make a chain.
    suggested = set()
    for member, name in near:
        if member.value not in groups and name not in suggested:
            group_of(name).suggestions.append(member)
            suggested.add(member.value)
    return sorted(groups.values(), key=lambda group: (-len(group.members), -group.members[0].rows)), alone


class Clusters(Report, DictionaryTable):
    """Groups of spellings. It serves as a dictionary, in which each value becomes the name of its group."""

    def __init__(self, counts: Mapping[str, int], threshold: float, field: str | None = None) -> None:
        self.title = f"Spellings in {field}" if field else "Spellings"
        self.threshold = threshold
        self._reviewed, self._alone = _find_groups(counts, threshold)
        # Those of two or more spellings, largest first.
        self.groups = [group for group in self._reviewed if len(group.members) > 1]
        # The values that change.
        self.mapping = {member.value: group.name for group in self.groups for member in group.members[1:]}
        values = [member.value for member in self._members()]
        super().__init__({"value": values, "valid": list(map(self.mapping.get, values, values))}, "valid")

    def _members(self) -> list[Member]:
        return [member for group in self.groups for member in group.members] + self._alone

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `value`, `valid`, `count` and `score` for every value, in the table format that the name says."""
        with Outputs() as outputs:
            self.write(outputs, os.fspath(path))

    def write(self, outputs: Outputs, path: str) -> None:
        """`save`, as one of a run's outputs."""
        from textcleanse.formats.base import Writing
        from textcleanse.formats.convert.base import Columns
        from textcleanse.formats.convert.choice import write_table
        from textcleanse.formats.io.compression import compressed
        from textcleanse.formats.names import SEPARATORS, output_format, split_name

        members = self._members()
        format = output_format(path, None, "csv")
        values = list(self._columns["value"])
        valid = list(self._columns["valid"])
        if format in SEPARATORS:
            is_formula = re.compile(FORMULA_START).match
            values, valid = ([f"'{text}" if is_formula(text) else text for text in texts] for texts in (values, valid))
        cells = [values, valid, [member.rows for member in members], [member.score for member in members]]
        with compressed(outputs.open(path), split_name(path).compression) as out:
            write_table(Columns(list(CLUSTER_COLUMNS), cells, len(members)), out, Writing(format, "keep"), "the table")

    def blocks(self) -> list[Block]:
        spellings = len(self.mapping) + len(self.groups)
        blocks: list[Block] = [
            Note(
                f"Of {counted(len(self), 'distinct value')}, {spellings:,} are in {counted(len(self.groups), 'group')} "
                f"at a score of {self.threshold:g} or more."
            )
        ]
        for group in self.groups[:_SHOWN_GROUPS]:
            # The weakest are those to look at.
            shown = [group.members[0], *sorted(group.members[1:], key=lambda member: member.score)[:_SHOWN_MEMBERS]]
            rows: list[list[Cell]] = [
                [member.rows, f"{member.score:.3f}", Value.changes(member.value, group.name)[0]] for member in shown
            ]
            blocks += [
                Heading(group.name, counted(len(group.members), "spelling")),
                Table(rows, ["rows", "score", "value"]),
            ]
        if len(self.groups) > _SHOWN_GROUPS:
            blocks.append(Note(f"And {counted(len(self.groups) - _SHOWN_GROUPS, 'more group')}."))
        return blocks

    def to_html(self, *, page: bool = True) -> str:
        """The page on which to review every group or, without `page`, a part of one that shows the largest."""
        if not page:
            return super().to_html(page=False)
        from textcleanse.display.html import template

        listed = [member.value for group in self._reviewed for member in (*group.members, *group.suggestions)]
        on_page = set(listed)
        content = {
            "groups": self._reviewed,
            "alone": [member for member in self._alone if member.value not in on_page],
            "shown": [[value, shown] for value in listed if (shown := visible(value)) != value],
            "formulaStart": FORMULA_START,
        }
        return template("review.html").render(title=self.title, threshold=self.threshold, content=content)
