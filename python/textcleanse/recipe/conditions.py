"""The `if` of a rule: a CEL expression, evaluated once for each distinct combination of the fields that it reads.

Each field in the expression is swapped for a variable of its own before CEL sees it. That tells which
fields it reads, lets an absent one be null, and allows names that CEL reserves, such as `type`.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from textcleanse.columns.spelling import Unspellable, as_cell, spell
from textcleanse.errors import ConfigError, MismatchError, brief
from textcleanse.options import whole_text

_STRING = r"""[rR]?(?:'{3}.*?'{3}|"{3}.*?"{3})|[rR](?:'[^']*'|"[^"]*")|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_NAME = r"[^\W\d]\w*+"
_KEY = r"""'[^'\\]*'|"[^"\\]*\""""
_PATH = rf"{_NAME}(?!\s*\()(?:\s*\.\s*{_NAME}(?!\s*\()|\s*\[\s*(?:{_KEY})\s*\])*"
_PIECE = re.compile(
    rf"(?P<key>{_KEY})\s+in\s+ctx\b(?!\s*[.\[])|[bB]?(?:{_STRING})|//[^\n]*|\d\w*|\.\s*{_NAME}"
    rf"|has\s*\(\s*(?P<tested>{_PATH})\s*\)|(?P<path>{_PATH})|{_NAME}",
    re.DOTALL,
)
_LOOP_VARIABLE = re.compile(rf"\.\s*(?:all|exists|exists_one|map|filter)\s*\(\s*({_NAME})")
_TYPE_NAMES = {"bool", "bytes", "double", "int", "list", "map", "null_type", "string", "uint"}
_MOST_REMEMBERED = 10_000


class Read(NamedTuple):
    field: str
    # Whether it asks only if the field is there.
    is_test: bool = False


class Condition:
    def __init__(self, source: str) -> None:
        self.source, self.reads = source, list[Read]()
        self._own = {"true", "false", "in", *_LOOP_VARIABLE.findall(source)}
        if re.search(r"\btype\s*\(", source):
            self._own |= _TYPE_NAMES
        self._rewritten = _PIECE.sub(self._rewrite, source)
        try:
            self._program = self._compile({})
        except RuntimeError as error:
            raise ConfigError(f"{brief(source)}: {_explain(error)}") from None
        except ImportError:
            raise ConfigError("a condition needs the CEL library: pip install cel-expr-python") from None
        if self._program.return_type().name() not in ("BOOL", "DYN"):
            raise ConfigError(f"{brief(source)} does not give true or false")
        self._checked: set[tuple[int, str]] = set()
        self._verdicts: dict[tuple[Any, ...], bool | str] = {}

    def _rewrite(self, piece: re.Match[str]) -> str:
        if piece["key"]:
            return self._variable(Read(piece["key"][1:-1], is_test=True))
        if not (path := piece["tested"] or piece["path"]):
            return piece[0]
        keys = [name or key[1:-1] for key, name in re.findall(rf"({_KEY})|({_NAME})", path)]
        if keys[0] in self._own:
            return piece[0]
        if keys == ["null"]:
            # Without a type it can be compared with a column that has one.
            return "dyn(null)"
        if keys == ["ctx"]:
            raise ConfigError(f"{brief(self.source)}: name a field of ctx, as in ctx.level or ctx['unit price']")
        return self._variable(Read(".".join(keys[keys[0] == "ctx" :]), is_test=bool(piece["tested"])))

    def _variable(self, read: Read) -> str:
        if read not in self.reads:
            self.reads.append(read)
        return f"_{self.reads.index(read)}"

    def _compile(self, types: Mapping[int, str]) -> Any:
        from cel_expr_python import cel
        from cel_expr_python.ext import ext_strings

        variables = {f"_{at}": getattr(cel.Type, types.get(at, "DYN")) for at in range(len(self.reads))}
        return cel.NewEnv(variables=variables, extensions=[ext_strings.ExtStrings()]).compile(self._rewritten)

    def check_column(self, at: int, kind: str) -> None:
        """Refuse to compare text with a number or a switch, which CEL would call false in every row."""
        declared = {"text": "STRING", "int": "INT", "float": "DOUBLE", "bool": "BOOL"}.get(kind)
        if not declared or self.reads[at].is_test or (at, kind) in self._checked:
            return
        try:
            self._compile({at: declared})
        except RuntimeError as error:
            name = self.reads[at].field
            written = name if re.fullmatch(rf"{_NAME}(?:\.{_NAME})*", name) else f"ctx[{name!r}]"
            if kind == "text":
                advice = (
                    f"the column holds text; to compare it with a number, write int({written}) or double({written})"
                )
                raise MismatchError(f"if {brief(self.source)}: {advice} ({_explain(error)})", name) from None
            if re.search(r"applied to '[^']*\bstring\b", str(error)):
                advice = f"the column does not hold text; to compare it with text, write string({written})"
                raise MismatchError(f"if {brief(self.source)}: {advice}", name) from None
        self._checked.add((at, kind))

    def verdict(self, values: Sequence[Any], blank_is_null: bool) -> bool | str:
        """True, false, or why it cannot be evaluated. `values` has one for each of `reads`."""
        key = (*values, *map(type, values), blank_is_null)
        try:
            known = self._verdicts.get(key)
        except TypeError:
            return self._evaluate(values, blank_is_null)
        if known is None:
            known = self._evaluate(values, blank_is_null)
            if len(self._verdicts) < _MOST_REMEMBERED and all(not isinstance(v, str) or len(v) < 200 for v in values):
                self._verdicts[key] = known
        return known

    def _evaluate(self, values: Sequence[Any], blank_is_null: bool) -> bool | str:
        try:
            plain = [_plain(value, 0) for value in values]
        except Unspellable:
            return f"if {brief(self.source)}: it reads a value that is nested too deep or has no spelling"
        result = self._program.eval(data={f"_{at}": value for at, value in enumerate(plain)})
        if isinstance(value := result.value(), bool):
            return value
        if None in plain or (blank_is_null and "" in plain):
            return False
        why = _explain(value) if result.type().name() == "ERROR" else "it does not give true or false"
        seen = ", ".join(f"{read.field} is {brief(value)}" for read, value in zip(self.reads, plain, strict=True))
        return f"if {brief(self.source)} cannot be evaluated where {seen}: {why}"


def _plain(value: Any, depth: int) -> Any:
    """A value as CEL takes it. Times are their ISO 8601 text."""
    if isinstance(value, str):
        # The library would cut the text off at a NUL.
        return whole_text(value).replace("\0", "\ufffd")
    if value is None or isinstance(value, bool | bytes):
        return value
    if isinstance(value, int):
        return int(value) if -(2**63) <= value < 2**64 else float(Decimal(value))
    if isinstance(value, float | Decimal):
        return None if value != value else float(value)
    if depth > 200:
        raise Unspellable("too_deep")
    if isinstance(value, Mapping):
        return {_plain(key, depth + 1): _plain(item, depth + 1) for key, item in value.items()}
    if (cell := as_cell(value)) is not None:
        return [_plain(item, depth + 1) for item in cell]
    is_numpy_number = type(value).__module__ == "numpy" and value.dtype.kind in "biuf"
    return _plain(value.item(), depth) if is_numpy_number else spell(value)


def _explain(error: object) -> str:
    """The library's message without its status code, and without positions in the rewritten expression."""
    line = str(error).partition("\n")[0]
    line = re.sub(r"^[A-Z_]+: (?:ERROR: <input>:-?\d+:-?\d+: )?| \[[A-Z_]+\]$| \(in container ''\)", "", line)
    return line if line.isprintable() else ascii(line)
