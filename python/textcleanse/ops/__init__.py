"""The operations: the one home of their names, options, defaults and descriptions, with one file a family.

Validation, `textcleanse ops` and docs/operations.md all follow from these classes. Each example is a test.
"""

# Operations are listed in the order in which they are defined.
# ruff: noqa: I001
from textcleanse.ops.repairs import DecodeEntities, FixEncoding, PlainPunctuation, RemoveEmoji, StripHtml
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
from textcleanse.ops.case import Capitalize, Casefold, Lower, Sentence, SnakeCase, Title, Toggle, Upper
from textcleanse.ops.slices import BeforeSpace, DropEnd, DropStart, KeepBytes, KeepEnd, KeepStart, PadStart
from textcleanse.ops.values import NullIf, RegexReplace, RemoveValues, ReplaceValues, Require, SortWords
from textcleanse.ops.companies import RemoveLegalForm
from textcleanse.ops.privacy import Redact
from textcleanse.ops.keys import ExtractId, JoinKey
from textcleanse.ops.lookup import Lookup

__all__ = [
    "AsciiAlphanumeric",
    "BeforeSpace",
    "Capitalize",
    "Casefold",
    "CollapseSpaces",
    "DecodeEntities",
    "DropEnd",
    "DropStart",
    "ExtractId",
    "FixEncoding",
    "FoldLatin",
    "JoinInitials",
    "JoinKey",
    "KeepBytes",
    "KeepDigits",
    "KeepEnd",
    "KeepLetters",
    "KeepStart",
    "Lookup",
    "Lower",
    "Normalize",
    "NullIf",
    "PadStart",
    "PlainPunctuation",
    "Redact",
    "RegexReplace",
    "RemoveChars",
    "RemoveEmoji",
    "RemoveInvisible",
    "RemoveLegalForm",
    "RemoveSpaces",
    "RemoveSpecial",
    "RemoveValues",
    "ReplacePunctuation",
    "ReplaceValues",
    "Require",
    "Sentence",
    "SnakeCase",
    "SortWords",
    "StripHtml",
    "Title",
    "ToAscii",
    "Toggle",
    "Transliterate",
    "Trim",
    "TrimEnd",
    "TrimStart",
    "Upper",
]
