"""Accuracy with its interval, and the tables and panels that show it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from birdhmm.errors import OutputError
from birdhmm.evaluation.folds import Fold
from birdhmm.evaluation.intervals import resampled_interval, share_interval
from birdhmm.files import write_text
from birdhmm.tables import cell_text, format_csv

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D


def marks(folds: Sequence[Fold], answers: Sequence[Sequence[str]]) -> np.ndarray:
    """Whether each test clip was named rightly, given each fold's answers."""
    labels = [clip.label for fold in folds for clip in fold.test]
    return np.concatenate(answers) == labels


def tested_groups(folds: Sequence[Fold]) -> list[str]:
    return [clip.group for fold in folds for clip in fold.test]


def accuracy(right: np.ndarray, folds: Sequence[Fold]) -> dict[str, float]:
    low, high = share_interval(right, tested_groups(folds))
    return {"accuracy": right.mean(), "low": low, "high": high, "clips": len(right)}


def gain(right: np.ndarray, before: np.ndarray | None, folds: Sequence[Fold]) -> dict[str, float]:
    """The change in accuracy on the same clips, whose interval is the one to judge it by."""
    if before is None:
        return dict.fromkeys(("gain", "gain_low", "gain_high"), np.nan)
    changes = right.astype(float) - before
    low, high = resampled_interval(changes, tested_groups(folds))
    return {"gain": changes.mean(), "gain_low": low, "gain_high": high}


def update_table(path: Path, rows: Sequence[dict], keys: Sequence[str]) -> pd.DataFrame:
    """Replace the rows that have the same keys, keep the others, and return the whole table."""
    table = pd.DataFrame(rows)
    if path.exists():
        texts = table.select_dtypes(exclude="number")
        earlier = pd.read_csv(
            path, converters=dict.fromkeys(texts, cell_text), keep_default_na=False, na_values=""
        )
        if list(earlier) != list(table):
            raise OutputError(f"{path} holds another table; name another folder with --output")
        table = pd.concat([earlier, table])
    table = table.groupby(list(keys), sort=False, as_index=False).last(skipna=False)[list(table)]
    cells = table.round(4).astype(object).where(table.notna(), None)
    write_text(path, format_csv(table.columns, cells.to_numpy()))
    return table


def draw_curve(axes: "Axes", x: Sequence[float], rows: pd.DataFrame, colour: str) -> "Line2D":
    """Accuracy, in a shade that spans its interval."""
    [line] = axes.plot(x, rows.accuracy, marker="o", markersize=3.5, color=colour)
    axes.fill_between(x, rows.low, rows.high, color=colour, alpha=0.12, linewidth=0)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(True, axis="y", alpha=0.3)
    return line
