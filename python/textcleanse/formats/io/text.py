"""A text file's bytes as the parsers take them, and the way back."""

from __future__ import annotations

import re
from itertools import filterfalse

from textcleanse._native import check_utf8, line_count
from textcleanse.errors import CleanseError, brief
from textcleanse.formats.base import Guess
from textcleanse.formats.io import encoding
from textcleanse.formats.io.codecs import Codec, codec_for
from textcleanse.formats.io.input import Input
from textcleanse.formats.io.streams import Sink
from textcleanse.settings import MAX_VALUE_BYTES

CHUNK_BYTES = 1 << 20
# How far past the first byte that is not UTF-8 a file is read for more evidence.
_LOOK_AHEAD_BYTES = 8 << 20
_EVIDENCE_LINES = 5000
# Each column of each chunk costs some Python, so a wide table comes in larger chunks.
_CHUNK_BYTES_A_COLUMN = 8 << 10
_MOST_CHUNK_BYTES = 16 << 20


def bad_byte(codec: Codec) -> str:
    """Why a row fails whose cell cannot be decoded."""
    name = "UTF-8" if codec.name == "utf-8" else codec.name
    return f"the value is not {name}; fix it, or name the file's encoding with --encoding"


def unencodable(text: str, codec: Codec) -> str:
    return (
        f"the result holds {brief(text)}, which {codec.name} cannot; save the input as UTF-8, or write another format"
    )


def _telling_lines(raw: bytes) -> list[bytes]:
    return list(filterfalse(bytes.isascii, raw.splitlines()))


class TextReader:
    """The encoding is settled at the first byte that is not ASCII. Until then `codec` is UTF-8."""

    def __init__(self, input: Input, given: str | None, notes: list[str], *, decodes_cells: bool) -> None:
        self.input = input
        self.is_done = False
        self.mark, announced = encoding.announced(input.start)
        name = encoding.named(given, announced) if given else announced
        self.codec = codec_for((announced if self.mark else name) or "utf-8", decodes_cells)
        self._is_settled = name is not None
        self._decodes_cells = decodes_cells
        self._notes = notes
        self._unread = b""
        self._chunk_bytes = CHUNK_BYTES
        self._least_bytes = 0
        self._lines = 0
        self._is_after_return = False
        if self.mark:
            input.read(len(self.mark))

    def read(self, size: int = CHUNK_BYTES) -> bytes:
        """The next bytes; `is_done` says when there are no more."""
        raw = self._read_raw(size)
        if not self._is_settled and not raw.isascii():
            raw = self._settle(raw)
        try:
            text = self.codec.for_parser(raw, self.is_done)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(self.codec.name, "ignore").encode()
            line = self._lines + line_count(before) + 1
            raise CleanseError(
                f"line {line} is not {self.codec.name}; name the right encoding with --encoding"
            ) from None
        self._lines += line_count(text) - (self._is_after_return and text.startswith(b"\n"))
        self._is_after_return = text.endswith(b"\r")
        return text

    def size_chunks(self, wanted: int, columns: int) -> None:
        """Settle how much `more` reads. For the `wanted` bytes it waits, even on a pipe."""
        self._least_bytes = wanted
        self._chunk_bytes = max(CHUNK_BYTES, wanted, min(columns * _CHUNK_BYTES_A_COLUMN, _MOST_CHUNK_BYTES))

    def line_of(self, rest: bytes) -> int:
        """The line on which `rest`, the end of what has been read, starts."""
        return self._lines - line_count(rest) + 1

    def more(self, pending: bytes) -> bytes:
        """`pending`, an unfinished row, and more. Much more if it is long, so that rereading it stays linear."""
        if len(pending) > MAX_VALUE_BYTES:
            raise CleanseError(
                f"line {self.line_of(pending)}: a row is longer than the limit of {MAX_VALUE_BYTES >> 20} MiB; "
                "if a quote is left open there, see --quoting"
            )
        parts = [pending, self.read(self._chunk_bytes)]
        wanted = min(len(pending), MAX_VALUE_BYTES + 1 - len(pending))
        wanted = max(wanted if len(pending) > CHUNK_BYTES else 0, self._least_bytes)
        while not self.is_done and (wanted := wanted - len(parts[-1])) > 0:
            parts.append(self.read())
        return b"".join(filter(None, parts))

    def _read_raw(self, size: int) -> bytes:
        more = self.input.read(size)
        self.is_done = not more
        raw, self._unread = self._unread + more, b""
        return raw

    def _settle(self, raw: bytes) -> bytes:
        valid, is_wrong = check_utf8(raw)
        if not is_wrong and not self.is_done:
            self._is_settled = not raw[:valid].isascii()
            self._unread = raw[valid:]
            return raw[:valid]
        parts = [raw]
        found = len(_telling_lines(raw))
        while not (self.input.is_live or self.is_done) and found < _EVIDENCE_LINES:
            if sum(map(len, parts)) >= valid + _LOOK_AHEAD_BYTES:
                break
            parts.append(self._read_raw(CHUNK_BYTES))
            found += len(_telling_lines(parts[-1]))
        raw = b"".join(parts)
        lines = _telling_lines(raw)[:_EVIDENCE_LINES]
        self.codec = codec_for(encoding.guess(lines), self._decodes_cells)
        self._is_settled = True
        if self.codec.name != "utf-8":
            self._note_guess(lines[0][:100_000].decode(self.codec.name, "replace"))
        return raw

    def _note_guess(self, line: str) -> None:
        example = re.search(r'[^,;\t|"]{0,30}[^\x00-\x7f][^,;\t|"]{0,30}', line)
        shown = brief(example and example[0])
        self._notes.append(Guess(f"read as {self.codec.name}, which gives {shown}; if that is wrong, use --encoding"))


class TextWriter:
    """Writes what the parsers give in the encoding that the file was read in."""

    def __init__(self, out: Sink, mark: bytes) -> None:
        self._out = out
        self._lines = 0
        self._has_written_utf8 = False
        out.write(mark)

    def write(self, text: bytes, codec: Codec, lines: int) -> None:
        """`codec` is the one that `text` was read with, and `lines` how many it had then."""
        if codec.name == "utf-8":
            self._has_written_utf8 = self._has_written_utf8 or not text.isascii()
        elif self._has_written_utf8:
            raise CleanseError(
                f"the file turns out to be {codec.name}, after results were written as UTF-8; "
                f"use --encoding {codec.name}"
            )
        try:
            self._out.write(codec.for_file(text))
        except UnicodeEncodeError as error:
            line = self._lines + line_count(error.object[: error.start].encode(errors="replace")) + 1
            raise CleanseError(f"line {line}: {unencodable(error.object[error.start], codec)}") from None
        self._lines += lines
