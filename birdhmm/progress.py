"""A progress bar on standard error, when that is a terminal."""

import sys
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.console import Console

Item = TypeVar("Item")


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    if not (sys.stderr and sys.stderr.isatty()):
        return items
    return _with_bar(items, description, total)


def _with_bar(items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
    import rich.progress

    # By default rich would send standard output to the terminal too, even if it goes to a file.
    with rich.progress.Progress(console=_console(), transient=True, redirect_stdout=False) as bar:
        yield from bar.track(items, total, description=description)


@cache
def _console() -> "Console":
    """Bars that share it stack up, where one job runs inside another."""
    from rich.console import Console

    return Console(stderr=True)
