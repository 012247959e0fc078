"""What `match`, similar joins and `cluster` share: their input, and the extension's matcher."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import NoneType
from typing import TYPE_CHECKING, Any

from textcleanse.batches.base import as_text
from textcleanse.display.progress import in_steps
from textcleanse.errors import CleanseError, ConfigError, brief
from textcleanse.libraries.base import Column, Listable, Values
from textcleanse.libraries.registry import adapter, adapter_of_class
from textcleanse.settings import configured_extension

if TYPE_CHECKING:
    from textcleanse import _native

# Between two updates of the progress bar.
VALUES_A_STEP = 50_000

# A text's place in the reference, and its score.
Found = tuple[int, float]


def column_texts(values: Values, name: str, *, only_text: bool = False) -> list[str | None]:
    """A list or a column as a list of texts. Numbers and dates are spelt out, unless it must hold `only_text`."""
    items = _items(values, name)
    if set(map(type, items)) <= {str, NoneType}:
        return list(as_text()(items))
    try:
        texts: list[Any] = as_text()(items)
    except CleanseError as error:
        raise ConfigError(f"{name}: {error}") from None
    for row, (item, text) in enumerate(zip(items, texts, strict=True)):
        if text is not None and not isinstance(item if only_text else text, str):
            raise ConfigError(f"{name}: must hold text, and row {row} has {brief(item)}")
    return texts


def _items(values: Values, name: str) -> list[Any]:
    if library := adapter(values, Listable):
        return library.to_list(values)
    kind: type = type(values)
    is_table_or_lazy = adapter_of_class(kind) and not adapter(values, Column)
    if is_table_or_lazy or isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise ConfigError(f"{name}: must be a list or a column in memory, not a {kind.__name__}")
    return values if isinstance(values, list) else list(values)


class Matcher:
    """It can be sent to a worker, which builds the index once."""

    def __init__(self, texts: Sequence[str], blocks: Sequence[int] | None = None) -> None:
        """With `blocks`, a value matches only the texts that have its number."""
        self._texts = texts
        self._blocks = blocks

    @cached_property
    def _index(self) -> _native.Matcher:
        from textcleanse import _native

        configured_extension()
        return _native.Matcher(self._texts, self._blocks)

    def find(
        self, values: Sequence[str], threshold: float, top: int = 1, blocks: Sequence[int] | None = None
    ) -> list[list[Found]]:
        """For each value, its best matches."""
        found: list[list[Found]] = []
        for part in in_steps(len(values), VALUES_A_STEP, "value"):
            found += self._index.find(values[part], blocks and blocks[part], threshold, top)
        return found

    def __reduce__(self) -> tuple[type[Matcher], tuple[Sequence[str], Sequence[int] | None]]:
        return Matcher, (self._texts, self._blocks)
