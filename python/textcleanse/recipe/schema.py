"""The keys of a recipe: the one definition behind checking it, reading it from YAML, and its JSON Schema."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from textcleanse.errors import ConfigError, brief, located, unknown
from textcleanse.formats.base import QUOTINGS
from textcleanse.ops.base import KINDS
from textcleanse.ops.id_format import Format
from textcleanse.ops.options import REQUIRED, Choice, Count, Option, Switch, Text
from textcleanse.pipeline.actions import CASE, SWITCHES
from textcleanse.pipeline.base import NULL
from textcleanse.settings import MAX_DEPTH, MAX_RULE_FIELDS, MAX_RULE_OPERATIONS

Keys = dict[str, Option]


class Word(str):
    """An unquoted YAML scalar. It is text, unless its option is a number or a switch."""

    __slots__ = ()


def check(keys: Keys, given: object) -> dict[str, Any]:
    """The given keys' values, checked and in the order given."""
    if not isinstance(given, Mapping):
        raise ConfigError(f"must be a mapping of {', '.join(keys)}; not {brief(given)}")
    checked = {}
    for key, value in given.items():
        # YAML loaders other than ours read the key `null` as None.
        if (key := "null" if key is None else key) not in keys:
            raise ConfigError(unknown("key", key, keys))
        with located(key):
            checked[str(key)] = keys[key].check(keys[key].read(value) if isinstance(value, Word) else value)
    for key, kind in keys.items():
        if kind.default is REQUIRED and key not in checked:
            raise ConfigError(f"needs the key {key!r}")
    return checked


def schema_of(keys: Keys) -> dict[str, Any]:
    properties = {key: kind.schema() for key, kind in keys.items()}
    required = [key for key, kind in keys.items() if kind.default is REQUIRED]
    return {"type": "object", "properties": properties, "additionalProperties": False} | (
        {"required": required} if required else {}
    )


class Name(Text):
    def _check(self, value: object) -> str:
        name = super()._check(value)
        if not name or name.count(".") >= MAX_DEPTH:
            raise ConfigError(f"a field's name has text in it and at most {MAX_DEPTH} parts; not {brief(name)}")
        return name


class Listed(Option):
    """A list of between `least` and `most` items. One item may stand for a list of it."""

    def __init__(self, item: Option, least: int = 0, most: int | None = None, default: Any = REQUIRED) -> None:
        super().__init__(default)
        self.item = item
        self.least = least
        self.most = most

    def _check(self, value: object) -> list[Any]:
        if isinstance(value, list | tuple):
            items = list(value)
        else:
            # In YAML a key with only comments under it has an empty word.
            items = [] if isinstance(value, Word) and not value else [value]
        if len(items) < self.least or len(items) > (self.most or len(items)):
            raise ConfigError(f"must hold {self.least} to {self.most} items, not {len(items)}")
        return list(map(self.item.check, items))

    def schema(self) -> dict[str, Any]:
        bounds = {"minItems": self.least} | ({"maxItems": self.most} if self.most else {})
        return {"anyOf": [{"type": "array", "items": self.item.schema(), **bounds}, self.item.schema()]}


class Nested(Option):
    def __init__(self, keys: Keys, default: Any = REQUIRED) -> None:
        super().__init__(default)
        self.keys = keys

    def _check(self, value: object) -> dict[str, Any]:
        return check(self.keys, value)

    def schema(self) -> dict[str, Any]:
        return schema_of(self.keys)


class ByName(Option):
    def __init__(self, item: Option, default: Any = REQUIRED) -> None:
        super().__init__(default)
        self.item = item

    def _check(self, value: object) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise ConfigError(f"must be a mapping, not {brief(value)}")
        checked = {}
        for name, item in value.items():
            with located(brief(name)):
                checked[Text().check(name)] = self.item.check(item)
        return checked

    def schema(self) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": self.item.schema()}


class Compiled(Option):
    """Checked as the recipe is compiled, against the definition that its schema refers to."""

    def __init__(self, definition: str) -> None:
        super().__init__()
        self.definition = definition

    def _check(self, value: object) -> object:
        return value

    def schema(self) -> dict[str, Any]:
        return {"$ref": f"#/$defs/{self.definition}"}


class IdKind(Format):
    def _check(self, value: object) -> str:
        return "Misc-ID" if value == "Misc-ID" else super()._check(value)


class ExtractIds(Switch):
    """A switch, or type names and formats."""

    def _check(self, value: object) -> Any:
        return value if isinstance(value, bool) else Listed(IdKind(), 1, MAX_RULE_FIELDS).check(value)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"type": "boolean"}, *Listed(IdKind(), 1).schema()["anyOf"]]}


