"""`Pipeline`, on the engine that the settings name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textcleanse.pipeline.base import BasePipeline
from textcleanse.settings import ENGINE

if TYPE_CHECKING or ENGINE == "python":
    from textcleanse.pure.engine import Engine
else:
    from textcleanse._native import Engine


class Pipeline(BasePipeline, Engine):
    __doc__ = BasePipeline.__doc__
    __module__ = "textcleanse"
