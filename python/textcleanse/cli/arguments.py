"""The command's arguments and help."""

from __future__ import annotations

import argparse
from typing import Any

from textcleanse._native import version
from textcleanse.formats.base import FORMULAS, QUOTINGS, UNCALCULATED
from textcleanse.formats.names import FORMATS
from textcleanse.settings import CLUSTER_THRESHOLD, MATCH_THRESHOLD

_EXAMPLES = {
    "": """examples:
  textcleanse profile clients.csv --suggest recipe.yaml
  textcleanse preview clients.csv --recipe recipe.yaml
  textcleanse run clients.csv -o tidy.csv --recipe recipe.yaml
  textcleanse join claims.csv policies.xlsx --on insured -o joined.csv

exit status: 0, 1 for bad data or a failed read or write, 2 for a bad call or recipe""",
    "run": r"""examples:
  textcleanse run in.csv -o out.csv -f name -f city --do fold_latin,trim,lower
  textcleanse run in.xlsx -o out.parquet -f '*' --do collapse_spaces,trim
  textcleanse run in.csv -o in.csv -f zip --do keep_digits,pad_start:5
  textcleanse run in/ -o out/ --recipe recipe.yaml --changes changes.jsonl
  tail -f app.jsonl | textcleanse run - --recipe logs.yaml --rejects bad.jsonl

In --do, an operation's options follow it after colons, in order or by name
(pad_start:5:fill=x). Write \, and \: for a comma or a colon in an option.""",
    "check": """examples:
  textcleanse check data/ --recipe recipe.yaml
  textcleanse check codes.csv -f country --do 'require:[A-Z]{2}'

It takes the arguments of run, but writes neither -o nor --rejects.""",
    "preview": "example:\n  textcleanse preview in.csv -f name --do fold_latin,title --html preview.html",
    "profile": "examples:\n  textcleanse profile in.csv --suggest recipe.yaml\n  textcleanse profile in.parquet --json",
    "join": "example:\n  textcleanse join a.csv b.xlsx --left-on name --right-on client --how left",
    "cluster": """examples:
  textcleanse cluster invoices.csv -f vendor --html review.html
  textcleanse cluster invoices.csv -f vendor -o vendors.csv
  textcleanse run invoices.csv -o tidy.csv -f vendor --do lookup:vendors.csv""",
    "ops": "example:\n  textcleanse ops replace_values",
}
_INPUT = "CSV, TSV, JSON Lines, JSON, Parquet, a workbook or plain text, compressed or not; - is standard input"


