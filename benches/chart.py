"""Draws the README's chart."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import polars as pl
import pyarrow as pa
from columns import WORKS, column_peers, seconds_in_python
from timing import Setting, seconds

_OURS = {"Arrow column": pa.array, "Polars column": pl.Series, "Python list": list}


def draw(setting: Setting, chart: Path) -> None:
    work = WORKS[0]
    corpus = work.corpora[0]
    rows = setting.texts(corpus)
    calls = {f"textcleanse, {name}": partial(work.pipeline, make(rows)) for name, make in _OURS.items()}
    times = {name: seconds(call) for name, call in (calls | column_peers(work, rows)).items()}
    times["Python and re"] = seconds_in_python(work.python, rows)
    speeds = {name: setting.megabytes / time for name, time in times.items()}
    names = sorted(speeds, key=speeds.__getitem__)
    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(7, 2.7), layout="constrained")
    bars = axes.barh(
        names,
        [speeds[name] for name in names],
        color=["#3e8ed0" if name in calls else "#999" for name in names],
    )
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    axes.set_title(f"Fold, strip punctuation, tidy spaces, lower: MB/s on {corpus}", loc="left", fontsize=10)
    axes.set_xticks([])
    axes.margins(x=0.1)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(chart, metadata={"Date": None, "Creator": None})
