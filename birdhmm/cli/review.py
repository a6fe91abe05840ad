import click

import birdhmm
from birdhmm.cli import console, options
from birdhmm.tables import printable


@click.command("review")
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option(
    "--per-species",
    metavar="N",
    type=int,
    help="Detections to sample of each species.  [default: 30, or fewer for many species]",
)
def command(folder: str, per_species: int | None) -> None:
    """Make a page on which to check detections by eye and ear.

    DIR is the --output folder of `detect`. The page works offline, and exports your marks as a
    file that `train` takes as more data.
    """
    page = birdhmm.review(folder, per_species=per_species)
    console.show(printable(str(page)))
    console.tell(f"Open it in a browser: {page.absolute().as_uri()}")
