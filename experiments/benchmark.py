"""Time and memory of whole processes: birdhmm, its peers, and the floor that decoding sets."""

import os
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd

from birdhmm.parallel import usable_cores
from birdhmm.report.figures import ACCENT, MUTED, plotting
from experiments.command import EXISTING, experiment
from experiments.scores import update_table
from experiments.speed.inputs import Inputs, duration_s
from experiments.speed.process import Usage, run_timed
from experiments.speed.rows import ROWS, Row


def with_linked(names: Iterable[str], links: Sequence[str]) -> list[Row]:
    """These rows and all that they lead to through the fields `links`, in the table's order."""
    chosen = set(names)
    while more := {getattr(ROWS[n], link) for n in chosen for link in links} - {None, *chosen}:
        chosen |= more
    return [row for row in ROWS.values() if row.name in chosen]


def run_row(row: Row, inputs: Inputs, folder: Path) -> Usage:
    words = shlex.split(row.command)
    arguments = [str(inputs.folder(row.audio)) if word == "AUDIO" else word for word in words]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parents[1])}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every run would compile its imports.
    if row.cold:
        environment["NUMBA_CACHE_DIR"] = str(folder / f"{row.name}-cache")
    return run_timed([sys.executable, *arguments], folder, environment)


def run_round(rows: Sequence[Row], inputs: Inputs) -> dict[str, Usage]:
    """In a fresh folder, so that `detect` has nothing to resume. Rows that fail are left out."""
    usages = {}
    with TemporaryDirectory(dir=inputs.work) as folder:
        for row in with_linked([row.name for row in rows], ["needs"]):
            try:
                usage = usages[row.name] = run_row(row, inputs, Path(folder))
                click.echo(f"{row.name:22} {usage.seconds:7.2f} s {usage.peak_mb:6.0f} MB")
            except CalledProcessError as error:
                message = error.stderr.decode(errors="replace")[-1000:]
                click.echo(f"{row.name} failed: {message}", err=True)
    return usages


def summarize(runs: Mapping[str, Sequence[Usage]], audio_s: Mapping[str, float]) -> pd.DataFrame:
    """Median times, highest peaks, and their ratios to those of the linked rows."""
    seconds = {name: [usage.seconds for usage in usages] for name, usages in runs.items()}
    table = pd.DataFrame(
        {
            "row": name,
            "cores": usable_cores(),
            "audio_s": audio_s.get(ROWS[name].audio, np.nan),
            "runs": len(usages),
            "seconds": median(seconds[name]),
            "fastest_s": min(seconds[name]),
            "slowest_s": max(seconds[name]),
            "peak_mb": round(max(usage.peak_mb for usage in usages)),
        }
        for name, usages in runs.items()
    )
    figures = table.set_index("row")

    def field(name: str) -> pd.Series:
        return table.row.map(lambda row: getattr(ROWS[row], name) or "")

    table = table.assign(
        times_real_time=table.audio_s / table.seconds,
        times_floor=table.seconds / field("floor").map(figures.seconds),
        peer=field("peer"),
        times_faster=field("peer").map(figures.seconds) / table.seconds,
        base=field("base"),
        times_base_time=table.seconds / field("base").map(figures.seconds),
        times_base_memory=table.peak_mb / field("base").map(figures.peak_mb),
        target=field("target"),
    )
    met = [goal and ("yes" if table.eval(goal)[i] else "no") for i, goal in table.target.items()]
    return table.assign(met=met)


def draw(table: pd.DataFrame, path: Path) -> None:
    with plotting(path, 6, 0.8 + 0.17 * len(table)) as figure:
        axes = figure.subplots()
        others = table.row.isin(table.peer) | table.row.str.startswith("floor")
        bars = axes.barh(table.row, table.seconds, color=np.where(others, MUTED, ACCENT), log=True)
        axes.bar_label(bars, fmt="%.3g", padding=3, fontsize=8)
        axes.xaxis.set(major_formatter="{x:g}", minor_formatter="")
        axes.set(xlabel="Seconds, whole process", ylim=(len(table), -1))


@experiment
@click.option("--soundscape", type=EXISTING, help="A field recording, repeated to fill hours.")
@click.option("--song", type=EXISTING, help="One bird's labelled song, in train/ and test/.")
@click.option(
    "--only",
    type=click.Choice(list(ROWS)),
    multiple=True,
    metavar="ROW",
    help=f"Run this row and those it is compared with; may be repeated. Rows: {', '.join(ROWS)}.",
)
@click.option("--repeats", type=click.IntRange(1), default=3, help="Slow rows run only once.")
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path, resolve_path=True),
    help="Keep the inputs (10 GB) in this folder for the next run, instead of a temporary one.",
)
@click.option(
    "--scale",
    type=click.FloatRange(0.001, 1),
    default=1.0,
    help="Shrink the inputs, to try the benchmark out.",
)
def main(
    data: Path,
    output: Path,
    soundscape: Path | None,
    song: Path | None,
    only: tuple[str, ...],
    repeats: int,
    work: Path | None,
    scale: float,
) -> None:
    """Time birdhmm, with the species of DATA; write benchmark.csv and benchmark.png."""
    rows = with_linked(only or ROWS, ["peer", "base", "floor"])
    runs: dict[str, list[Usage]] = {row.name: [] for row in rows}
    failed: set[str] = set()
    with TemporaryDirectory() as temporary:
        inputs = Inputs(data, soundscape, song, work or Path(temporary), scale)
        inputs.work.mkdir(parents=True, exist_ok=True)
        click.echo("Preparing the inputs", err=True)
        needed = {row.audio for row in with_linked(runs, ["needs"]) if row.audio}
        audio_s = {name: duration_s(inputs.folder(name)) for name in sorted(needed)}
        # Round by round, so that a slow spell of the machine falls on birdhmm and peers alike.
        for repeat in range(repeats):
            due = [row for row in rows if not (repeat and row.once)]
            usages = run_round(due, inputs)
            failed |= {row.name for row in due} - usages.keys()
            for name in runs.keys() & usages.keys():
                runs[name].append(usages[name])
            if done := {name: each for name, each in runs.items() if name not in failed}:
                summary = summarize(done, audio_s).to_dict("records")
                table = update_table(output / "benchmark.csv", summary, ["row"])
                draw(table, output / "benchmark.png")
    if failed:
        raise click.ClickException(f"these rows failed: {', '.join(sorted(failed))}")


if __name__ == "__main__":
    main()