class Constant(Option):
    """Any JSON value. Unquoted in YAML, it reads as in JSON."""

    def _check(self, value: object, depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise ConfigError(f"is nested more than {MAX_DEPTH} deep")
        if isinstance(value, Mapping):
            return {Text().check(key): self._check(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._check(item, depth + 1) for item in value]
        if isinstance(value, Word):
            import json
            from contextlib import suppress

            with suppress(ValueError):
                value = json.loads(value, parse_constant=str)
        if isinstance(value, str):
            return Text().check(value)
        if value is None or isinstance(value, int) or (isinstance(value, float) and value - value == 0):
            return value
        raise ConfigError(f"must be a JSON value, not {brief(value)}")

    def schema(self) -> dict[str, Any]:
        return {}


class Expression(Text):
    def _check(self, value: object) -> str:
        return str(value).lower() if isinstance(value, bool) else super()._check(value)

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "boolean"]}


CONTROL: Keys = {
    "description": Text(None),
    "tag": Text(None),
    "if": Expression(None),
    "ignore_missing": Switch(False),
    "ignore_failure": Switch(False),
    "on_failure": Listed(Compiled("rule"), default=None),
    "on_success": Listed(Compiled("rule"), default=None),
}
_ON_FIELDS: Keys = {
    "fields": Listed(Name(), 1, MAX_RULE_FIELDS),
    "target_field": Name(None),
    "null": NULL,
    "new_columns": Switch(False),
}
_ON_COLUMNS: Keys = {key: CONTROL[key] for key in ("description", "tag")}
ACTIONS: Keys = {"extract_id": ExtractIds(False), **dict.fromkeys(SWITCHES, Switch(False)), "case": CASE}
MODES = ("custom", "alphanumeric", "numeric", "alpha", "letters")

# By the key that tells the kind. These have their keys beside that one.
FLAT_RULES: dict[str, Keys] = {
    "actions": {"actions": Nested(ACTIONS), "id_types": ByName(Format(), None), "max_length": Count(0, None)}
    | _ON_FIELDS
    | CONTROL,
    "operations": {"operations": Listed(Compiled("operation"), 1, MAX_RULE_OPERATIONS), "max_length": Count(0, None)}
    | _ON_FIELDS
    | CONTROL,
    "rename": {"rename": ByName(Listed(Text(), 1, MAX_RULE_FIELDS)), "ignore_missing": Switch(False)} | _ON_COLUMNS,
    "column_names": {"column_names": Listed(Compiled("operation"), 1, MAX_RULE_OPERATIONS)} | _ON_COLUMNS,
}
# These have theirs inside it.
NESTED_RULES: dict[str, Keys] = {
    "clean": {
        "field": Name(),
        "target_field": Name(None),
        "mode": Choice(*MODES, default="custom"),
        "chars": Text(None),
        "keep_chars": Text(""),
    }
    | CONTROL,
    "set": {"field": Name(), "value": Constant()} | CONTROL,
    "remove": {"field": Name()} | CONTROL,
}
DICTIONARY: Keys = {
    "path": Text(None),
    "rows": Listed(ByName(Text()), default=None),
    "valid": Text(None),
    "entries": Listed(Text(), default=None),
    **{key: Text(None) for key in ("format", "sep", "encoding", "sheet")},
    "header_row": Count(1, None),
    "quoting": Choice(*QUOTINGS, default=None),
    "no_header": Switch(False),
}
RECIPE: Keys = {
    "$schema": Text(None),
    "description": Text(None),
    "dictionaries": ByName(Compiled("dictionary"), None),
    "rules": Listed(Compiled("rule"), default=None),
    "processors": Listed(Compiled("rule"), default=None),
}


def json_schema() -> dict[str, Any]:
    def nested(kind: str) -> dict[str, Any]:
        return schema_of({kind: Nested(NESTED_RULES[kind])})

    def operation(kind: str) -> dict[str, Any]:
        summary = (KINDS[kind].__doc__ or "").partition("\n")[0]
        return {"description": summary} | schema_of({"kind": Choice(kind), **KINDS[kind].options})

    rule = Compiled("rule").schema()
    bare = [
        kind for kind, cls in KINDS.items() if all(option.default is not REQUIRED for option in cls.options.values())
    ]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "textcleanse recipe",
        "anyOf": [schema_of(RECIPE), {"type": "array", "items": rule}, rule],
        "$defs": {
            "rule": {"anyOf": [*map(schema_of, FLAT_RULES.values()), *map(nested, NESTED_RULES)]},
            "operation": {
                "anyOf": [
                    {"enum": bare},
                    {"type": "string", "pattern": f"^({'|'.join(KINDS)}):"},
                    *map(operation, KINDS),
                ]
            },
            "dictionary": {"anyOf": [{"type": "string"}, schema_of(DICTIONARY)]},
        },
    }
