"""CSV cannot mark text as text, so a spreadsheet runs a cell such as `=1+1`. A run must not make such cells."""

from __future__ import annotations

from collections.abc import Callable, Container

from textcleanse._native import ArrowData, formula_rows
from textcleanse.errors import CleanseError
from textcleanse.formats.base import RowFaults

_ADVICE = "use --formulas quote to put ' before it, or --formulas keep"


def guard_cells(
    name: str, values: ArrowData, choice: str, ran_already: Callable[[], Container[int]], faults: RowFaults
) -> ArrowData:
    """The cells to write. `ran_already` gives the rows in which a spreadsheet would have run the input too."""
    found = [] if choice == "keep" else formula_rows(values)
    if not found:
        return values
    old = ran_already()
    made = [row for row in found if row not in old]
    if choice == "error":
        faults.add(made, f"a spreadsheet would run the value as a formula; {_ADVICE}", name)
        return values
    texts = values.to_list()
    for row in made:
        texts[row] = f"'{texts[row]}"
    return ArrowData.from_list(texts)


def guard_name(name: str, choice: str) -> str:
    """A column's name as a new header has it."""
    if choice == "keep" or not formula_rows(ArrowData.from_list([name])):
        return name
    if choice == "error":
        raise CleanseError(f"a spreadsheet would run the column's name as a formula; {_ADVICE}", name)
    return f"'{name}"
