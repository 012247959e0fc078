"""The one table in a zip file."""

from __future__ import annotations

import lzma
import zipfile
import zlib
from typing import BinaryIO

from textcleanse.errors import CleanseError, brief
from textcleanse.formats.io.compression import damaged
from textcleanse.formats.names import format_called, split_name

# A zip with one of these is a workbook.
_WORKBOOK_PARTS = {"[content_types].xml", "xl/workbook.xml", "meta-inf/manifest.xml", "mimetype"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, ValueError)


class ZippedTable:
    def __init__(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        if member.flag_bits & 1:
            raise CleanseError("the zip has a password; unpack it first")
        self.name = member.filename
        self._stream = archive.open(member)

    def read(self, size: int) -> bytes:
        try:
            return self._stream.read(size)
        except _DAMAGE as error:
            raise damaged(error) from None


def open_table(file: BinaryIO) -> ZippedTable | None:
    """None if the zip is a workbook."""
    try:
        archive = zipfile.ZipFile(file)
        if _WORKBOOK_PARTS.intersection(map(str.lower, archive.namelist())):
            return None
        return ZippedTable(archive, _only_table(archive.infolist()))
    except CleanseError:
        raise
    except _DAMAGE as error:
        raise CleanseError(f"the zip or workbook is cut short or damaged: {error}") from None


def _only_table(members: list[zipfile.ZipInfo]) -> zipfile.ZipInfo:
    # macOS adds a hidden twin of each file.
    files = [one for one in members if not one.is_dir() and not one.filename.rpartition("/")[2].startswith(".")]
    tables = [one for one in files if format_called(split_name(one.filename).extension)]
    tables = [one for one in tables if not _is_notice(one.filename)] or files
    if len(tables) == 1:
        return tables[0]
    names = ", ".join(brief(one.filename) for one in tables[:5])
    raise CleanseError(
        f"the zip holds {len(tables)} files ({names}); unpack it, and name one" if tables else "the zip is empty"
    )


def _is_notice(name: str) -> bool:
    return name.rpartition("/")[2].lower().startswith(("readme.", "license.", "licence.", "notice."))
