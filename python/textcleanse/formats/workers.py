"""Works on a file's chunks side by side, and finishes them in order."""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeVar

from textcleanse._native import work_alone
from textcleanse.settings import THREAD_CAP

Item = TypeVar("Item")
Result = TypeVar("Result")

# One thread reads and writes, so more than this only wait.
_MOST_THREADS = 6
# So many items are done without threads. The first must be, and a small file does not pay for starting them.
_FIRST_ITEMS = 2
# After a first item that took longer, threads are worth starting at once.
_SLOW_SECONDS = 0.01
# With fewer in hand, a helper runs out while the caller works or writes. Two took 2% longer on JSON Lines.
_ITEMS_A_THREAD = 3


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, THREAD_CAP or cores, _MOST_THREADS)


def in_order(items: Iterator[Item], work: Callable[[Item], Result], finish: Callable[[Result], None]) -> None:
    """`finish(work(item))` for each item. The first is done before any other starts; the earliest error is raised.

    Only `work` runs on other threads. Reading and writing can wait on a pipe, and here a signal can end that wait.
    """
    start = time.perf_counter()
    for done, item in enumerate(items, 1):
        finish(work(item))
        if done == _FIRST_ITEMS or time.perf_counter() - start > _SLOW_SECONDS:
            break
    else:
        return
    if (threads := thread_count()) > 1:
        return _in_threads(items, work, finish, threads)
    for item in items:
        finish(work(item))


def _in_threads(
    items: Iterator[Item], work: Callable[[Item], Result], finish: Callable[[Result], None], threads: int
) -> None:
    """The caller is one of the `threads`. As one more than there are cores, it made a large CSV 10% slower."""
    from concurrent.futures import Future, ThreadPoolExecutor

    # glibc gives freed memory back until it has seen a larger block freed, and each chunk would fault it in again.
    bytes(16 << 20)
    helpers = threads - 1
    pool = ThreadPoolExecutor(helpers, initializer=work_alone, initargs=(True,))
    started: deque[Future[Result]] = deque()

    def start(item: Item) -> Future[Result]:
        if sum(not future.done() for future in started) < helpers * _ITEMS_A_THREAD:
            return pool.submit(work, item)
        own: Future[Result] = Future()
        own.set_result(work(item))
        return own

    was_alone = work_alone(True)
    try:
        ending = None
        while ending is None:
            try:
                started.append(start(next(items)))
            except Exception as error:
                # The chunks before it come first, and may have errors of their own.
                ending = error
            while started and (ending or started[0].done() or len(started) > threads * _ITEMS_A_THREAD):
                finish(started.popleft().result())
        if not isinstance(ending, StopIteration):
            raise ending
    finally:
        work_alone(was_alone)
        pool.shutdown(cancel_futures=True)
