"""Runs a recipe on a file, changing only the chosen values."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from textcleanse.errors import CleanseError, ConfigError, located
from textcleanse.files.effects import effects_of
from textcleanse.files.job import Counts, Job, Progress
from textcleanse.formats.base import FORMULAS, Reading, Source, Writer, Writing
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

Path = str | os.PathLike[str]
RecipeLike = Rules | Path | Mapping[str, Any] | list[Any]


def cleanse_file(
    input: Path,
    output: Path,
    recipe: RecipeLike,
    *,
    rejects: Path | None = None,
    format: str | None = None,
    output_format: str | None = None,
    sep: str | None = None,
    quoting: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    sheet: str | None = None,
    uncalculated: str = "error",
    formulas: str = "error",
    progress: Progress | None = None,
) -> Counts:
    """Cleanse `input` into `output`, which appears whole or not at all and may be the input itself.

    `recipe` is a Recipe, its file or its configuration. With `rejects`, rows that fail or do not parse go
    to that file, and the run goes on. `progress` is told the rows and the part of the input done so far.
    """
    rules = as_rules(recipe)
    input, output = os.fspath(input), os.fspath(output)
    rejects = None if rejects is None else os.fspath(rejects)
    if rejects is not None and any(is_same_file(rejects, other) for other in (output, *{input} - {STANDARD_STREAM})):
        raise ConfigError("the rejects need a file of their own, apart from the input and the output")
    with located("--formulas"):
        Choice(*FORMULAS).check(formulas)
    reading = Reading(format, sep, encoding, header_row, sheet, quoting, no_header, uncalculated)
    # The input is closed before the output takes its place.
    with about_file(input), Outputs() as outputs, open_source(input, reading, named_fields(rules.rules)) as source:
        target = format_for(output, output_format, source.format, input)
        writing = Writing(target, formulas, effects_of(rules.rules), has_header=not no_header)
        outputs.origins.append(source.input.origin)
        with (
            compressed(outputs.open(output, may_replace_input=True), split_name(output).compression) as out,
            _rejects_file(outputs, rejects) as rejects_file,
        ):
            writer = source.writer(out, writing) or _converter(source, out, writing)
            return Job(rules, source, writer, rejects_file, progress).run()


def as_rules(recipe: RecipeLike) -> Rules:
    if isinstance(recipe, str | os.PathLike):
        return Recipe.load(recipe)
    return recipe if isinstance(recipe, Rules) else Recipe(recipe)


def _converter(source: Source, out: Sink, writing: Writing) -> Writer[Any]:
    from textcleanse.formats.convert.choice import converter

    return converter(source, out, writing)


@contextmanager
def _rejects_file(outputs: Outputs, path: str | None) -> Iterator[Sink | None]:
    if path is None:
        yield None
        return
    if format_for(path, None, "jsonl") not in TEXT_FORMATS:
        raise ConfigError(f"the rejects are JSON Lines, which the name {path!r} does not say")
    with compressed(outputs.open(path), split_name(path).compression) as out:
        yield out


@contextmanager
def about_file(path: str) -> Iterator[None]:
    """Name the file in any error about its data."""
    try:
        yield
    except CleanseError as error:
        name = "standard input" if path == STANDARD_STREAM else path
        raise error.at(f"{name}, {error.place}" if error.place else name) from None
