"""Who may read a file that a run writes."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

_ACL = "system.posix_acl_access"
_EVERYONE_READS = stat.S_IRGRP | stat.S_IROTH


class Origin(NamedTuple):
    """An input as it was when it was opened."""

    status: os.stat_result
    # With one, the group's bits in the mode are only an upper limit.
    has_acl: bool

    @classmethod
    def of(cls, file: int | str) -> Origin:
        return cls(os.stat(file), _ACL in _attribute_names(file))

    @property
    def is_private(self) -> bool:
        """A pipe's own mode says nothing about its data."""
        mode = self.status.st_mode
        return stat.S_ISREG(mode) and (self.has_acl or mode & _EVERYONE_READS != _EVERYONE_READS)


def create(path: str, origins: Sequence[Origin]) -> int:
    """The descriptor of a new file that no more people can read than can read each of `origins`."""
    private = [origin for origin in origins if origin.is_private]
    if not private:
        return _create(path, 0o666)
    groups = {origin.status.st_gid for origin in private}
    group_reads = all(origin.status.st_mode & stat.S_IRGRP and not origin.has_acl for origin in private)
    descriptor = _create(path, 0o600)
    if group_reads and len(groups) == 1 and _umask_lets_group_read() and _set_group(descriptor, groups.pop()):
        _drop_inherited_acl(descriptor)
        with suppress(OSError):
            os.fchmod(descriptor, 0o640)
    return descriptor


def create_like(path: str, replaced: str) -> int:
    """The descriptor of a new file with the owner, mode and ACL of `replaced`. It is never more widely readable."""
    status = os.stat(replaced)
    descriptor = _create(path, 0o600)
    if not hasattr(os, "fchown"):
        return descriptor
    with suppress(OSError):
        os.fchown(descriptor, status.st_uid, -1)
    has_same_group = _set_group(descriptor, status.st_gid)
    _drop_inherited_acl(descriptor)
    names = _attribute_names(replaced)
    for name in names:
        if name != _ACL or has_same_group:
            with suppress(OSError):
                os.setxattr(descriptor, name, os.getxattr(replaced, name))
    has_same_acl = _ACL not in names or _ACL in _attribute_names(descriptor)
    mode = stat.S_IMODE(status.st_mode)
    if not (has_same_group and has_same_acl):
        # The group's bits would now let other people in, so they become those of everyone else.
        mode = mode & ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    with suppress(OSError):
        os.fchmod(descriptor, mode)
    return descriptor


def _create(path: str, mode: int) -> int:
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode)


def _umask_lets_group_read() -> bool:
    """False unless Linux tells the mask. `os.umask` reads it only by changing it, under other threads' feet."""
    with suppress(OSError), open("/proc/self/status", "rb") as status:
        return any(line.startswith(b"Umask:") and not int(line.split()[1], 8) & stat.S_IRGRP for line in status)
    return False


def _set_group(descriptor: int, group: int) -> bool:
    with suppress(OSError):
        os.fchown(descriptor, -1, group)
    return os.fstat(descriptor).st_gid == group


def _drop_inherited_acl(descriptor: int) -> None:
    """A folder's default ACL would let its users in as soon as the group may read."""
    if _ACL in _attribute_names(descriptor):
        os.removexattr(descriptor, _ACL)


def _attribute_names(file: int | str) -> list[str]:
    try:
        return os.listxattr(file)
    except (AttributeError, OSError):
        return []
