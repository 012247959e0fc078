"""Notices a `"*"` that selects nothing in a whole file, which would pass for a file with nothing to fix."""

from __future__ import annotations

from collections.abc import Sequence

from textcleanse.batches.base import Batch, Write
from textcleanse.errors import MismatchError
from textcleanse.recipe.rules import EVERY_TEXT_FIELD, Address, Cleanse, Rule


class Wildcards:
    def __init__(self) -> None:
        self._seen: dict[Address, Rule] = {}
        self._selecting: set[Address] = set()

    def observe(self, batch: Batch, rule: Rule, writes: Sequence[Write]) -> None:
        """Any thread may call it."""
        is_wildcard = isinstance(rule.action, Cleanse) and rule.action.fields == EVERY_TEXT_FIELD
        if is_wildcard and batch.size and not rule.ignore_missing:
            self._seen[rule.address] = rule
            if writes:
                self._selecting.add(rule.address)

    def check(self) -> None:
        for address, rule in self._seen.items():
            if address not in self._selecting:
                raise MismatchError(
                    '"*" selects no field, since none at the top level holds text; '
                    "name the fields, with a dot for nested ones (items.name), "
                    'or use "**" for text at any depth, or set ignore_missing',
                    rule=rule.label,
                )
