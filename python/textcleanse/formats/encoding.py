"""Text files in any encoding, as UTF-8 and back."""

from __future__ import annotations

import codecs
import re
from typing import BinaryIO

from textcleanse.errors import MAX_VALUE_BYTES, CleanseError, ConfigError, brief
from textcleanse.formats.streams import ByteReader

CHUNK_BYTES = 1 << 20
# How far past the first byte that is not UTF-8 a file is read for more evidence.
_EVIDENCE_BYTES = 8 << 20
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# The web means Microsoft's extended sets by these names, and Python the plain ones.
_PYTHON_NAMES = {"Shift_JIS": "cp932", "Big5": "cp950", "EUC-KR": "cp949", "GBK": "gb18030", "windows-874": "cp874"}


def _announced(start: bytes) -> tuple[bytes, str | None]:
    """The byte order mark, and the encoding that it or the zero bytes of UTF-16 give away."""
    for mark, name in _MARKS.items():
        if start.startswith(mark):
            return mark, name
    if 0 not in start[:4]:
        return b"", None
    from json import detect_encoding

    return b"", detect_encoding(start)


def decode_small(raw: bytes) -> str:
    """A recipe: UTF-8, or what its first bytes announce."""
    mark, name = _announced(raw)
    try:
        return raw[len(mark) :].decode(name or "utf-8")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"line {line} is not {(name or 'utf-8').upper()}; save the file as UTF-8") from None


class TextReader:
    """Gives whole characters in UTF-8. A file is taken for UTF-8 until it proves not to be."""

    def __init__(self, source: ByteReader, encoding: str | None, notes: list[str]) -> None:
        self.source, self._notes, self._lines, self.is_done = source, notes, 0, False
        first = source.read(CHUNK_BYTES)
        self.mark, announced = _announced(first)
        self._raw, self._ended = first[len(self.mark) :], not first
        if encoding:
            try:
                "".encode(encoding), b"  ".decode(encoding, "ignore")
            except LookupError:
                raise ConfigError(
                    f"--encoding: unknown encoding {brief(encoding)}; try utf-8, cp1252 or utf-16"
                ) from None
            name = codecs.lookup(encoding).name
            # These names say nothing of the byte order, and would write a mark of their own.
            general = {"utf-8-sig": "utf-8", "utf-16": announced or "utf-16-le", "utf-32": announced or "utf-32-le"}
            encoding = announced if self.mark else general.get(name, name)
        self.encoding, self._is_settled = encoding or announced or "utf-8", bool(encoding or announced)
        self._decoder = codecs.getincrementaldecoder(self.encoding)()
        self._is_fresh, self._after_return = True, False

    def read(self, size: int = CHUNK_BYTES) -> bytes:
        """The next text; `is_done` says when there is no more."""
        from textcleanse._native import line_count

        if not self._is_fresh:
            more = self.source.read(size)
            self._raw, self._ended = self._raw + more, not more
        self._is_fresh = False
        text = self._from_utf8() if self.encoding == "utf-8" else self._from_other()
        self._lines += line_count(text) - (self._after_return and text.startswith(b"\n"))
        self._after_return, self.is_done = text.endswith(b"\r"), self._ended
        return text

    def more(self, pending: bytes) -> bytes:
        """`pending`, an unfinished row, and more. Much more if it is long, so that rereading it stays linear."""
        from textcleanse._native import line_count

        if len(pending) > MAX_VALUE_BYTES:
            line = self._lines - line_count(pending) + 1
            raise CleanseError(
                f"line {line}: a row is longer than the limit of {MAX_VALUE_BYTES >> 20} MiB; is a quote left open?"
            )
        parts, wanted = [pending, self.read()], min(len(pending), MAX_VALUE_BYTES + 1 - len(pending))
        while len(pending) > CHUNK_BYTES and not self.is_done and (wanted := wanted - len(parts[-1])) > 0:
            parts.append(self.read())
        return b"".join(parts) if pending else parts[1]

    def _from_utf8(self) -> bytes:
        from textcleanse._native import check_utf8

        valid, is_wrong = check_utf8(self._raw)
        if is_wrong or (self._ended and valid < len(self._raw)):
            self._guess(valid)
            return self._from_other()
        text, self._raw = self._raw[:valid], self._raw[valid:]
        self._is_settled = self._is_settled or not text.isascii()
        return text

    def _guess(self, valid: int) -> None:
        from textcleanse._native import guess_encoding

        while not (self._is_settled or self.source.is_live or self._ended) and len(self._raw) < valid + _EVIDENCE_BYTES:
            more = self.source.read(CHUNK_BYTES)
            self._raw, self._ended = self._raw + more, not more
        lines = [line for line in self._raw.splitlines() if not line.isascii()][:2000]
        # Other encodings make valid UTF-8 of a whole line only by rare chance.
        in_utf8 = sum(line.decode(errors="ignore").encode() == line for line in lines)
        if self._is_settled or in_utf8 > len(lines) / 5:
            raise self._undecodable(
                self._raw[:valid], "is not UTF-8, though other lines are; mend it, or name the encoding with --encoding"
            )
        name = guess_encoding(b"\n".join(lines)[:CHUNK_BYTES] + b"\n")
        self.encoding, self._is_settled = _PYTHON_NAMES.get(name, name), True
        self._decoder = codecs.getincrementaldecoder(self.encoding)()
        example = re.search(
            r'[^,;\t|"]{0,30}[^\x00-\x7f][^,;\t|"]{0,30}', lines[0][:100_000].decode(self.encoding, "replace")
        )
        self._notes.append(
            f"read as {self.encoding}, which gives {brief(example and example[0])}; if that is wrong, use --encoding"
        )

    def _from_other(self) -> bytes:
        raw, self._raw = self._raw, b""
        try:
            return self._decoder.decode(raw, self._ended).encode()
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(self.encoding, "ignore").encode()
            raise self._undecodable(
                before, f"is not {self.encoding}; name the right encoding with --encoding"
            ) from None

    def _undecodable(self, before: bytes, problem: str) -> CleanseError:
        from textcleanse._native import line_count

        return CleanseError(f"line {self._lines + line_count(before) + 1} {problem}")


class TextWriter:
    """Writes UTF-8 in the encoding that a file was read in."""

    def __init__(self, reader: TextReader, out: BinaryIO) -> None:
        self._reader, self._out, self._lines, self._wrote_utf8 = reader, out, 0, False
        out.write(reader.mark)

    def write(self, text: bytes, lines: int) -> None:
        from textcleanse._native import line_count

        if (encoding := self._reader.encoding) == "utf-8":
            self._wrote_utf8 = self._wrote_utf8 or not text.isascii()
        elif self._wrote_utf8:
            raise CleanseError(
                f"the file turns out to be {encoding}, after results were written as UTF-8; use --encoding {encoding}"
            )
        else:
            try:
                text = text.decode().encode(encoding)
            except UnicodeEncodeError as error:
                line = self._lines + line_count(error.object[: error.start].encode()) + 1
                problem = f"the result holds {brief(error.object[error.start])}, which {encoding} cannot"
                raise CleanseError(
                    f"line {line}: {problem}; save the input as UTF-8, or write another format"
                ) from None
        self._out.write(text)
        self._lines += lines
