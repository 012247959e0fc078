"""New CSV, plain text and JSON files, in UTF-8."""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Any, NamedTuple

from textcleanse._native import ArrowData, write_csv
from textcleanse.errors import ConfigError
from textcleanse.formats.base import Chunk, RowFaults
from textcleanse.formats.convert.base import Columns, ColumnWriter
from textcleanse.formats.convert.values import as_json, as_text, distinct_names
from textcleanse.formats.formulas import guard_cells, guard_name
from textcleanse.formats.json.cells import json_lines
from textcleanse.formats.names import SEPARATORS


class _Rows(NamedTuple):
    names: list[str]
    text: bytes


class NewDelimited(ColumnWriter[_Rows]):
    def convert(self, name: str, values: Any, ran_already: Callable[[], Container[int]], faults: RowFaults) -> Any:
        return guard_cells(name, as_text(values), self.writing.formulas, ran_already, faults)

    def prepare(self, columns: Columns) -> _Rows:
        return _Rows(columns.names, write_csv(list(map(as_text, columns.values)), SEPARATORS[self.writing.format]))

    def write(self, rendered: _Rows) -> None:
        if not self.has_begun and self.writing.has_header:
            names = [ArrowData.from_list([guard_name(name, self.writing.formulas)]) for name in rendered.names]
            self.out.write(write_csv(names, SEPARATORS[self.writing.format]))
        self.has_begun = True
        self.out.write(rendered.text)


class NewLines(ColumnWriter[bytes]):
    def convert(self, name: str, values: Any, ran_already: Callable[[], Container[int]], faults: RowFaults) -> Any:
        texts = as_text(values)
        lines = texts.to_list()
        broken = (row for row, line in enumerate(lines) if line and ("\n" in line or "\r" in line))
        faults.add(broken, "the value holds a line break, which plain text cannot; write CSV or JSON Lines", name)
        return texts

    def prepare(self, columns: Columns) -> bytes:
        if (count := len(columns.names)) != 1:
            raise ConfigError(f"plain text holds one column, and there are {count}; write CSV or JSON Lines")
        return "".join(f"{line or ''}\n" for line in as_text(columns.values[0]).to_list()).encode()

    def write(self, rendered: bytes) -> None:
        self.out.write(rendered)


class NewJson(ColumnWriter[bytes]):
    def render(self, chunk: Chunk, rejected: list[int]) -> bytes:
        faults = RowFaults(rejected)
        lines = chunk.json_lines(faults)
        if lines is None:
            return super().render(chunk, rejected)
        faults.raise_any()
        return lines

    def convert(self, name: str, values: Any, ran_already: Callable[[], Container[int]], faults: RowFaults) -> Any:
        return as_json(values)

    def prepare(self, columns: Columns) -> bytes:
        return json_lines(distinct_names(columns.names), columns.values, columns.size)

    def write(self, rendered: bytes) -> None:
        if not rendered:
            return
        if self.writing.format == "json":
            rendered = (b",\n" if self.has_begun else b"[\n") + rendered[:-1].replace(b"\n", b",\n")
        self.out.write(rendered)
        self.has_begun = True

    def finish(self) -> None:
        if self.writing.format == "json":
            self.out.write(b"\n]\n" if self.has_begun else b"[]\n")
