"""The operations: the one home of their names, options, defaults and descriptions.

Validation, `textcleanse ops` and docs/operations.md all follow from these classes. Each example is a test.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from textcleanse import id_format
from textcleanse.entries import Cells, DictionaryOption, Values
from textcleanse.errors import ConfigError, brief
from textcleanse.operation import Operation, option
from textcleanse.options import Character, Choice, Count, Respellings, Switch, Text, Width, compose

# Letters


class _Respelling(Operation):
    overrides: Mapping[str, str] | None = option(Respellings(), default=None)

    def settings(self) -> dict[str, Any]:
        overrides = self.overrides or {}
        return {"respelt": "".join(overrides), "spellings": list(overrides.values())}


class FoldLatin(_Respelling):
    """Spell Latin letters in ASCII and drop their marks. Other scripts and symbols stay.

    `overrides` gives single characters a spelling of your own. A capital that becomes several letters
    is written all in capitals when it stands among capitals.

    >>> Pipeline(["fold_latin"])("Ærø, Großmünster, 京都")
    'Aero, Grossmunster, 京都'
    >>> Pipeline([{"kind": "fold_latin", "overrides": {"ö": "oe", "Ö": "Oe"}}])("Köln KÖLN")
    'Koeln KOELN'
    """


class Transliterate(_Respelling):
    """Spell Latin, Cyrillic and Greek letters in ASCII. `overrides` is as in `fold_latin`.

    >>> Pipeline(["transliterate"])("Шуя, ШУЯ, Ναύπλιο")
    'Shuya, SHUYA, Navplio'
    """


class ToAscii(_Respelling):
    """Do what `transliterate` does, and spell every other character as AnyAscii does.

    Whitespace stays whitespace. After a digit, a fraction gains a space and a superscript `^`.

    >>> Pipeline(["to_ascii"])("1¾ lb – 3€")
    '1 3/4 lb - 3EUR'
    """


class Normalize(Operation):
    """Put the text in a Unicode normal form.

    >>> Pipeline([{"kind": "normalize", "form": "NFKC"}])("Ｎｏ．５ m²")
    'No.5 m2'
    """

    form: Literal["NFC", "NFD", "NFKC", "NFKD"] = option(Choice("NFC", "NFD", "NFKC", "NFKD"), default="NFC")


class JoinKey(Operation):
    """Make the key that [joins](joins.md) compare: equal for values that differ only in how they are typed.

    It forgives case, accents, spaces and punctuation, and keeps the signs that carry a meaning.

    >>> Pipeline(["join_key"])(["Smith & Sons", "SMITH and SONS.", "C++", "−1,5 €"])
    ['smithsons', 'smithsons', 'c++', '-1.5€']
    """


# Filters


class ReplacePunctuation(Operation):
    """Turn each punctuation character or symbol that is not in `keep` into one space.

    Its marks and joiners go with it.

    >>> Pipeline(["replace_punctuation"])("Saint-Denis/unit_4")
    'Saint Denis unit_4'
    """

    keep: str = option(Text(), default="_")


class AsciiAlphanumeric(Operation):
    """Keep A to Z in both cases, 0 to 9, `_` and whitespace. Whitespace outside ASCII becomes a space.

    >>> Pipeline(["ascii_alphanumeric"])("lot #7 (Genève)")
    'lot 7 Genve'
    """


class RemoveSpecial(Operation):
    """Keep letters with their marks, digits, and the characters in `keep`.

    >>> Pipeline([{"kind": "remove_special", "keep": "-"}])("ÉT-09 / β")
    'ÉT-09β'
    """

    keep: str = option(Text(), default="")


class KeepLetters(Operation):
    """Keep letters with their marks, and the characters in `keep`. With `ascii`, only A to Z are letters.

    >>> Pipeline(["keep_letters"])("Zoë, 31")
    'Zoë'
    """

    keep: str = option(Text(), default="")
    ascii: bool = option(Switch(), default=False)


class KeepDigits(Operation):
    """Keep digits, written as 0 to 9 whatever their script, and the characters in `keep`.

    The full-width form of one of those becomes that character.

    >>> Pipeline([{"kind": "keep_digits", "keep": "+"}])("+91 (२२) 555-01")
    '+912255501'
    """

    keep: str = option(Text(), default="")


class RemoveChars(Operation):
    """Remove the characters in `chars`, with their marks. The default is quotes, brackets and `,;:!?|`.

    >>> Pipeline(["remove_chars"])("[warn] disk: 91.5")
    'warn disk 91.5'
    """

    chars: str = option(Text(), default="\"'`“”‘’«»()[]{}<>,;:!?|")


class RemoveInvisible(Operation):
    r"""Remove terminal escape sequences, controls other than whitespace, and characters that show nothing.

    Joiners, variation selectors and tags stay after a character outside ASCII and in a keycap, since
    Persian, Indic text and emoji need them. Of an unfinished sequence only the escape character goes.

    >>> Pipeline(["remove_invisible"])("\x1b[1mco\u00adop\x1b[0m")
    'coop'
    """


# Whitespace


class JoinInitials(Operation):
    """Remove the whitespace between single letters.

    A letter is single if it has case, and no other letter, digit or `_` shares its word.

    >>> Pipeline(["join_initials"])("E T A Hoffmann")
    'ETA Hoffmann'
    """


class CollapseSpaces(Operation):
    r"""Turn each run of whitespace into one space.

    >>> Pipeline(["collapse_spaces"])("Rue \u00a0Cler\n75007")
    'Rue Cler 75007'
    """


class _Trimming(Operation):
    chars: str | None = option(Text(), default=None)


class Trim(_Trimming):
    r"""Remove whitespace and zero-width spaces from both ends, or with `chars`, those characters.

    >>> Pipeline(["trim"])("\ufeff Oslo\t")
    'Oslo'
    """


class TrimStart(_Trimming):
    """Do what `trim` does, at the start only.

    >>> Pipeline([{"kind": "trim_start", "chars": "0"}])("007100")
    '7100'
    """


class TrimEnd(_Trimming):
    """Do what `trim` does, at the end only.

    >>> Pipeline([{"kind": "trim_end", "chars": ".,"}])("Acme Inc.,")
    'Acme Inc'
    """


class RemoveSpaces(Operation):
    """Remove all whitespace and zero-width spaces. With `separate_digits`, one space stays between digits.

    >>> Pipeline([{"kind": "remove_spaces", "separate_digits": True}])("Unit 2  40 Elm Rd")
    'Unit2 40ElmRd'
    """

    separate_digits: bool = option(Switch(), default=False)


# Case


class Lower(Operation):
    """Put the text in lower case. `İ` becomes a plain `i`.

    >>> Pipeline(["lower"])("ΒΟΛΟΣ")
    'βολος'
    """


class Upper(Operation):
    """Put the text in upper case.

    >>> Pipeline(["upper"])("Gießen")
    'GIESSEN'
    """


class Casefold(Operation):
    """Remove all differences of case, for comparing.

    >>> Pipeline(["casefold"])("Gießen")
    'giessen'
    """


class Toggle(Operation):
    """Swap upper and lower case.

    >>> Pipeline(["toggle"])("cAPS lOCK")
    'Caps Lock'
    """


class Capitalize(Operation):
    """Put the first letter or digit in title case, and the rest in lower case.

    >>> Pipeline(["capitalize"])("(OUT OF STOCK)")
    '(Out of stock)'
    """


class Sentence(Operation):
    """Do what `capitalize` does, and again after each `.`, `!` or `?` that whitespace follows.

    >>> Pipeline(["sentence"])("V1.2 SHIPPED. ALL WELL")
    'V1.2 shipped. All well'
    """


class Title(Operation):
    """Put the first letter of each word in title case, and the rest in lower case.

    A letter after a digit or an inner apostrophe starts no word, except in names after O', D' or L'.

    >>> Pipeline(["title"])("O'NEILL'S, 3RD AVE, STOKE-ON-TRENT")
    "O'Neill's, 3rd Ave, Stoke-On-Trent"
    """


# Slices


class _Slice(Operation):
    count: int = option(Count(0))


class KeepStart(_Slice):
    """Keep the first `count` characters.

    >>> Pipeline([{"kind": "keep_start", "count": 2}])("🇳🇴 Oslo")
    '🇳🇴 '
    """


class KeepEnd(_Slice):
    """Keep the last `count` characters.

    >>> Pipeline([{"kind": "keep_end", "count": 4}])("4111-0042")
    '0042'
    """


class DropStart(_Slice):
    """Remove the first `count` characters.

    >>> Pipeline([{"kind": "drop_start", "count": 4}])("INV-0042")
    '0042'
    """


class DropEnd(_Slice):
    """Remove the last `count` characters.

    >>> Pipeline([{"kind": "drop_end", "count": 5}])("94103-1234")
    '94103'
    """


class BeforeSpace(Operation):
    """Keep what stands before whitespace character number `count`, or everything if there are fewer.

    >>> Pipeline([{"kind": "before_space", "count": 1}])("SW1A 2AA")
    'SW1A'
    """

    count: int = option(Count(1))


class PadStart(Operation):
    """Put `fill` in front until there are `count` characters. Empty text stays empty.

    >>> Pipeline([{"kind": "pad_start", "count": 5}])("501")
    '00501'
    """

    count: int = option(Width(0))
    fill: str = option(Character(), default="0")


# Values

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
    dictionary: Cells | None = option(DictionaryOption(), default=None)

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
    dictionary: Cells | None = option(DictionaryOption(), default=None)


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


class ExtractId(Operation):
    """Keep only the first ID of this [format](ids.md), as it was typed.

    Where there is none, `missing` says whether to `keep` the value, make it `null`, or raise an `error`.

    >>> Pipeline([{"kind": "extract_id", "format": "INV-0+"}])("paid INV-2041, thanks")
    'INV-2041'
    """

    format: str = option(id_format.Format())
    missing: Literal["keep", "null", "error"] = option(Choice("keep", "null", "error"), default="keep")

    @property
    def makes_nulls(self) -> bool:
        return self.missing == "null"

    def settings(self) -> dict[str, Any]:
        steps, times = zip(*id_format.steps(self.format), strict=True)
        lengths = id_format.iban_lengths() if self.format == "IBAN" else None
        return {"steps": steps, "times": "".join(times), "missing": self.missing, "iban_lengths": lengths}
