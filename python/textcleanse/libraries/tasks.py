"""Work that a lazy library runs later, on its own threads or workers."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable
from functools import lru_cache

from textcleanse.errors import CleanseError
from textcleanse.libraries.base import Values
from textcleanse.settings import EXTENSION


class Task:
    """A function on batches that starts no threads, and is built once in each worker.

    Building can mean a dictionary of a million entries, and a library may unpickle a task for every partition.
    """

    def __init__(self, function: Callable[..., Values]) -> None:
        self._function = function
        self._pickled = b""
        self._token = os.urandom(16).hex()
        self.__name__ = "textcleanse"

    def __call__(self, *batch: Values) -> Values:
        was_alone = EXTENSION.work_alone(True) if EXTENSION else False
        try:
            return self._function(*batch)
        except CleanseError as error:
            # Only the library knows where the batch stands in the whole.
            raise error.moved(None) from None
        finally:
            if EXTENSION:
                EXTENSION.work_alone(was_alone)

    def __reduce__(self) -> tuple[Callable[[str, bytes], Task], tuple[str, bytes]]:
        self._pickled = self._pickled or pickle.dumps(self._function)
        return _arrive, (self._token, self._pickled)

    def __dask_tokenize__(self) -> str:
        return self._token


@lru_cache(maxsize=8)
def _arrive(token: str, pickled: bytes) -> Task:
    task = Task(pickle.loads(pickled))
    task._token = token
    task._pickled = pickled
    return task
