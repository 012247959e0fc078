"""Works on a file's chunks side by side, and finishes them in order."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeVar

from textcleanse._native import work_alone
from textcleanse.pipeline import THREAD_CAP

Item = TypeVar("Item")
Result = TypeVar("Result")

# Reading and writing take turns, so more threads than this only wait.
_MOST_THREADS = 6


def in_order(
    items: Iterator[Item], work: Callable[[Item], Result], finish: Callable[[Result], None], is_live: bool
) -> None:
    """`finish(work(item))` for each item. The first is done before any other starts; the earliest error is raised.

    Only `work` runs on other threads. Reading and writing stay on the calling one, where a signal can end a wait.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # A row from a pipe must not wait for the next one to be read.
    count = 1 if is_live else min(cores, THREAD_CAP or cores, _MOST_THREADS)
    for done, item in enumerate(items, 1):
        finish(work(item))
        if count > 1 and done == 2:
            return _side_by_side(items, work, finish, count)


def _side_by_side(
    items: Iterator[Item], work: Callable[[Item], Result], finish: Callable[[Result], None], count: int
) -> None:
    from concurrent.futures import Future, ThreadPoolExecutor

    # glibc gives freed memory back until it has seen a larger block freed, and each chunk would fault it in again.
    bytes(16 << 20)
    pool = ThreadPoolExecutor(count, initializer=work_alone, initargs=(True,))
    started: deque[Future[Result]] = deque()
    try:
        while True:
            try:
                started.append(pool.submit(work, next(items)))
            except StopIteration:
                break
            except Exception as error:
                # It is raised in its turn.
                started.append(Future())
                started[-1].set_exception(error)
                break
            if len(started) > count + 1:
                finish(started.popleft().result())
        while started:
            finish(started.popleft().result())
    finally:
        pool.shutdown(cancel_futures=True)
