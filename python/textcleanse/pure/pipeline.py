"""A pipeline on the pure engine."""

from __future__ import annotations

from textcleanse.pipeline.base import BasePipeline
from textcleanse.pure.engine import Engine


class Pipeline(BasePipeline, Engine):
    """A `textcleanse.Pipeline` that runs in Python, whichever engine is the default."""
