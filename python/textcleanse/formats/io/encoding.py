"""Which encoding some bytes are in."""

from __future__ import annotations

import codecs
import re

from textcleanse.errors import ConfigError, brief

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# The web means Microsoft's extended sets by these names, and Python the plain ones.
_PYTHON_NAMES = {"Shift_JIS": "cp932", "Big5": "cp950", "EUC-KR": "cp949", "GBK": "gb18030", "windows-874": "cp874"}
_EVIDENCE_BYTES = 256 << 10
# Other encodings make valid UTF-8 of a whole line only by chance, and less often than this.
_LEAST_SHARE_IN_UTF8 = 1 / 20
# Letters, and characters of two bytes.
_WORD = rb"(?:[\x80-\xff][\x40-\x7e]?|[A-Za-z])+"
# A sign alone or before a unit, such as `£`, `£bn` or `µg`, would pass for a letter of another alphabet.
_SIGN = rb"([\x80-\xff])\1*(?:[\x40-\x7e]{0,3}|[mb]illions?|thousands?)"
# The no-break space, quotes and dashes of every Windows code page.
_PUNCTUATION = b"\xa0\x91\x92\x93\x94\x95\x96\x97"


def announced(start: bytes) -> tuple[bytes, str | None]:
    """The byte order mark, and the encoding that it or the zero bytes of UTF-16 give away."""
    for mark, name in _MARKS.items():
        if start.startswith(mark):
            return mark, name
    if 0 not in start[:4]:
        return b"", None
    from json import detect_encoding

    return b"", detect_encoding(start)


def named(given: str, announced: str | None) -> str:
    """The encoding that `--encoding` names, with a byte order."""
    try:
        "".encode(given)
        b"  ".decode(given, "ignore")
    except (LookupError, ValueError):
        raise ConfigError(f"--encoding: unknown encoding {brief(given)}; try utf-8, cp1252 or utf-16") from None
    name = codecs.lookup(given).name
    # These names say nothing of the byte order, and would write a mark of their own.
    general = {"utf-8-sig": "utf-8", "utf-16": announced or "utf-16-le", "utf-32": announced or "utf-32-le"}
    return general.get(name, name)


def guess(lines: list[bytes]) -> str:
    """The encoding of some lines that are not ASCII."""
    from textcleanse._native import guess_encoding

    in_utf8 = sum(line.decode(errors="ignore").encode() == line for line in lines)
    text = b"\n".join(lines)[:_EVIDENCE_BYTES].decode(errors="replace")
    bad = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - bad
    if in_utf8 > len(lines) * _LEAST_SHARE_IN_UTF8 or sound >= bad:
        return "utf-8"
    words: list[bytes] = re.findall(_WORD, b"\n".join(lines)[: 4 * _EVIDENCE_BYTES])
    name = guess_encoding(b" ".join(word for word in words if _is_evidence(word))[:_EVIDENCE_BYTES] + b" ")
    return _PYTHON_NAMES.get(name, name)


def _is_evidence(word: bytes) -> bool:
    if word.isascii():
        return False
    letters = word.translate(None, _PUNCTUATION)
    return bool(letters) and not re.fullmatch(_SIGN, letters)


def decode_small(raw: bytes) -> str:
    """A recipe: UTF-8, or what its first bytes announce."""
    mark, name = announced(raw)
    try:
        return raw[len(mark) :].decode(name or "utf-8")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"line {line} is not {(name or 'utf-8').upper()}; save the file as UTF-8") from None
