"""Rewrites a pattern of Rust's `regex` crate for Python's `regex` package, and finds matches as Rust does."""

from __future__ import annotations

from collections.abc import Iterator

import regex

from textcleanse.errors import Unbuildable

_CONTROLS = {"a": "\a", "f": "\f", "t": "\t", "n": "\n", "r": "\r", "v": "\v"}
_PERL_CLASSES = {"d": r"\p{Nd}", "s": r"\p{White_Space}", "w": r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}"}
_ASCII_CLASSES = {
    "alnum": "0-9A-Za-z", "alpha": "A-Za-z", "ascii": r"\x00-\x7f", "blank": r"\t\x20", "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9", "graph": "!-~", "lower": "a-z", "print": r"\x20-~", "punct": r"!-/:-@\[-`{-~",
    "space": r"\t-\r\x20", "upper": "A-Z", "word": "0-9A-Za-z_", "xdigit": "0-9A-Fa-f",
}  # fmt: skip
_ASCII_PERL_CLASSES = {"d": "digit", "s": "space", "w": "word"}
# In terms of W, a word character.
_BOUNDARIES = {
    "b": "(?:(?<=W)(?!W)|(?<!W)(?=W))", "B": "(?:(?<=W)(?=W)|(?<!W)(?!W))",
    "<": "(?<!W)(?=W)", "b{start}": "(?<!W)(?=W)", "b{start-half}": "(?<!W)",
    ">": "(?<=W)(?!W)", "b{end}": "(?<=W)(?!W)", "b{end-half}": "(?!W)",
}  # fmt: skip


def translate(source: str) -> tuple[regex.Pattern[str], dict[str, int]]:
    """The compiled pattern, and the number of each named group."""
    reader = _Reader(source)
    try:
        translated = reader.sequence()
        if reader.at < len(source):
            raise _bad("unopened group")
        return regex.compile(translated, regex.V1), reader.names
    except (regex.error, RecursionError, OverflowError) as error:
        raise _bad(getattr(error, "msg", "it is too large")) from None


def matches(compiled: regex.Pattern[str], text: str) -> Iterator[regex.Match[str]]:
    """Unlike in Python, an empty match never directly follows another match."""
    at, last_end = 0, -1
    while at <= len(text) and (match := compiled.search(text, at)):
        if match.end() == last_end:
            at += 1
        else:
            yield match
            at = last_end = match.end()


def _bad(why: str) -> Unbuildable:
    return Unbuildable(None, "pattern", why)


def _literal(c: str) -> str:
    return f"\\U{ord(c):08x}"


