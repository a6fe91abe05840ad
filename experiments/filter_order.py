"""Accuracy against the order of the prefilter, on clean clips and under interference."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from birdhmm.audio import find_recordings
from birdhmm.evaluation.folds import Fold
from birdhmm.model.settings import preset_settings
from birdhmm.parallel import ordered_map, usable_cores
from birdhmm.report.figures import plot_text, plotting
from experiments.clips import best_matches, train_on
from experiments.command import EXISTING, experiment
from experiments.scores import accuracy, draw_curve, gain, marks, update_table
from experiments.staging import stage_mixtures, staged_folds

CLEAN = np.inf  # As a ratio of the clip's level to the interference's.
Tests = dict[float, list[Path]]


def staged_tests(folds: Sequence[Fold], noises: list[Path], snrs_db: list[float]) -> list[Tests]:
    """Each fold's test files at each ratio. A clip meets the same noise at every ratio."""
    random = np.random.default_rng(0)
    tests = [{CLEAN: [clip.path for clip in fold.test]} for fold in folds]
    for files in tests if noises else []:
        pairs = [(path, random.choice(noises)) for path in files[CLEAN]]
        mixed = ordered_map(lambda pair: stage_mixtures(*pair, snrs_db), pairs, usable_cores())
        files.update(zip(snrs_db, map(list, zip(*mixed, strict=True)), strict=True))
    return tests


def answers(fold: Fold, tests: Tests, preset: str, order: int) -> dict[float, list[str]]:
    model = train_on(fold.train, preset=preset, order=order, calibration_folds=0, jobs=1)
    return {snr_db: best_matches(model, paths, jobs=1) for snr_db, paths in tests.items()}


def draw(table: pd.DataFrame, path: Path) -> None:
    presets, sets = list(table.preset.unique()), list(table.data.unique())
    orders, snrs_db = sorted(set(table.order)), sorted(set(table.snr_db), reverse=True)
    with plotting(path, max(3.8 * len(sets), 6), 0.8 + 2.3 * len(presets)) as figure:
        panels = figure.subplots(len(presets), len(sets), sharex=True, sharey="row", squeeze=False)
        lines = {}
        for (preset, data, snr_db), rows in table.groupby(["preset", "data", "snr_db"]):
            axes, rows = panels[presets.index(preset), sets.index(data)], rows.sort_values("order")
            colour = f"C{snrs_db.index(snr_db)}"
            lines[snr_db] = draw_curve(axes, rows.order.map(orders.index), rows, colour)
            axes.set_title(f"{plot_text(data, 24)}, preset {preset}")
            axes.set_xticks(range(len(orders)), [str(order or "off") for order in orders])
        for row in panels:
            row[0].set(ylim=(0, None), ylabel="Accuracy")
        for axes in panels[-1]:
            axes.set_xlabel("Order of the Butterworth prefilter")
        names = ["Clean" if snr_db == CLEAN else f"SNR {snr_db:g} dB" for snr_db in snrs_db]
        handles = [lines[snr_db] for snr_db in snrs_db]
        figure.legend(handles, names, loc="outside upper center", ncols=5, frameon=False)


@experiment
@click.option(
    "--interference",
    type=EXISTING,
    multiple=True,
    help="A folder of sounds to mix into the test clips; may be repeated. Without it: clean only.",
)
@click.option(
    "--snr-db",
    "snrs_db",
    type=click.FloatRange(-60, 60),
    multiple=True,
    default=(10, 0, -10),
    help="How much louder a clip is than its interference; may be repeated.",
)
@click.option("--order", "orders", multiple=True, default=(0, 1, 2, 3, 4, 6, 8, 12))
@click.option("--preset", "presets", multiple=True, default=("birds", "paper"))
def main(
    data: Path,
    output: Path,
    interference: tuple[Path, ...],
    snrs_db: tuple[float, ...],
    orders: tuple[int, ...],
    presets: tuple[str, ...],
) -> None:
    """Cross-validate each order on DATA; write filter_order.csv and filter_order.png."""
    noises = find_recordings(interference)
    if interference and not noises:
        raise click.BadParameter("there are no recordings in it", param_hint="--interference")
    runs = list(product(dict.fromkeys(presets), sorted(set(orders))))
    for preset, order in runs:
        preset_settings(preset, order=order)  # Refuse a wrong one before any work.
    with TemporaryDirectory() as folder:
        folds = staged_folds(data, presets, Path(folder))
        tests = staged_tests(folds, noises, sorted(set(snrs_db), reverse=True))
        results = Parallel(-1, return_as="generator", batch_size=1)(
            delayed(answers)(*task, *run) for run in runs for task in zip(folds, tests, strict=True)
        )
        right = {}
        for preset, order in runs:
            by_fold, rows = [next(results) for _ in folds], []
            for snr_db in tests[0]:
                now = right[preset, order, snr_db] = marks(folds, [a[snr_db] for a in by_fold])
                key = {"data": data.name, "preset": preset, "order": order, "snr_db": snr_db}
                unfiltered = right.get((preset, 0, snr_db))
                rows.append(key | accuracy(now, folds) | gain(now, unfiltered, folds))
            click.echo(
                f"{preset}, order {order}: " + " ".join(f"{r['accuracy']:.1%}" for r in rows)
            )
            table = update_table(output / "filter_order.csv", rows, list(key))
        results.close()
    draw(table, output / "filter_order.png")


if __name__ == "__main__":
    main()
