"""Where the result goes. A file appears whole or not at all."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

STANDARD_STREAM = "-"


def is_same_file(one: str, other: str) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other) and os.path.isfile(one)
    return os.path.realpath(one) == os.path.realpath(other)


@contextmanager
def open_output(path: str) -> Iterator[BinaryIO]:
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        replaced = os.stat(path)
    except FileNotFoundError:
        replaced = None
    if replaced and not stat.S_ISREG(replaced.st_mode):
        # A pipe or a device is written to, not replaced.
        with open(path, "wb") as stream:
            yield stream
        return

    # Through a symbolic link, the file that it points to is replaced.
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    partial = os.path.join(folder, f".{name[:40]}.{os.urandom(6).hex()}.partial")
    try:
        with _create(partial, path, replaced) as stream:
            yield stream
            stream.flush()
            if replaced:
                # After a power cut the name must not point to data that never reached the disk.
                os.fsync(stream.fileno())
        os.replace(partial, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(partial)
        raise


def _create(partial: str, path: str, replaced: os.stat_result | None) -> BinaryIO:
    """A new file that is never more widely readable than the one that it will replace."""
    if replaced and not os.access(path, os.W_OK):
        raise PermissionError(13, os.strerror(13), path)
    try:
        stream = open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if replaced else 0o666))  # noqa: SIM115
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    if replaced:
        if hasattr(os, "chown"):
            for owner in (replaced.st_uid, -1):
                with suppress(OSError):
                    os.chown(partial, owner, replaced.st_gid)
        with suppress(OSError):
            os.chmod(partial, stat.S_IMODE(replaced.st_mode))
    return stream
