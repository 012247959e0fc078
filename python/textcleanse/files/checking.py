"""`check`: a run whose output is thrown away, and whose logs say what it would have done."""

from __future__ import annotations

import json
from contextlib import ExitStack
from typing import Any, Unpack

from textcleanse.errors import Error
from textcleanse.files.cleansing import RecipeLike, RunOptions, Task, about_file, check_apart, run_file
from textcleanse.files.inputs import Path, Paths, find_inputs
from textcleanse.files.job import Logs, Progress
from textcleanse.files.several import Held, each_file, failed, shared_logs
from textcleanse.files.summary import FileResult, Summary
from textcleanse.formats.io.streams import Sink

_EXAMPLES = 5


class _Head:
    """Keeps the first lines of a log, and hands all on to `rest`."""

    def __init__(self, rest: Sink | None) -> None:
        self.entries: list[dict[str, Any]] = []
        self._rest = rest

    def write(self, data: bytes) -> None:
        if room := _EXAMPLES - len(self.entries):
            self.entries += (json.loads(line, parse_constant=str) for line in data.split(b"\n", room)[:-1])
        if self._rest:
            self._rest.write(data)


def check(
    inputs: Paths,
    recipe: RecipeLike,
    *,
    changes: Path | None = None,
    progress: Progress | None = None,
    **options: Unpack[RunOptions],
) -> Summary:
    """Whether a recipe would leave some files as they are. It takes what `cleanse_files` does, and writes no data.

    The summary's `ok` is false if a value would change, a column would be renamed, or a row or a file would fail.
    """
    task = Task.of(recipe, options)
    found = find_inputs(inputs, bool(task.reading.format))
    _, changes = check_apart(None, changes, found.paths)

    def try_file(number: int, progress: Progress | None) -> tuple[FileResult, Held | None]:
        path = found.paths[number]
        held = Held(log) if log else None
        rejects, changed = _Head(None), _Head(held)
        try:
            with about_file(path):
                outcome = run_file(task, path, None, lambda: Logs(rejects, changed), progress)
        except (Error, OSError) as error:
            if found.is_one:
                raise
            return failed(path, error), held
        examples = [*rejects.entries, *changed.entries]
        for entry in examples:
            # A rejected row is as it came, with what the recipe would mask.
            entry.pop("row", None)
        counts = outcome.counts._replace(changed=outcome.net_changed)
        return FileResult(path, None, counts, None, outcome.renamed, examples), held

    def finish(done: tuple[FileResult, Held | None]) -> FileResult:
        result, held = done
        if held:
            if not result.error:
                held.release()
            held.close()
        return result

    with ExitStack() as stack:
        log = shared_logs(stack, found.paths, None, changes).changes
        return Summary(each_file(found.paths, try_file, finish, progress), found.notes, is_check=True)
