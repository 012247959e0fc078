"""Make text values that should be the same really be the same.

>>> import textcleanse as tc
>>> key = tc.Pipeline(["fold_latin", "replace_punctuation", "collapse_spaces", "trim", "lower"])
>>> key(" Crème-Brûlée ")
'creme brulee'
"""

from __future__ import annotations

from textcleanse import ops, pure
from textcleanse.errors import CleanseError, ConfigError, Error
from textcleanse.pipeline import ENGINE, Pipeline, actions

__all__ = ["ENGINE", "CleanseError", "ConfigError", "Error", "Pipeline", "actions", "ops", "pure"]
