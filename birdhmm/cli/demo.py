import os
import sys

import click

from birdhmm.cli import console


@click.command("demo")
def command() -> None:
    """Take a tour on synthetic birds, with no data or network.

    It trains, recognizes, detects and makes a review page, all in ./birdhmm-demo.
    """
    from birdhmm.demo.tour import run_demo

    plot = run_demo(console.show)
    on_desktop = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    if on_desktop and console.results.isatty():
        click.launch(str(plot))
