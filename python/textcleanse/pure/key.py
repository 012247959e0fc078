"""`join_key`: spelling is folded, and then only letters, digits and the signs that carry a meaning stay."""

from __future__ import annotations

import unicodedata

import regex

from textcleanse.pure import filters, letters
from textcleanse.pure.chars import SPACE, pattern, substitute
from textcleanse.pure.engine import Step

# Folding

_OTHER_NUMBER = r"[\p{No}⁺⁻₊₋]"
_IGNORED = r"[™℠\p{Default_Ignorable_Code_Point}[\x80-\x9f--\x85]]"
_APOSTROPHE_LETTER = r"[ʹ-ʿˈˊˋꞋꞌ]"
_VOWEL_POINT = r"[\u0591-\u0652\u0656-\u074a\u0898-\u08ff]"
_STRESS_MARK = r"[\u0300\u0301\u030f\u0311]"
_LETTER_WITH_MARKS = rf"[\p{{L}}--{_APOSTROPHE_LETTER}--\p{{Script=Greek}}]"
_UNIT = r"[\p{Sc}%‰‱]"

_SAME_LETTERS = {"ё": "е", "ѐ": "е", "ѝ": "и", "\u06cc": "\u064a", "\u0649": "\u064a", "\u06a9": "\u0643"}
_TATWEELS = dict.fromkeys("\u0640\u07fa", "")
_SAME_SIGNS = {
    **{sign: sign for sign in "+#-.,()<>=:"},
    **dict.fromkeys("≤≦⩽", "<="),
    **dict.fromkeys("≥≧⩾", ">="),
    **dict.fromkeys("−‐‑‒–—―", "-"),
    **{"♯": "#", "\u066a": "%", "\u066b": ".", "\u060c": ","},
}
_SPELLINGS = _SAME_LETTERS | _TATWEELS | _SAME_SIGNS

# Signs, in folded text. There `;` stands for the signs after which a word starts, and `_` for the rest.

_LETTER = rf"[[a-z\x80-\U0010ffff]--{_UNIT}]"
_ALPHANUMERIC = rf"[0-9{_LETTER}]"
_GAP = rf"[^{_ALPHANUMERIC}]"
_BLANK = rf"[{_GAP}--{_UNIT}--[<>]]"
_PADDING = rf"[ {_UNIT}]*+"
_WORD_START = rf"(?:\A|[ ;(=:,<>])[_){_UNIT}]*"
_NUMBER = r"\.?[0-9]"
_AMOUNT = rf"(?:{_UNIT} *+)?{_NUMBER}"
_NO_SEPARATOR = r"(?![.,][0-9])"
_ONLY_SEPARATOR = r"(?=[.,])(?<=(?<![0-9]|[0-9][.,])[0-9]+)"
_FRACTION = r"(?:[.,][0-9]+)?"
_OFFSET = r"(?<hours>[0-9]{2})(?:(?<minutes>[0-9]{2})|:(?<minutes>[0-9]++)|(?!:[0-9]))(?!:?[0-9])"

