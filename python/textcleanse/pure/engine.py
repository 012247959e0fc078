"""Runs the operations one by one, on one value at a time."""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self

from textcleanse.errors import Unbuildable
from textcleanse.ops.options import whole_text
from textcleanse.reasons import Failures, too_large
from textcleanse.settings import MAX_VALUE_BYTES

Step = Callable[[str], str | None]


class Failure(Exception):
    """A value that cannot be cleansed. Its argument is an `reasons.Reason`."""


def check_size(length: int) -> None:
    """Refuse a result of at least `length` bytes before it is built."""
    if length > MAX_VALUE_BYTES:
        raise Failure("too_large")


class Engine:
    _steps: list[Step]
    _for_null: str | None
    _max_length: int | None

    if TYPE_CHECKING:
        # `BasePipeline` has them.
        @property
        def can_fail(self) -> bool: ...
        @property
        def redacts(self) -> bool: ...

    def __new__(cls, steps: list[tuple[str, dict[str, Any]]], null_is_empty: bool, max_length: int | None) -> Self:
        # Imported late: they load the `regex` package, which the Rust engine has no use for.
        from textcleanse.pure import (
            case,
            companies,
            filters,
            garbled,
            ids,
            key,
            letters,
            lookup,
            markup,
            privacy,
            repairs,
            slices,
            values,
            whitespace,
        )

        families: tuple[ModuleType, ...] = (letters, filters, whitespace, case, slices, values, ids, key, lookup)
        families += (garbled, markup, repairs, companies, privacy)
        builders = {name: builder for family in families for name, builder in vars(family).items()}
        self = super().__new__(cls)
        built: list[Step] = []
        for kind, options in steps:
            try:
                built.append(builders[kind](**options))
            except Unbuildable as error:
                raise Unbuildable(len(built), *error.args[1:]) from None
        vars(self).update(_steps=built, _for_null="" if null_is_empty else None, _max_length=max_length)
        return self

    def _ready(self) -> None:
        """The Rust engine has a last step here."""

    def __call__(self, values: Any, /) -> Any:
        if isinstance(values, str):
            try:
                return self._cleanse_text(values)
            except Failure:
                pass
        return self._call_other(values)  # type: ignore[attr-defined]

    def _cleanse_text(self, given: str) -> str | None:
        text = _within_limit(given if type(given) is str and given.isascii() else whole_text(given))
        for step in self._steps:
            if (result := step(text)) is None:
                return None
            text = _within_limit(result)
        if self._max_length is not None and len(text) > self._max_length:
            raise Failure((len(text), self._max_length))
        return text

    def _cleanse_list(self, values: list[Any]) -> tuple[list[Any], list[int], Failures]:
        results: list[str | None] = [None] * len(values)
        others, failures = [], []
        for row, value in enumerate(values):
            if value is None:
                results[row] = self._for_null
            elif not isinstance(value, str):
                others.append(row)
            else:
                try:
                    results[row] = self._cleanse_text(value)
                except Failure as failure:
                    if failure.args[0] == "too_large":
                        raise too_large(len(whole_text(value).encode()), row) from None
                    failures.append((row, failure.args[0]))
        return results, others, failures

    def _cleanse_arrow(self, column: Any) -> tuple[Any, Failures]:
        if hasattr(column, "from_list") and column.is_text:
            # The extension's own columns, as files have them, need no pyarrow.
            results, _, failures = self._cleanse_list(column.to_list())
            return column.from_list(results), failures

        from textcleanse.pure import arrow

        return arrow.cleanse(self, column)


def _within_limit(text: str) -> str:
    if 4 * len(text) > MAX_VALUE_BYTES:
        check_size(len(text) if text.isascii() else len(text.encode()))
    return text
