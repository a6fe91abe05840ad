"""What each step of the default is worth: accuracy with that one step taken out."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.ticker import PercentFormatter

from birdhmm.evaluation.folds import Fold
from birdhmm.model.settings import PRESETS
from birdhmm.report.figures import plot_text, plotting
from experiments.clips import best_matches, train_on
from experiments.command import experiment
from experiments.scores import accuracy, gain, marks, update_table
from experiments.staging import staged_folds

DEFAULT = PRESETS["birds"]
WITHOUT = {
    "Nothing": {},
    "Background and echo removal": {"remove_background": False},
    "Echo removal": {"echo": 0},
    "Frame choice and weights": {"loud_share": 1, "range_db": 300, "loudness_weight": 0},
    "Deltas": {"deltas": 0},
    "States": {"states": 1, "mixtures": DEFAULT.states * DEFAULT.mixtures},
    "Variance shrinkage": {"shrinkage": 0},
    "Back end": {"back_end": False},
    "Invented sounds": {"invented_noise": False},
}


def answers(fold: Fold, changes: dict) -> list[str]:
    model = train_on(fold.train, calibration_folds=0, jobs=1, **changes)
    return best_matches(model, [clip.path for clip in fold.test], jobs=1)


def draw(table: pd.DataFrame, path: Path) -> None:
    steps, sets = list(WITHOUT)[1:], table[table.without != "Nothing"].groupby("data", sort=False)
    with plotting(path, 6.5, 3.8) as figure:
        axes = figure.subplots()
        for i, (data, rows) in enumerate(sets):
            heights = rows.without.map(steps.index) + 0.2 * (i - (sets.ngroups - 1) / 2)
            axes.hlines(heights, rows.gain_low, rows.gain_high, color=f"C{i}", alpha=0.5)
            axes.plot(rows.gain, heights, "o", color=f"C{i}", label=plot_text(data))
        axes.axvline(0, color="grey", linewidth=0.8)
        axes.set_yticks(range(len(steps)), steps)
        axes.invert_yaxis()
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set_xlabel("Change in accuracy without the step")
        axes.legend(loc="lower left", frameon=False)


@experiment
def main(data: Path, output: Path) -> None:
    """Cross-validate DATA without each step in turn; write ablation.csv and ablation.png."""
    with TemporaryDirectory() as folder:
        folds = staged_folds(data, [DEFAULT.preset], Path(folder))
        right = {}
        for step, changes in WITHOUT.items():
            now = right[step] = marks(
                folds, Parallel(-1)(delayed(answers)(f, changes) for f in folds)
            )
            key = {"data": data.name, "without": step}
            row = key | accuracy(now, folds) | gain(now, right["Nothing"], folds)
            click.echo(f"Without {step.lower()}: {row['accuracy']:.1%}")
            table = update_table(output / "ablation.csv", [row], list(key))
    draw(table, output / "ablation.png")


if __name__ == "__main__":
    main()
