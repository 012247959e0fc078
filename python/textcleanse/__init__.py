"""Make text values that should be the same really be the same.

>>> import textcleanse as tc
>>> key = tc.Pipeline(["fold_latin", "replace_punctuation", "collapse_spaces", "trim", "lower"])
>>> key(" Crème-Brûlée ")
'creme brulee'
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textcleanse import ops, pure
from textcleanse.errors import CleanseError, ConfigError, Error
from textcleanse.pipeline import ENGINE, Pipeline, actions

if TYPE_CHECKING:
    from textcleanse.dictionary import Dictionary
    from textcleanse.engines import register
    from textcleanse.files.cleansing import cleanse_file
    from textcleanse.ids import IdType, detect_ids
    from textcleanse.joins import JOIN_KEY, join, join_report
    from textcleanse.recipe import Recipe, cleanse
    from textcleanse.reports.preview import preview
    from textcleanse.reports.profile import profile

__all__ = [
    "ENGINE",
    "JOIN_KEY",
    "CleanseError",
    "ConfigError",
    "Dictionary",
    "Error",
    "IdType",
    "Pipeline",
    "Recipe",
    "actions",
    "cleanse",
    "cleanse_file",
    "detect_ids",
    "join",
    "join_report",
    "ops",
    "preview",
    "profile",
    "pure",
    "register",
]

# The names that are imported on first use, by module, so that `import textcleanse` stays quick.
_LATE = {
    "dictionary": ("Dictionary",),
    "engines": ("register",),
    "files.cleansing": ("cleanse_file",),
    "ids": ("IdType", "detect_ids"),
    "joins": ("JOIN_KEY", "join", "join_report"),
    "recipe": ("Recipe", "cleanse"),
    "reports.preview": ("preview",),
    "reports.profile": ("profile",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _LATE.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"textcleanse.{module}"), name))
        raise AttributeError(f"module 'textcleanse' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
