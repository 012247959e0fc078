"""Takes the figures of docs/performance.md, and on generated text writes them there and redraws the chart."""

from __future__ import annotations

import argparse
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import chart
import columns
import files
import similar
import tables
from timing import Setting, Table

_DOCS = Path(__file__).parents[1] / "docs"
_MEGABYTES = 10
_SECTIONS: dict[str, Callable[[Setting], Table]] = {
    "columns": columns.figures,
    "tables": tables.figures,
    "files": files.figures,
    "processes": files.process_figures,
    "similar": similar.figures,
}


def _markdown(table: Table) -> str:
    heading, *rows = table
    alignments = ["--:" if re.fullmatch(r"[\d.,]+", cell) else "---" for cell in rows[0]]
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, alignments, *rows))


def _publish(section: str, table: str) -> None:
    """Replace the table that follows the section's mark."""
    page = _DOCS / "performance.md"
    marked = re.compile(rf"(<!-- {section} -->\n\n)(?:\|.*\n)*")
    page.write_text(marked.sub(lambda found: found[1] + table, page.read_text("utf-8")), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=list(_SECTIONS), help="one table; may be repeated")
    parser.add_argument("--data", type=Path, help="a folder of your own texts, such as names.txt, one value a line")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        setting = Setting(args.data, _MEGABYTES, Path(scratch))
        for section in args.only or _SECTIONS:
            table = _markdown(_SECTIONS[section](setting))
            print(table, flush=True)
            if not args.data:
                _publish(section, table)
            if not args.data and section == "columns":
                chart.draw(setting, _DOCS / "images/speed.svg")


if __name__ == "__main__":
    main()
