"""How a figure is taken, and how it is shown."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import corpora

Call = Callable[[], object]
# A heading, and then the rows.
Table = list[list[str]]

_SECONDS_A_FIGURE = 0.15
_LONG_SECONDS = 1.0


class Setting(NamedTuple):
    # A folder of NAME.txt files that stand in for the generated texts of those names.
    data: Path | None
    megabytes: float
    # For files that are made and written.
    scratch: Path

    def texts(self, name: str, count: int | None = None) -> list[str]:
        folder = self.data if self.data and (self.data / f"{name}.txt").exists() else None
        return corpora.draw(name, folder, self.megabytes, count)


def seconds(call: Call) -> float:
    """The best of at least three runs. A run that takes over a second is not repeated."""
    times: list[float] = []
    while not times or (times[0] < _LONG_SECONDS and (len(times) < 3 or sum(times) < _SECONDS_A_FIGURE)):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def ratio(value: float) -> str:
    return f"{value:.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 0.3 else f"{value:.2f}"


class Race(NamedTuple):
    name: str
    ours: Call
    peer_name: str
    peer: Call

    def row(self) -> list[str]:
        ours = seconds(self.ours)
        return [self.name, f"{1000 * ours:,.0f}", self.peer_name, ratio(seconds(self.peer) / ours)]


RACE_HEADING = ["Job", "ms", "Peer", "Times as fast"]
