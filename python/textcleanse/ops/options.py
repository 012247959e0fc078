"""The kinds of option: how each is checked, read from a word of text, and described to editors."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NoReturn

from textcleanse.errors import ConfigError, brief, unknown
from textcleanse.settings import MATCH_THRESHOLD, MAX_VALUE_BYTES

REQUIRED: Any = object()
# Scores have three decimals.
_LEAST_THRESHOLD = 0.0001
_GREATEST_THRESHOLD = 0.9999


class FrozenMapping(dict[str, str]):
    """A dict that is hashable, and refuses changes."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("the options of an operation cannot be changed")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenMapping, (dict(self),)


def whole_text(text: str) -> str:
    """`text` as a plain `str`, with U+FFFD for each surrogate."""
    try:
        return str.encode(text).decode()
    except UnicodeEncodeError:
        return "".join("\ufffd" if "\ud800" <= c <= "\udfff" else c for c in text)


def compose(text: str) -> str:
    """`text` in NFC."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


class Option(ABC):
    """One kind of option. `None` is accepted only where it is the default."""

    keyword_only = False

    def __init__(self, default: Any = REQUIRED) -> None:
        self.default = default

    def check(self, value: object) -> Any:
        """The value as it is stored, or a ConfigError that says what would be valid."""
        return None if value is None and self.default is None else self._check(value)

    @abstractmethod
    def _check(self, value: object) -> Any: ...

    def read(self, word: str) -> object:
        """What `word` means where there are no types: on the command line, and unquoted in YAML."""
        return word

    @abstractmethod
    def schema(self) -> dict[str, Any]:
        """Its JSON Schema."""


class Text(Option):
    def _check(self, value: object) -> str:
        if not isinstance(value, str):
            raise ConfigError(f"must be text, not {brief(value)}")
        return whole_text(value)

    def schema(self) -> dict[str, Any]:
        return {"type": "string"}


class Character(Text):
    def _check(self, value: object) -> str:
        text = super()._check(value)
        if len(text) != 1 and len(text := compose(text)) != 1:
            raise ConfigError(f"must be one character, not {brief(value)}")
        return text


class Switch(Option):
    def _check(self, value: object) -> bool:
        if not isinstance(value, bool):
            raise ConfigError(f"must be true or false, not {brief(value)}")
        return value

    def read(self, word: str) -> object:
        return {"true": True, "false": False}.get(word.lower(), word)

    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}


class Count(Option):
    def __init__(self, least: int, default: Any = REQUIRED) -> None:
        super().__init__(default)
        self.least = least

    def _check(self, value: Any) -> int:
        if isinstance(value, bool) or not hasattr(value, "__index__") or value < self.least:
            raise ConfigError(f"must be a whole number, {self.least} or more, not {brief(value)}")
        return operator.index(value)

    def read(self, word: str) -> object:
        return int(word) if word.isascii() and word.removeprefix("-").isdigit() and len(word) < 40 else word

    def schema(self) -> dict[str, Any]:
        return {"type": "integer", "minimum": self.least}


class Width(Count):
    """A count that every value grows to."""

    def _check(self, value: Any) -> int:
        if (count := super()._check(value)) > MAX_VALUE_BYTES:
            raise ConfigError(f"{count} is past the limit of {MAX_VALUE_BYTES >> 20} MiB for one value")
        return count


class Threshold(Option):
    def _check(self, value: Any) -> float:
        if isinstance(value, bool | str) or not hasattr(value, "__float__") or not 0 <= value <= 1:
            raise ConfigError(f"must be a number from 0 to 1, not {brief(value)}")
        return float(value)

    def read(self, word: str) -> object:
        try:
            return float(word)
        except ValueError:
            return word

    def schema(self) -> dict[str, Any]:
        return {"type": "number", "minimum": 0, "maximum": 1}


class Similar(Option):
    """A switch, or a threshold."""

    def _check(self, value: object) -> bool | float:
        if isinstance(value, bool):
            return value
        # As options are compared, 0 would be false and 1 true. These let the same scores through.
        return min(max(float(Threshold().check(value)), _LEAST_THRESHOLD), _GREATEST_THRESHOLD)

    def read(self, word: str) -> object:
        switch = Switch().read(word)
        return switch if isinstance(switch, bool) else Threshold().read(word)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [Switch().schema(), Threshold().schema()]}


def threshold_of(similar: bool | float) -> float | None:
    """For what `Similar` has checked. None if similarity is off."""
    return None if similar is False else MATCH_THRESHOLD if similar is True else similar


class Choice(Option):
    def __init__(self, *choices: str, default: Any = REQUIRED) -> None:
        super().__init__(default)
        self.choices = choices

    def _check(self, value: object) -> str:
        if not isinstance(value, str) or value not in self.choices:
            raise ConfigError(unknown("value", value, self.choices))
        return whole_text(value)

    def schema(self) -> dict[str, Any]:
        return {"enum": list(self.choices)}


class Choices(Option):
    """One or more of some words."""

    def __init__(self, *choices: str) -> None:
        super().__init__()
        self._one = Choice(*choices)

    def _check(self, value: object) -> tuple[str, ...]:
        chosen = [value] if isinstance(value, str) else value
        if not isinstance(chosen, list | tuple) or not chosen:
            raise ConfigError(f"must be a list of one or more of {', '.join(self._one.choices)}, not {brief(value)}")
        return tuple(map(self._one.check, chosen))

    def read(self, word: str) -> object:
        return word.split("|")

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": self._one.schema(), "minItems": 1}


class Respellings(Option):
    """A mapping from single characters to text."""

    def _check(self, value: object) -> FrozenMapping:
        if not isinstance(value, Mapping):
            raise ConfigError(f"must be a mapping such as {{'ü': 'ue'}}, not {brief(value)}")
        checked = {Character().check(compose(Text().check(key))): Text().check(to) for key, to in value.items()}
        if len(checked) < len(value):
            raise ConfigError("holds one character twice, composed and decomposed")
        return FrozenMapping(checked)

    def schema(self) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": {"type": "string"}}
