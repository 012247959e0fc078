"""Everything about a pipeline but running its operations, which an engine class adds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, Self, overload

from textcleanse.errors import ConfigError, Unbuildable, brief, located
from textcleanse.ops.base import Operation, OperationLike, parse_operation
from textcleanse.ops.options import Choice, Count
from textcleanse.ops.privacy import Redact
from textcleanse.pipeline.estimator import Transformer
from textcleanse.reasons import Failures
from textcleanse.settings import MAX_PIPELINE_OPERATIONS

if TYPE_CHECKING:
    from textcleanse.pipeline.explanation import Explanation

NULL = Choice("preserve", "empty", default="preserve")
MAX_LENGTH = Count(0, default=None)

Null = Literal["preserve", "empty"]


class BasePipeline(Transformer):
    """A chain of operations. Call it on a value, a list or a column, and get the same kind back.

    `null="empty"` turns nulls into "". A result of more than `max_length` code points is a CleanseError.
    A pipeline is immutable, hashable, picklable and safe to share between threads.
    """

    operations: tuple[Operation, ...]
    null: Null
    max_length: int | None

    def __new__(
        cls,
        operations: Iterable[OperationLike | BasePipeline],
        *,
        null: Null = "preserve",
        max_length: int | None = None,
    ) -> Self:
        parsed, inner = _parse_all(operations)
        with located("null"):
            null = NULL.check(null)
        with located("max_length"):
            max_length = MAX_LENGTH.check(max_length)
        null, max_length = with_limits_of(inner, null, max_length)
        steps = []
        for number, operation in enumerate(parsed, 1):
            try:
                steps.append((operation.kind, operation.settings()))
            except ConfigError as error:
                raise ConfigError(f"operation {number}: {operation.kind}: {error}") from None
        limit = None if max_length is None else min(max_length, 2**31)
        try:
            self: Self = super().__new__(cls, steps, null == "empty", limit)  # type: ignore[call-arg]
        except Unbuildable as error:
            step, *report = error.args
            raise ConfigError(f"operation {step + 1}: {parsed[step].kind}: {parsed[step].problem(*report)}") from None
        vars(self).update(operations=parsed, null=null, max_length=max_length)
        self._ready()
        return self

    if TYPE_CHECKING:

        @overload
        def __call__(self, values: str, /) -> str | Any: ...
        @overload
        def __call__(self, values: list[Any], /) -> list[Any]: ...
        @overload
        def __call__(self, values: Any, /) -> Any: ...
        def __call__(self, values: Any, /) -> Any: ...
        def _ready(self) -> None: ...
        def _cleanse_list(self, values: list[Any]) -> tuple[list[Any], list[int], Failures]: ...
        def _cleanse_arrow(self, column: Any) -> tuple[Any, Failures]: ...

    def _call_other(self, values: object) -> Any:
        return _caller()(self, values)

    @property
    def can_fail(self) -> bool:
        """Whether text of an ordinary size can be a CleanseError."""
        return self.max_length is not None or any(operation.can_fail for operation in self.operations)

    @property
    def redacts(self) -> bool:
        """Whether it masks private data. Its errors then show no value."""
        return any(isinstance(operation, Redact) for operation in self.operations)

    def explain(self, text: object) -> Explanation:
        """The `(operation, result)` pair of each step on one value. It prints as a table."""
        from textcleanse.pipeline.explanation import Explanation

        value = type(self)([])(text)
        if not isinstance(value, str | None):
            raise ConfigError(f"explain takes one value, not {brief(text)}")
        if value is None and self.null == "empty":
            return Explanation([(operation, "") for operation in self.operations], text)
        steps = []
        for operation in self.operations:
            value = type(self)([operation])(value)
            steps.append((operation, value))
        return Explanation(steps, text)

    def __add__(self, other: BasePipeline) -> Self:
        """Both chains in turn. Nulls become empty if either says so, and the lower `max_length` holds."""
        if not isinstance(other, BasePipeline):
            return NotImplemented
        return type(self)([self, other])

    def _key(self) -> tuple[Any, ...]:
        return self.operations, self.null, self.max_length

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BasePipeline) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), *self._key())

    def __setattr__(self, name: str, value: object) -> None:
        _check_foreign(name)
        vars(self)[name] = value

    def __delattr__(self, name: str) -> None:
        _check_foreign(name)
        del vars(self)[name]

    def __repr__(self) -> str:
        null = "" if self.null == "preserve" else f", null={self.null!r}"
        limit = "" if self.max_length is None else f", max_length={self.max_length}"
        return f"Pipeline({list(self.operations)}{null}{limit})"


def _check_foreign(attribute: str) -> None:
    """scikit-learn keeps a private note on each step while it runs."""
    if not attribute.startswith("_"):
        raise AttributeError("a pipeline cannot be changed")


def _restore(cls: type[BasePipeline], operations: Any, null: Null, max_length: int | None) -> BasePipeline:
    return cls(operations, null=null, max_length=max_length)


def with_limits_of(inner: Iterable[BasePipeline], null: Null, max_length: int | None) -> tuple[Null, int | None]:
    """The settings of a chain that holds these pipelines."""
    for pipeline in inner:
        null = "empty" if pipeline.null == "empty" else null
        max_length = min((limit for limit in (max_length, pipeline.max_length) if limit is not None), default=None)
    return null, max_length


def _parse_all(operations: object) -> tuple[tuple[Operation, ...], list[BasePipeline]]:
    """The operations, and the pipelines that stand among them."""
    if isinstance(operations, str | Mapping | set | frozenset) or not isinstance(operations, Iterable):
        raise ConfigError(f"a pipeline takes a list of operations such as ['trim', 'lower'], not {brief(operations)}")
    parsed: list[Operation] = []
    inner = []
    for number, written in enumerate(operations, 1):
        try:
            if isinstance(written, BasePipeline):
                inner.append(written)
                parsed += written.operations
            else:
                parsed.append(parse_operation(written))
        except ConfigError as error:
            raise ConfigError(f"operation {number}: {error}") from None
        if len(parsed) > MAX_PIPELINE_OPERATIONS:
            raise ConfigError(f"a pipeline holds at most {MAX_PIPELINE_OPERATIONS} operations")
    return tuple(parsed), inner


@cache
def _caller() -> Callable[[BasePipeline, object], Any]:
    """The adapters are a third of the import time, and a `str` needs none."""
    from textcleanse.pipeline.calling import call

    return call
