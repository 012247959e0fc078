"""An input's bytes, from a path or standard input, and out of whatever packs them. It is opened once."""

from __future__ import annotations

import io
import os
import stat
import threading
from contextlib import ExitStack
from functools import partial
from typing import BinaryIO

from textcleanse.errors import CleanseError
from textcleanse.formats.io.compression import Decompressed, compression_of
from textcleanse.formats.io.permissions import Origin
from textcleanse.formats.io.streams import STANDARD_STREAM, Stream, is_ready
from textcleanse.formats.names import split_name

# Enough to tell a format by.
_START_BYTES = 1024
_LONGEST_MAGIC = 10
# Such as a gzip file in a zip. A file can be made to unpack to itself.
_MOST_LAYERS = 4
# How long a pipe is given to go on before its rows are handed over.
_PATIENCE = 0.002


class _File:
    """A file or a pipe."""

    def __init__(self, path: str) -> None:
        self.raw = io.FileIO(0, closefd=False) if path == STANDARD_STREAM else io.FileIO(path)
        self.origin = Origin.of(self.raw.fileno())
        self.is_live = not stat.S_ISREG(self.origin.status.st_mode)
        self._largest_size = self.origin.status.st_size

    def read(self, size: int) -> bytes:
        if not self.is_live:
            data = self.raw.read(size)
            self.check(is_done=not data)
            return data
        parts = [self._read_pipe(size)]
        while parts[-1] and (size := size - len(parts[-1])) and is_ready(self.raw.fileno(), patience=_PATIENCE):
            parts.append(self._read_pipe(size))
        return b"".join(parts)

    def _read_pipe(self, size: int) -> bytes:
        # Another program may have set the pipe not to block.
        while (data := self.raw.read(size)) is None:
            is_ready(self.raw.fileno())
        return data

    def check(self, is_done: bool) -> None:
        """A file may grow, as a log does. One that shrinks or is written over would give a part of its rows."""
        before, now = self.origin.status, os.fstat(self.raw.fileno())
        is_rewritten = is_done and now.st_size == before.st_size and now.st_mtime_ns != before.st_mtime_ns
        if now.st_size < self._largest_size or is_rewritten:
            raise CleanseError("the file was changed while it was being read; run again once it is complete")
        self._largest_size = now.st_size


class _Peeked:
    """A stream whose first bytes can be looked at."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self.start = stream.read(_START_BYTES)
        while not self._is_telling() and (more := stream.read(_START_BYTES)):
            self.start += more
        self._unread = self.start

    def _is_telling(self) -> bool:
        """A pipe may give a byte at a time, but a whole line is no magic number, and must not wait."""
        text = self.start.lstrip()
        return len(text) >= _LONGEST_MAGIC or b"\n" in text or len(self.start) >= _START_BYTES

    def read(self, size: int) -> bytes:
        data, self._unread = self._unread[:size], self._unread[size:]
        return data or self._stream.read(size)


class Input:
    def __init__(self, path: str) -> None:
        self._file = _File(path)
        self._opened = ExitStack()
        self._opened.enter_context(self._file.raw)
        self._seekable: BinaryIO | None = None
        self._lock = threading.Lock()
        self.origin = self._file.origin
        # Whether reading can wait for more to be written.
        self.is_live = self._file.is_live
        # The name that may tell the format: the file's own, or that of the table in a zip.
        self.name = path
        try:
            self._is_plain = not self.is_live and self._file.raw.tell() == 0
            self._stream = _Peeked(self._file)
            for _ in range(_MOST_LAYERS):
                if not self._unpack():
                    break
        except BaseException:
            self.close()
            raise

    @property
    def start(self) -> bytes:
        """The first bytes."""
        return self._stream.start

    def _unpack(self) -> bool:
        """Take off one layer, if there is one."""
        named = split_name(self.name)
        if compression := compression_of(self.start, named.compression):
            inner: Stream | None = Decompressed(self._stream, compression, self.is_live)
            self.name = f"_.{named.extension}"
        else:
            inner = self._zipped_table() if self.start.startswith(b"PK\x03\x04") else None
        if inner is None:
            return False
        self._stream = _Peeked(inner)
        self._seekable = None
        self._is_plain = False
        return True

    def _zipped_table(self) -> Stream | None:
        from textcleanse.formats.io.archive import open_table

        if table := open_table(self.seekable()):
            self.name = table.name
        return table

    def read(self, size: int) -> bytes:
        """Up to `size` bytes, and none only at the end. From a pipe it waits only until there are some."""
        return self._stream.read(size)

    def has_more_soon(self, patience: float) -> bool:
        """Whether a pipe goes on within so many seconds."""
        return is_ready(self._file.raw.fileno(), patience=patience)

    def seekable(self) -> BinaryIO:
        """All of it, for a format whose index is at its end. What is packed or piped is copied to a temporary file."""
        if self._seekable is None and self._is_plain:
            self._seekable = self._file.raw
        elif self._seekable is None:
            from tempfile import TemporaryFile

            self._seekable = self._opened.enter_context(TemporaryFile())  # noqa: SIM115
            self._seekable.writelines(iter(partial(self.read, 1 << 20), b""))
            self.is_live = False
        return self._seekable

    def size(self) -> int:
        with self._lock:
            return self.seekable().seek(0, os.SEEK_END)

    def read_at(self, offset: int, size: int) -> bytes:
        """These bytes, or as many as there are. Any thread may call it."""
        with self._lock:
            file, parts = self.seekable(), []
            size = min(size, file.seek(0, os.SEEK_END) - offset)
            file.seek(offset)
            while size > 0 and (part := file.read(size)):
                parts.append(part)
                size -= len(part)
            if self._is_plain:
                self._file.check(is_done=True)
        return b"".join(parts)

    def progress(self) -> float | None:
        """The part that has been read, if that is known."""
        size = self.origin.status.st_size
        return None if self._file.is_live or not size else min(self._file.raw.tell() / size, 1)

    def close(self) -> None:
        self._opened.close()
