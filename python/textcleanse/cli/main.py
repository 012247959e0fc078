"""Runs a command, and turns its errors into a message and an exit status."""

from __future__ import annotations

import gc
import signal
from contextlib import suppress

from textcleanse.cli.arguments import parser
from textcleanse.errors import ConfigError, Error, describe_error

BAD_DATA = 1
BAD_CALL = 2
# More than the imports make, none of which are garbage.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Stopped(KeyboardInterrupt):
    """A request to end, which unwinds like Ctrl-C so that no partial file is left."""


def _stop(number: int, _: object) -> None:
    raise _Stopped(number)


def program(arguments: list[str] | None = None) -> int:
    """`main`, in a process of its own. Looking for garbage while it starts and ends was a fifth of a small run."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = main(arguments)
    gc.freeze()
    return status


def main(arguments: list[str] | None = None) -> int:
    from textcleanse.cli import commands

    args = parser().parse_args(arguments)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), _stop)
    try:
        went_well = getattr(commands, args.command)(args)
    except KeyboardInterrupt as stop:
        return 128 + int(stop.args[0] if stop.args else signal.SIGINT)
    except (Error, OSError, MemoryError) as error:
        if not isinstance(error, BrokenPipeError):
            # It may be standard error that failed.
            with suppress(OSError):
                commands.tell(f"textcleanse: {describe_error(error)}")
        return BAD_CALL if isinstance(error, ConfigError) else BAD_DATA
    return BAD_DATA if went_well is False else 0
