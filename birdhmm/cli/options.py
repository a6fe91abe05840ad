"""Arguments and options that several commands share. The API checks their values."""

from collections.abc import Callable
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., object])

# Typed as paths for shell completion only: an unreadable one costs that input, not the run.
PATH = click.Path(readable=False)

DATA_HELP = """DATA (default: data) is a folder with a sub-folder per species, a CSV manifest with
the columns path and label, or a folder of recordings beside their label files. Several may be
given."""

paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
data = click.argument(
    "data", nargs=-1, type=PATH, callback=lambda context, parameter, value: value or ("data",)
)
model = click.option(
    "--model",
    metavar="FILE",
    type=PATH,
    default="birdhmm.model",
    show_default=True,
    help="The model file.",
)
jobs = click.option("--jobs", metavar="N", type=int, help="Cores to use.  [default: all]")
label_column = click.option(
    "--label-column", metavar="NAME", help="The column or tier that holds the labels."
)

_TRAINING = (
    click.option(
        "--preset",
        metavar="NAME",
        default="birds",
        show_default=True,
        help="birds, paper (the method as published), sounds, words or syllables.",
    ),
    click.option(
        "--order", metavar="N", type=int, help="Butterworth order; 0 turns the prefilter off."
    ),
    click.option(
        "--bands",
        metavar="FILE|auto",
        type=PATH,
        help="Species' bands. Unlisted ones are estimated; auto estimates all.  "
        "[default: species_bands.yaml, if there is one]",
    ),
    click.option("--states", metavar="N", type=int, help="States of each HMM."),
    click.option("--mixtures", metavar="N", type=int, help="Gaussians of each state."),
    click.option("--topology", metavar="NAME", help="ergodic or left-to-right."),
    click.option("--seed", metavar="N", type=int, help="Seed of the random choices."),
    label_column,
    jobs,
)


def training(command: Command) -> Command:
    """The keyword arguments of `birdhmm.train`."""
    for option in reversed(_TRAINING):
        command = option(command)
    return command
