from typing import Any

import click

import birdhmm
from birdhmm.cli import console, options
from birdhmm.tables import printable


@click.command("evaluate", epilog=options.DATA_HELP)
@options.data
@options.training
@click.option(
    "--report",
    metavar="FILE.html",
    type=options.PATH,
    help="Write a page with the confusions, and the worst mistakes to see and hear.",
)
def command(data: tuple[str, ...], report: str | None, **training: Any) -> None:
    """Measure accuracy by cross-validation.

    It trains and tests fold by fold: by the manifest's folds, else by group, else by recording.
    No model file is read or written.
    """
    evaluation = birdhmm.evaluate(data, report=report, **training)
    console.show(str(evaluation))
    if report is not None:
        console.tell(f"Wrote {printable(report)}")
    console.finish(evaluation.problems)
