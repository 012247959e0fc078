"""What all operations share: checked options, equality, and the three ways to write one.

They are not dataclasses, since generating three dozen of those would double the time of `import`.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, TypeAlias, dataclass_transform

from textcleanse.errors import ConfigError, brief, unknown
from textcleanse.ops.options import REQUIRED, Option

KINDS: dict[str, type[Operation]] = {}

# What other tools call them.
_OTHER_NAMES = {
    "fold_latin": ("remove_accents", "strip_accents", "unaccent", "deburr", "asciifolding", "remove_diacritics"),
    "to_ascii": ("unidecode", "anyascii"),
    "trim": ("strip", "strip_chars", "btrim", "str_trim"),
    "trim_start": ("lstrip", "ltrim", "strip_chars_start"),
    "trim_end": ("rstrip", "rtrim", "strip_chars_end"),
    "collapse_spaces and trim": ("squish", "str_squish", "normalize_space", "normalize_whitespace"),
    "lower": ("lowercase", "to_lowercase", "tolower", "downcase", "lcase"),
    "upper": ("uppercase", "to_uppercase", "toupper", "upcase", "ucase"),
    "title": ("titlecase", "to_titlecase", "initcap", "proper"),
    "toggle": ("swapcase",),
    "pad_start": ("zfill", "lpad", "rjust"),
    "keep_start": ("left", "head", "truncate"),
    "keep_end": ("right", "tail"),
    "regex_replace": ("gsub", "sub", "regexp_replace"),
    "null_if": ("nullif", "na_if"),
    "fix_encoding": ("ftfy", "fix_text", "fix_mojibake"),
    "decode_entities": ("unescape", "html_unescape", "unescape_html"),
    "strip_html": ("strip_tags", "html_strip", "remove_html"),
    "redact": ("mask", "anonymize", "scrub"),
}


def option(kind: Option, *, default: Any = REQUIRED, kw_only: bool = False) -> Any:
    """Declare an option in the body of an operation."""
    kind.default = default
    kind.keyword_only = kw_only
    return kind


@dataclass_transform(frozen_default=True, field_specifiers=(option,))
class Operation:
    """One step of a pipeline. A subclass's `kind` is its name in snake case."""

    kind: ClassVar[str]
    options: ClassVar[dict[str, Option]] = {}

    def __init_subclass__(cls) -> None:
        options = cls.options | {name: value for name, value in vars(cls).items() if isinstance(value, Option)}
        cls.options = dict(sorted(options.items(), key=lambda item: item[1].keyword_only))
        if not cls.__name__.startswith("_"):
            cls.kind = "".join(f"_{c.lower()}" if c.isupper() else c for c in cls.__name__)[1:]
            KINDS.setdefault(cls.kind, cls)

    def __init__(self, /, *args: object, **given: object) -> None:
        positional = dict(zip(self.options, args, strict=False))
        if len(positional) < len(args) or positional.keys() & given.keys():
            raise ConfigError(f"{self.kind}: too many values; its options are {', '.join(self.options) or 'none'}")
        given |= positional
        for name in given.keys() - self.options.keys():
            raise ConfigError(f"{self.kind}: {unknown('option', name, self.options)}")
        for name, kind in self.options.items():
            if name not in given and kind.default is REQUIRED:
                raise ConfigError(f"{self.kind} needs the option {name!r}")
            try:
                vars(self)[name] = kind.check(given[name]) if name in given else kind.default
            except ConfigError as error:
                raise ConfigError(f"{self.kind}: {name}: {error}") from None
        self._check()

    def _check(self) -> None:
        """Check the options against each other."""

    def settings(self) -> dict[str, Any]:
        """The options as the engines take them."""
        return dict(vars(self))

    @property
    def makes_nulls(self) -> bool:
        """Whether it can turn text into a null."""
        return False

    @property
    def can_fail(self) -> bool:
        """Whether text of an ordinary size can be an error."""
        return False

    def problem(self, what: str, *details: Any) -> str:
        """The message for what an engine's `Unbuildable` says."""
        return what

    def to_config(self) -> str | dict[str, Any]:
        """Its name, or a mapping with the options that are not at their defaults."""
        return {"kind": self.kind, **changed} if (changed := self._changed()) else self.kind

    def describe(self) -> str:
        """Its name, with the options that are not at their defaults."""
        return " ".join([self.kind, *(f"{name}={brief(value)}" for name, value in self._changed().items())])

    def _changed(self) -> dict[str, Any]:
        changed = {name: value for name, value in vars(self).items() if value != self.options[name].default}
        return {name: _plain(value) for name, value in changed.items()}

    def __setattr__(self, name: str, value: object = None) -> None:
        raise AttributeError("an operation cannot be changed")

    __delattr__ = __setattr__

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((self.kind, *vars(self).values()))

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({', '.join(f'{name}={brief(value)}' for name, value in self._changed().items())})"
        )


class _Finding(Operation):
    """One that may find nothing. Each declares `missing` itself, since the order of options is part of its call."""

    @property
    def makes_nulls(self) -> bool:
        return bool(vars(self)["missing"] == "null")

    @property
    def can_fail(self) -> bool:
        return bool(vars(self)["missing"] == "error")


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return [item.to_config() if isinstance(item, Operation) else item for item in value]
    return dict(value) if isinstance(value, dict) else value


OperationLike: TypeAlias = str | Mapping[str, Any] | Operation


def operation_class(kind: object) -> type[Operation]:
    if isinstance(kind, str) and kind in KINDS:
        return KINDS[kind]
    for ours, theirs in _OTHER_NAMES.items():
        if str(kind).lower() in theirs:
            raise ConfigError(f"unknown operation {brief(kind)}; use {ours}")
    raise ConfigError(unknown("operation", kind, KINDS))


def expanded(written: str) -> dict[str, Any]:
    """The mapping that a name, or a short form such as `keep_start:5`, stands for."""
    name, colon, rest = written.partition(":")
    if not colon:
        return {"kind": name}
    from textcleanse.ops.short_form import read_options

    cls = operation_class(name.strip())
    return {"kind": cls.kind, **read_options(cls.kind, cls.options, rest)}


def parse_operation(written: object) -> Operation:
    """An operation from its name or short form, a mapping with a `kind`, or itself."""
    if isinstance(written, Operation):
        return written
    if isinstance(written, str):
        written = expanded(written)
    if isinstance(written, type) and issubclass(written, Operation):
        return written()
    if not isinstance(written, Mapping) or "kind" not in written:
        example = "{'kind': 'keep_start', 'count': 3}"
        raise ConfigError(f"an operation is a name, a mapping such as {example} or one of tc.ops, not {brief(written)}")
    return operation_class(written["kind"])(**{str(name): value for name, value in written.items() if name != "kind"})
