"""One function a command. Each imports what it needs, so that a small run starts quickly.

One that has told of its failures itself returns False.
"""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from typing import TYPE_CHECKING, Any, TextIO

from textcleanse.display.progress import Progress, progress_shown
from textcleanse.display.report import Report
from textcleanse.display.values import visible
from textcleanse.errors import ConfigError, located
from textcleanse.formats.base import Guess, Reading
from textcleanse.formats.io.output import Outputs, is_same_file, write_text
from textcleanse.formats.io.permissions import Origin
from textcleanse.ops.base import Operation, parse_operation
from textcleanse.ops.short_form import split

if TYPE_CHECKING:
    from textcleanse.files.summary import Summary
    from textcleanse.recipe.applying import Rules


def tell(line: str, stream: TextIO | None = None) -> None:
    write_text(f"{visible(line)}\n", stream or sys.stderr)


def parse_steps(text: str, flag: str = "--do") -> list[Operation]:
    """For operations with commas between them: `trim,keep_start:8`."""
    with located(flag):
        return [parse_operation(step.lstrip() if ":" in step else step.strip()) for step in split(text, ",")]


def _tell_notes(notes: list[str], is_quiet: bool) -> None:
    for note in notes:
        if not is_quiet or isinstance(note, Guess):
            tell(f"note: {note}")


def _reading(args: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in Reading._fields}


def _rules(args: Namespace) -> Rules:
    from textcleanse.recipe.recipe import Recipe, one_rule

    if args.recipe and not (args.field or args.do or args.new_columns):
        return Recipe.load(args.recipe)
    if args.recipe or not (args.field and args.do):
        raise ConfigError("give either --recipe, or -f together with --do")
    return one_rule(args.field, parse_steps(",".join(args.do)), args.new_columns)


