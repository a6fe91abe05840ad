"""The arguments and the error messages that the scripts have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from birdhmm.errors import BirdhmmError
from birdhmm.tables import printable

EXISTING = click.Path(exists=True, path_type=Path, resolve_path=True)


class _Experiment(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BirdhmmError as error:
            raise click.ClickException(printable(str(error))) from error


def experiment(main: Callable[..., None]) -> click.Command:
    """A command that takes DATA and --output, besides its own options."""
    main = click.argument("data", type=EXISTING)(main)
    main = click.option(
        "--output",
        type=click.Path(file_okay=False, path_type=Path),
        default=Path(__file__).parent / "results",
        show_default="experiments/results",
        help="Folder for the table and the figure.",
    )(main)
    return click.command(cls=_Experiment, context_settings={"show_default": True})(main)
