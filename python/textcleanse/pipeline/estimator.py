"""What scikit-learn asks of a step. There is nothing to learn, so `fit` does nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self


class Transformer:
    """For a class whose instances are called on the data, and never change."""

    __slots__ = ()

    if TYPE_CHECKING:

        def __call__(self, data: Any, /) -> Any: ...

    def fit(self, data: object, target: object = None) -> Self:
        return self

    def transform(self, data: Any) -> Any:
        return self(data)

    def fit_transform(self, data: Any, target: object = None) -> Any:
        return self(data)

    def get_params(self, deep: bool = True) -> dict[str, object]:
        return {}

    def __sklearn_clone__(self) -> Self:
        from copy import copy

        return copy(self)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> object:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), TransformerTags(), requires_fit=False)
