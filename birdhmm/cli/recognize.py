import click

import birdhmm
from birdhmm.cli import console, options
from birdhmm.cli.match_formats import FORMATS


@click.command("recognize")
@options.paths
@options.model
@click.option(
    "--top", metavar="N", type=int, default=3, show_default=True, help="Candidates to show."
)
@click.option(
    "--format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print them.",
)
@click.option(
    "--plot",
    metavar="FILE",
    type=options.PATH,
    help="Draw the spectrogram, the winning band and the scores (.png, .svg or .pdf).",
)
@options.jobs
def command(
    paths: tuple[str, ...], model: str, top: int, format: str, plot: str | None, jobs: int | None
) -> None:
    """Name the species in each recording, or say "unknown".

    PATH is a recording, or a folder searched to any depth.
    """
    from birdhmm.api.recognition import Recognitions

    recognitions = Recognitions(
        birdhmm.load(model).as_species(),
        paths,
        top=top,
        plot=plot,
        jobs=jobs,
        progress=not console.results.isatty(),  # Rows on the terminal show the progress.
    )
    for piece in FORMATS[format](recognitions):
        console.results.write(piece)
    console.finish(recognitions.problems)
