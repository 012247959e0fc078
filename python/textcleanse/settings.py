"""What holds for the whole process: the engine, the threads, the sizes of samples, and the limits."""

from __future__ import annotations

import os
from types import ModuleType
from typing import Literal

from textcleanse.errors import ConfigError, brief

# Limits. docs/limits.md lists them for users.
MAX_VALUE_BYTES = 256 << 20
MAX_JSON_DOCUMENT_BYTES = 2 << 30
# Of records, list cells and dotted names. The extension has the same.
MAX_DEPTH = 200
MAX_PIPELINE_OPERATIONS = 1024
MAX_RULE_FIELDS = 256
MAX_RULE_OPERATIONS = 32
MAX_HANDLER_DEPTH = 16
# A YAML alias costs a few bytes, and can stand for a whole tree at each level.
MAX_RULES = 10_000
MAX_ALIASED_VALUES = 1_000_000
MAX_ID_FORMAT_BYTES = 128
DEFAULT_MAX_LENGTH = 32768

# Samples.
ID_SAMPLE_ROWS = 10_000
# A file's first values say whether a column is one of text, or of numbers and dates.
KIND_SAMPLE_ROWS = 1000
# A profile's shapes and groups of spellings need memory for each distinct value.
PROFILE_SAMPLE_VALUES = 50_000
PROFILE_SAMPLE_BYTES = 8 << 20
PROFILE_LAZY_ROWS = 100_000

# The least scores of similar values, unless a caller says otherwise. docs/similar.md has what they give.
MATCH_THRESHOLD = 0.86
CLUSTER_THRESHOLD = 0.75

_MOST_THREADS = 1024


def _thread_cap() -> int | None:
    word = os.environ.get("TEXTCLEANSE_THREADS")
    if not word:
        return None
    if not (word.isascii() and word.isdigit() and word.strip("0") and len(word) < 40):
        raise ConfigError(f"TEXTCLEANSE_THREADS: must be a whole number, 1 or more, not {brief(word)}")
    return min(int(word), _MOST_THREADS)


THREAD_CAP = _thread_cap()

_IS_PURE = os.environ.get("TEXTCLEANSE_PURE", "").lower() not in ("", "0", "false")
ENGINE: Literal["rust", "python"] = "python" if _IS_PURE else "rust"


def configured_extension() -> ModuleType:
    """Loads it and gives it the settings. Under the pure engine only the matcher asks for that."""
    from textcleanse import _native

    _native.configure(os.environ.get("TEXTCLEANSE_SIMD") or None, THREAD_CAP)
    return _native


# The extension, for work on tables that has a slower way without it. None under the pure engine.
EXTENSION = None if _IS_PURE else configured_extension()
