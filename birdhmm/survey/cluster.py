"""The same job on a dask.distributed cluster whose machines share a file system."""

import logging
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from birdhmm.errors import BirdhmmError, SettingsError
from birdhmm.survey.outcome import Outcome, Result, failed
from birdhmm.survey.pool import Pool

_CONNECT_TIMEOUT_S = 10
_FILES_IN_FLIGHT = 2000  # Enough to fill a large cluster; finished ones wait in its memory.

logger = logging.getLogger(__name__)


def analyse_on_cluster(
    recordings: Sequence[Outcome], pickled_detector: bytes, scheduler: str
) -> Generator[Result]:
    """Results as they finish.

    Each dask worker runs files in a `Pool`, so that a crash takes neither the worker nor the
    other files on it. The pool is a task's result: dask sends it to each worker once, makes it
    again if its holder dies, and drops it, and so its processes, when the client leaves.
    """
    with _connect(scheduler) as client:
        from distributed import KilledWorker, as_completed

        if not client.nthreads():
            logger.warning("the scheduler at %s has no workers yet; waiting for them", scheduler)
        pool = client.submit(Pool, pickled_detector, pure=False)
        to_do, running = iter(recordings), {}
        finished: Any = as_completed(loop=client.loop)  # type: ignore[no-untyped-call]

        def submit(count: int) -> None:
            for recording in islice(to_do, count):
                future = client.submit(Pool.analyse, pool, recording, 1, pure=False)
                running[future] = recording
                finished.add(future)

        submit(_FILES_IN_FLIGHT)
        for future in finished:
            recording = running.pop(future)
            try:
                result = future.result()
                submit(1)
            except KilledWorker:
                result = failed(recording, "the cluster's workers kept dying while they held it")
                submit(1)
            except (CancelledError, OSError) as error:
                message = f"lost the scheduler at {scheduler}; restart it and run this again"
                raise BirdhmmError(message) from error
            except Exception as error:
                advice = "install the same birdhmm for its scheduler and workers"
                raise BirdhmmError(f"the cluster failed with {error!r}; {advice}") from error
            yield result


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise SettingsError("--scheduler needs dask: install birdhmm[cluster]") from error
    try:
        return Client(scheduler, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        message = f"no dask scheduler answers at {scheduler}; give its address as tcp://HOST:PORT"
        raise SettingsError(message) from error