def _show(report: Report, stream: TextIO | None) -> None:
    from shutil import get_terminal_size

    colour = (
        stream is not None and stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    text = report.to_text(min(max(get_terminal_size().columns, 40), 140), colour=colour)
    write_text(f"{text}\n", stream)


def _check_apart(args: Namespace, inputs: list[str], *written: str | None) -> None:
    """A report must not take the place of what it is about, or of another report."""
    others = [path for path in (*inputs, getattr(args, "recipe", None)) if path and path != "-"]
    for path in written:
        if path and path != "-":
            if any(is_same_file(path, other) for other in others):
                raise ConfigError(f"{path} is named twice; each output needs a file of its own")
            others.append(path)


def _save(path: str | None, text: Callable[[], str], origins: list[Origin]) -> None:
    if path:
        with Outputs(origins) as outputs:
            outputs.open(path).write(text().encode())


def _print_json(summary: dict[str, Any], stream: TextIO | None) -> None:
    import json

    write_text(json.dumps(summary, indent=2) + "\n", stream)


def _progress(args: Namespace, writes_to_terminal: bool) -> AbstractContextManager[Progress | None]:
    return closing(Progress("row")) if os.isatty(2) and not args.quiet and not writes_to_terminal else nullcontext()


def _run_options(args: Namespace) -> Any:
    return _reading(args) | {"formulas": args.formulas, "output_format": args.output_format}


def _tell_summary(summary: Summary, args: Namespace, stream: TextIO | None) -> bool:
    """`stream` is where JSON goes."""
    if args.json:
        _print_json(summary.to_dict(), stream)
        return summary.ok
    for line in [*summary.notes(args.quiet), *summary.errors()]:
        tell(line)
    for line in () if args.quiet else summary.lines(args.rejects):
        tell(line, stream if args.command == "check" else sys.stderr)
    return summary.ok


def run(args: Namespace) -> bool:
    from textcleanse.files.cleansing import Task, run_one
    from textcleanse.files.inputs import find_inputs, names_folder
    from textcleanse.files.summary import FileResult, Summary

    rules = _rules(args)
    _check_apart(args, [], args.rejects, args.changes)
    with _progress(args, args.output == "-" and os.isatty(1)) as progress:
        if find_inputs(args.inputs, bool(args.format)).is_one and not names_folder(args.output):
            task, [path] = Task.of(rules, _run_options(args)), args.inputs
            outcome = run_one(task, path, args.output, args.rejects, args.changes, progress)
            summary = Summary([FileResult(path, args.output, outcome.counts, renamed=outcome.renamed)], [])
        else:
            from textcleanse.files.several import cleanse_files

            logs = {"rejects": args.rejects, "changes": args.changes}
            summary = cleanse_files(args.inputs, args.output, rules, progress=progress, **logs, **_run_options(args))
    return _tell_summary(summary, args, sys.stderr if "-" in (args.output, args.rejects, args.changes) else sys.stdout)


def check(args: Namespace) -> bool:
    from textcleanse.files.checking import check
    from textcleanse.formats.names import format_called, split_name

    options = _run_options(args)
    # The output is not written, but its format can make a row fail.
    if (
        args.output != "-"
        and len(args.inputs) == 1
        and split_name(args.output).extension != split_name(args.inputs[0]).extension
    ):
        options["output_format"] = args.output_format or format_called(split_name(args.output).extension)
    _check_apart(args, [], args.changes)
    with _progress(args, writes_to_terminal=False) as progress:
        summary = check(args.inputs, _rules(args), changes=args.changes, progress=progress, **options)
    return _tell_summary(summary, args, sys.stderr if args.changes == "-" else sys.stdout)


def preview(args: Namespace) -> bool:
    from textcleanse.reports.preview import Preview

    _check_apart(args, args.inputs, args.html)
    report = Preview(_rules(args)).of_files(args.inputs, Reading(**_reading(args)))
    _save(args.html, report.to_html, report.origins)
    if args.json:
        _print_json(report.to_dict(), sys.stdout)
    else:
        _show(report, sys.stdout)
    return not report.errors


def profile(args: Namespace) -> bool:
    from textcleanse.reports.profile import profile_files

    _check_apart(args, args.inputs, args.html, args.suggest)
    if args.suggest and args.suggest != "-" and not args.suggest.lower().endswith((".yaml", ".yml")):
        raise ConfigError("--suggest writes YAML, so the name must end in .yaml")
    if args.suggest and os.path.isfile(args.suggest) and os.path.getsize(args.suggest):
        raise ConfigError(
            f"--suggest: {args.suggest} is there already, and may hold your edits; remove it or choose another name"
        )
    report = profile_files(args.inputs, Reading(**_reading(args)))
    _save(args.html, report.to_html, report.origins)
    _save(args.suggest, report.suggest, report.origins)
    if args.json:
        _print_json(report.to_dict(), sys.stdout)
    elif args.suggest != "-":
        _show(report, sys.stdout)
    return not report.errors


def join(args: Namespace) -> None:
    from textcleanse.files.joining import Input, Joining, join_files
    from textcleanse.matching.keys import JOIN_KEY, key_fields
    from textcleanse.ops.options import Similar
    from textcleanse.pipeline.default import Pipeline

    if args.left == args.right == "-":
        raise ConfigError("only one of the two files can be standard input")
    left_fields, right_fields = key_fields(args.on, args.left_on, args.right_on)
    reading = Reading(**_reading(args))
    left = Input(args.left, left_fields, reading._replace(sheet=args.left_sheet or args.sheet))
    right = Input(args.right, right_fields, reading._replace(sheet=args.right_sheet or args.sheet))
    key = Pipeline(parse_steps(args.key, "--key")) if args.key else JOIN_KEY
    with located("--similar"):
        similar = Similar().check(Similar().read(args.similar))
    joining = Joining(args.how, key, args.multiple, similar)
    with progress_shown(not args.quiet):
        make_report, notes = join_files((left, right), joining, args.output, args.output_format, args.formulas)
    _tell_notes(notes, args.quiet)
    if not args.quiet:
        _show(make_report(), sys.stderr)


def cluster(args: Namespace) -> None:
    from textcleanse.files.counting import count_values
    from textcleanse.matching.clusters import Clusters, cluster_threshold
    from textcleanse.ops.options import Threshold

    if len(args.field) > 1:
        raise ConfigError("cluster takes one field; give -f once")
    _check_apart(args, [args.input], args.output, args.html)
    threshold = cluster_threshold(args.threshold and Threshold().read(args.threshold))
    counted_file = count_values(args.input, args.field[0], Reading(**_reading(args)))
    with progress_shown(not args.quiet):
        clusters = Clusters(counted_file.counts, threshold, args.field[0])
    with Outputs([counted_file.origin]) as outputs:
        if args.output:
            clusters.write(outputs, args.output)
        if args.html:
            outputs.open(args.html).write(clusters.to_html().encode())
    _tell_notes(counted_file.notes, args.quiet)
    if not args.quiet:
        _show(clusters, sys.stderr if "-" in (args.output, args.html) else sys.stdout)


def ops(args: Namespace) -> None:
    from inspect import cleandoc
    from textwrap import fill

    from textcleanse.ops.base import KINDS, operation_class
    from textcleanse.ops.options import REQUIRED

    for cls in [operation_class(args.name)] if args.name else KINDS.values():
        options = [name if kind.default is REQUIRED else f"[{name}]" for name, kind in cls.options.items()]
        description = cleandoc(cls.__doc__ or "")
        summary = fill(description.partition("\n")[0], 80, initial_indent="    ", subsequent_indent="    ")
        usage = fill(" ".join([cls.kind, *options]), 80, subsequent_indent=" " * 8)
        text = f"{usage}\n\n{description}" if args.name else f"{usage}\n{summary}"
        write_text(f"{text}\n", sys.stdout)
