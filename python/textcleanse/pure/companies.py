"""`remove_legal_form`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from textcleanse.pure.chars import SPACE, UNSPACED, pattern
from textcleanse.pure.engine import Step

_OPENING = "(（["
_CLOSING = ")）]"
_COMMAS = ",，"
_IS_SPACE = pattern(SPACE).match
_NEEDS_NO_SPACE = pattern(rf"[{UNSPACED}\u3200-\u32ff]").match
_IS_LOWER = pattern(r"\p{Ll}").match
# Read backwards.
_IS_INITIAL = pattern(r"\.[A-Za-z](?![^ .])").match


def _is_gap(c: str) -> bool:
    return c in _COMMAS or bool(_IS_SPACE(c))


def _is_skipped(c: str) -> bool:
    return c == "." or c in _OPENING + _CLOSING or _is_gap(c)


def _lowered(c: str) -> str:
    return "i" if c == "İ" else c.lower()


class _Form(NamedTuple):
    spelling: str
    # The numbers of letters after which a space may stand.
    gaps: set[int]
    needs_mark: bool
    needs_brackets: bool


class _Side:
    """The forms at one end of a name. It reads texts from that end inwards."""

    def __init__(self, plain: list[str], marked: list[str], is_last: bool) -> None:
        self._is_last = is_last
        self._outer, self._inner = (_CLOSING, _OPENING) if is_last else (_OPENING, _CLOSING)
        self._forms: dict[str, _Form] = {}
        for form in [*marked, *plain]:
            spelling, gaps = "", set()
            for c in reversed(form) if is_last else form:
                if _is_skipped(c):
                    gaps.add(len(spelling))
                else:
                    spelling += c
            key = "".join(map(_lowered, spelling))
            self._forms[key] = _Form(spelling, gaps, form not in plain, form[0] in _OPENING)
        self._starts = {key[:length] for key in self._forms for length in range(len(key) + 1)}

    def strip(self, text: str) -> str:
        inwards = text[::-1] if self._is_last else text
        done = 0
        while (end := max(self._ends(inwards, done), default=None)) is not None:
            while end < len(inwards) and _is_gap(inwards[end]):
                end += 1
            if not self._leaves_name(inwards, end):
                break
            done = end
        return text[: len(text) - done] if self._is_last else text[done:]

    def _leaves_name(self, inwards: str, end: int) -> bool:
        rest = inwards[end : end + 4]
        is_article = (rest[::-1] if self._is_last else rest).lower() == "the"
        return not is_article and any(not _is_skipped(inwards[at]) for at in range(end, len(inwards)))

    def _ends(self, inwards: str, start: int) -> Iterator[int]:
        """Where each form that stands at `start` ends."""
        typed = key = skipped = ""
        bare_gaps: set[int] = set()
        has_dots = False
        brackets = depth = 0
        for at in range(start, len(inwards)):
            c = inwards[at]
            if _is_skipped(c):
                skipped += c
                brackets += c in self._outer
                depth += (c in self._outer) - (c in self._inner)
                continue
            if typed and "." in skipped:
                has_dots = True
            elif typed and skipped:
                bare_gaps.add(len(typed))
            skipped = ""
            typed += c
            key += _lowered(c)
            if key not in self._starts:
                return
            form = self._forms.get(key)
            if not form or not bare_gaps <= form.gaps or (form.needs_brackets and not brackets):
                continue
            is_marked = has_dots or typed == form.spelling or not any(map(_IS_LOWER, typed))
            end = self._boundary(inwards, at + 1, depth, form, len(typed))
            if end is not None and (is_marked or not form.needs_mark):
                yield end

    def _boundary(self, inwards: str, at: int, depth: int, form: _Form, length: int) -> int | None:
        """Where a form ends whose last letter is before `at`. None if that is inside a word or a bracket."""
        if not self._is_last and inwards[at : at + 1] == ".":
            at += 1
        following = inwards[at : at + 1]
        if depth:
            return at + 1 if depth == 1 and following and following in self._inner else None
        if _NEEDS_NO_SPACE(inwards[at - 1]) or not following:
            return at
        if _is_gap(following):
            is_initial = self._is_last and form.needs_mark and _IS_INITIAL(inwards, at + 1)
            return None if is_initial else at
        if not self._is_last:
            return at if following in '"«“„' or inwards[at - 1] == "." else None
        is_word = len(word := inwards[at + 1 : at + 3]) == 2 and word.isascii() and word.isalpha()
        follows_abbreviation = following == "." and is_word and length > 2 and not form.needs_mark
        return at if following in _CLOSING or follows_abbreviation else None


def remove_legal_form(last: list[str], last_if_marked: list[str], first: list[str], first_if_marked: list[str]) -> Step:
    ends = _Side(last, last_if_marked, is_last=True)
    starts = _Side(first, first_if_marked, is_last=False)
    return lambda text: starts.strip(ends.strip(text))
