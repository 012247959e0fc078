"""What the layers between a file and a format ask of each other."""

from __future__ import annotations

import select
from typing import Protocol

STANDARD_STREAM = "-"


class Stream(Protocol):
    def read(self, size: int, /) -> bytes:
        """Up to `size` bytes, and none only at the end."""


class Sink(Protocol):
    def write(self, data: bytes, /) -> None:
        """Write all of it, or raise."""


def is_ready(descriptor: int, *, for_writing: bool = False, patience: float | None = None) -> bool:
    """Wait up to `patience` seconds until a pipe can be read or written. Windows cannot tell."""
    if not hasattr(select, "poll"):
        return False
    # `select.select` refuses descriptors above 1023.
    poll = select.poll()
    poll.register(descriptor, select.POLLOUT if for_writing else select.POLLIN)
    return bool(poll.poll(None if patience is None else 1000 * patience))
