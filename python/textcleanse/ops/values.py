"""Operations on whole values and words."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from textcleanse.errors import ConfigError, brief, listed
from textcleanse.ops.base import Operation, option
from textcleanse.ops.entries import DictionaryOption, DictionaryTable, Values
from textcleanse.ops.options import Choice, Switch, Text, compose

Scope = Literal["anywhere", "start", "end", "whole"]


class _Matching(Operation):
    case_sensitive: bool = option(Switch(), default=False, kw_only=True)
    whole_words: bool = option(Switch(), default=True, kw_only=True)
    delimiters: str | None = option(Text(), default=None, kw_only=True)
    scope: Scope = option(Choice("anywhere", "start", "end", "whole"), default="anywhere", kw_only=True)

    def _check(self) -> None:
        if (vars(self)["values"] is None) == (vars(self)["dictionary"] is None):
            raise ConfigError(f"{self.kind} needs either 'values' or 'dictionary'")
        if self.delimiters is not None and not self.whole_words:
            raise ConfigError(f"{self.kind}: 'delimiters' separates words, so it needs 'whole_words'")

    def settings(self) -> dict[str, Any]:
        settings = super().settings()
        del settings["values"], settings["dictionary"]
        return settings | self._entries()

    def _entries(self) -> dict[str, Any]:
        values, dictionary = vars(self)["values"], vars(self)["dictionary"]
        return {"keys": list(values) if dictionary is None else dictionary.entries()}


class ReplaceValues(_Matching):
    """Replace words or phrases, in one pass that takes the leftmost match and then the longest.

    Give `values` as a mapping; or a `dictionary`, whose entries become their row's valid value; or
    either a list of `values` or a `dictionary`, with one result `to`. See [matching](dictionaries.md).

    >>> roads = {"road": "Rd", "mill road": "Mill Rd."}
    >>> Pipeline([{"kind": "replace_values", "values": roads}])("Broad Road, mill road")
    'Broad Rd, Mill Rd.'
    """

    values: Mapping[str, str] | Iterable[str] | None = option(Values(mapping=True), default=None)
    to: str | None = option(Text(), default=None)
    dictionary: DictionaryTable | None = option(DictionaryOption(), default=None)

    def _check(self) -> None:
        super()._check()
        if self.values is not None and isinstance(self.values, Mapping) == (self.to is not None):
            raise ConfigError("replace_values takes 'values' as a mapping, or as a list together with 'to'")

    def settings(self) -> dict[str, Any]:
        settings = super().settings()
        del settings["to"]
        return settings

    def _entries(self) -> dict[str, Any]:
        if self.to is None and self.dictionary is not None:
            return dict(zip(("keys", "results", "entries"), self.dictionary.replacements(), strict=True))
        keys = super()._entries()["keys"]
        results = list(self.values.values()) if isinstance(self.values, Mapping) else [self.to]
        return {"keys": keys, "results": results, "entries": len(keys)}

    def problem(self, what: str, *details: Any) -> str:
        settings = self.settings()

        def claim(entry: int) -> str:
            place = "" if self.dictionary is None else f" ({self.dictionary.place_of(entry)})"
            return f"{brief(settings['keys'][entry])} becomes {brief(settings['results'][entry])}{place}"

        return "one entry has two results: " + ", and ".join(map(claim, details))


class RemoveValues(_Matching):
    """Remove words or phrases, each with the whitespace before it or, if there is none, after it.

    That whitespace stays where two words would otherwise join. See [matching](dictionaries.md).

    >>> Pipeline([{"kind": "remove_values", "values": ["the", "plc"]}])("The Rank Group plc, Kent")
    'Rank Group, Kent'
    """

    values: Iterable[str] | None = option(Values(), default=None)
    dictionary: DictionaryTable | None = option(DictionaryOption(), default=None)


class RegexReplace(Operation):
    r"""Replace every match of `pattern`, which has the syntax and meaning of Rust's `regex` crate.

    It never backtracks, so there are no look-arounds or back-references. In `to`, `$1` and `${name}`
    stand for groups and `$$` for a dollar sign; a group that the pattern lacks is a ConfigError.

    >>> Pipeline([{"kind": "regex_replace", "pattern": r"(\w+), (?<first>\w+)", "to": "${first} $1"}])("Curie, Ève")
    'Ève Curie'
    """

    pattern: str = option(Text())
    to: str = option(Text())

    def settings(self) -> dict[str, Any]:
        import re

        literals, groups = [""], []
        for piece in re.finditer(r"\$([0-9A-Za-z_]+)|\$\{([^}]*)\}|\$\$?|[^$]+", self.to):
            if piece.lastindex:
                groups.append(piece[piece.lastindex])
                literals.append("")
            else:
                literals[-1] += "$" if piece[0] == "$$" else piece[0]
        return {"pattern": compose(self.pattern), "literals": literals, "groups": groups}

    def problem(self, what: str, *details: Any) -> str:
        if what == "group":
            return (
                f"to: the pattern has no group {brief(details[0])}; write ${{1}}x for group 1 before an x, and $$ for $"
            )
        return f"bad pattern {brief(self.pattern)}: {details[0]}"


class SortWords(Operation):
    """Put the whitespace-delimited words in code point order, one space apart. With `unique`, each comes once.

    >>> Pipeline(["sort_words"])("oak  elm oak")
    'elm oak'
    """

    unique: bool = option(Switch(), default=True)


class NullIf(Operation):
    """Make a value null if it equals one of `values`. It then skips the remaining operations.

    >>> Pipeline([{"kind": "null_if", "values": ["", "unknown"]}])(["Unknown", "Lyon"])
    [None, 'Lyon']
    """

    values: Iterable[str] = option(Values(empty=True), default=("",))
    case_sensitive: bool = option(Switch(), default=False)

    @property
    def makes_nulls(self) -> bool:
        return True

    def settings(self) -> dict[str, Any]:
        return {"keys": self.values, "case_sensitive": self.case_sensitive}


class Require(Operation):
    """Change nothing, but insist that a value matches `pattern` whole, or is one of `values`.

    Any other is an error or, if `invalid` says so, becomes null. A null passes; empty text is a value like any other.

    >>> Pipeline([{"kind": "require", "pattern": "[0-9]{4} ?[A-Z]{2}", "invalid": "null"}])(["1012 AB", "1012"])
    ['1012 AB', None]
    """

    pattern: str | None = option(Text(), default=None)
    values: Iterable[str] | None = option(Values(empty=True), default=None)
    invalid: Literal["error", "null"] = option(Choice("error", "null"), default="error")

    def _check(self) -> None:
        if self.pattern is None and not self.values:
            raise ConfigError("require needs 'pattern' or 'values'")

    @property
    def makes_nulls(self) -> bool:
        return self.invalid == "null"

    @property
    def can_fail(self) -> bool:
        return self.invalid == "error"

    def settings(self) -> dict[str, Any]:
        ways = [] if self.pattern is None else [f"match the pattern {self.pattern}"]
        if self.values:
            ways.append(f"be one of {listed(self.values, quoted=True)}")
        return {
            "pattern": self.pattern and compose(self.pattern),
            "values": self.values or (),
            "requirement": " or ".join(ways) if self.can_fail else None,
        }

    def problem(self, what: str, *details: Any) -> str:
        return f"bad pattern {brief(self.pattern)}: {details[0]}"
