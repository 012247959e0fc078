"""The libraries that come with the package's extras."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType

from textcleanse.errors import ConfigError


def import_extra(module: str, extra: str, needed_for: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        package = module if module == "backports.zstd" else module.partition(".")[0]
        raise ConfigError(
            f'{needed_for} needs the extra {extra!r}: pip install {package}, or in a clone, pip install ".[{extra}]"'
        ) from None
