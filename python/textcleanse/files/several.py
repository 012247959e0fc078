"""A recipe on several files. Each appears whole or not at all, and one that fails does not stop the others."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from itertools import groupby
from typing import IO, NamedTuple, TypeVar, Unpack

from textcleanse.errors import Error, describe_error
from textcleanse.files.cleansing import (
    Destination,
    RecipeLike,
    RunOptions,
    Task,
    about_file,
    check_apart,
    open_log,
    run_file,
)
from textcleanse.files.inputs import Path, Paths, find_inputs, outputs_in
from textcleanse.files.job import Logs, Progress
from textcleanse.files.summary import FileResult, Summary
from textcleanse.formats.io.output import Outputs
from textcleanse.formats.io.permissions import Origin
from textcleanse.formats.io.streams import Sink
from textcleanse.formats.workers import in_order

Done = TypeVar("Done")

# Files of these sizes run side by side. A larger one has chunks enough for all threads by itself. A smaller one is
# mostly Python's work, and threads that take turns at that made files of 20 KB 50% slower.
_SIDE_BY_SIDE_BYTES = range(100 << 10, 2 << 20)
# More of a file's log than this waits on disk until the file is whole.
_HELD_BYTES = 1 << 20


def each_file(
    paths: list[str],
    work: Callable[[int, Progress | None], Done],
    finish: Callable[[Done], FileResult],
    progress: Progress | None,
) -> list[FileResult]:
    """`finish(work(number, progress))` for each file, in order. `work` must be safe on any thread."""
    sizes = list(map(_size, paths))
    total = sum(sizes)
    results: list[FileResult] = []
    rows_done = bytes_done = 0

    def show(size: int, rows: int, part: float | None) -> None:
        if progress:
            progress(rows_done + rows, (bytes_done + size * (part or 0)) / total if total else None)

    def finish_next(done: Done) -> None:
        nonlocal rows_done, bytes_done
        result = finish(done)
        rows_done += result.counts.rows if result.counts else 0
        bytes_done += sizes[len(results)]
        results.append(result)
        show(0, 0, None)

    for go_together, numbers in groupby(range(len(paths)), lambda number: sizes[number] in _SIDE_BY_SIDE_BYTES):
        if go_together:
            in_order(numbers, lambda number: work(number, None), finish_next)
        else:
            for number in numbers:
                finish_next(work(number, partial(show, sizes[number])))
    return results


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0


def failed(path: str, error: Exception) -> FileResult:
    message = describe_error(error)
    return FileResult(path, None, None, message if message.startswith(path) else f"{path}: {message}")


def shared_logs(stack: ExitStack, paths: list[str], rejects: str | None, changes: str | None) -> Logs:
    """They take their places as `stack` closes, and no more people can read them than can read each input."""
    origins = []
    for path in paths if rejects or changes else ():
        with suppress(OSError):
            origins.append(Origin.of(path))
    outputs = stack.enter_context(Outputs(origins))
    return Logs(open_log(stack, outputs, rejects, "rejects"), open_log(stack, outputs, changes, "changes"))


class Held:
    """One file's part of a log, which is added once the file is known to be whole."""

    def __init__(self, log: Sink) -> None:
        from tempfile import SpooledTemporaryFile

        self._file: IO[bytes] = SpooledTemporaryFile(_HELD_BYTES)  # noqa: SIM115
        self._log = log

    def write(self, data: bytes) -> None:
        self._file.write(data)

    def release(self) -> None:
        self._file.seek(0)
        for data in iter(partial(self._file.read, _HELD_BYTES), b""):
            self._log.write(data)

    def close(self) -> None:
        self._file.close()


class _Written(NamedTuple):
    """A file that waits for its turn to take its place."""

    result: FileResult
    outputs: Outputs
    held: list[Held]


class _Folder:
    def __init__(self, task: Task, paths: list[str], outputs: list[str], logs: Logs) -> None:
        self._task = task
        self._paths = paths
        self._outputs = outputs
        self._logs = logs
        self._waiting: set[Outputs] = set()

    def write(self, number: int, progress: Progress | None) -> _Written:
        path, to = self._paths[number], Destination(self._outputs[number], Outputs())
        self._waiting.add(to.outputs)
        rejects, changes = (Held(log) if log else None for log in self._logs)
        try:
            with about_file(path):
                outcome = run_file(self._task, path, to, lambda: Logs(rejects, changes), progress)
            result = FileResult(path, to.path, outcome.counts, renamed=outcome.renamed)
        except (Error, OSError) as error:
            result = failed(path, error)
        return _Written(result, to.outputs, list(filter(None, [rejects, changes])))

    def place(self, written: _Written) -> FileResult:
        result = written.result
        try:
            if not result.error:
                written.outputs.commit()
        except (Error, OSError) as error:
            result = failed(result.input, error)
        written.outputs.discard()
        self._waiting.remove(written.outputs)
        for held in written.held:
            if not result.error:
                held.release()
            held.close()
        return result

    def discard_waiting(self) -> None:
        for outputs in self._waiting:
            outputs.discard()


def cleanse_files(
    inputs: Paths,
    folder: Path,
    recipe: RecipeLike,
    *,
    rejects: Path | None = None,
    changes: Path | None = None,
    progress: Progress | None = None,
    **options: Unpack[RunOptions],
) -> Summary:
    """`cleanse_file` for files, folders and patterns. Each file goes into `folder` under its own name.

    A file that fails does not raise: it is in the summary's `failed`, and nothing of it is written or logged.
    """
    task = Task.of(recipe, options)
    found = find_inputs(inputs, bool(task.reading.format))
    outputs = outputs_in(folder := os.fspath(folder), found.paths, task.output_format)
    rejects, changes = check_apart(rejects, changes, [*found.paths, *outputs])
    os.makedirs(folder, exist_ok=True)
    with ExitStack() as stack:
        job = _Folder(task, found.paths, outputs, shared_logs(stack, found.paths, rejects, changes))
        try:
            results = each_file(found.paths, job.write, job.place, progress)
        except KeyboardInterrupt:
            # The files that have taken their places keep their lines in the logs.
            stack.close()
            raise
        finally:
            job.discard_waiting()
    return Summary(results, found.notes)
