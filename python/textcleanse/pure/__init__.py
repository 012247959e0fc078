"""The pure-Python engine: the readable definition of every operation, and the oracle for the Rust one."""

from textcleanse.pure.pipeline import Pipeline

__all__ = ["Pipeline"]
