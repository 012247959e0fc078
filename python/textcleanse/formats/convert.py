"""Writers that make a new file out of columns, for when the output's format is not the input's."""

from __future__ import annotations

import datetime as dt
import pickle
import tempfile
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, BinaryIO

from textcleanse._native import ArrowData, write_csv
from textcleanse.errors import CleanseError, ConfigError, brief
from textcleanse.formats.base import Chunk, Columns, Writer, need
from textcleanse.formats.json_values import Number, dumps, text

_MAX_SHEET_ROWS = 1 << 20


def items(values: Any) -> list[Any]:
    if isinstance(values, list | ArrowData):
        return values if isinstance(values, list) else values.to_list()
    from textcleanse.pure.arrow import exact_items

    return exact_items(values)


def as_text(values: Any) -> ArrowData:
    if isinstance(values, ArrowData) or str(getattr(values, "type", "")) in ("string", "large_string", "string_view"):
        return ArrowData(values)
    return ArrowData.from_list(list(map(text, items(values))))


def _distinct(columns: Columns, format: str) -> list[str]:
    names = [name for name, _ in columns]
    for name in {name for name in names if names.count(name) > 1}:
        raise CleanseError(f"several columns are called {brief(name)}, which {format} does not allow; rename them")
    return names


class ColumnWriter(Writer):
    def __init__(self, out: BinaryIO, format: str) -> None:
        self.out, self.format, self.has_begun = out, format, False

    def render(self, chunk: Chunk, rejected: list[int]) -> Any:
        return self.prepare(chunk.columns(rejected))

    def prepare(self, columns: Columns) -> Any:
        return columns


class _Delimited(ColumnWriter):
    def prepare(self, columns: Columns) -> tuple[bytes, bytes]:
        separator = ord("\t" if self.format == "tsv" else ",")
        header = write_csv([ArrowData.from_list([name]) for name, _ in columns], separator)
        return header, write_csv([as_text(values) for _, values in columns], separator)

    def write(self, rendered: tuple[bytes, bytes]) -> None:
        self.out.writelines(rendered[self.has_begun :])
        self.has_begun = True


class _Lines(ColumnWriter):
    def write(self, rendered: Columns) -> None:
        if len(rendered) != 1:
            raise ConfigError(f"plain text holds one column, and there are {len(rendered)}; write CSV or JSON Lines")
        lines = [line or "" for line in as_text(rendered[0][1]).to_list()]
        if any("\n" in line or "\r" in line for line in lines):
            raise CleanseError("a value holds a line break, which plain text cannot; write CSV or JSON Lines")
        self.out.write("".join(f"{line}\n" for line in lines).encode())


class _Json(ColumnWriter):
    def render(self, chunk: Chunk, rejected: list[int]) -> list[str]:
        records = chunk.json_records(rejected)
        return self.prepare(chunk.columns(rejected)) if records is None else records

    def prepare(self, columns: Columns) -> list[str]:
        template = "{" + ",".join(dumps(name).replace("%", "%%") + ":%s" for name in _distinct(columns, "JSON")) + "}"
        return list(map(template.__mod__, zip(*(map(dumps, items(values)) for _, values in columns), strict=True)))

    def write(self, rendered: list[str]) -> None:
        if rendered:
            before = "" if self.format == "jsonl" else ",\n" if self.has_begun else "[\n"
            self.out.write((before + ",\n".join(rendered) if before else "\n".join(rendered) + "\n").encode())
            self.has_begun = True

    def finish(self) -> None:
        if self.format == "json":
            self.out.write(b"\n]\n" if self.has_begun else b"[]\n")


def _exact_number(value: Any) -> Any:
    """A JSON number as an int or a float, if that loses nothing."""
    if not isinstance(value, Number):
        return value
    if value.lstrip("-").isdigit():
        return int(value) if len(value) < 19 else value
    return float(value) if Decimal(repr(float(value))) == Decimal(value) else value


