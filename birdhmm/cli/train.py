from typing import Any

import click

import birdhmm
from birdhmm.cli import console, options
from birdhmm.tables import printable


@click.command("train", epilog=options.DATA_HELP)
@options.data
@options.model
@options.training
def command(data: tuple[str, ...], model: str, **training: Any) -> None:
    """Train a model on labelled recordings."""
    from birdhmm.model.archive import check_model_target

    check_model_target(model)
    trained = birdhmm.train(data, show=console.show, **training)
    trained.save(model)
    console.show(f"\nSaved the model as {printable(model)}")
    console.finish(trained.problems)
