"""What a job on some files did, or would do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from textcleanse.display.blocks import counted
from textcleanse.display.values import visible
from textcleanse.errors import brief
from textcleanse.files.job import Counts
from textcleanse.formats.base import Guess

_MOST_NOTES = 20


class FileResult(NamedTuple):
    input: str
    # None if nothing was written.
    output: str | None
    # None if the file failed.
    counts: Counts | None
    error: str | None = None
    # From the old names of columns to the new.
    renamed: dict[str, str] = {}  # noqa: RUF012
    # From a check: the first values that would change and rows that would fail, each as its line in a log.
    examples: list[dict[str, Any]] = []  # noqa: RUF012

    @property
    def is_tidy(self) -> bool:
        counts = self.counts
        return counts is not None and not (counts.rejected or any(counts.changed.values()) or self.renamed)

    def to_dict(self) -> dict[str, Any]:
        found = self._asdict()
        del found["counts"]
        if not self.counts:
            return found
        return found | self.counts._asdict() | {"ids": {name: one._asdict() for name, one in self.counts.ids.items()}}


class Summary:
    """`files` has a result for each input. `ok` says whether the command would exit with 0."""

    def __init__(self, files: list[FileResult], notes: list[str], *, is_check: bool = False) -> None:
        self.files = files
        self._notes = notes
        self._is_check = is_check
        self._counts = [file.counts for file in files if file.counts]
        self.rows = sum(counts.rows for counts in self._counts)
        self.rejected = sum(counts.rejected for counts in self._counts)
        self.changed = Counter[str]()
        for counts in self._counts:
            self.changed.update(counts.changed)
        self.failed = [file for file in files if file.error]
        self.ok = all(file.is_tidy for file in files) if is_check else not self.failed

    def __bool__(self) -> bool:
        return self.ok

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "rows": self.rows,
            "changed": dict(self.changed),
            "rejected": self.rejected,
            "notes": self._notes,
            "files": [file.to_dict() for file in self.files],
        }

    def notes(self, is_quiet: bool = False) -> Iterator[str]:
        """Each once, however many files it is about."""
        files_of: dict[str, list[str]] = {note: [] for note in self._notes}
        for file in self.files:
            for note in file.counts.notes if file.counts else ():
                files_of.setdefault(note, []).append(file.input)
        told = [note for note in files_of if not is_quiet or isinstance(note, Guess)]
        for note in told[:_MOST_NOTES]:
            files = files_of[note] if len(self.files) > 1 else []
            others = f" and {counted(len(files) - 1, 'other file')}" if len(files) > 1 else ""
            yield f"note: {files[0]}{others}: {note}" if files else f"note: {note}"
        if len(told) > _MOST_NOTES:
            yield f"note: there are {len(told) - _MOST_NOTES:,} more notes; --json lists all"

    def errors(self) -> Iterator[str]:
        return (f"failed: {file.error}" for file in self.failed)

    def lines(self, rejects: str | None = None) -> Iterator[str]:
        """`rejects` is where the rejected rows went."""
        facts = [counted(self.rows, "row")]
        if len(self.files) > 1:
            facts.insert(0, counted(len(self.files), "file"))
        if self._is_check:
            yield from self._findings()
            untidy = sum(not file.is_tidy for file in self.files)
            yield f"{', '.join(facts)}: " + (
                f"{counted(untidy, 'file')} not tidy" if untidy else "nothing would change"
            )
            return
        if rejects:
            facts.append(f"{self.rejected:,} rejected to {rejects}")
        if self.failed:
            facts.append(f"{counted(len(self.failed), 'file')} failed")
        yield ", ".join(facts)
        ids = {name: found for counts in self._counts for name, found in counts.ids.items()}
        for field, changed in self.changed.items():
            detected = " ".join(dict.fromkeys([ids[field].name, ids[field].format])) if field in ids else ""
            yield f"  {field}: {changed:,} changed" + (detected and f"; IDs detected: {detected}")

    def _findings(self) -> Iterator[str]:
        for file in self.files:
            if not file.counts or file.is_tidy:
                continue
            changed = sum(file.counts.changed.values())
            found = {
                f"{counted(changed, 'value')} would change": changed,
                f"{counted(file.counts.rejected, 'row')} would fail": file.counts.rejected,
                f"{counted(len(file.renamed), 'column')} would be renamed": len(file.renamed),
            }
            is_shortened = changed + file.counts.rejected > len(file.examples)
            facts = ", ".join(words for words, count in found.items() if count)
            yield f"{file.input}: {facts}{', such as' if is_shortened else ''}"
            yield from (f"  {_finding(example)}" for example in file.examples)

    def __repr__(self) -> str:
        return "\n".join(map(visible, [*self.notes(), *self.errors(), *self.lines()]))


def _finding(entry: dict[str, Any]) -> str:
    sheet = f"sheet {entry['sheet']!r}" if "sheet" in entry else None
    field = None if entry["field"] is None else f"field {entry['field']!r}"
    place = ", ".join(filter(None, [sheet, f"line {entry['line']}", field, entry["rule"]]))
    if "reason" in entry:
        return f"{place}: {entry['reason']}"
    before = f"{brief(entry['before'])} " if "before" in entry else ""
    return f"{place}: {before}becomes {'null' if entry['after'] is None else brief(entry['after'])}"
