"""Precision and recall of detections against `--min-confidence`."""

from collections.abc import Callable
from pathlib import Path

import click
import pandas as pd

from birdhmm.model.hits import MIN_CONFIDENCE
from birdhmm.report.figures import plot_text, plotting
from experiments.scores import update_table

THRESHOLDS = (0.3, 0.5, 0.7, MIN_CONFIDENCE, 0.95)


def compare(true: set, found: set) -> dict[str, float]:
    hits = len(true & found)
    return {
        "precision": hits / max(len(found), 1),
        "recall": hits / max(len(true), 1),
        "f1": 2 * hits / max(len(true) + len(found), 1),
    }


def record(data: Path, table_path: Path, measure: Callable[[float], dict[str, float]]) -> None:
    """Write the table, and its figure beside it."""
    rows = []
    for threshold in THRESHOLDS:
        figures = measure(threshold)
        click.echo(f"From {threshold}: " + ", ".join(f"{k} {v:.3f}" for k, v in figures.items()))
        rows.append({"data": data.name, "min_confidence": threshold} | figures)
    _draw(
        update_table(table_path, rows, ["data", "min_confidence"]), table_path.with_suffix(".png")
    )


def _draw(table: pd.DataFrame, path: Path) -> None:
    with plotting(path, 7, 3) as figure:
        panels = figure.subplots(1, 2, sharey=True)
        for axes, name in zip(panels, ("precision", "recall"), strict=True):
            for data, rows in table.groupby("data"):
                axes.plot(rows.min_confidence, rows[name], ".-", label=plot_text(data))
            axes.set(title=name.capitalize(), xlabel="--min-confidence", ylim=(0, 1.02))
            axes.set_xticks(THRESHOLDS)
            axes.grid(True, axis="y", alpha=0.3)
        panels[0].legend(loc="lower right", frameon=False)