_DROPPED = [
    rf"(?=and)(?<={_ALPHANUMERIC}{_GAP}+)and(?={_GAP}++{_ALPHANUMERIC})",
    rf"{_ONLY_SEPARATOR}(?<=\A{_BLANK}*[0-9]+)[.,](?!000(?![0-9]))0++(?={_BLANK}*+\Z)",
]
_KEPT = [
    rf"(?<={_LETTER})(?:\+\+(?![+#])|[+#]++(?!{_ALPHANUMERIC})(?!(?<=#)[ :.\-]*+[0-9]))",
    rf"(?=-)(?<={_WORD_START})-(?={_AMOUNT}|inf\Z|pt[0-9])",
    rf"(?<={_LETTER})-(?=[\x00-\x7f--[a-z0-9]]*+\Z)",
    r"(?<=utc|gmt)-(?=[0-9])",
    rf"{_ONLY_SEPARATOR}(?!,[0-9]{{3}}(?![0-9]))[.,](?=[0-9]++{_NO_SEPARATOR})",
    rf"(?=\.)(?<={_WORD_START}[+\-]?)\.(?=[0-9]++{_NO_SEPARATOR})",
    rf"(?=\()(?<=\A[ {_UNIT}]*)\((?={_PADDING}(?={_NUMBER})[0-9]*+"
    rf"(?:(?:[ .,][0-9]{{3}}|,[0-9]{{2}})(?![0-9]))*+{_FRACTION}{_PADDING}\){_PADDING}\Z)",
    rf"[<>]=?+(?=[ +\-]*+{_AMOUNT})",
    rf"(?={_UNIT})(?<=[0-9][ )]*).|{_UNIT}(?=[ +\-(]*+{_NUMBER})",
    _ALPHANUMERIC,
]
_EXACT_TIME = rf"(?:[0-9]t[0-9]{{4}}(?:[0-9]{{2}})?|(?:[0-9]t|:)[0-9]{{2}}:[0-9]{{2}}){_FRACTION}"
_BARE_TIME = rf"(?<![0-9])(?<time>[0-9]{{2}}:[0-9]{{2}}){_FRACTION}"
_AFTER_TIME = rf"(?=-)(?<={_EXACT_TIME}|{_BARE_TIME})-(?={_OFFSET})"


def join_key() -> Step:
    steps = [
        substitute(rf"(?<=\p{{Nd}})(?={_OTHER_NUMBER})|(?<={_OTHER_NUMBER})(?=\p{{Nd}})", " "),
        substitute(_IGNORED, ""),
        letters.normalize("NFKC"),
        filters.remove_invisible(),
        letters.fold_latin("", []),
        str.casefold,
        substitute(r"(?<base>\P{M}|\A)(?<marks>\p{M}*)", _fold, composed=True),
    ]
    pieces = pattern(f"{'|'.join(_DROPPED)}|(?<kept>{'|'.join(_KEPT)})|(?<offset>{_AFTER_TIME})|.").sub
    between_numbers = pattern(r"(?<=[0-9.,]) +(?=[0-9.,])|( +)").sub

    def step(text: str) -> str:
        for one in steps:
            text = one(text) or ""
        kept = pieces(lambda piece: piece[0] if piece["kept"] or _is_offset(piece) else " ", text)
        return between_numbers(lambda gap: "" if gap[1] else " ", kept).replace(",", ".").replace("(", "-")

    return step


def _is(source: str, c: str) -> bool:
    return bool(regex.match(source, c, regex.V1))


def _fold(cluster: regex.Match[str]) -> str:
    base = cluster["base"]
    dropped = f"{_VOWEL_POINT}|{_STRESS_MARK}" if _is(r"\p{Script=Cyrillic}", base) else _VOWEL_POINT
    marks = "".join(mark for mark in cluster["marks"] if _is(_LETTER_WITH_MARKS, base) and not _is(dropped, mark))
    return _spelling(base) + marks


def _spelling(c: str) -> str:
    if c in _SPELLINGS:
        return _SPELLINGS[c]
    if _is(r"\p{Nd}", c):
        return str(unicodedata.decimal(c, c))
    if _is(SPACE, c):
        return " "
    if _is(r"[;|~*^\p{Ps}]", c):
        return ";"
    if _is(rf"[[\p{{P}}\p{{S}}{_APOSTROPHE_LETTER}]--{_UNIT}]", c):
        return "_"
    return unicodedata.normalize("NFD", c)[0] if _is(r"\p{Script=Greek}", c) else c


def _is_offset(piece: regex.Match[str]) -> bool:
    """After a time without a date or seconds, it is one only if it cannot be a later time."""
    if not piece["offset"]:
        return False
    minutes = piece["minutes"] or "00"
    offset = f"{piece['hours']}:{minutes}"
    return minutes in ("00", "30", "45") and offset <= min("14:00", piece["time"] or offset)
