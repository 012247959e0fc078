"""Writes a recipe for what a profile found."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from textcleanse.display.blocks import counted
from textcleanse.settings import DEFAULT_MAX_LENGTH, MAX_DEPTH

if TYPE_CHECKING:
    from textcleanse.reports.profile import ColumnProfile, Profile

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


def _steps(column: ColumnProfile) -> Iterator[_Step]:
    counts = column.counts

    def having(key: str, what: str) -> str:
        return f"{counted(counts[key], 'value')} {what}"

    if counts["invisible"]:
        yield _Step("remove_invisible", having("invisible", "with invisible characters"), True)
    if counts["decomposed"] or counts["invisible"]:
        yield _Step(
            "normalize",
            having("decomposed", "not composed") if counts["decomposed"] else "composes what they kept apart",
            True,
        )
    if counts["repeated_whitespace"] or counts["unusual_whitespace"]:
        keeps_lines = "{kind: regex_replace, pattern: '[^\\S\\r\\n]+', to: ' '}"
        why = having("repeated_whitespace", "with repeated")
        why += f" and {counts['unusual_whitespace']:,} with unusual whitespace"
        yield _Step(keeps_lines if counts["line_breaks"] else "collapse_spaces", why, True)
    if counts["stray_whitespace"] or counts["invisible"]:
        yield _Step("trim", having("stray_whitespace", "with whitespace at the ends"), True)
    if (found := column.id_type) and len(column.shapes) > 1:
        yield _Step(
            f"{{kind: extract_id, format: {_quoted(found.format)}}}",
            f"keeps only the ID in {found.share:.0%} of the values sampled",
            False,
        )
    if counts["null_like"]:
        yield _Step(
            f"{{kind: null_if, values: {json.dumps(list(column.null_words))}}}",
            having("null_like", "that may mean null"),
            False,
        )
    if counts["accents"]:
        yield _Step("fold_latin", having("accents", "with accents"), False)
    if counts["mixed_case"]:
        case = {"upper_case": "upper", "lower_case": "lower", "both_cases": "title"}[column.usual_case]
        yield _Step(case, having("mixed_case", "not in the usual case"), False)


def _rule(column: ColumnProfile, profile: Profile) -> Iterator[str]:
    steps, name = list(_steps(column)), column.name
    if not steps:
        return
    if (
        name in ("", "*")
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
    if not profile.has_schema:
        yield f"  {off}  ignore_missing: true"
    if column.most_bytes > DEFAULT_MAX_LENGTH // 2:
        yield f"  {off}  max_length: {max(2 * column.most_bytes, DEFAULT_MAX_LENGTH)}"
    yield f"  {off}  operations:"
    for step in steps:
        yield f"  {off}    {'' if step.is_safe or off else '# '}- {step.written}  # {step.why}"


def suggest(profile: Profile) -> str:
    rules = ["\n".join(lines) + "\n" for column in profile.columns if (lines := list(_rule(column, profile)))]
    return _INTRODUCTION + ("\n".join(rules) or "  # Nothing to mend was found.\n")
