"""Recipes: rules that cleanse tables and records alike."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import islice
from typing import Any, Self

from textcleanse.base_pipeline import BasePipeline
from textcleanse.batches.base import Batch
from textcleanse.batches.records import RecordBatch
from textcleanse.batches.table import TableBatch
from textcleanse.entries import Cells
from textcleanse.errors import CleanseError, ConfigError, brief, located
from textcleanse.id_format import SAMPLE_ROWS
from textcleanse.operation import OperationLike
from textcleanse.pipeline import Pipeline
from textcleanse.recipe import format
from textcleanse.recipe.compiler import Compiler, check_fields
from textcleanse.recipe.rules import EVERY_TEXT_FIELD, Cleanse, Rule
from textcleanse.recipe.run import Run
from textcleanse.tables import library_of

# Few enough that a batch's records stay in the cache from one rule to the next.
_RECORDS_PER_BATCH = 2048


class Rules:
    """Compiled rules, and how to run them on each kind of data."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = tuple(rules)
        self.detects = any(rule.detects for rule in rules)
        steps = list(map(_plain_steps, rules))
        # The field, target and pipeline of each write, if there is no more to the rules while they succeed.
        self.steps = [step for part in steps for step in part] if all(steps) else None

    def __call__(self, data: Any, *, connection: Any = None) -> Any:
        """Cleanse a table, one record, or a list or an iterator of records, and return the same kind."""
        if type(data) is dict and self.steps:
            # A batch costs microseconds a rule. Where rules only map text at the top level, one record needs none.
            record = data.copy()
            try:
                for field, target, pipeline in self.steps:
                    if type(value := record[field]) is not str:
                        break
                    record[target] = pipeline(value)
                else:
                    return record
            except (KeyError, CleanseError):
                pass
        return self._cleanse(data, connection)

    def _cleanse(self, data: Any, connection: Any) -> Any:
        if isinstance(data, Mapping):
            if self.detects:
                raise ConfigError(
                    "one record is no sample to detect IDs in: give id_types, or use recipe.resolve(sample)"
                )
            try:
                return next(self._batches([data], 1))[0]
            except CleanseError as error:
                raise error.moved(None) from None
        if library_of(data):
            return self.on_table(data)
        if isinstance(data, list | tuple):
            records: list[Any] = []
            for batch in self._batches(data, _RECORDS_PER_BATCH):
                records += batch
            return tuple(records) if isinstance(data, tuple) else records
        from textcleanse import engines

        if engine := engines.for_table(data):
            return engine.run_recipe(self, data, connection)
        if isinstance(data, Iterable) and not isinstance(data, str | bytes):
            return (record for batch in self._batches(data, 1) for record in batch)
        raise ConfigError(f"a recipe takes a table, a record, or a list or an iterator of records, not {brief(data)}")

    def on_batch(self, table: Any) -> TableBatch:
        """Run on a table in memory, and return the batch with its changes."""
        library = library_of(table)
        assert library
        Run(self.rules).apply(batch := TableBatch(library, table))
        return batch

    def on_table(self, table: Any) -> Any:
        return self.on_batch(table).finish()

    def _batches(self, records: Iterable[Any], size: int) -> Iterator[list[Any]]:
        run, remaining, done = Run(self.rules), iter(records), 0
        while taken := list(islice(remaining, SAMPLE_ROWS if run.needs_sample else size)):
            try:
                run.apply(batch := RecordBatch(taken))
            except CleanseError as error:
                raise error.moved(done) from None
            done += len(taken)
            yield batch.records

    def resolve(self, sample: Any) -> Self:
        """These rules with nothing left to detect."""
        return self


def _plain_steps(rule: Rule) -> list[tuple[str, str, Pipeline]]:
    action = rule.action
    if not isinstance(action, Cleanse) or rule.condition or rule.on_success or action.new_columns or action.extract_id:
        return []
    if action.fields == EVERY_TEXT_FIELD or "." in (action.target or ""):
        return []
    return [(field, action.target or field, action.pipeline) for field in action.fields]


class Recipe(Rules):
    """Rules from a mapping with `rules`, a list of rules, or one rule. Call it on a table or on records.

    >>> Recipe({"fields": ["sku"], "operations": ["upper", "remove_spaces"]})({"sku": "kx 20", "count": 3})
    {'sku': 'KX20', 'count': 3}
    """

    def __init__(self, config: Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> None:
        self._adopt(Compiler(config))

    def _adopt(self, compiled: Compiler) -> Self:
        self._config, self._dictionaries = compiled.config, compiled.dictionaries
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
                name: d.to_config() if isinstance(d, Cells) else d for name, d in declared.items()
            }
        return deepcopy(config)

    def resolve(self, sample: Any) -> Self:
        """This recipe with `id_types` filled in from the first 10,000 rows of `sample`."""
        if not self.detects:
            return self
        run, config = Run(self.rules, collects_failures=True), self._config | {"rules": deepcopy(self._config["rules"])}
        run.apply(_sample_batch(sample))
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
        return f"<Recipe of {len(self.rules)} rule{'s' * (len(self.rules) != 1)}>"


def _restore(cls: type[Recipe], config: dict[str, Any], dictionaries: dict[str, Cells]) -> Recipe:
    return cls.__new__(cls)._adopt(Compiler(config, loaded=dictionaries))


def _sample_batch(sample: Any) -> Batch:
    from textcleanse import engines

    if engine := engines.for_table(sample):
        sample = engine.head(sample, SAMPLE_ROWS)
    if library := library_of(sample):
        return TableBatch(library, library.head(sample, SAMPLE_ROWS))
    if isinstance(sample, Mapping | str) or not isinstance(sample, Iterable):
        raise ConfigError(f"a sample is a table, or a list or an iterator of records, not {brief(sample)}")
    return RecordBatch(list(islice(sample, SAMPLE_ROWS)))


def one_rule(fields: str | Iterable[str], pipeline: BasePipeline | Iterable[OperationLike], new_columns: bool) -> Rules:
    """A pipeline on some fields, with a pipeline's limits and not a rule's."""
    with located("fields"):
        listed: list[Any] = list(fields) if isinstance(fields, Iterable) and not isinstance(fields, str) else [fields]
        # pandas allows numbers as labels.
        names = [format.Name().check(str(name) if type(name) is int else name) for name in listed]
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
