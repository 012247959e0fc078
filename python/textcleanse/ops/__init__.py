"""The operations: the one home of their names, options, defaults and descriptions, with one file a family.

Validation, `textcleanse ops` and docs/operations.md all follow from these classes. Each example is a test.
"""

# Operations are listed in the order in which they are defined.
# ruff: noqa: I001
from textcleanse.ops.letters import FoldLatin, Normalize, ToAscii, Transliterate
from textcleanse.ops.filters import (
    AsciiAlphanumeric,
    KeepDigits,
    KeepLetters,
    RemoveChars,
    RemoveInvisible,
    RemoveSpecial,
    ReplacePunctuation,
)
from textcleanse.ops.whitespace import CollapseSpaces, JoinInitials, RemoveSpaces, Trim, TrimEnd, TrimStart
from textcleanse.ops.case import Capitalize, Casefold, Lower, Sentence, Title, Toggle, Upper
from textcleanse.ops.slices import BeforeSpace, DropEnd, DropStart, KeepEnd, KeepStart, PadStart
from textcleanse.ops.values import NullIf, RegexReplace, RemoveValues, ReplaceValues, SortWords
from textcleanse.ops.keys import ExtractId, JoinKey
from textcleanse.ops.lookup import Lookup

__all__ = [
    "AsciiAlphanumeric",
    "BeforeSpace",
    "Capitalize",
    "Casefold",
    "CollapseSpaces",
    "DropEnd",
    "DropStart",
    "ExtractId",
    "FoldLatin",
    "JoinInitials",
    "JoinKey",
    "KeepDigits",
    "KeepEnd",
    "KeepLetters",
    "KeepStart",
    "Lookup",
    "Lower",
    "Normalize",
    "NullIf",
    "PadStart",
    "RegexReplace",
    "RemoveChars",
    "RemoveInvisible",
    "RemoveSpaces",
    "RemoveSpecial",
    "RemoveValues",
    "ReplacePunctuation",
    "ReplaceValues",
    "Sentence",
    "SortWords",
    "Title",
    "ToAscii",
    "Toggle",
    "Transliterate",
    "Trim",
    "TrimEnd",
    "TrimStart",
    "Upper",
]
