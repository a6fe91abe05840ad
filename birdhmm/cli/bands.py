from typing import Any

import click

from birdhmm.cli import console, options
from birdhmm.tables import printable


@click.command("bands", epilog=options.DATA_HELP)
@options.data
@click.option(
    "--output",
    metavar="FILE",
    type=options.PATH,
    help="Save the YAML here instead of printing it. An edited file is never replaced.",
)
@click.option("--plot", metavar="FILE", type=options.PATH, help="Draw them (.png, .svg or .pdf).")
@click.option(
    "--preset",
    metavar="NAME",
    default="birds",
    show_default=True,
    help="birds, paper, sounds or words.",
)
@options.label_column
@options.jobs
def command(data: tuple[str, ...], output: str | None, **choices: Any) -> None:
    """Measure each species' frequency band, as YAML to edit."""
    from birdhmm.api.bands import measure_bands

    measurement = measure_bands(data, output=output, **choices)
    if output is None:
        console.results.write(measurement.text)
    else:
        console.tell(f"Wrote the bands of {len(measurement.bands)} species to {printable(output)}")
    console.finish(measurement.problems)
