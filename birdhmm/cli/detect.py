from typing import Any

import click

import birdhmm
from birdhmm.cli import console, options


@click.command("detect")
@options.paths
@options.model
@click.option(
    "--min-confidence",
    metavar="P",
    type=float,
    help="Lowest confidence to report, from 0 to 1. The default favours precision.",
)
@click.option("--species", metavar="NAME", multiple=True, help="Report only this one. Repeatable.")
@click.option("--channel", metavar="N", type=int, help="Hear only this channel, counting from 1.")
@click.option(
    "--format",
    "formats",
    metavar="NAME",
    multiple=True,
    help="csv, raven, audacity, birdnet or kaleidoscope. Repeatable with --output.  [default: csv]",
)
@click.option(
    "--output",
    metavar="DIR",
    type=options.PATH,
    help="Save the results here instead of printing them. A stopped run then carries on.",
)
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Run on this dask.distributed cluster.")
def command(
    paths: tuple[str, ...],
    model: str,
    min_confidence: float | None,
    species: tuple[str, ...],
    channel: int | None,
    jobs: int | None,
    **run: Any,
) -> None:
    """Find which species call when in long recordings.

    PATH is a recording, or a folder searched to any depth.
    """
    from birdhmm.api.detection import make_detector
    from birdhmm.api.sources import path_list, thread_count
    from birdhmm.survey import run_survey

    detector = make_detector(
        birdhmm.load(model).as_species(),
        min_confidence=min_confidence,
        species=species or None,
        channel=channel,
    )
    survey = run_survey(
        path_list(paths), detector, stream=console.results, jobs=thread_count(jobs), **run
    )
    console.tell(str(survey))
    if survey.failed:
        some_done = len(survey.failed) < len(survey.outcomes)
        raise click.exceptions.Exit(console.PARTLY_DONE if some_done else console.FAILED)
