"""Notices rules that do nothing in a whole file, which would pass for a file with nothing to fix."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from textcleanse.batches.base import Batch, Field, Write
from textcleanse.errors import MismatchError, brief
from textcleanse.recipe.observer import Observer
from textcleanse.recipe.rules import EVERY_TEXT_FIELD, Address, Cleanse, Rule

_SELECTS_NOTHING = (
    '"*" selects no field, since none at the top level holds text; name the fields, with a dot for nested ones '
    '(items.name), or use "**" for text at any depth, or set ignore_missing'
)


class Watch(Observer):
    """Any thread may tell it things."""

    def __init__(self) -> None:
        self.renamed: dict[str, str] = {}
        self._wildcards: dict[Address, Rule] = {}
        self._selecting: set[Address] = set()
        self._sought: dict[str, None] = {}
        self._found: set[str] = set()

    def reads(self, batch: Batch, field: Field) -> None:
        if batch.size:
            self._sought[field.name] = None
            if field.absent.bit_count() < batch.size:
                self._found.add(field.name)

    def writes(self, batch: Batch, rule: Rule, writes: Sequence[Write]) -> None:
        is_wildcard = isinstance(rule.action, Cleanse) and rule.action.fields == EVERY_TEXT_FIELD
        if is_wildcard and batch.size and not rule.ignore_missing:
            self._wildcards[rule.address] = rule
            if writes:
                self._selecting.add(rule.address)

    def renames(self, batch: Batch, rule: Rule, names: Mapping[str, str]) -> None:
        self.renamed.update(names)

    def conclude(self) -> list[str]:
        """The notes for a summary. It raises if a `"*"` has selected nothing."""
        for address, rule in self._wildcards.items():
            if address not in self._selecting:
                raise MismatchError(_SELECTS_NOTHING, rule=rule.label)
        unseen = (name for name in self._sought if name not in self._found)
        return [f"no row has the field {brief(name)}, which a rule reads" for name in unseen]
