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
    with plotting(path, 4.5, 3.3) as figure:
        axes = figure.subplots()
        for data, rows in table.groupby("data"):
            axes.plot(
                rows.recall, rows.precision, marker="o", markersize=3.5, label=plot_text(data)
            )
            for row in rows.itertuples():
                place = (row.recall, row.precision)
                axes.annotate(row.min_confidence, place, (4, 3), textcoords="offset points", size=8)
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.05), ylim=(0, 1.08))
        axes.legend(loc="lower left", frameon=False)
