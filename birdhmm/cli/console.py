"""Results go to standard output, and everything else to standard error."""

import io
import logging
import os
import sys
from collections.abc import Iterator, Sized
from contextlib import contextmanager, suppress
from typing import TextIO, cast

import click

from birdhmm.errors import OutputError
from birdhmm.tables import printable

PARTLY_DONE, FAILED = 1, 2


class PipeClosedError(Exception):
    """Whoever reads the results has seen enough, as `head` does."""


class _Results(io.TextIOBase):
    """Standard output, unbuffered, with control codes spelt out where it is a terminal."""

    def isatty(self) -> bool:
        return sys.stdout.isatty()

    def write(self, text: str) -> int:
        try:
            sys.stdout.write(_harmless(text) if self.isatty() else text)
            sys.stdout.flush()
        except OSError as error:
            _discard(sys.stdout)
            if isinstance(error, BrokenPipeError):
                raise PipeClosedError from error
            raise OutputError(f"cannot write to standard output: {error.strerror}") from error
        return len(text)


results = cast(TextIO, _Results())


def show(text: str) -> None:
    """Print lines that the work does not depend on: it carries on if nobody reads them."""
    with suppress(PipeClosedError):
        results.write(text + "\n")


def tell(text: str) -> None:
    try:
        print(_harmless(text), file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def fail(message: str) -> int:
    tell(f"error: {printable(message)}")
    return FAILED


def finish(problems: Sized) -> None:
    """End a command whose work is saved. Each problem has been named already."""
    if problems:
        tell(f"Inputs that could not be used, as named above: {len(problems):,}")
        raise click.exceptions.Exit(PARTLY_DONE)


def prepare_streams() -> None:
    """Files and pipes get the same UTF-8 on every system, with file names byte for byte."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        if sys.stdout.isatty():
            sys.stdout.reconfigure(errors="backslashreplace")
        else:
            sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")


@contextmanager
def messages() -> Iterator[None]:
    """Show what the library logs."""
    logger, handler = logging.getLogger("birdhmm"), _Messages()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


class _Messages(logging.Handler):
    """Each once: cross-validation would repeat itself in every fold."""

    def __init__(self) -> None:
        super().__init__()
        self._told: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        kind = "warning" if record.levelno >= logging.WARNING else "note"
        if (line := f"{kind}: {printable(record.getMessage())}") not in self._told:
            self._told.add(line)
            tell(line)


def _harmless(text: str) -> str:
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))


def _discard(stream: TextIO) -> None:
    """Or Python would try the buffered text again as it ends, and complain."""
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())
