"""The command line. Commands import the API only when they run, so that `--help` is instant."""

from birdhmm.cli.program import main

__all__ = ["main"]
