"""The `textcleanse` command."""

from __future__ import annotations

import argparse
import sys

from textcleanse.cli.steps import parse_steps
from textcleanse.errors import CleanseError, ConfigError
from textcleanse.files.csv import cleanse_csv
from textcleanse.files.output import STANDARD_STREAM, open_output
from textcleanse.pipeline import Pipeline


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="textcleanse", description="Tidy the text in a file's columns.")
    run = parser.add_subparsers(required=True, metavar="COMMAND").add_parser("run", help="cleanse a CSV file")
    run.add_argument("input", help="a comma-separated UTF-8 file")
    run.add_argument("-o", "--output", default=STANDARD_STREAM, help="default: standard output")
    run.add_argument("-f", "--field", action="append", required=True, help="a column to cleanse; may be repeated")
    run.add_argument("--do", required=True, metavar="OPERATIONS", help="such as trim,upper,keep_start:8")
    args = parser.parse_args(arguments)
    try:
        pipeline = Pipeline(parse_steps(args.do))
        with open(args.input, "rb") as source, open_output(args.output) as out:
            rows = cleanse_csv(source, out, args.field, pipeline)
    except (ConfigError, CleanseError, OSError) as error:
        print(f"textcleanse: {error}", file=sys.stderr)
        return 2 if isinstance(error, ConfigError) else 1
    except KeyboardInterrupt:
        return 130
    print(f"{rows:,} rows", file=sys.stderr)
    return 0
