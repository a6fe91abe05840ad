import click

import birdhmm
from birdhmm.cli import console, options


@click.command("info")
@click.argument("model", type=options.PATH, default="birdhmm.model")
def command(model: str) -> None:
    """Describe a model: species, bands, training audio and settings."""
    console.show(str(birdhmm.load(model)))
