"""Accuracy of birdhmm and of other methods on the same folds."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

import click
import pandas as pd

from birdhmm.evaluation.folds import Fold
from birdhmm.report.figures import ACCENT, MUTED, plot_text, plotting
from experiments.clips import best_matches, folds_of, read_clips, train_on
from experiments.command import experiment
from experiments.scores import accuracy, marks, update_table

# Each peer's name in the table, and its module; only those asked for need be installed.
PEERS = {
    "plain-stack": ("Plain stack", "plain_stack"),
    "knn": ("k-NN", "classifiers"),
    "svm": ("SVM", "classifiers"),
    "forest": ("Random forest", "classifiers"),
    "mlp": ("MLP", "classifiers"),
    "cnn": ("Small CNN", "cnn"),
    "birdnet": ("BirdNET 2.4", "birdnet"),
}


def classifier(method: str, preset: str) -> Callable[[Fold], list[str]]:
    """What learns from a fold's training clips and names its test clips."""
    if method == "birdhmm":
        return lambda fold: best_matches(train_on(fold.train, preset=preset), _paths(fold.test))
    module = PEERS[method][1]
    classify = import_module(f"experiments.peers.{module}").classify
    if module == "classifiers":
        classify = partial(classify, method)
    return lambda fold: classify(
        _paths(fold.train), [clip.label for clip in fold.train], _paths(fold.test)
    )


def _paths(clips: tuple) -> list[Path]:
    return [clip.path for clip in clips]


def draw(table: pd.DataFrame, path: Path) -> None:
    sets = table.groupby("data", sort=False)
    methods = list(table.groupby("method").accuracy.mean().sort_values().index)
    with plotting(path, 1.6 + 2 * len(sets), 1 + 0.25 * len(methods)) as figure:
        panels = figure.subplots(1, len(sets), sharey=True, squeeze=False)[0]
        for axes, (data, rows) in zip(panels, sets, strict=True):
            places = rows.method.map(methods.index)
            colours = [ACCENT if name.startswith("birdhmm") else MUTED for name in rows.method]
            axes.barh(places, 100 * rows.accuracy, color=colours)
            axes.hlines(places, 100 * rows.low, 100 * rows.high, color="black", linewidth=0.8)
            axes.set(title=plot_text(data), xlim=(0, 100), xlabel="Accuracy (%)")
            axes.set_yticks(range(len(methods)), methods)


@experiment
@click.option(
    "--only",
    "methods",
    type=click.Choice([*PEERS, "birdhmm"]),
    multiple=True,
    default=[*PEERS, "birdhmm"],
    help="Run this method and update its row; may be repeated.",
)
@click.option("--preset", default="birds", help="birdhmm's preset.")
def main(data: Path, output: Path, methods: tuple[str, ...], preset: str) -> None:
    """Cross-validate birdhmm and its peers on DATA; write baselines.csv and baselines.png."""
    clips = read_clips(data)
    folds = folds_of(clips)
    for method in methods:
        if method == "birdnet":
            from experiments.peers.birdnet import known_species

            if {clip.label for clip in clips}.isdisjoint(known_species()):
                click.echo("BirdNET knows none of these labels as a species: skipped", err=True)
                continue
        score = accuracy(marks(folds, list(map(classifier(method, preset), folds))), folds)
        name = PEERS[method][0] if method in PEERS else f"birdhmm, {preset}"
        click.echo(f"{name}: {score['accuracy']:.1%} ({score['low']:.1%} to {score['high']:.1%})")
        row = {"data": data.name, "method": name} | score
        table = update_table(output / "baselines.csv", [row], ["data", "method"])
        draw(table, output / "baselines.png")


if __name__ == "__main__":
    main()
