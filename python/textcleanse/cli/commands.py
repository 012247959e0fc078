"""One function a command. Each imports what it needs, so that a small run starts quickly."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TextIO

from textcleanse.cli.steps import parse_steps
from textcleanse.display.blocks import counted
from textcleanse.display.progress import Progress, progress_shown
from textcleanse.display.report import Report
from textcleanse.display.values import visible
from textcleanse.errors import ConfigError, located
from textcleanse.formats.base import Guess, Reading
from textcleanse.formats.io.output import Outputs, is_same_file, write_text
from textcleanse.formats.io.permissions import Origin

if TYPE_CHECKING:
    from textcleanse.recipe.applying import Rules


def tell(line: str) -> None:
    write_text(f"{visible(line)}\n", sys.stderr)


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


def _check_apart(args: Namespace, *written: str | None) -> None:
    """A report must not take the place of what it is about, or of another report."""
    paths = [path for path in (args.input, getattr(args, "recipe", None), *written) if path and path != "-"]
    for at, path in enumerate(paths):
        if path in written and any(is_same_file(path, other) for other in paths[:at]):
            raise ConfigError(f"{path} is named twice; each output needs a file of its own")


def _save(path: str | None, text: Callable[[], str], origin: Origin | None) -> None:
    if path:
        with Outputs(filter(None, [origin])) as outputs:
            outputs.open(path).write(text().encode())


def run(args: Namespace) -> None:
    from textcleanse.files.cleansing import cleanse_file

    shares_terminal = args.output == "-" and os.isatty(1)
    progress = Progress("row") if os.isatty(2) and not args.quiet and not shares_terminal else None
    options: dict[str, Any] = _reading(args) | {
        "formulas": args.formulas,
        "rejects": args.rejects,
        "output_format": args.output_format,
        "progress": progress,
    }
    try:
        counts = cleanse_file(args.input, args.output, _rules(args), **options)
    finally:
        if progress:
            progress.close()
    _tell_notes(counts.notes, args.quiet)
    if not args.quiet:
        rejected = f", {counts.rejected:,} rejected to {args.rejects}" if args.rejects else ""
        tell(counted(counts.rows, "row") + rejected)
        for field, changed in counts.changed.items():
            found = counts.ids.get(field)
            ids = f"; IDs detected: {found.name}" if found else ""
            if found and found.format != found.name:
                ids += f" {found.format}"
            tell(f"  {field}: {changed:,} changed{ids}")


def preview(args: Namespace) -> None:
    from textcleanse.reports.preview import Preview

    _check_apart(args, args.html)
    report = Preview(args.input, _rules(args), Reading(**_reading(args)))
    _save(args.html, report.to_html, report.origin)
    _show(report, sys.stdout)


def profile(args: Namespace) -> None:
    from textcleanse.reports.profile import profile

    _check_apart(args, args.html, args.suggest)
    if args.suggest and args.suggest != "-" and not args.suggest.lower().endswith((".yaml", ".yml")):
        raise ConfigError("--suggest writes YAML, so the name must end in .yaml")
    if args.suggest and os.path.isfile(args.suggest) and os.path.getsize(args.suggest):
        raise ConfigError(
            f"--suggest: {args.suggest} is there already, and may hold your edits; remove it or choose another name"
        )
    report = profile(args.input, **_reading(args))
    _save(args.html, report.to_html, report.origin)
    _save(args.suggest, report.suggest, report.origin)
    if args.json:
        import json

        write_text(json.dumps(report.to_dict(), indent=2) + "\n", sys.stdout)
    elif args.suggest != "-":
        _show(report, sys.stdout)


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
    _check_apart(args, args.output, args.html)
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
