"""gzip, zstd, bzip2 and xz. Each library is imported when it is first needed."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import NamedTuple, Protocol

from textcleanse._native import GzipPacker, GzipUnpacker
from textcleanse.errors import CleanseError
from textcleanse.extras import import_extra
from textcleanse.formats.io.streams import Sink, Stream
from textcleanse.formats.workers import thread_count

_READ_BYTES = 256 << 10


class _Packer(Protocol):
    def compress(self, data: bytes, /) -> bytes: ...
    def flush(self) -> bytes: ...


class _Unpacker(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


class Compression(NamedTuple):
    extensions: tuple[str, ...]
    # What its first bytes can be.
    magic: tuple[bytes, ...]
    packer: Callable[[], _Packer]
    unpacker: Callable[[], _Unpacker]
    error: Callable[[], type[Exception]]


def _zstd() -> ModuleType:
    return import_extra("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd", "zstd", "zstd")


def _zstd_packer() -> _Packer:
    workers = _zstd().CompressionParameter.nb_workers
    # The bound is 0 where the library was built without threads.
    count = min(thread_count(), workers.bounds()[1])
    packer: _Packer = _zstd().ZstdCompressor(options={workers: count if count > 1 else 0})
    return packer


_COMPRESSIONS = (
    Compression(
        extensions=(".gz", ".gzip"),
        magic=(b"\x1f\x8b",),
        packer=GzipPacker,
        unpacker=GzipUnpacker,
        error=lambda: ValueError,
    ),
    Compression(
        extensions=(".zst", ".zstd"),
        # Parallel compressors start with a frame that is to be skipped.
        magic=(b"\x28\xb5\x2f\xfd", *(b"%c\x2a\x4d\x18" % first for first in range(0x50, 0x60))),
        packer=_zstd_packer,
        unpacker=lambda: _zstd().ZstdDecompressor(),
        error=lambda: _zstd().ZstdError,
    ),
    Compression(
        extensions=(".bz2", ".bzip2"),
        # The level, then the start of a block or the end of the stream.
        magic=tuple(b"BZh%d%s" % (level, then) for level in range(1, 10) for then in (b"1AY&SY", b"\x17rE8P\x90")),
        packer=lambda: import_module("bz2").BZ2Compressor(),
        unpacker=lambda: import_module("bz2").BZ2Decompressor(),
        error=lambda: OSError,
    ),
    Compression(
        extensions=(".xz",),
        magic=(b"\xfd7zXZ\x00",),
        packer=lambda: import_module("lzma").LZMACompressor(),
        unpacker=lambda: import_module("lzma").LZMADecompressor(),
        error=lambda: import_module("lzma").LZMAError,
    ),
)
BY_EXTENSION = {extension: compression for compression in _COMPRESSIONS for extension in compression.extensions}


def compression_of(start: bytes, named: Compression | None) -> Compression | None:
    """What a file's first bytes show. The name alone is not believed, since browsers unpack downloads."""
    found = next((compression for compression in _COMPRESSIONS if start.startswith(compression.magic)), None)
    if named and not found and any(magic.startswith(start) for magic in named.magic):
        raise damaged("the file ends before the data begins")
    return found


def damaged(detail: object) -> CleanseError:
    return CleanseError(f"the compressed data is cut short or damaged: {detail}")


class Decompressed:
    """Streams one after another. `bz2.open` and `lzma.open` would take a damaged later one for the end of the file."""

    def __init__(self, packed: Stream, compression: Compression, is_live: bool) -> None:
        self._packed = packed
        self._compression = compression
        self._is_live = is_live
        # None between streams.
        self._unpacker: _Unpacker | None = None
        self._unread = b""

    def read(self, size: int) -> bytes:
        parts = []
        while size > 0 and (part := self._read_some(size)):
            parts.append(part)
            size -= len(part)
            if self._is_live:
                break
        return b"".join(parts)

    def _read_some(self, size: int) -> bytes:
        while unpacker := self._unpacker or self._next_stream():
            try:
                data = unpacker.decompress(self._unread, size)
            except self._compression.error() as error:
                raise damaged(error) from None
            self._unread = unpacker.unused_data if unpacker.eof else b""
            self._unpacker = None if unpacker.eof else unpacker
            if data:
                return data
            if not unpacker.eof and not self._read_more():
                raise damaged("the file ends in the middle")
        return b""

    def _next_stream(self) -> _Unpacker | None:
        # Zeros may pad a stream.
        while not self._unread.lstrip(b"\0"):
            self._unread = b""
            if not self._read_more():
                return None
        self._unread = self._unread.lstrip(b"\0")
        return self._compression.unpacker()

    def _read_more(self) -> bool:
        more = self._packed.read(_READ_BYTES)
        self._unread += more
        return bool(more)


class _Compressed:
    def __init__(self, out: Sink, packer: _Packer) -> None:
        self._out = out
        self._packer = packer

    def write(self, data: bytes) -> None:
        self._out.write(self._packer.compress(data))


@contextmanager
def compressed(out: Sink, compression: Compression | None) -> Iterator[Sink]:
    """After an error the stream gets no proper end, so that no reader takes it for whole."""
    if compression is None:
        yield out
        return
    packer = compression.packer()
    yield _Compressed(out, packer)
    out.write(packer.flush())
