"""The rules of a recipe, as its configuration is compiled to them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from textcleanse.errors import ConfigError
from textcleanse.ops import ExtractId, Redact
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
        self.fields = fields
        self.pipeline = pipeline
        self.target = target
        self.new_columns = new_columns
        self.extract_id = extract_id
        self.id_types = id_types
        self._by_format: dict[str, Pipeline] = {}

    @property
    def redacts(self) -> bool:
        return any(isinstance(operation, Redact) for operation in self.pipeline.operations)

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


class Rule(NamedTuple):
    action: Cleanse | Assign | Remove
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


def named_fields(rules: Sequence[Rule]) -> list[str]:
    """The fields that top-level rules cleanse by name, which a file's header is likely to hold."""
    cleansed = (rule.action for rule in rules if isinstance(rule.action, Cleanse))
    return list(dict.fromkeys(name for action in cleansed if not action.is_wildcard for name in action.fields))
