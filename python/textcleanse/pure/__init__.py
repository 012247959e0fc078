"""The pure-Python engine: the readable definition of every operation, and the oracle for the Rust one."""

from __future__ import annotations

from textcleanse.base_pipeline import BasePipeline
from textcleanse.pure.engine import Engine


class Pipeline(BasePipeline, Engine):
    """A `textcleanse.Pipeline` that runs in Python, whichever engine is the default."""
