"""How far the confidence can be trusted, on held-out clips and on species that were not taught."""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from birdhmm.report.figures import plot_text, plotting
from experiments.clips import folds_of, read_clips, train_on
from experiments.command import EXISTING, experiment
from experiments.scores import update_table

OUTCOMES = ("Right", "Wrong", "Untaught species")


def best_matches(data: Path, unknown: Path | None) -> pd.DataFrame:
    """A row for each test clip, and for each clip of an untaught species in each fold."""
    clips = read_clips(data)
    taught = {clip.label for clip in clips}
    strangers = (
        [clip for clip in read_clips(unknown) if clip.label not in taught] if unknown else []
    )
    tables = []
    for fold in folds_of(clips):
        labels = {str(clip.path): clip.label for clip in (*fold.test, *strangers)}
        found = train_on(fold.train).recognize(list(labels), top=1)
        tables.append(found.assign(label=found.file.map(labels)))
    table = pd.concat(tables)
    outcomes = np.where(table.label.isin(taught), table.species != table.label, 2)
    return table.assign(outcome=np.array(OUTCOMES)[outcomes])


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over fifths of the clips by confidence."""
    fifths = np.array_split((confidences - right)[confidences.argsort()], min(5, len(right)))
    return float(np.mean([abs(gaps.mean()) for gaps in fifths]))


def draw(table: pd.DataFrame, name: str, path: Path) -> None:
    with plotting(path, 5.5, 3) as figure:
        axes = figure.subplots()
        for outcome, rows in table.groupby("outcome"):
            axes.ecdf(rows.confidence, complementary=True, label=outcome)
        axes.set(xlabel="Confidence of the best match", ylabel="Share of clips that reach it")
        axes.set(xlim=(0, 1), title=plot_text(name))
        axes.legend(frameon=False)


@experiment
@click.option("--unknown", type=EXISTING, help="Labelled clips of other species, as for DATA.")
def main(data: Path, output: Path, unknown: Path | None) -> None:
    """Cross-validate the confidence on DATA; write confidence.csv and confidence.png."""
    table = best_matches(data, unknown)
    untaught = table.outcome == OUTCOMES[2]
    known, right = table[~untaught], table.outcome[~untaught] == OUTCOMES[0]
    figures = {
        "accepted": known.accepted.mean(),
        "accepted_right": right[known.accepted].mean(),
        "calibration_error": calibration_error(known.confidence.to_numpy(), right.to_numpy()),
        "untaught_accepted": table.accepted[untaught].mean(),
    }
    click.echo(", ".join(f"{name} {value:.3f}" for name, value in figures.items()))
    update_table(output / "confidence.csv", [{"data": data.name} | figures], ["data"])
    draw(table, data.name, output / "confidence.png")


if __name__ == "__main__":
    main()
