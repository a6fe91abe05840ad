"""The `birdhmm` program: its commands, and how each kind of ending is reported."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from birdhmm.cli import (
    annotate,
    bands,
    console,
    demo,
    detect,
    evaluate,
    info,
    recognize,
    review,
    train,
)
from birdhmm.errors import BirdhmmError
from birdhmm.parallel import ONE_BLAS_THREAD

_COMMANDS = (demo, train, recognize, evaluate, bands, info, detect, review, annotate)
_INTERRUPTED = 130


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    "birdhmm",
    cls=_InOrder,
    commands=[module.command for module in _COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 done; 1 some input could not be used, and the rest is done; "
    "2 wrong usage, or nothing could be done.",
)
@click.version_option(package_name="birdhmm")
def program() -> None:
    """Recognize birds by sound. New here? Try `birdhmm demo`."""


def main() -> NoReturn:
    os.environ |= ONE_BLAS_THREAD
    # Importing numba makes many objects and little garbage: searching them, here and again as
    # Python ends, would add half to the time that one clip takes.
    gc.set_threshold(100_000)
    console.prepare_streams()
    status = run()
    if status == _INTERRUPTED:
        os._exit(status)  # Python would wait for threads that are in the middle of a file.
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command, by default the process's own, and return its exit status."""
    try:
        with console.messages():
            return program.main(arguments, "birdhmm", standalone_mode=False) or 0
    except console.PipeClosedError:
        return 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return console.FAILED
    except click.UsageError as error:
        hint = f" See `{error.ctx.command_path} --help`." if error.ctx else ""
        return console.fail(error.format_message() + hint)
    except BirdhmmError as error:
        return console.fail(str(error))
    except OSError as error:
        return console.fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return console.fail("out of memory; close other programs, or use fewer --jobs")
    except (click.Abort, KeyboardInterrupt):
        console.tell("Stopped.")
        return _INTERRUPTED
