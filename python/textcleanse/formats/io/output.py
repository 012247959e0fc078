"""How bytes reach a path or a descriptor. Files appear whole and together, or not at all."""

from __future__ import annotations

import errno
import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO, NamedTuple, TextIO

from textcleanse.errors import CleanseError, ConfigError
from textcleanse.formats.io import permissions
from textcleanse.formats.io.permissions import Origin
from textcleanse.formats.io.streams import STANDARD_STREAM, Sink, is_ready

_MOST_LINKS = 40


def is_same_file(one: str, other: str) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other) and os.path.isfile(one)
    return os.path.realpath(one) == os.path.realpath(other)


class _Unbuffered:
    """Completes short writes. It holds nothing back, so nothing is left to block or fail as Python exits."""

    def __init__(self, raw: BinaryIO) -> None:
        self._raw = raw

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            written = self._raw.write(rest)
            if written is None:
                # Another program has set the pipe not to block.
                is_ready(self._raw.fileno(), for_writing=True)
            rest = rest[written:]


def write_text(text: str, stream: TextIO | None) -> None:
    """`print` drops the rest of a short write if Python's streams are unbuffered. A closed stream is None."""
    if stream is None:
        return
    data = text.encode(stream.encoding or "utf-8", "backslashreplace")
    if hasattr(stream, "buffer") and not stream.isatty():
        _Unbuffered(_beneath(stream)).write(data)
    else:
        print(data.decode(stream.encoding or "utf-8"), end="", file=stream, flush=True)


def _beneath(stream: TextIO) -> BinaryIO:
    stream.flush()
    return getattr(stream.buffer, "raw", stream.buffer)


class _Partial(NamedTuple):
    """A file that is written under a hidden name."""

    file: io.FileIO
    hidden: str
    path: str
    # The input that it will replace.
    origin: Origin | None


class Outputs:
    """The outputs of one run. They take their places when the `with` block ends without an error."""

    def __init__(self, origins: Iterable[Origin] = ()) -> None:
        # The inputs. A new file is readable by no more people than they are.
        self.origins = list(origins)
        self._partials: list[_Partial] = []
        self._claimed: list[os.stat_result] = []
        self._cleanup = ExitStack()

    def __enter__(self) -> Outputs:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._cleanup:
            if kind is None:
                self.commit()

    def discard(self) -> None:
        """Remove whatever has not taken its place. With `commit`, it stands in for a `with` block."""
        self._cleanup.close()

    def open(self, path: str, *, may_replace_input: bool = False) -> Sink:
        with _named(path):
            if path == STANDARD_STREAM:
                if sys.stdout is None:
                    raise OSError(errno.EBADF, "standard output is closed")
                return self._through(_beneath(sys.stdout))
            if (descriptor := _descriptor_at(path)) is not None:
                return self._through(io.FileIO(descriptor, "w", closefd=False))
            is_there = os.path.exists(path)
            if is_there and not os.path.isfile(path):
                # A pipe or a device is written to, not replaced.
                return self._through(self._cleanup.enter_context(io.FileIO(path, "w")))
            if not os.path.basename(path):
                raise ConfigError(f"the output {path!r} is named as a folder; give the name of a file")
            if is_there:
                self._claim(os.stat(path), path, may_replace_input)
            return _Unbuffered(self._create(path))

    def _claim(self, status: os.stat_result, name: str, may_be_input: bool) -> None:
        """A file can be there under another name, as when a shell has made it standard input or output."""
        if self._origin_at(status) and not may_be_input:
            raise ConfigError(f"{name} is the input file; only -o can replace that")
        if stat.S_ISREG(status.st_mode) and any(os.path.samestat(status, other) for other in self._claimed):
            raise ConfigError(f"{name} is written twice; each output needs a file of its own")
        self._claimed.append(status)

    def _through(self, stream: BinaryIO) -> Sink:
        with suppress(io.UnsupportedOperation):
            self._claim(os.fstat(stream.fileno()), "the redirected output", may_be_input=False)
        return _Unbuffered(stream)

    def _origin_at(self, status: os.stat_result) -> Origin | None:
        same = (origin for origin in self.origins if os.path.samestat(origin.status, status))
        return next(same, None) if stat.S_ISREG(status.st_mode) else None

    def _create(self, given: str) -> io.FileIO:
        # Through a symbolic link, the file that it points to is replaced.
        path = os.path.realpath(given) if os.path.islink(given) else given
        folder, name = os.path.split(path)
        hidden = os.path.join(folder, f".{name[:40]}.{os.urandom(6).hex()}.partial")
        self._cleanup.callback(_remove, hidden)
        origin = None
        if not os.path.exists(path):
            descriptor = permissions.create(hidden, self.origins)
        elif os.access(path, os.W_OK):
            origin = self._origin_at(os.stat(path))
            descriptor = permissions.create_like(hidden, path)
        else:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        file = self._cleanup.enter_context(io.FileIO(descriptor, "w"))
        self._partials.append(_Partial(file, hidden, path, origin))
        return file

    def commit(self) -> None:
        for partial in self._partials:
            if os.path.exists(partial.path):
                # After a power cut the name must not point to data that never reached the disk.
                os.fsync(partial.file.fileno())
            partial.file.close()
        for partial in self._partials:
            if partial.origin and _version(os.stat(partial.path)) != _version(partial.origin.status):
                raise CleanseError("the file was changed during the run, so it has not been replaced; run again")
        # The first one opened is the main output. Once that is there, so are the others.
        for partial in reversed(self._partials):
            with _named(partial.path):
                os.replace(partial.hidden, partial.path)


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


@contextmanager
def _named(path: str) -> Iterator[None]:
    """An error names the output, and not the hidden file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def _descriptor_at(path: str) -> int | None:
    """The descriptor that a path such as /dev/stdout stands for. Opening the path would start the file anew."""
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None
