"""Checks a recipe's configuration, and compiles it to rules."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from textcleanse import ops
from textcleanse.errors import ConfigError, brief, located, unknown
from textcleanse.ops.base import Operation, expanded, operation_class, parse_operation
from textcleanse.ops.entries import DictionaryTable
from textcleanse.ops.id_format import KNOWN_TYPES
from textcleanse.ops.lookup import Lookup
from textcleanse.ops.options import compose
from textcleanse.pipeline.actions import actions
from textcleanse.pipeline.base import BasePipeline, with_limits_of
from textcleanse.pipeline.default import Pipeline
from textcleanse.recipe import schema
from textcleanse.recipe.rules import (
    EVERY_TEXT_FIELD,
    Action,
    Address,
    Assign,
    Cleanse,
    ColumnNames,
    Remove,
    Rename,
    Rule,
)
from textcleanse.recipe.schema import Word, check
from textcleanse.settings import DEFAULT_MAX_LENGTH, MAX_HANDLER_DEPTH, MAX_RULE_OPERATIONS, MAX_RULES


class Compiler:
    """`config` is the recipe as plain data, with every value in its own type."""

    def __init__(self, given: object, folder: str = "", loaded: Mapping[str, DictionaryTable] | None = None) -> None:
        if isinstance(given, list | tuple) or (isinstance(given, Mapping) and _kinds(given)):
            given = {"rules": given}
        elif not isinstance(given, Mapping):
            hint = "; to read a file, use Recipe.load" if isinstance(given, str | os.PathLike) else ""
            raise ConfigError(
                f"a recipe is a mapping with 'rules', a list of rules or one rule, not {brief(given)}{hint}"
            )
        self.config = check(schema.RECIPE, given)
        if ("rules" in self.config) == ("processors" in self.config):
            raise ConfigError("a recipe needs 'rules' (or 'processors'), once")
        listed = self.config.pop("rules", None) or self.config.pop("processors", None) or []
        self.dictionaries = dict(loaded or {})
        self._count = 0
        self._folder = folder
        declared = self.config["dictionaries"] = self.config.get("dictionaries") or {}
        for name, source in declared.items():
            with located(f"dictionary {brief(name)}"):
                declared[name] = self._declare(name, source, folder)
        self.rules, self.config["rules"] = self._rules(listed, (), ignores_missing=False)
        if not declared:
            del self.config["dictionaries"]

    def _declare(self, name: str, source: object, folder: str) -> dict[str, Any] | DictionaryTable:
        from textcleanse.dictionary import Dictionary

        if isinstance(source, DictionaryTable):
            return self.dictionaries.setdefault(name, source)
        keys = check(
            schema.DICTIONARY, {"path": os.fspath(source)} if isinstance(source, str | os.PathLike) else source
        )
        if ("path" in keys) == ("rows" in keys):
            raise ConfigError("needs either 'path' or 'rows'")
        if "path" in keys:
            keys["path"] = os.path.abspath(os.path.join(folder, os.path.expanduser(keys["path"])))
        if name not in self.dictionaries:
            self.dictionaries[name] = (
                Dictionary.load(**keys)
                if "path" in keys
                else Dictionary(keys["rows"], keys.get("valid"), keys.get("entries"))
            )
        return keys

    def _rules(
        self, listed: list[object], parent: Address, ignores_missing: bool
    ) -> tuple[tuple[Rule, ...], list[dict[str, Any]]]:
        if len(parent) // 2 > MAX_HANDLER_DEPTH and listed:
            raise ConfigError(f"{_label(parent[:1], None)}: handlers go at most {MAX_HANDLER_DEPTH} deep")
        compiled = [self._rule(given, (*parent, number), ignores_missing) for number, given in enumerate(listed)]
        return tuple(rule for rule, _ in compiled), [config for _, config in compiled]

    def _rule(self, given: Any, address: Address, ignores_missing: bool) -> tuple[Rule, dict[str, Any]]:
        self._count += 1
        if self._count > MAX_RULES:
            raise ConfigError(f"a recipe holds at most {MAX_RULES:,} rules")
        with located(_label(address, None)):
            kind, body = _kind_and_body(given, is_handler=len(address) > 1)
        tag = body.get("tag") if isinstance(body, Mapping) else None
        with located(label := _label(address, tag)):
            keys = check((schema.FLAT_RULES | schema.NESTED_RULES)[kind], body)
            action = self._action(kind, keys)
            condition = None
            if keys.get("if") is not None:
                from textcleanse.recipe.conditions import Condition

                with located("if"):
                    condition = Condition(keys["if"])
        # The field that a handler removes may be the very one that its rule found missing.
        ignore_missing = keys.get("ignore_missing", ignores_missing and kind == "remove")
        handlers = {}
        for when in ("on_failure", "on_success"):
            if keys.get(when):
                handlers[when], keys[when] = self._rules(
                    keys[when], (*address, when), ignore_missing or when == "on_failure"
                )
        rule = Rule(
            action,
            label,
            address,
            keys.get("tag"),
            condition,
            ignore_missing,
            keys.get("ignore_failure", False),
            **handlers,
        )
        return rule, keys if kind in schema.FLAT_RULES else {kind: keys}

    def _action(self, kind: str, keys: dict[str, Any]) -> Action:
        if kind == "set":
            return Assign(keys["field"], keys["value"])
        if kind == "remove":
            return Remove(keys["field"])
        if kind == "rename":
            if not keys["rename"] or "" in keys["rename"]:
                raise ConfigError("rename: must map each new name to the old ones, as in {supplier: [Vendor, Payee]}")
            return Rename(keys["rename"])
        if kind == "column_names":
            return ColumnNames(Pipeline(self._operations(keys, "column_names")))
        if kind == "clean":
            return Cleanse((keys["field"],), Pipeline([_clean_operation(keys)]), keys.get("target_field"))
        fields = check_fields(keys["fields"])
        target = keys.get("target_field")
        new_columns = keys.get("new_columns", False)
        if kind == "operations":
            if inner := [given for given in keys["operations"] if isinstance(given, BasePipeline)]:
                limits = with_limits_of(inner, keys.get("null", "preserve"), keys.get("max_length", DEFAULT_MAX_LENGTH))
                keys["null"], keys["max_length"] = limits
            pipeline = Pipeline(
                self._operations(keys, "operations"),
                null=keys.get("null", "preserve"),
                max_length=keys.get("max_length", DEFAULT_MAX_LENGTH),
            )
            return Cleanse(fields, pipeline, target, new_columns)

        switches = dict(keys["actions"])
        wanted = switches.pop("extract_id", False)
        id_types = keys.get("id_types")
        pipeline = actions(**switches, null=keys.get("null", "preserve"), max_length=keys.get("max_length"))
        for name in id_types or () if fields != EVERY_TEXT_FIELD else ():
            if name.strip().casefold() not in [field.strip().casefold() for field in fields]:
                raise ConfigError(f"id_types: {unknown('field', name, fields)}")
        if (
            id_types is None
            and isinstance(wanted, list)
            and len(wanted) == 1
            and wanted[0] not in (*KNOWN_TYPES, "Misc-ID")
        ):
            # With one format there is nothing to detect: a column without it stays as it is.
            pipeline = Pipeline([ops.ExtractId(wanted[0])]) + pipeline
            wanted = False
        return Cleanse(
            fields, pipeline, target, new_columns, tuple(wanted) if isinstance(wanted, list) else wanted, id_types
        )

    def _operations(self, keys: dict[str, Any], key: str) -> list[Operation]:
        """Those under `key`, which is left with their plain form."""
        operations: list[Operation] = []
        for number, given in enumerate(keys[key], 1):
            operations += given.operations if isinstance(given, BasePipeline) else [self._operation(given, number)]
        if len(operations) > MAX_RULE_OPERATIONS:
            raise ConfigError(f"{key}: must hold 1 to {MAX_RULE_OPERATIONS} items, not {len(operations)}")
        keys[key] = list(map(self._operation_config, operations))
        return operations

    def _dictionary(self, name: str) -> DictionaryTable:
        """One that is declared, or else a file beside the recipe."""
        if name not in self.dictionaries:
            if not os.path.splitext(name)[1]:
                raise ConfigError(unknown("dictionary", name, self.dictionaries))
            self.config["dictionaries"][name] = self._declare(name, name, self._folder)
        return self.dictionaries[name]

    def _operation(self, given: object, number: int) -> Operation:
        with located(f"operation {number}"):
            if isinstance(given, str):
                given = expanded(given)
            if not isinstance(given, Mapping) or "kind" not in given:
                return parse_operation(given)
            kinds = operation_class(given["kind"]).options
            typed = {
                key: kinds[key].read(value) if isinstance(value, Word) and key in kinds and key != "values" else value
                for key, value in given.items()
            }
            if isinstance(name := typed.get("dictionary"), str):
                typed["dictionary"] = self._dictionary(str(name))
            if "key" in typed and isinstance(key := given["key"], list | tuple):
                typed["key"] = [self._operation(step, number) for number, step in enumerate(key, 1)]
            return parse_operation(typed)

    def _operation_config(self, operation: Operation) -> str | dict[str, Any]:
        config = operation.to_config()
        if isinstance(config, dict) and isinstance(operation, Lookup) and "key" in config:
            config["key"] = [self._operation_config(parse_operation(step)) for step in operation.key]
        if isinstance(config, dict) and (cells := config.get("dictionary")) is not None:
            names = (name for name, known in self.dictionaries.items() if known is cells)
            config["dictionary"] = name = next(names, f"dictionary {len(self.dictionaries) + 1}")
            self.config["dictionaries"].setdefault(name, self.dictionaries.setdefault(name, cells))
        return config


def check_fields(names: list[str]) -> tuple[str, ...]:
    if len(set(names)) < len(names):
        raise ConfigError(f"fields: {brief(next(name for name in names if names.count(name) > 1))} is named twice")
    return tuple(names)


def _kinds(given: Mapping[Any, Any]) -> list[str]:
    return [kind for kind in (*schema.FLAT_RULES, *schema.NESTED_RULES, "fields") if kind in given]


def _kind_and_body(given: object, is_handler: bool) -> tuple[str, Any]:
    allowed = [*schema.FLAT_RULES, *schema.NESTED_RULES]
    if not isinstance(given, Mapping):
        raise ConfigError(f"a rule is a mapping with one of {', '.join(allowed)}; not {brief(given)}")
    kinds = [kind for kind in _kinds(given) if kind != "fields"]
    if not kinds:
        known = {key for keys in schema.FLAT_RULES.values() for key in keys}
        stray = next((key for key in given if key not in known), None)
        raise ConfigError(
            f"a rule needs one of {', '.join(allowed)}" if stray is None else unknown("kind of rule", stray, allowed)
        )
    if len(kinds) > 1:
        raise ConfigError(f"a rule has one kind, and this has {' and '.join(kinds)}")
    [kind] = kinds
    if is_handler and kind in ("rename", "column_names"):
        raise ConfigError(f"{kind} is for all rows, so it cannot stand under on_success or on_failure")
    if kind in schema.NESTED_RULES and len(given) > 1:
        raise ConfigError(
            f"{brief(next(key for key in given if key != kind))} stands beside {kind}; "
            f"a {kind} rule has its keys inside"
        )
    return kind, given if kind in schema.FLAT_RULES else given[kind]


def _label(address: Address, tag: object) -> str:
    place = " ".join(str(part + 1) if isinstance(part, int) else part for part in address)
    return f"rule {place}" + (f" ({brief(str(tag))})" if isinstance(tag, str) else "")


def _clean_operation(keys: dict[str, Any]) -> Operation:
    mode, keep, chars = keys.get("mode", "custom"), keys.get("keep_chars", ""), keys.get("chars")
    if mode == "custom":
        kept = set(compose(keep))
        return ops.RemoveChars(
            "".join(c for c in compose(ops.RemoveChars().chars if chars is None else chars) if c not in kept)
        )
    if chars is not None:
        raise ConfigError(f"chars is only for the mode custom; with {mode}, keep_chars says what else stays")
    if mode in ("alpha", "letters"):
        return ops.KeepLetters(keep, ascii=mode == "alpha")
    return ops.RemoveSpecial(keep) if mode == "alphanumeric" else ops.KeepDigits(keep)
