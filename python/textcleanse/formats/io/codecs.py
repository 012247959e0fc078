"""How each kind of encoding reaches the parsers, which look for ASCII bytes, and comes back as the same bytes."""

from __future__ import annotations

import codecs
from collections.abc import Callable

from textcleanse._native import shield, unshield

Recode = Callable[[bytes], bytes]

# In these a character's second byte can be ASCII.
_SHIFT_JIS = ("cp932", "shift_jis")
_DOUBLE_BYTE = (*_SHIFT_JIS, "big5", "big5hkscs", "cp950", "gbk", "gb18030", "cp949", "johab")
# In these ASCII bytes stand for other characters after an escape.
_STATEFUL = ("iso2022", "hz", "utf-7", "unicode-escape", "raw-unicode-escape")
_AS_BROWSERS = "textcleanse.as_browsers"


def _as_browsers(error: UnicodeError) -> tuple[str | bytes, int]:
    """The five bytes that Windows-1252 leaves unassigned are the controls of the same number."""
    if isinstance(error, UnicodeDecodeError):
        return chr(error.object[error.start]), error.start + 1
    if isinstance(error, UnicodeEncodeError) and error.object[error.start] in "\x81\x8d\x8f\x90\x9d":
        return error.object[error.start].encode("latin-1"), error.start + 1
    raise error


codecs.register_error(_AS_BROWSERS, _as_browsers)


class Codec:
    """UTF-8, which needs nothing done."""

    name = "utf-8"
    # For cells that the parser finds in another encoding: to UTF-8, in which a bad byte stays bad, and back.
    decode_cells: Recode | None = None
    encode_cells: Recode | None = None

    def for_parser(self, raw: bytes, is_last: bool) -> bytes:
        """The next bytes of the file. It may hold back half a character."""
        return raw

    def for_file(self, parsed: bytes) -> bytes:
        return parsed

    def text(self, parsed: bytes) -> str:
        """For a message or the rejects. A bad byte is spelt as `\\xe6`."""
        return parsed.decode(errors="backslashreplace")

    def is_sound(self, parsed: bytes) -> bool:
        utf8 = self.decode_cells(parsed) if self.decode_cells else parsed
        return utf8.decode(errors="ignore").encode() == utf8


class _Legacy(Codec):
    def __init__(self, name: str) -> None:
        self.name = name
        self._python_name = codecs.lookup(name).name
        # A bad byte is carried as a lone surrogate, which is not UTF-8 either.
        self._errors = "surrogatepass" if self._python_name.startswith("utf-") else "surrogateescape"
        if self._python_name == "cp1252":
            self._errors = _AS_BROWSERS

    def _encode(self, utf8: bytes) -> bytes:
        return utf8.decode(errors="surrogatepass").encode(self.name, self._errors)


class _OwnBytes(_Legacy):
    """The parser reads the file's own bytes, and only the cells that are read are decoded."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.decode_cells = self._decode
        self.encode_cells = self._encode

    def _decode(self, parsed: bytes) -> bytes:
        return self.for_file(parsed).decode(self.name, self._errors).encode(errors="surrogatepass")

    def text(self, parsed: bytes) -> str:
        return self.for_file(parsed).decode(
            self.name, _AS_BROWSERS if self._errors == _AS_BROWSERS else "backslashreplace"
        )


class _DoubleByte(_OwnBytes):
    """As its base, with second bytes shielded from the parser."""

    _held_back = b""

    def for_parser(self, raw: bytes, is_last: bool) -> bytes:
        raw = self._held_back + raw
        shielded, taken = shield(raw, self._python_name in _SHIFT_JIS, is_last)
        self._held_back = raw[taken:]
        return shielded

    def for_file(self, parsed: bytes) -> bytes:
        return unshield(parsed)

    def _encode(self, utf8: bytes) -> bytes:
        return shield(super()._encode(utf8), self._python_name in _SHIFT_JIS, True)[0]


class _Transcoded(_Legacy):
    """All of it goes through UTF-8."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._decoder = codecs.getincrementaldecoder(name)(self._errors)

    def for_parser(self, raw: bytes, is_last: bool) -> bytes:
        return self._decoder.decode(raw, is_last).encode(errors="surrogatepass")

    def for_file(self, parsed: bytes) -> bytes:
        return self._encode(parsed)


def codec_for(name: str, decodes_cells: bool) -> Codec:
    """`decodes_cells` says that the parser can decode single cells."""
    python_name = codecs.lookup(name).name
    if python_name == "utf-8":
        return Codec()
    ascii = bytes(range(128))
    if not decodes_cells or python_name.startswith(_STATEFUL) or ascii.decode(name, "ignore") != ascii.decode():
        return _Transcoded(name)
    return _DoubleByte(name) if python_name in _DOUBLE_BYTE else _OwnBytes(name)
