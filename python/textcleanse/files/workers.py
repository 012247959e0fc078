"""Works on a file's chunks side by side, and finishes them in order."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from textcleanse._native import work_alone
from textcleanse.pipeline import THREAD_CAP

Item = TypeVar("Item")
Result = TypeVar("Result")

# Reading and writing take turns, so more threads than this only wait.
_MOST_THREADS = 6
# How many results may wait for their turn while their threads go on. It evens out slow writes.
_MOST_WAITING = 3


def in_order(
    items: Iterator[Item],
    work: Callable[[Item], Result],
    finish: Callable[[Result], None],
    is_live: bool,
    finish_can_block: bool = False,
) -> None:
    """`finish(work(item))` for each item. The first is done before any other starts; the earliest error is raised.

    A `finish` that can block, as on a full pipe, stays on the calling thread, where a signal can end the wait.
    Otherwise any thread takes it, which on two cores is about 7% faster.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # On a pipe a thread could wait for ever for the next item, and could not be stopped.
    count = 1 if is_live else min(cores, THREAD_CAP or cores, _MOST_THREADS)
    for done, item in enumerate(items, 1):
        finish(work(item))
        if count > 1 and done == 2:
            return _Crew(items, work, finish, finish_can_block).run(count)


class _Crew:
    def __init__(
        self,
        items: Iterator[Item],
        work: Callable[[Item], Result],
        finish: Callable[[Result], None],
        caller_finishes: bool,
    ) -> None:
        self._items, self._work, self._finish = items, work, finish
        self._caller_finishes = caller_finishes
        self._reading, self._turns = threading.Lock(), threading.Condition()
        self._started = self._finished = 0
        self._waiting: dict[int, Callable[[], None]] = {}
        self._error: BaseException | None = None

    def run(self, count: int) -> None:
        # glibc gives freed memory back until it has seen a larger block freed, and each chunk would fault it in again.
        bytes(16 << 20)
        threads = [threading.Thread(target=self._serve) for _ in range(count)]
        try:
            for thread in threads:
                thread.start()
            while not self._is_over():
                with self._turns:
                    # On Windows Ctrl-C does not end a wait.
                    self._turns.wait_for(lambda: self._is_over() or self._finished in self._waiting, 0.1)
                    ending = self._waiting.pop(self._finished, None)
                self._take_turns(ending)
        except BaseException as error:
            self._stop(error)
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join()
        if self._error and not isinstance(self._error, StopIteration):
            raise self._error

    def _is_over(self) -> bool:
        return self._error is not None

    def _serve(self) -> None:
        work_alone(True)
        while not self._is_over():
            try:
                with self._reading:
                    turn, self._started = self._started, self._started + 1
                    item = next(self._items)
                self._hand_in(turn, partial(self._finish, self._work(item)))
            except BaseException as error:
                # Running out of items ends the run in its turn, like an error.
                return self._hand_in(turn, partial(self._stop, error))

    def _hand_in(self, turn: int, ending: Callable[[], None]) -> None:
        with self._turns:
            self._turns.wait_for(
                lambda: self._finished == turn or len(self._waiting) < _MOST_WAITING or self._is_over()
            )
            if self._caller_finishes or self._finished != turn:
                self._waiting[turn] = ending
                if self._finished == turn:
                    self._turns.notify_all()
                return
        self._take_turns(ending)

    def _take_turns(self, following: Callable[[], None] | None) -> None:
        """Whoever has the next turn also takes the turns that wait behind it."""
        while following and not self._is_over():
            try:
                following()
            except BaseException as error:
                self._stop(error)
            with self._turns:
                self._finished += 1
                following = self._waiting.pop(self._finished, None)
                self._turns.notify_all()

    def _stop(self, error: BaseException) -> None:
        with self._turns:
            self._error = self._error or error
            self._turns.notify_all()
