"""Which files a job is about, and where each goes."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

from textcleanse.errors import ConfigError, brief
from textcleanse.formats.io.streams import STANDARD_STREAM
from textcleanse.formats.names import (
    WORKBOOKS,
    WRITTEN_FORMATS,
    WRITTEN_WORKBOOKS,
    chosen_format,
    format_called,
    split_name,
)

Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]

# Hidden files, and those by which Excel locks a workbook.
_UNSEEN = (".", "~$")
_LISTED = 5


class Inputs(NamedTuple):
    paths: list[str]
    # Whether they were given as one file's name, and not as several, a folder or a pattern.
    is_one: bool
    notes: list[str]


def find_inputs(given: Paths, has_format: bool) -> Inputs:
    """With `has_format`, a folder's files need no names that tell it."""
    names = [os.fspath(given)] if isinstance(given, str | os.PathLike) else [os.fspath(one) for one in given]
    if not names:
        raise ConfigError("give at least one file")
    paths: list[str] = []
    notes: list[str] = []
    for name in names:
        if name != STANDARD_STREAM and os.path.isdir(name):
            paths += _in_folder(name, has_format, notes)
        elif any(sign in name for sign in "*?[") and not os.path.lexists(name):
            paths += _matching(name)
        else:
            paths.append(name)
    is_one = len(names) == 1 and paths == names
    if STANDARD_STREAM in paths and not is_one:
        raise ConfigError("standard input cannot be one of several inputs")
    return Inputs(paths, is_one, notes)


def _in_folder(folder: str, has_format: bool, notes: list[str]) -> list[str]:
    taken: list[os.DirEntry[str]] = []
    passed: list[os.DirEntry[str]] = []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        extension = split_name(entry.name).extension
        if not entry.name.startswith(_UNSEEN):
            is_data = not entry.is_dir() and (has_format or format_called(extension) or extension == "zip")
            (taken if is_data else passed).append(entry)
    if not taken:
        advice = "; if some are data, give --format" if passed else ""
        raise ConfigError(f"the folder {folder} holds no file of a known format{advice}")
    if passed:
        more = f" and {len(passed) - _LISTED:,} more" if len(passed) > _LISTED else ""
        names = ", ".join(entry.name for entry in passed[:_LISTED])
        notes.append(f"in {folder}, these are no data files and were passed over: {names}{more}")
    return [entry.path for entry in taken]


def _matching(pattern: str) -> list[str]:
    from glob import glob

    found = (path for path in glob(pattern, recursive=True) if not os.path.basename(path).startswith(_UNSEEN))
    if not (paths := sorted(path for path in found if not os.path.isdir(path))):
        raise ConfigError(f"no file matches {brief(pattern)}")
    return paths


def names_folder(path: str) -> bool:
    return path != STANDARD_STREAM and (os.path.isdir(path) or not os.path.basename(path))


def outputs_in(folder: str, paths: list[str], output_format: str | None) -> list[str]:
    if folder == STANDARD_STREAM or (
        not names_folder(folder) and (split_name(folder).extension or os.path.exists(folder))
    ):
        raise ConfigError("several inputs go to a folder; name one with -o, such as -o out/")
    if STANDARD_STREAM in paths:
        raise ConfigError("standard input has no name to be written under; give -o the name of a file")
    format = output_format and chosen_format(output_format, "--output-format", WRITTEN_FORMATS)
    outputs = [os.path.join(folder, _output_name(os.path.basename(path), format)) for path in paths]
    sources: dict[str, str] = {}
    for path, output in zip(paths, outputs, strict=True):
        # Many file systems do not tell names apart by case.
        if (key := output.casefold()) in sources:
            raise ConfigError(f"{sources[key]} and {path} would both be written to {output}")
        sources[key] = path
    return outputs


def _output_name(name: str, format: str | None) -> str:
    extension, compression = split_name(name)
    if not format and extension in WORKBOOKS and extension not in WRITTEN_WORKBOOKS:
        format = "xlsx"
    if not format or format == format_called(extension):
        return name
    stem, packing = os.path.splitext(name) if compression else (name, "")
    return f"{os.path.splitext(stem)[0]}.{format}{packing}"
