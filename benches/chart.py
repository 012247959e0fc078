"""Draws the README's chart from the results of `make bench`."""

from __future__ import annotations

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

LABELS = {
    "rust_arrow": "textcleanse, Arrow column",
    "rust_polars": "textcleanse, Polars column",
    "rust_list": "textcleanse, Python list",
    "peer_polars": "Polars",
    "peer_duckdb": "DuckDB",
    "peer_pyarrow": "pyarrow",
    "peer_python": "Python and re",
}


def main(results: Path, chart: Path) -> None:
    runs = [
        run for run in json.loads(results.read_text())["benchmarks"] if run["extra_info"].get("chain") == "join_key"
    ]
    corpus = runs[0]["extra_info"]["corpus"] if runs else None
    speeds = {
        run["extra_info"]["contestant"]: run["extra_info"]["megabytes"] / run["stats"]["min"]
        for run in runs
        if run["extra_info"]["corpus"] == corpus
    }
    if not LABELS.keys() <= speeds.keys():
        print("The chart stays as it is: join_key was not timed for every contestant.")
        return
    names = sorted(LABELS, key=speeds.__getitem__)
    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(7, 2.7), layout="constrained")
    bars = axes.barh(
        [LABELS[name] for name in names],
        [speeds[name] for name in names],
        color=["#3e8ed0" if "rust" in name else "#999" for name in names],
    )
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    axes.set_title(f"Fold, strip punctuation, tidy spaces, lower: MB/s on {corpus}", loc="left", fontsize=10)
    axes.set_xticks([])
    axes.margins(x=0.1)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(chart, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
