"""A file's bytes, from a path or standard input, and through gzip or zstd."""

from __future__ import annotations

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from textcleanse.errors import CleanseError
from textcleanse.formats.base import need
from textcleanse.formats.output import STANDARD_STREAM

COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd"}
_MAGIC = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}


def _zstd() -> Any:
    return need("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd", "zstd", "zstd")


class ByteReader:
    def __init__(self, path: str) -> None:
        self._file = io.BufferedReader(
            io.FileIO(0, closefd=False) if path == STANDARD_STREAM else io.FileIO(path), 1 << 16
        )
        self.path, status = path, os.fstat(self._file.fileno())
        self.is_live, self._size = not stat.S_ISREG(status.st_mode), status.st_size
        self.start = self._file.peek(8)[:64]
        self._stream: Any = self._file
        self._damage: tuple[type[Exception], ...] = ()
        compression = next((name for magic, name in _MAGIC.items() if self.start.startswith(magic)), None)
        if compression == "gzip":
            import gzip
            import zlib

            self._stream, self._damage = gzip.GzipFile(fileobj=self._file), (EOFError, zlib.error, gzip.BadGzipFile)
        elif compression:
            self._stream, self._damage = _zstd().ZstdFile(self._file), (EOFError, _zstd().ZstdError)
        self.is_compressed = compression is not None

    def read(self, size: int) -> bytes:
        """Up to `size` bytes, and none only at the end. From a pipe it waits only until there are some."""
        try:
            if not self.is_live or self.is_compressed:
                return self._stream.read(size)  # type: ignore[no-any-return]
        except self._damage as error:
            raise CleanseError(f"the compressed data is cut short or damaged: {error}") from None
        data = bytearray(self._file.read1(size))
        while 0 < len(data) < size and self._has_more() and (more := self._file.read1(size - len(data))):
            data += more
        return bytes(data)

    def _has_more(self) -> bool:
        import select

        return sys.platform != "win32" and bool(select.select([self._file], [], [], 0.002)[0])

    def progress(self) -> float | None:
        return None if self.is_live or not self._size else self._file.tell() / self._size

    def close(self) -> None:
        self._file.close()


@contextmanager
def compressed(out: BinaryIO, compression: str | None) -> Iterator[BinaryIO]:
    """After an error the stream gets no proper end, so that no reader takes it for whole."""
    if compression is None:
        yield out
        return
    if compression == "gzip":
        import zlib

        packer = zlib.compressobj(wbits=31)
    else:
        packer = _zstd().ZstdCompressor()

    class Packed(io.RawIOBase):
        def writable(self) -> bool:
            return True

        def write(self, data: Any) -> int:
            out.write(packer.compress(data))
            return len(data)

    yield Packed()  # type: ignore[misc]
    out.write(packer.flush())
