"""Accuracy against the number of training recordings per species."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from birdhmm.corpus import Recording
from birdhmm.evaluation.folds import Fold
from birdhmm.report.figures import plot_text, plotting
from experiments.clips import best_matches, train_on
from experiments.command import experiment
from experiments.scores import accuracy, draw_curve, marks, update_table
from experiments.staging import staged_folds


def sample(clips: Sequence[Recording], most: int, seed: int) -> list[Recording]:
    """Up to `most` clips of each label. With one seed, a larger sample holds the smaller ones."""
    counts: Counter[str | None] = Counter()
    chosen = []
    for clip in random.Random(seed).sample(clips, len(clips)):
        counts[clip.label] += 1
        if counts[clip.label] <= most:
            chosen.append(clip)
    return chosen


def answers(train: Sequence[Recording], fold: Fold, preset: str) -> list[str]:
    model = train_on(train, preset=preset, calibration_folds=0, jobs=1)
    return best_matches(model, [clip.path for clip in fold.test], jobs=1)


def measure(folds: Sequence[Fold], preset: str, most: int, draws: int) -> dict[str, float]:
    if all(len(sample(fold.train, most, 0)) == len(fold.train) for fold in folds):
        draws = 1
    tasks = [(sample(f.train, most, seed), f) for seed, f in product(range(draws), folds)]
    found = Parallel(-1)(delayed(answers)(*task, preset) for task in tasks)
    right = [marks(folds, found[i : i + len(folds)]) for i in range(0, len(found), len(folds))]
    recordings = np.mean([len(train) / len({clip.label for clip in train}) for train, _ in tasks])
    return {"recordings": recordings, "draws": draws} | accuracy(np.mean(right, axis=0), folds)


def draw(table: pd.DataFrame, path: Path) -> None:
    with plotting(path, 5.5, 3.3) as figure:
        axes = figure.subplots()
        for i, ((data, preset), rows) in enumerate(table.groupby(["data", "preset"], sort=False)):
            rows = rows.sort_values("recordings")
            line = draw_curve(axes, rows.recordings, rows, f"C{i}")
            line.set_label(f"{plot_text(data)}, preset {preset}")
        axes.set(xlabel="Training recordings per species", ylabel="Accuracy", ylim=(0, None))
        axes.legend(loc="lower right", frameon=False)


@experiment
@click.option(
    "--recordings",
    "sizes",
    type=click.IntRange(1),
    multiple=True,
    default=(1, 2, 3, 5, 8, 16),
    help="Train on at most this many per species; may be repeated.",
)
@click.option("--draws", type=click.IntRange(1), default=2, help="Random samples to average.")
@click.option("--preset", default="birds")
def main(data: Path, output: Path, sizes: tuple[int, ...], draws: int, preset: str) -> None:
    """Cross-validate on samples of DATA; write learning_curve.csv and learning_curve.png."""
    with TemporaryDirectory() as folder:
        folds = staged_folds(data, [preset], Path(folder))
        largest = max(max(Counter(clip.label for clip in fold.train).values()) for fold in folds)
        for most in sorted({min(size, largest) for size in sizes}):
            key = {"data": data.name, "preset": preset, "at_most": most}
            row = key | measure(folds, preset, most, draws)
            click.echo(f"{row['recordings']:.1f} per species: {row['accuracy']:.1%}")
            table = update_table(output / "learning_curve.csv", [row], list(key))
    draw(table, output / "learning_curve.png")


if __name__ == "__main__":
    main()
