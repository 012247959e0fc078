"""The operation that replaces a whole value from a table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from textcleanse.errors import ConfigError, brief
from textcleanse.ops.base import Operation, OperationLike, _Finding, option, parse_operation
from textcleanse.ops.entries import DictionaryOption, DictionaryTable
from textcleanse.ops.keys import JoinKey
from textcleanse.ops.options import Choice, Option, Similar, compose, threshold_of


class _Operations(Option):
    def _check(self, value: object) -> tuple[Operation, ...]:
        if not isinstance(steps := getattr(value, "operations", value), list | tuple):
            raise ConfigError(f"must be a list of operations such as ['trim', 'lower'], not {brief(value)}")
        operations = tuple(map(parse_operation, steps))
        if any(isinstance(operation, Lookup) for operation in operations):
            raise ConfigError("cannot hold another lookup; put the two one after the other")
        return operations

    def read(self, word: str) -> object:
        return word.split("|") if word else []

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": {"type": ["string", "object"]}}


class Lookup(_Finding):
    """Replace a whole value by the valid value of its entry in `dictionary`.

    The entry is the one that is equal as typed, or else has the same `key`, or else, with `similar`, is most like
    it. `similar` is true or a threshold. A key that fits two valid values is no match. A value without an entry is
    kept, made null or an error, as `missing` says; an empty one is no error. See [similar values](similar.md).

    >>> from textcleanse import Dictionary
    >>> towns = Dictionary([{"code": "SXB", "name": "Strasbourg"}, {"code": "ZRH", "name": "Zürich"}])
    >>> Pipeline([{"kind": "lookup", "dictionary": towns, "missing": "null"}])(["ZURICH", "Bern"])
    ['ZRH', None]
    """

    dictionary: DictionaryTable = option(DictionaryOption())
    key: Sequence[OperationLike] = option(_Operations(), default=(JoinKey(),))
    similar: bool | float = option(Similar(), default=False)
    missing: Literal["keep", "null", "error"] = option(Choice("keep", "null", "error"), default="keep")

    def settings(self) -> dict[str, Any]:
        valid_of = self._valid_by_entry()
        # Sorted, so that no match depends on the order of the table's rows.
        entries = sorted(valid_of)
        return {
            "entries": entries,
            "valid": list(map(valid_of.__getitem__, entries)),
            "key": [(step.kind, step.settings()) for step in map(parse_operation, self.key)],
            "threshold": threshold_of(self.similar),
            "missing": self.missing,
        }

    def _valid_by_entry(self) -> dict[str, str]:
        keys, results, entry_count = self.dictionary.replacements()
        valid_of: dict[str, str] = {}
        for number, (key, result) in enumerate(zip(map(compose, keys), map(compose, results), strict=True)):
            # After the entries come the valid values, which give way to them.
            if valid_of.setdefault(key, result) != result and number < entry_count:
                first = self.dictionary.place_of(list(map(compose, keys)).index(key))
                raise ConfigError(
                    f"one entry has two results: {brief(key)} becomes {brief(valid_of[key])} ({first}), "
                    f"and {brief(result)} ({self.dictionary.place_of(number)})"
                )
        return valid_of

    def problem(self, what: str, *details: Any) -> str:
        return f"key: one of its operations has a bad {what}: {', '.join(map(str, details))}"
