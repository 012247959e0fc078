"""Reads the lists in `data/`, which operations hand to both engines."""

from __future__ import annotations

import os
from functools import cache
from typing import Any


@cache
def read(name: str) -> dict[str, Any]:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), os.pardir, "data", f"{name}.toml"), "rb") as file:
        return tomllib.load(file)


def upper_half(encoding: str) -> str:
    """What a code page reads the bytes from 128 up as. One that it lacks is a control, as in browsers."""
    return "".join(bytes([byte]).decode(encoding, "ignore") or chr(byte) for byte in range(0x80, 0x100))
