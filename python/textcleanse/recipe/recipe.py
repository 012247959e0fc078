"""`Recipe` and `cleanse`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any, Self

from textcleanse.batches import intake
from textcleanse.errors import ConfigError, located
from textcleanse.libraries.base import Table
from textcleanse.ops.base import OperationLike
from textcleanse.ops.entries import DictionaryTable
from textcleanse.pipeline.base import BasePipeline
from textcleanse.pipeline.default import Pipeline
from textcleanse.recipe import schema
from textcleanse.recipe.applying import Rules
from textcleanse.recipe.compiler import Compiler, check_fields
from textcleanse.recipe.rules import Cleanse, Rule
from textcleanse.recipe.run import Run
from textcleanse.settings import ID_SAMPLE_ROWS


class Recipe(Rules):
    """Rules from a mapping with `rules`, a list of rules, or one rule. Call it on a table or on records.

    >>> Recipe({"fields": ["sku"], "operations": ["upper", "remove_spaces"]})({"sku": "kx 20", "count": 3})
    {'sku': 'KX20', 'count': 3}
    """

    def __init__(self, config: Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> None:
        self._adopt(Compiler(config))

    def _adopt(self, compiled: Compiler) -> Self:
        self._config = compiled.config
        self._dictionaries = compiled.dictionaries
        super().__init__(compiled.rules)
        return self

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a YAML, JSON or TOML file. Paths in it are relative to its folder."""
        from textcleanse.recipe.loading import read

        with located(path := os.fspath(path)):
            return cls.__new__(cls)._adopt(Compiler(read(path), os.path.dirname(path)))

    def to_dict(self) -> dict[str, Any]:
        """Plain data that `Recipe` takes, from any folder: a dictionary's path is absolute."""
        config = dict(self._config)
        if declared := config.get("dictionaries"):
            config["dictionaries"] = {
                name: d.to_config() if isinstance(d, DictionaryTable) else d for name, d in declared.items()
            }
        return deepcopy(config)

    def resolve(self, sample: Table) -> Self:
        """This recipe with `id_types` filled in from the first 10,000 rows of `sample`."""
        if not self.detects:
            return self
        run = Run(self.rules, collects_failures=True)
        run.apply(intake.read(sample, "resolve", ID_SAMPLE_ROWS))
        config = self._config | {"rules": deepcopy(self._config["rules"])}
        for address, found in run.detected.items():
            keys: Any = config["rules"]
            for step in address:
                # A handler of `clean`, `set` or `remove` is inside the one key of its rule.
                keys = keys[step] if isinstance(step, int) or step in keys else next(iter(keys.values()))[step]
            keys["id_types"] = {name: id_type.format for name, id_type in found.items()}
        return _restore(type(self), config, self._dictionaries)  # type: ignore[return-value]

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self._config, self._dictionaries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipe) and (self._config, self._dictionaries) == (other._config, other._dictionaries)

    def __hash__(self) -> int:
        return hash(len(self.rules))

    def __repr__(self) -> str:
        from textcleanse.display.blocks import counted

        return f"<Recipe of {counted(len(self.rules), 'rule')}>"


def _restore(cls: type[Recipe], config: dict[str, Any], dictionaries: dict[str, DictionaryTable]) -> Recipe:
    return cls.__new__(cls)._adopt(Compiler(config, loaded=dictionaries))


def one_rule(fields: str | Iterable[str], pipeline: BasePipeline | Iterable[OperationLike], new_columns: bool) -> Rules:
    """A pipeline on some fields, with a pipeline's limits and not a rule's."""
    with located("fields"):
        listed: list[Any] = list(fields) if isinstance(fields, Iterable) and not isinstance(fields, str) else [fields]
        # pandas allows numbers as labels.
        names = [schema.Name().check(str(name) if type(name) is int else name) for name in listed]
        if not names:
            raise ConfigError('name at least one, or "*" for every text column')
    compiled: Any = pipeline if isinstance(pipeline, BasePipeline) else Pipeline(pipeline)
    return Rules([Rule(Cleanse(check_fields(names), compiled, None, new_columns))])


def cleanse(
    data: Any,
    fields: str | Iterable[str],
    pipeline: BasePipeline | Iterable[OperationLike],
    new_columns: bool = False,
    *,
    connection: Any = None,
) -> Any:
    """Run `pipeline` on some fields of a table or of records. With `new_columns`, results go to `<name>_Cleansed`.

    >>> cleanse([{"city": " Gent"}], ["city"], ["trim"], new_columns=True)
    [{'city': ' Gent', 'city_Cleansed': 'Gent'}]
    """
    return one_rule(fields, pipeline, new_columns)(data, connection=connection)
