"""Runs a recipe on a file, changing only the chosen values."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, TypedDict, Unpack

from textcleanse.errors import CleanseError, ConfigError, located, unknown
from textcleanse.files.effects import effects_of
from textcleanse.files.inputs import Path
from textcleanse.files.job import Counts, Job, Logs, Outcome, Progress
from textcleanse.formats.base import FORMULAS, Effects, Reading, Source, Writer, Writing
from textcleanse.formats.io.compression import compressed
from textcleanse.formats.io.output import Outputs, is_same_file
from textcleanse.formats.io.streams import STANDARD_STREAM, Sink
from textcleanse.formats.names import TEXT_FORMATS, split_name
from textcleanse.formats.names import output_format as format_for
from textcleanse.formats.opening import open_source
from textcleanse.ops.options import Choice
from textcleanse.recipe.applying import Rules
from textcleanse.recipe.recipe import Recipe
from textcleanse.recipe.rules import named_fields

RecipeLike = Rules | Path | Mapping[str, Any] | list[Any]


class ReadingOptions(TypedDict, total=False):
    """As the command's flags."""

    format: str | None
    sep: str | None
    quoting: str | None
    encoding: str | None
    header_row: int | None
    no_header: bool
    sheet: str | Sequence[str] | None
    uncalculated: str


class RunOptions(ReadingOptions, total=False):
    output_format: str | None
    formulas: str


class Task(NamedTuple):
    """What is the same for all the files of a job."""

    rules: Rules
    reading: Reading
    output_format: str | None
    formulas: str
    # What `named_fields` and `effects_of` say of the rules.
    fields: list[str]
    effects: Effects

    @classmethod
    def of(cls, recipe: RecipeLike, options: RunOptions) -> Task:
        for name in options.keys() - RunOptions.__annotations__.keys():
            raise TypeError(unknown("option", name, RunOptions.__annotations__))
        rules = as_rules(recipe)
        given: dict[str, Any] = dict(options)
        with located("--formulas"):
            formulas = Choice(*FORMULAS).check(given.pop("formulas", "error"))
        output_format = given.pop("output_format", None)
        reading = Reading(**given)
        reading.check()
        return cls(rules, reading, output_format, formulas, named_fields(rules.rules), effects_of(rules.rules))


class Destination(NamedTuple):
    path: str
    # It makes the file, and is left to commit it.
    outputs: Outputs


class _Nowhere:
    def write(self, data: bytes) -> None:
        pass


def cleanse_file(
    input: Path,
    output: Path,
    recipe: RecipeLike,
    *,
    rejects: Path | None = None,
    changes: Path | None = None,
    progress: Progress | None = None,
    **options: Unpack[RunOptions],
) -> Counts:
    """Cleanse `input` into `output`, which appears whole or not at all and may be the input itself.

    `recipe` is a Recipe, its file or its configuration. With `rejects`, rows that fail or do not parse go
    to that file, and the run goes on. `changes` gets a line for each value that changes. `progress` is told
    the rows and the part of the input done so far. The `options` are the command's flags.
    """
    task = Task.of(recipe, options)
    return run_one(task, os.fspath(input), os.fspath(output), rejects, changes, progress).counts


def run_one(
    task: Task, input: str, output: str, rejects: Path | None, changes: Path | None, progress: Progress | None
) -> Outcome:
    rejects, changes = check_apart(rejects, changes, [output, *{input} - {STANDARD_STREAM}])
    # The input is closed before the output takes its place.
    with about_file(input), Outputs() as outputs, ExitStack() as stack:

        def open_logs() -> Logs:
            return Logs(open_log(stack, outputs, rejects, "rejects"), open_log(stack, outputs, changes, "changes"))

        return run_file(task, input, Destination(output, outputs), open_logs, progress)


def run_file(
    task: Task, input: str, to: Destination | None, open_logs: Callable[[], Logs], progress: Progress | None
) -> Outcome:
    """Without a destination, the output is made and thrown away. Its errors do not name the file."""
    with open_source(input, task.reading, task.fields) as source, ExitStack() as stack:
        target = format_for(to.path if to else STANDARD_STREAM, task.output_format, source.format, input)
        writing = Writing(target, task.formulas, task.effects, has_header=not task.reading.no_header)
        out: Sink = _Nowhere()
        if to:
            to.outputs.origins.append(source.input.origin)
            file = to.outputs.open(to.path, may_replace_input=True)
            out = stack.enter_context(compressed(file, split_name(to.path).compression))
        logs = open_logs()
        writer = source.writer(out, writing) or _converter(source, out, writing)
        return Job(task.rules, source, writer, logs, progress, input).run()


def check_apart(rejects: Path | None, changes: Path | None, others: list[str]) -> tuple[str | None, str | None]:
    """The paths of the two logs, which must be none of the `others`."""
    paths = [None if path is None else os.fspath(path) for path in (rejects, changes)]
    for path, what in zip(paths, ("rejects", "changes"), strict=True):
        if path is not None:
            if any(is_same_file(path, other) for other in others):
                raise ConfigError(f"the {what} need a file of their own, apart from the inputs and the other outputs")
            others = [*others, path]
    return paths[0], paths[1]


def open_log(stack: ExitStack, outputs: Outputs, path: str | None, what: str) -> Sink | None:
    if path is None:
        return None
    if format_for(path, None, "jsonl") not in TEXT_FORMATS:
        raise ConfigError(f"the {what} are JSON Lines, which the name {path!r} does not say")
    return stack.enter_context(compressed(outputs.open(path), split_name(path).compression))


def as_rules(recipe: RecipeLike) -> Rules:
    if isinstance(recipe, str | os.PathLike):
        return Recipe.load(recipe)
    return recipe if isinstance(recipe, Rules) else Recipe(recipe)


def _converter(source: Source, out: Sink, writing: Writing) -> Writer[Any]:
    from textcleanse.formats.convert.choice import converter

    return converter(source, out, writing)


@contextmanager
def about_file(path: str) -> Iterator[None]:
    """Name the file in any error about its data."""
    try:
        yield
    except CleanseError as error:
        name = "standard input" if path == STANDARD_STREAM else path
        raise error.at(f"{name}, {error.place}" if error.place else name) from None
