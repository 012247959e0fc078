"""The command on files. It is called in this process, so that no contestant pays for its imports."""

from __future__ import annotations

import gzip
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path

import polars as pl
from tables import STEPS, TIDIED, customers, polars_join, retyped
from textcleanse.cli.main import main
from timing import RACE_HEADING, Call, Race, Setting, Table, seconds

_RULE = ["-f", "name", "--do", ",".join(STEPS)]
_WIDE_COLUMNS = 2000
_WIDE_ROWS = 3000
_SHEET_ROWS = 30_000
_read_csv = partial(pl.scan_csv, infer_schema=False)
_READERS: dict[str, Callable[[Path], pl.LazyFrame]] = {
    ".csv": _read_csv,
    ".gz": _read_csv,
    ".jsonl": pl.scan_ndjson,
    ".json": lambda path: pl.read_json(path).lazy(),
    ".parquet": pl.scan_parquet,
}
_WRITERS: dict[str, Callable[[pl.LazyFrame, Path], object]] = {
    ".csv": pl.LazyFrame.sink_csv,
    ".jsonl": pl.LazyFrame.sink_ndjson,
    ".parquet": pl.LazyFrame.sink_parquet,
    ".xlsx": lambda table, path: table.collect().write_excel(path),
}
# What is done, the input, and the output's extension.
_CONVERSIONS = [
    ("CSV", "in.csv", ".csv"),
    ("JSON Lines", "in.jsonl", ".jsonl"),
    ("Parquet", "in.parquet", ".parquet"),
    ("CSV with quotes and line breaks in every row", "quoted.csv", ".csv"),
    ("gzip to CSV", "in.csv.gz", ".csv"),
    ("CSV to JSON Lines", "in.csv", ".jsonl"),
    ("CSV to Parquet", "in.csv", ".parquet"),
    ("JSON Lines to CSV", "in.jsonl", ".csv"),
    ("JSON Lines to Parquet", "in.jsonl", ".parquet"),
    ("a JSON array to CSV", "in.json", ".csv"),
    ("Parquet to CSV", "in.parquet", ".csv"),
    (f"{_SHEET_ROWS:,} rows of CSV to a workbook", "short.csv", ".xlsx"),
]


def _make_inputs(table: pl.DataFrame, folder: Path) -> None:
    table.write_csv(folder / "in.csv")
    table.write_ndjson(folder / "in.jsonl")
    table.write_json(folder / "in.json")
    table.write_parquet(folder / "in.parquet", row_group_size=65_536)
    table.head(_SHEET_ROWS).write_csv(folder / "short.csv")
    table.head(5).write_csv(folder / "tiny.csv")
    table.with_columns(name=pl.format('"{}"\n"{}"', "name", "town")).write_csv(folder / "quoted.csv")
    retyped(table).write_csv(folder / "other.csv")
    (folder / "in.csv.gz").write_bytes(gzip.compress((folder / "in.csv").read_bytes(), 1))
    wide = {f"c{number}": table["town"].slice(100 * number, _WIDE_ROWS) for number in range(_WIDE_COLUMNS)}
    pl.DataFrame(wide).write_csv(folder / "wide.csv")


def _command(*arguments: object) -> None:
    with redirect_stdout(StringIO()):
        if status := main(list(map(str, arguments))):
            raise SystemExit(status)


def _into(output: Path, write: Call) -> Call:
    """To replace a file costs more than to make one."""

    def call() -> None:
        write()
        output.unlink()

    return call


def _conversion(name: str, source: Path, output: Path, rule: list[str], expression: pl.Expr) -> Race:
    def in_polars() -> None:
        _WRITERS[output.suffix](_READERS[source.suffix](source).with_columns(expression), output)

    ours = partial(_command, "run", source, "-o", output, "-q", *rule)
    return Race(name, _into(output, ours), "Polars", _into(output, in_polars))


def _races(folder: Path) -> Iterator[Race]:
    source, output = folder / "in.csv", folder / "out.csv"
    for name, given, extension in _CONVERSIONS:
        yield _conversion(name, folder / given, output.with_suffix(extension), _RULE, TIDIED)
    every = pl.all().str.strip_chars().str.to_lowercase()
    yield _conversion(
        f"all {_WIDE_COLUMNS:,} columns of a CSV", folder / "wide.csv", output, ["-f", "*", *_RULE[2:]], every
    )
    logged = [*_RULE, "--changes", str(folder / "changes.jsonl")]
    yield _conversion("CSV with `--changes`, which Polars does not write", source, output, logged, TIDIED)

    other = folder / "other.csv"
    joined = partial(polars_join(_read_csv(source), _read_csv(other)).sink_csv, output)
    ours = partial(_command, "join", source, other, "--on", "name", "-q", "-o", output)
    yield Race("`join`", _into(output, ours), "Polars", _into(output, joined))
    counts = _read_csv(source).select(before=pl.col("name").n_unique(), after=TIDIED.n_unique())
    yield Race("`preview`", partial(_command, "preview", source, *_RULE), "counts in Polars", counts.collect)
    faults = (r"^\s|\s$", r"\s{2}", r"\P{ASCII}")
    counts = _read_csv(source).select(pl.all().str.contains(fault).sum().name.suffix(fault) for fault in faults)
    yield Race("`profile`", partial(_command, "profile", source), "counts in Polars", counts.collect)


def figures(setting: Setting) -> Table:
    _make_inputs(customers(setting), setting.scratch)
    return [RACE_HEADING, *(race.row() for race in _races(setting.scratch))]


# Linux gives a child its parent's peak, so each process reads its own.
_WITH_PEAK = "import re\n{}\nprint(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])"


def _process(name: str, code: str) -> list[str]:
    run = partial(subprocess.check_output, [sys.executable, "-c", _WITH_PEAK.format(code)])
    return [name, f"{1000 * seconds(run):,.0f}", f"{int(run()) / 1024:,.0f}"]


def process_figures(setting: Setting) -> Table:
    folder = setting.scratch
    if not (folder / "in.csv").exists():
        _make_inputs(customers(setting), folder)
    table = [
        ["Process", "ms", "Peak MB"],
        _process("Python alone", ""),
        _process("`import textcleanse`", "import textcleanse"),
    ]
    for name, source in (("five rows of CSV", "tiny.csv"), *(one[:2] for one in _CONVERSIONS[:3])):
        output = (folder / "whole").with_suffix(Path(source).suffix)
        arguments = ["run", str(folder / source), "-o", str(output), "-q", *_RULE]
        code = f"from textcleanse.cli.main import program; assert not program({arguments!r})"
        table.append(_process(f"`run` on {name}", f"{code}; import os; os.remove({str(output)!r})"))
    return table
