"""A bar on the terminal, for work that lasts."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import Any

from textcleanse.display.blocks import counted

_IS_WANTED = ContextVar("is_wanted", default=True)


class Progress:
    """It appears once the work has lasted a second."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._started = time.monotonic()
        self._bar: Any = None

    def __call__(self, done: int, part: float | None) -> None:
        if self._bar is None and time.monotonic() - self._started > 1:
            from tqdm import tqdm

            layout = "{desc} [{elapsed}]" if part is None else "{percentage:3.0f}%|{bar}| {desc} [{remaining} left]"
            self._bar = tqdm(total=part and 1.0, initial=part or 0, bar_format=layout, leave=False)
        if self._bar is not None:
            self._bar.set_description_str(counted(done, self._noun), refresh=False)
            self._bar.update(1 if part is None else part - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def progress_shown(is_wanted: bool) -> Iterator[None]:
    """Whether `in_steps` may show a bar within the block."""
    token = _IS_WANTED.set(is_wanted)
    try:
        yield
    finally:
        _IS_WANTED.reset(token)


def in_steps(total: int, step: int, noun: str) -> Iterator[slice]:
    """The parts of some work, with a bar if standard error is a terminal."""
    is_shown = total > step and _IS_WANTED.get() and os.isatty(2)
    with closing(Progress(noun)) as progress:
        for start in range(0, total, step):
            if is_shown and start:
                progress(start, start / total)
            yield slice(start, start + step)
