"""Reads a recipe file into plain data. Nothing is retyped, and a repeated key is an error."""

from __future__ import annotations

import os
from typing import Any

from textcleanse.errors import ConfigError, brief
from textcleanse.recipe.schema import Word
from textcleanse.settings import MAX_ALIASED_VALUES, MAX_VALUE_BYTES


def read(path: str) -> object:
    from textcleanse.formats.io.encoding import decode_small

    parsers = {".yaml": _yaml, ".yml": _yaml, ".json": _json, ".toml": _toml}
    if not (parse := parsers.get(os.path.splitext(path)[1].lower())):
        raise ConfigError(f"a recipe's name ends in {', '.join(parsers)}")
    try:
        with open(path, "rb") as file:
            raw = b"" if os.fstat(file.fileno()).st_size > MAX_VALUE_BYTES else file.read(MAX_VALUE_BYTES + 1)
            if len(raw) > MAX_VALUE_BYTES or file.read(1):
                raise ConfigError(f"the recipe is larger than the limit of {MAX_VALUE_BYTES >> 20} MiB")
    except OSError as error:
        raise ConfigError(error.strerror) from None
    try:
        return parse(decode_small(raw))
    except RecursionError:
        raise ConfigError("the recipe is nested too deep") from None


def _mapping(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    mapping: dict[Any, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ConfigError(f"the key {brief(key)} is given twice")
        mapping[key] = value
    return mapping


def _json(text: str) -> object:
    import json

    try:
        return json.loads(text, object_pairs_hook=_mapping)
    except ValueError as error:
        raise ConfigError(str(error)) from None


def _toml(text: str) -> object:
    import tomllib

    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise ConfigError(str(error)) from None


def _yaml(text: str) -> object:
    from ruamel.yaml import YAML, YAMLError
    from ruamel.yaml.nodes import MappingNode, ScalarNode

    budget = len(text) + MAX_ALIASED_VALUES

    def build(node: Any) -> Any:
        nonlocal budget
        if (budget := budget - 1 - (len(node.value) >> 8)) < 0:
            raise ConfigError(f"its aliases stand for more than {MAX_ALIASED_VALUES:,} values")
        if isinstance(node, ScalarNode):
            return node.value if node.style else Word(node.value)
        if not isinstance(node, MappingNode):
            return list(map(build, node.value))
        merged, own = {}, {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode) or key.value in own:
                problem = (
                    f"the key {brief(key.value)} is given twice"
                    if isinstance(key, ScalarNode)
                    else "a key must be text"
                )
                raise ConfigError(f"line {key.start_mark.line + 1}: {problem}")
            item = build(value)
            sources = item if isinstance(item, list) else [item]
            if key.value == "<<" and not key.style and all(isinstance(source, dict) for source in sources):
                merged = {name: found for source in reversed(sources) for name, found in source.items()}
            else:
                own[key.value] = item
        return merged | own

    try:
        root = YAML(typ="base", pure=True).compose(text)
    except YAMLError as error:
        mark, problem = (
            getattr(error, "problem_mark", None),
            getattr(error, "problem", None) or str(error).partition("\n")[0],
        )
        raise ConfigError(f"line {mark.line + 1}: {problem}" if mark else problem) from None
    if root is None:
        raise ConfigError("the recipe is empty")
    return build(root)
