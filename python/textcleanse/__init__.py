"""Make text values that should be the same really be the same.

>>> import textcleanse as tc
>>> key = tc.Pipeline(["fold_latin", "replace_punctuation", "collapse_spaces", "trim", "lower"])
>>> key(" Crème-Brûlée ")
'creme brulee'
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from textcleanse import ops, pure
from textcleanse.errors import CleanseError, ConfigError, Error
from textcleanse.pipeline.actions import actions
from textcleanse.pipeline.default import Pipeline
from textcleanse.settings import ENGINE

if TYPE_CHECKING:
    from textcleanse.dictionary import Dictionary
    from textcleanse.files.checking import check
    from textcleanse.files.cleansing import cleanse_file
    from textcleanse.files.several import cleanse_files
    from textcleanse.ids.detection import IdType, detect_ids
    from textcleanse.matching.clusters import Clusters, cluster
    from textcleanse.matching.joins import join, join_report
    from textcleanse.matching.keys import JOIN_KEY
    from textcleanse.matching.match import match
    from textcleanse.pipeline.sql import register
    from textcleanse.recipe.recipe import Recipe, cleanse
    from textcleanse.reports.preview import preview
    from textcleanse.reports.profile import profile

    __version__: str

__all__ = [
    "ENGINE",
    "JOIN_KEY",
    "CleanseError",
    "Clusters",
    "ConfigError",
    "Dictionary",
    "Error",
    "IdType",
    "Pipeline",
    "Recipe",
    "actions",
    "check",
    "cleanse",
    "cleanse_file",
    "cleanse_files",
    "cluster",
    "detect_ids",
    "join",
    "join_report",
    "match",
    "ops",
    "preview",
    "profile",
    "pure",
    "register",
]

# The names that are imported on first use, by module, so that `import textcleanse` stays quick.
_LATE = {
    "dictionary": ("Dictionary",),
    "files.checking": ("check",),
    "files.cleansing": ("cleanse_file",),
    "files.several": ("cleanse_files",),
    "ids.detection": ("IdType", "detect_ids"),
    "matching.clusters": ("Clusters", "cluster"),
    "matching.match": ("match",),
    "matching.joins": ("join", "join_report"),
    "matching.keys": ("JOIN_KEY",),
    "pipeline.sql": ("register",),
    "recipe.recipe": ("Recipe", "cleanse"),
    "reports.preview": ("preview",),
    "reports.profile": ("profile",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        from importlib import import_module

        if name == "__version__":
            return import_module("textcleanse._native").version()
        for module, names in _LATE.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"textcleanse.{module}"), name))
        raise AttributeError(f"module 'textcleanse' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
