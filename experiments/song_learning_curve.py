"""Syllable errors against the seconds of training song."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator, PercentFormatter

import birdhmm
from birdhmm.audio import AudioReader
from birdhmm.corpus import Recording, read_corpus
from birdhmm.evaluation.song_errors import SongErrors, song_errors
from birdhmm.files import write_text
from birdhmm.model.syllables import marked_recordings
from birdhmm.report.figures import plot_text, plotting
from birdhmm.span import Span
from birdhmm.tables import format_csv
from experiments.command import experiment
from experiments.scores import update_table

Songs = Mapping[Recording, float]  # Each with its seconds.


def read_songs(folder: Path) -> Songs:
    recordings, _ = marked_recordings(read_corpus([folder], literal_labels=True).recordings)
    readers = {recording: AudioReader(recording.path) for recording in recordings}
    return {song: sum(map(len, reader.blocks())) / reader.rate for song, reader in readers.items()}


def sample(songs: Songs, seconds: float, seed: int) -> list[Recording]:
    """Whole recordings, as near to `seconds` as they come. A larger sample holds smaller ones."""
    order = random.Random(seed).sample(list(songs), len(songs))
    totals = np.cumsum([songs[song] for song in order])
    return order[: np.abs(totals - seconds).argmin() + 1]


def errors(train: Sequence[Recording], test: Songs, seed: int) -> SongErrors:
    rows = [(str(r.path), s.start_s, s.end_s, s.label) for r in train for s in r.spans]
    with TemporaryDirectory() as folder:
        labels = Path(folder, "labels.csv")
        write_text(labels, format_csv(("file", "start_s", "end_s", "label"), rows))
        model = birdhmm.train(labels, preset="syllables", bands="auto", seed=seed)
    found: dict[str, list[Span]] = {str(song.path): [] for song in test}
    for file, *span in model.annotate(list(found)).itertuples(index=False):
        found[file].append(Span(*span))
    each = (song_errors(song.spans, found[str(song.path)], test[song]) for song in test)
    return sum(each, SongErrors())


def measure(train: Songs, test: Songs, seconds: float, draws: int) -> dict[str, float]:
    samples = [sample(train, seconds, seed) for seed in range(draws)]
    results = [errors(songs, test, seed) for seed, songs in enumerate(samples)]
    row = {"seconds": np.mean([sum(map(train.get, songs)) for songs in samples]), "draws": draws}
    for name in ("frame_error", "syllable_error"):
        values = [getattr(result, name) for result in results]
        row |= {name: np.mean(values), f"{name}_low": min(values), f"{name}_high": max(values)}
    return row | {"boundary_error_ms": 1000 * sum(results, SongErrors()).boundary_error_s}


def draw(table: pd.DataFrame, path: Path) -> None:
    with plotting(path, 8, 3.2) as figure:
        for axes, name in zip(
            figure.subplots(1, 2), ("frame_error", "syllable_error"), strict=True
        ):
            for data, rows in table.sort_values("seconds").groupby("data"):
                axes.plot(
                    rows.seconds, rows[name], marker="o", markersize=3.5, label=plot_text(data)
                )
                axes.fill_between(
                    rows.seconds, rows[f"{name}_low"], rows[f"{name}_high"], alpha=0.15
                )
            axes.set(xscale="log", xlabel="Training song (s)", ylim=(0, None))
            axes.set_title(name.replace("_", " ").capitalize())
            axes.set_xticks(ticks := sorted(set(table.wanted_s)), map(str, ticks))
            axes.xaxis.set_minor_locator(NullLocator())
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=2))
            axes.grid(True, axis="y", alpha=0.3)
        axes.legend(frameon=False)


@experiment
@click.option(
    "--seconds",
    "sizes",
    type=click.IntRange(1),
    multiple=True,
    default=(30, 60, 120, 300, 600),
    help="Train on about this much song; may be repeated.",
)
@click.option("--draws", type=click.IntRange(1), default=3, help="Random samples to average.")
def main(data: Path, output: Path, sizes: tuple[int, ...], draws: int) -> None:
    """Train on samples of DATA/train and annotate DATA/test, both labelled songs of one bird.

    Writes song_learning_curve.csv and song_learning_curve.png.
    """
    train, test = read_songs(data / "train"), read_songs(data / "test")
    for seconds in sorted(set(sizes)):
        key = {"data": data.name, "wanted_s": seconds}
        row = key | measure(train, test, seconds, draws)
        click.echo(
            f"{row['seconds']:.0f} s: frame error {row['frame_error']:.2%}, "
            f"syllable error {row['syllable_error']:.2%}"
        )
        table = update_table(output / "song_learning_curve.csv", [row], list(key))
    draw(table, output / "song_learning_curve.png")


if __name__ == "__main__":
    main()
