"""Writes a recipe for what a profile found."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from textcleanse.display.blocks import counted
from textcleanse.settings import DEFAULT_MAX_LENGTH, MAX_DEPTH

if TYPE_CHECKING:
    from textcleanse.reports.column import ColumnProfile
    from textcleanse.reports.profile import Profile

_INTRODUCTION = """\
# Suggested by `textcleanse profile`. The steps that are on lose no meaning.
# Those behind a # may: remove the # to use one, and check it with `textcleanse preview`.
rules:
"""


class _Step(NamedTuple):
    written: str
    why: str
    is_safe: bool


def _quoted(text: str) -> str:
    """A YAML string on one line, in which only printable characters stand as they are."""
    escaped = (f"\\{c}" if c in '"\\' else c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)
    return f'"{"".join(escaped)}"'


def _changes(count: int) -> str:
    return f"changes {counted(count, 'value')}" if count else "tidies what the steps above leave"


def _repairs(column: ColumnProfile) -> Iterator[_Step]:
    # Only `strip_html` may take for a tag what is none.
    for_markup = "strip_html" if column.counts["tags"] else "decode_entities"
    for (_, repair), count in sorted(column.repairs.items()):
        yield _Step(for_markup if repair == "markup" else repair, _changes(count), True)


def _steps(column: ColumnProfile) -> Iterator[_Step]:
    counts = column.counts

    def step(name: str, is_safe: bool, written: str | None = None, remark: str = "") -> _Step:
        return _Step(written or name, _changes(column.steps[name]) + remark, is_safe)

    yield from _repairs(column)
    # Such a control is what is left of a letter.
    may_lose_letters = counts["controls"] > 0
    warning = "; deletes controls that may be garbled letters" if may_lose_letters else ""
    if counts["invisible"]:
        yield step("remove_invisible", not may_lose_letters, remark=warning)
    removes_invisible = counts["invisible"] and not may_lose_letters
    if counts["decomposed"] or removes_invisible:
        yield step("normalize", True)
    if counts["repeated_whitespace"] or counts["unusual_whitespace"]:
        keeps_lines = step("collapse_gaps", True, "{kind: regex_replace, pattern: '[^\\S\\r\\n]+', to: ' '}")
        yield keeps_lines if counts["line_breaks"] else step("collapse_spaces", True)
    if counts["stray_whitespace"] or removes_invisible:
        yield step("trim", True)
    if (found := column.id_type) and len(column.shapes) > 1:
        written = f"{{kind: extract_id, format: {_quoted(found.format)}}}"
        yield _Step(written, f"keeps only the ID, which {found.share:.0%} of the values sampled have", False)
    if counts["null_like"]:
        yield step("null_if", False, f"{{kind: null_if, values: {json.dumps(list(column.null_words))}}}")
    if counts["accents"]:
        yield step("fold_latin", False)
    case = {"upper_case": "upper", "lower_case": "lower", "both_cases": "title"}[column.usual_case]
    if counts["mixed_case"] and column.steps[case]:
        yield step(case, False, "{kind: title, names: true}" if case == "title" else None)


def _rule(column: ColumnProfile, profile: Profile) -> Iterator[str]:
    steps, name = list(_steps(column)), column.name
    if not steps:
        return
    if (
        name in ("", "*", "**")
        or name.count(".") >= MAX_DEPTH
        or [*(c.name for c in profile.columns), *profile.others].count(name) > 1
    ):
        yield f"  # The column {_quoted(name)} has faults, but needs a name of its own before a rule can mend them."
        return
    # With no safe step the whole rule is off, and its steps come on with it.
    off = "" if any(step.is_safe for step in steps) else "# "
    yield f"  {off}- fields: [{_quoted(name)}]"
    if column.counts["not_text"] and "'" not in name and "\\" not in name:
        yield f"  {off}  if: {_quoted(f'type(ctx[{name!r}]) == string')}  # its numbers and dates stay as they are"
    if not profile.has_schema or column.batch_count < profile.batch_count:
        yield f"  {off}  ignore_missing: true"
    if column.most_bytes > DEFAULT_MAX_LENGTH // 2:
        yield f"  {off}  max_length: {max(2 * column.most_bytes, DEFAULT_MAX_LENGTH)}"
    yield f"  {off}  operations:"
    for step in steps:
        yield f"  {off}    {'' if step.is_safe or off else '# '}- {step.written}  # {step.why}"


def suggest(profile: Profile) -> str:
    rules = ["\n".join(lines) + "\n" for column in profile.columns if (lines := list(_rule(column, profile)))]
    return _INTRODUCTION + ("\n".join(rules) or "  # Nothing to mend was found.\n")