class _Parquet(ColumnWriter):
    def __init__(self, out: BinaryIO, format: str) -> None:
        super().__init__(out, format)
        self._pa, self._pq = need("pyarrow", "parquet", "Parquet"), need("pyarrow.parquet", "parquet", "Parquet")
        self._writer: Any = None
        # The types of the values in each column of lists.
        self.kinds: dict[str, set[type]] = {}

    def note(self, name: str, values: list[Any]) -> None:
        exact = list(map(_exact_number, values))
        self.kinds.setdefault(name, set()).update(set(map(type, exact)) - {type(None)})
        if any(type(value) is int and abs(value) > 2**53 for value in exact):
            self.kinds[name].add(Decimal)

    def _array(self, name: str, values: Any) -> Any:
        pa = self._pa
        if not isinstance(values, list):
            return pa.chunked_array(values).cast(pa.string()) if isinstance(values, ArrowData) else values
        if name not in self.kinds:
            self.note(name, values)
        # Decimal stands for whole numbers that a float would round.
        types: list[tuple[set[type], Any]] = [
            ({bool}, pa.bool_()),
            ({int, Decimal}, pa.int64()),
            ({int, float}, pa.float64()),
            ({dt.date}, pa.date32()),
        ]
        types += [({dt.datetime}, pa.timestamp("us")), ({dt.time}, pa.time64("us"))]
        for kinds, kind in types:
            if self.kinds[name] and self.kinds[name] <= kinds:
                return pa.array(list(map(_exact_number, values)), kind)
        return pa.array(list(map(text, values)), pa.string())

    def write(self, rendered: Columns) -> None:
        table = self._pa.table([self._array(*column) for column in rendered], names=_distinct(rendered, "Parquet"))
        self._writer = self._writer or self._pq.ParquetWriter(
            self._pa.PythonFile(_Counted(self.out), "w"), table.schema, compression="zstd"
        )
        self._writer.write_table(table)

    def finish(self) -> None:
        self._writer.close()


class _Counted:
    """What pyarrow needs of a file, on any stream. Closing it leaves the stream open."""

    closed = False

    def __init__(self, out: BinaryIO) -> None:
        self._out, self._written = out, 0

    def write(self, data: bytes) -> None:
        if not self._out.closed:
            self._written += self._out.write(data)

    def tell(self) -> int:
        return self._written

    def flush(self) -> None:
        pass

    close = flush


class _Workbook(ColumnWriter):
    def __init__(self, out: BinaryIO, format: str) -> None:
        super().__init__(out, format)
        self._openpyxl = need("openpyxl", "xlsx", "a workbook")
        self._book, self._rows = self._openpyxl.Workbook(), 0

    def _put(self, column: int, value: Any) -> None:
        from textcleanse.formats.sheet_xml import cell_text

        value = _exact_number(value)
        is_number = type(value) in (int, float) and abs(value) < 1e15
        is_time = (
            isinstance(value, dt.date | dt.time)
            and getattr(value, "tzinfo", None) is None
            and getattr(value, "year", 1900) >= 1900
        )
        if is_number or is_time or isinstance(value, bool):
            self._book.active.cell(self._rows, column, value)
        elif spelt := text(value):
            # Otherwise text that starts with `=` would be a formula.
            self._book.active.cell(self._rows, column, cell_text(spelt)).data_type = "s"

    def write(self, rendered: Columns) -> None:
        header = [] if self._rows else [[name for name, _ in rendered]]
        for row in (*header, *zip(*(items(values) for _, values in rendered), strict=True)):
            self._rows += 1
            if self._rows > _MAX_SHEET_ROWS:
                raise CleanseError(f"a sheet holds at most {_MAX_SHEET_ROWS:,} rows; write CSV or Parquet")
            for column, value in enumerate(row, 1):
                self._put(column, value)

    def finish(self) -> None:
        self._book.save(_Counted(self.out))


class _Spooled(Writer):
    """Holds the chunks in a temporary file until all their columns, and the types of those, are known."""

    def __init__(self, writer: ColumnWriter) -> None:
        self._writer, self._file, self._count = writer, tempfile.TemporaryFile(), 0  # noqa: SIM115
        self._names: dict[str, None] = {}

    def render(self, chunk: Chunk, rejected: list[int]) -> tuple[int, Columns]:
        return chunk.batch.size - len(rejected), chunk.columns(rejected)

    def write(self, rendered: tuple[int, Columns]) -> None:
        for name, values in rendered[1]:
            self._names[name] = None
            if isinstance(self._writer, _Parquet):
                self._writer.note(name, values)
        pickle.dump(rendered, self._file)
        self._count += 1

    def _chunks(self) -> Iterator[Columns]:
        self._file.seek(0)
        for _ in range(self._count):
            size, columns = pickle.load(self._file)
            yield (
                columns
                if self._count == 1
                else [(name, dict(columns).get(name) or [None] * size) for name in self._names]
            )

    def finish(self) -> None:
        with self._file:
            for columns in self._chunks():
                self._writer.write(self._writer.prepare(columns))
        self._writer.finish()


def column_writer(format: str, out: BinaryIO) -> ColumnWriter:
    classes = {
        "csv": _Delimited,
        "tsv": _Delimited,
        "txt": _Lines,
        "jsonl": _Json,
        "json": _Json,
        "parquet": _Parquet,
        "xlsx": _Workbook,
    }
    return classes[format](out, format)


def converter(format: str, out: BinaryIO, is_typed: bool) -> Writer:
    writer = column_writer(format, out)
    return writer if is_typed or isinstance(writer, _Json) else _Spooled(writer)
