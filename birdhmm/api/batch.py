"""The results of many recordings, where a bad one costs only itself."""

import logging
from collections.abc import Iterable, Iterator
from typing import TypeVar

from birdhmm.errors import AudioError
from birdhmm.progress import track

Result = TypeVar("Result")

logger = logging.getLogger(__name__)


def usable(
    attempts: Iterable[tuple[Result, Iterable[str]] | AudioError],
    count: int,
    *,
    progress: str | None,
    problems: list[str],
) -> Iterator[Result]:
    """The results in order, with each of their warnings logged once.

    An AudioError is logged and added to `problems`, and raised only if no attempt succeeded.
    """
    failures = 0
    warned: set[str] = set()
    for outcome in track(attempts, progress, count) if progress and count > 1 else attempts:
        if isinstance(outcome, AudioError):
            if count == 1:
                raise outcome
            failures += 1
            logger.warning("%s", outcome)
            problems.append(str(outcome))
            continue
        result, warnings = outcome
        for warning in warnings:
            if warning not in warned:
                warned.add(warning)
                logger.warning("%s", warning)
        yield result
    if failures == count:
        raise AudioError(f"none of the {count:,} recordings could be used")
