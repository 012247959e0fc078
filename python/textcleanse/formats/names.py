"""What a file's name says it is."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import NamedTuple

from textcleanse.errors import ConfigError, unknown
from textcleanse.formats.io.compression import BY_EXTENSION, Compression

SEPARATORS = {"csv": ",", "tsv": "\t", "psv": "|"}
TEXT_FORMATS = (*SEPARATORS, "txt", "jsonl", "json")
WRITTEN_WORKBOOKS = ("xlsx", "xlsm")
WORKBOOKS = (*WRITTEN_WORKBOOKS, "xls", "xlsb", "ods")
WRITTEN_FORMATS = (*TEXT_FORMATS, "parquet", *WRITTEN_WORKBOOKS)
FORMATS = (*TEXT_FORMATS, "parquet", *WORKBOOKS)

_OTHER_NAMES = {"tab": "tsv", "text": "txt", "log": "txt", "ndjson": "jsonl", "pq": "parquet", "parq": "parquet"}
# Programs would take a file with one of these extensions for something that is never written here.
_FOREIGN = {
    *("xls", "xlsb", "xltx", "xltm", "ods", "fods", "numbers", "docx", "pdf", "html", "htm", "xml", "yaml", "yml"),
    *("feather", "arrow", "arrows", "ipc", "orc", "avro", "h5", "hdf5", "pkl", "pickle", "npy", "npz"),
    *("db", "sqlite", "sqlite3", "duckdb", "dbf", "mdb", "accdb", "sav", "dta", "sas7bdat", "rds"),
    *("zip", "7z", "rar", "tar", "tgz", "lz4", "lzma", "lz", "br", "snappy", "sz", "z"),
}


class FileName(NamedTuple):
    # In lower case and without its dot. That of a compression does not count.
    extension: str
    compression: Compression | None


# A file's name is asked about several times as it is opened.
@lru_cache(maxsize=16)
def split_name(path: str) -> FileName:
    stem, extension = os.path.splitext(path.lower())
    if compression := BY_EXTENSION.get(extension):
        extension = os.path.splitext(stem)[1]
    return FileName(extension[1:], compression)


def format_called(name: str) -> str | None:
    return name if name in FORMATS else _OTHER_NAMES.get(name)


def chosen_format(given: str, flag: str, valid: tuple[str, ...]) -> str:
    format = format_called(split_name(f"_.{given}").extension)
    if format is None or format not in valid:
        raise ConfigError(f"{flag}: {unknown('format', given, valid)}")
    return format


def output_format(path: str, given: str | None, usual: str, input_path: str = "") -> str:
    """The format to write. `usual` is that of the input, for an output that is named like it or tells nothing."""
    extension = split_name(path).extension
    named = format_called(extension)
    is_like_input = extension == split_name(input_path).extension
    # Text is saved under many extensions, as tab-separated text is under .txt.
    if is_like_input and usual in TEXT_FORMATS and named in (*TEXT_FORMATS, None) and extension != "zip":
        named = None
    elif extension in _FOREIGN:
        raise ConfigError(f"a .{extension} file cannot be written; choose from {', '.join(WRITTEN_FORMATS)}")
    if not given:
        return named or (usual if usual in WRITTEN_FORMATS else "xlsx")
    format = chosen_format(given, "--output-format", WRITTEN_FORMATS)
    said = format_called(extension)
    if said not in (None, format) and not (said in TEXT_FORMATS and format in TEXT_FORMATS):
        raise ConfigError(f"--output-format: the output would be {format}, and its name says {said}")
    return format
