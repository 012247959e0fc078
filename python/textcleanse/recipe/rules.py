"""The rules of a recipe, as its configuration is compiled to them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from textcleanse.errors import ConfigError
from textcleanse.ops import ExtractId
from textcleanse.pipeline.default import Pipeline

if TYPE_CHECKING:
    from textcleanse.recipe.conditions import Condition

Address = tuple[int | str, ...]

EVERY_TEXT_FIELD = ("*",)
EVERY_TEXT_VALUE = ("**",)
NEW_COLUMN_SUFFIX = "_Cleansed"


class Cleanse:
    """What `actions`, `operations` and `clean` all come down to."""

    def __init__(
        self,
        fields: tuple[str, ...],
        pipeline: Pipeline,
        target: str | None = None,
        new_columns: bool = False,
        extract_id: bool | tuple[str, ...] = False,
        id_types: Mapping[str, str] | None = None,
    ) -> None:
        """`extract_id` is a switch, or the type names and formats to look for."""
        if "**" in fields and (len(fields) > 1 or new_columns or extract_id):
            raise ConfigError('"**" changes every text value in its place; it takes no other field, new columns or IDs')
        if target and (len(fields) > 1 or new_columns or fields in (EVERY_TEXT_FIELD, EVERY_TEXT_VALUE)):
            raise ConfigError("target_field is for a rule with one named field, and without new_columns")
        self.fields = fields
        self.pipeline = pipeline
        self.target = target
        self.new_columns = new_columns
        self.extract_id = extract_id
        self.id_types = id_types
        self._by_format: dict[str, Pipeline] = {}

    @property
    def is_wildcard(self) -> bool:
        return self.fields in (EVERY_TEXT_FIELD, EVERY_TEXT_VALUE)

    @property
    def detects(self) -> bool:
        return bool(self.extract_id) and self.id_types is None

    def pipeline_for(self, format: str | None) -> Pipeline:
        if format is None:
            return self.pipeline
        if format not in self._by_format:
            self._by_format[format] = Pipeline([ExtractId(format)]) + self.pipeline
        return self._by_format[format]


class Assign(NamedTuple):
    field: str
    value: Any


class Remove(NamedTuple):
    field: str


class Rename(NamedTuple):
    # For each new name, the old ones to look for, in order.
    names: Mapping[str, Sequence[str]]

    @property
    def all_names(self) -> list[str]:
        return [name for new, olds in self.names.items() for name in (*olds, new)]


class ColumnNames(NamedTuple):
    pipeline: Pipeline


Action = Cleanse | Assign | Remove | Rename | ColumnNames


class Rule(NamedTuple):
    action: Action
    # How messages name it.
    label: str | None = None
    # The keys that lead to it in the recipe's list of rules.
    address: Address = ()
    tag: str | None = None
    condition: Condition | None = None
    ignore_missing: bool = False
    ignore_failure: bool = False
    on_failure: tuple[Rule, ...] = ()
    on_success: tuple[Rule, ...] = ()

    @property
    def handles_failure(self) -> bool:
        return self.ignore_failure or bool(self.on_failure)

    @property
    def detects(self) -> bool:
        """Whether it, or one of its handlers, needs a sample to find IDs in."""
        own = isinstance(self.action, Cleanse) and self.action.detects
        return own or any(rule.detects for rule in self.on_failure + self.on_success)


def with_handlers(rules: Sequence[Rule]) -> Iterator[Rule]:
    for rule in rules:
        yield rule
        yield from with_handlers(rule.on_success + rule.on_failure)


def redacts(rules: Sequence[Rule]) -> bool:
    return any(isinstance(rule.action, Cleanse) and rule.action.pipeline.redacts for rule in with_handlers(rules))


def named_fields(rules: Sequence[Rule]) -> list[str]:
    """The fields that top-level rules cleanse or rename by name, which a file's header is likely to hold."""
    names: list[str] = []
    for action in (rule.action for rule in rules):
        if isinstance(action, Rename):
            names += action.all_names
        elif isinstance(action, Cleanse) and not action.is_wildcard:
            names += action.fields
    return list(dict.fromkeys(names))