class _Once(argparse.Action):
    """Stores a value. If the last one won, the others would be ignored without a word."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: object, flag: str | None = None
    ) -> None:
        given = vars(namespace).setdefault("given", set())
        if self.dest in given:
            parser.error(f"{flag} is given twice, and only one can apply")
        given.add(self.dest)
        setattr(namespace, self.dest, values)


def _reading(command: argparse.ArgumentParser, takes_sheets: bool) -> None:
    group = command.add_argument_group("reading, where it is not to be found out")
    group.add_argument("--format", help=", ".join(FORMATS))
    group.add_argument("--sep", help="the separator: one character, or 'tab'")
    group.add_argument("--quoting", choices=QUOTINGS, help='how a quote in a cell is written: "", \\" or as it is')
    group.add_argument("--encoding", help="such as cp1252 or utf-16")
    group.add_argument("--header-row", type=int, metavar="N", help="the header's line, from 1")
    group.add_argument("--no-header", action="store_true", help="the first row is data, and the fields are 1, 2, ...")
    if takes_sheets:
        every = "'*' is each that has the named fields"
        group.add_argument("--sheet", action="append", help=f"a workbook's sheet; may be repeated; {every}")
    else:
        group.add_argument("--sheet", help="the name of a workbook's sheet")
    group.add_argument(
        "--uncalculated",
        choices=UNCALCULATED,
        default="error",
        help="what a workbook's formula without a saved result is in another format; default: error",
    )


def _rules(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("what to do: a recipe, or fields and operations")
    group.add_argument("--recipe", metavar="FILE", help="YAML, JSON or TOML")
    group.add_argument(
        "-f", "--field", action="append", help="may be repeated; '*' is every text column, '**' all text"
    )
    group.add_argument("--do", action="append", metavar="OPERATIONS", help="such as trim,upper,keep_start:8")
    group.add_argument("--new-columns", action="store_true", help="put results in <field>_Cleansed")


def _writing(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "-o",
        "--output",
        default="-",
        help="a file, whose extension picks the format, or a folder; default: standard output",
    )
    command.add_argument("--output-format", metavar="FORMAT", help="where the output's name does not tell it")
    command.add_argument(
        "--formulas",
        choices=FORMULAS,
        default="error",
        help="for a new CSV cell that a spreadsheet would run: fail its row (default), keep it, or put ' before it",
    )
    command.add_argument("-q", "--quiet", action="store_true", help="no progress bar and no summary")


def parser() -> argparse.ArgumentParser:
    style: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
    description = "Make text values that should be the same really be the same."
    top = argparse.ArgumentParser("textcleanse", description=description, epilog=_EXAMPLES[""], **style)
    top.add_argument("--version", action="version", version=f"textcleanse {version()}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *inputs: str) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name, help=summary, description=summary.capitalize() + ".", epilog=_EXAMPLES[name], **style
        )
        added.register("action", None, _Once)
        for input in inputs:
            if input == "inputs":
                added.add_argument(input, metavar="INPUT", nargs="+", help=f"files, folders or patterns: {_INPUT}")
            else:
                added.add_argument(input, metavar=input.upper(), help=_INPUT)
        return added

    run = command("run", "cleanse files, changing only the chosen values", "inputs")
    check = command("check", "fail if a run would change anything, and write no data", "inputs")
    for job in (run, check):
        _writing(job)
        job.add_argument("--rejects", metavar="FILE", help="write rows that fail here, as JSON Lines, and go on")
        job.add_argument("--changes", metavar="FILE", help="write a JSON line here for each value that changes")
        _rules(job)

    preview = command("preview", "show what a run would change, and write no data", "inputs")
    _rules(preview)

    profile = command("profile", "show what is untidy in each text column", "inputs")
    profile.add_argument("--suggest", metavar="RECIPE", help="write a recipe for what was found, to a new YAML file")
    for report in (preview, profile):
        report.add_argument("--html", metavar="REPORT", help="also write the report as one page")

    join = command("join", "join two files on cleansed keys", "left", "right")
    for flag in ("--on", "--left-on", "--right-on"):
        join.add_argument(flag, action="append", metavar="FIELD", help="a key column; may be repeated")
    join.add_argument("--how", choices=["inner", "left", "full", "anti"], default="inner")
    join.add_argument(
        "--key",
        metavar="OPERATIONS",
        help="how keys are cleansed; default: join_key, which forgives case, accents, spaces and punctuation",
    )
    join.add_argument(
        "--multiple",
        choices=["all", "one", "error"],
        help="what a left row gets if several right rows match; default: all if they are spelt alike, else an error",
    )
    join.add_argument(
        "--similar",
        nargs="?",
        const="true",
        default="false",
        metavar="THRESHOLD",
        help=f"forgive typos and abbreviations in the first key, down to this score; default: {MATCH_THRESHOLD}",
    )
    for side in ("left", "right"):
        join.add_argument(f"--{side}-sheet", metavar="SHEET", help=f"the sheet of the {side} workbook")
    _writing(join)

    cluster = command("cluster", "group the spellings of one thing, for review", "input")
    cluster.add_argument("-f", "--field", action="append", required=True, help="the column")
    cluster.add_argument("-o", "--output", metavar="TABLE", help="write each value with its group's name, for lookup")
    cluster.add_argument("--html", metavar="PAGE", help="write a page on which to review the groups")
    cluster.add_argument("--threshold", help=f"the least score, from 0 to 1; default: {CLUSTER_THRESHOLD}")
    cluster.add_argument("-q", "--quiet", action="store_true", help="no progress bar and no report")

    for reader in (run, check, preview, profile):
        reader.add_argument("--json", action="store_true", help="print the summary as JSON, for programs")
        _reading(reader, takes_sheets=True)
    for reader in (join, cluster):
        _reading(reader, takes_sheets=False)
    command("ops", "list the operations, or describe one").add_argument("name", nargs="?")
    return top