class _Reader:
    def __init__(self, source: str) -> None:
        self.source, self.at, self.flags = source, 0, {"u"}
        self.groups, self.names = 0, dict[str, int]()

    def take(self, expected: str) -> regex.Match[str] | None:
        if match := regex.compile(expected, regex.DOTALL).match(self.source, self.at):
            self.at = match.end()
        return match

    def next(self, expected: str) -> regex.Match[str] | None:
        """`take`, past what the flag `x` ignores."""
        if "x" in self.flags:
            self.take(r"(?:\s|#[^\n]*)*")
        return self.take(expected)

    def sequence(self) -> str:
        parts: list[str] = []
        can_repeat = False
        while not self.next(r"(?=\))|\Z"):
            if repeat := self.take(r"([*+?]|\{\s*[0-9]+\s*(?:,\s*[0-9]*\s*)?\})(\??)"):
                if not can_repeat:
                    raise _bad("repetition operator missing expression")
                # Wrapped, since `a++` repeats a repetition here and is possessive in Python.
                parts[-1] = (
                    f"(?:{parts[-1]}){''.join(repeat[1].split())}{'?' * (bool(repeat[2]) != ('U' in self.flags))}"
                )
            else:
                parts.append("|" if self.take(r"\|") else self.atom())
                can_repeat = parts[-1] not in ("", "|")
        return "".join(parts)

    def atom(self) -> str:
        if self.take(r"\("):
            return self.group()
        if self.take(r"\{"):
            raise _bad("invalid counted repetition")
        if mark := self.take(r"[.^$]|\\[Az]"):
            return self.line_mark(mark[0])
        if boundary := self.take(r"\\(b\{(?:start|end)(?:-half)?\}|[bB<>])"):
            return _BOUNDARIES[boundary[1]].replace("W", self.perl_class("w"))
        if self.take(r"\["):
            return self.bracketed()
        return self.named_class() or self.cased(_literal(self.character()))

    def line_mark(self, mark: str) -> str:
        breaks = r"\r\n" if "R" in self.flags else r"\n"
        if mark == ".":
            return "(?s:.)" if "s" in self.flags else f"[^{breaks}]"
        if "m" not in self.flags or len(mark) > 1:
            return r"\A" if mark in ("^", r"\A") else r"\Z"
        inside_crlf = r"(?!(?<=\r)\n)" if "R" in self.flags else ""
        return (f"(?<![^{breaks}])" if mark == "^" else f"(?![^{breaks}])") + inside_crlf

    def group(self) -> str:
        outer, opening = set(self.flags), "("
        if self.take(r"\?<?[=!]"):
            raise _bad("look-around, including look-ahead and look-behind, is not supported")
        if flags := self.take(r"\?(?!\))([imsRUux]*)(?:-([imsRUux]+))?([:)])"):
            self.flags, opening = (self.flags | set(flags[1])) - set(flags[2] or ""), "(?:"
            if flags[3] == ")":
                return ""
        else:
            self.groups += 1
            if named := self.take(r"\?P?<([_\p{Alphabetic}][_.\[\]\p{Alphabetic}\p{N}]*)>"):
                if self.names.setdefault(named[1], self.groups) != self.groups:
                    raise _bad("duplicate capture group name")
            elif self.take(r"\?"):
                raise _bad("unrecognized flag")
        inner = self.sequence()
        if not self.take(r"\)"):
            raise _bad("unclosed group")
        self.flags = outer
        return f"{opening}{inner})"

    def cased(self, one: str) -> str:
        """The pattern for one character, under the flag `i`. Python's own would also pair i with ı and İ."""
        if "i" not in self.flags:
            return one
        plain = "[\\x80-\\U0010ffff]" if "u" not in self.flags else "[ıİ]"
        letter_i = (
            f"(?=[iI])(?:(?=.(?<={one}))|(?={'' if regex.match(one, 'i') or regex.match(one, 'I') else '(?!)'}))."
        )
        return f"(?:{one}|{letter_i}|(?![iI]|{plain})(?i-f:{one}))"

    def bracketed(self) -> str:
        """A class from after its `[`, as a pattern for one character."""
        negated, result, operator = self.next(r"\^"), "", ""
        items = [self.cased(_literal(c)) for c in (self.next(r"\]|-*") or [""])[0]]
        while True:
            if ending := self.next(r"\]|&&|--|~~"):
                union = f"(?:{'|'.join(items) or '(?!)'})"
                left_only, right_only = f"(?!{union}){result}", f"(?!{result}){union}"
                combined = {"": union, "&&": f"(?={union}){result}", "--": left_only, "~~": f"{left_only}|{right_only}"}
                result, operator, items = f"(?:{combined[operator]})", ending[0], []
                if operator == "]":
                    return f"(?!{result})(?s:.)" if negated else result
            elif (named := self.take(r"\[:(\^?)([a-z]+):\]")) and named[2] in _ASCII_CLASSES:
                items.append(self.negated_if(bool(named[1]), self.cased(f"[{_ASCII_CLASSES[named[2]]}]")))
            elif named:
                items.append(self.cased(f"[:{named[1]}{named[2]}]"))
            elif self.take(r"\["):
                items.append(self.bracketed())
            else:
                items.append(self.named_class() or self.span())

    def span(self) -> str:
        low = high = self.character()
        if self.next(r"-(?![-\]])") and (high := self.character()) < low:
            raise _bad("invalid character class range, the start must be <= the end")
        return self.cased(f"[{_literal(low)}-{_literal(high)}]")

    def named_class(self) -> str | None:
        if perl := self.take(r"\\([dswDSW])"):
            return self.negated_if(perl[1].isupper(), self.perl_class(perl[1].lower()))
        if named := self.take(r"\\([pP])(?:\{([^}]*)\}|([A-Za-z]))"):
            name = named[2] or named[3] or ""
            return self.negated_if((named[1] == "P") != ("!=" in name), self.cased(rf"\p{{{name.replace('!=', '=')}}}"))
        return None

    def perl_class(self, letter: str) -> str:
        return f"[{_PERL_CLASSES[letter] if 'u' in self.flags else _ASCII_CLASSES[_ASCII_PERL_CLASSES[letter]]}]"

    def negated_if(self, negated: bool, one: str) -> str:
        if negated and "u" not in self.flags:
            raise _bad("pattern can match invalid UTF-8")
        return f"(?!{one})(?s:.)" if negated else one

    def character(self) -> str:
        if coded := self.next(
            r"\\(?|[xuU]\{([0-9A-Fa-f]{1,8})\}|x([0-9A-Fa-f]{2})|u([0-9A-Fa-f]{4})|U([0-9A-Fa-f]{8}))"
        ):
            if (code := int(coded[1], 16)) > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
                raise _bad("hexadecimal literal is not a Unicode scalar value")
            return chr(code)
        if plain := self.take(r"\\([aftnrv])|\\([\x00-\x7f](?<![0-9A-Za-z<>]))|([^\\])"):
            return _CONTROLS[plain[1]] if plain[1] else plain[2] or plain[3]
        if self.take(r"\\[0-9]"):
            raise _bad("backreferences are not supported")
        raise _bad("unrecognized escape sequence" if self.at < len(self.source) else "unclosed character class")
