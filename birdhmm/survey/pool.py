"""Worker processes on this machine.

Each is a fresh interpreter with its own pipes. Unlike with multiprocessing, the user's script is
not run again in it, its death is pinned on one file, and a killed parent leaves nothing behind.
"""

import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue

from birdhmm.errors import BirdhmmError
from birdhmm.parallel import ONE_BLAS_THREAD
from birdhmm.survey.outcome import Outcome, Result, failed

_Process = subprocess.Popen[bytes]


class Pool:
    """Starts one process for each thread that is calling `analyse` at the same time."""

    def __init__(self, pickled_detector: bytes) -> None:
        self._detector = pickled_detector
        self._idle: list[_Process] = []
        self._running: set[_Process] = set()
        self._lock = threading.Lock()
        self._kill_all = weakref.finalize(self, _kill, self._running)

    def __reduce__(self) -> tuple[type["Pool"], tuple[bytes]]:
        """A copy sent to another machine starts its own processes there."""
        return Pool, (self._detector,)

    def analyse(self, recording: Outcome, threads: int) -> Result:
        # A second try, as the first worker may have died through no fault of this file.
        for first_try in (True, False):
            process, is_new = self._take(reuse=first_try)
            assert process.stdin and process.stdout
            try:
                if is_new:
                    pickle.dump(self._detector, process.stdin)
                pickle.dump((recording, threads), process.stdin)
                process.stdin.flush()
                result: Result = pickle.load(process.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                _kill({process})
                continue
            self._idle.append(process)
            return result
        cause = f"the worker died on it twice (exit status {process.returncode})"
        return failed(recording, f"{cause}; the file is damaged or memory ran out")

    def close(self) -> None:
        with self._lock:
            self._kill_all()

    def _take(self, *, reuse: bool) -> tuple[_Process, bool]:
        with self._lock:
            if not self._kill_all.alive:
                raise BirdhmmError("the survey was stopped")
            if reuse and self._idle:
                return self._idle.pop(), False
            process = _start()
            self._running.add(process)
            return process, True


def analyse_locally(
    recordings: Sequence[Outcome], pickled_detector: bytes, jobs: int
) -> Generator[Result]:
    """Results as they finish. With fewer files than jobs, the spare cores become threads."""
    pool, count = Pool(pickled_detector), min(jobs, len(recordings))
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    with ThreadPoolExecutor(count) as executor:

        def submit(index: int, recording: Outcome) -> None:
            threads = jobs // count + (index < jobs % count)
            executor.submit(pool.analyse, recording, threads).add_done_callback(finished.put)

        to_do = enumerate(recordings)
        try:
            # Only a few files ahead, so that results cannot pile up behind a slow reader.
            for index, recording in islice(to_do, 4 * count):
                submit(index, recording)
            for _ in recordings:
                yield _next(finished).result()
                for index, recording in islice(to_do, 1):
                    submit(index, recording)
        finally:
            pool.close()


def _next(finished: SimpleQueue[Future[Result]]) -> Future[Result]:
    while True:
        with suppress(Empty):
            return finished.get(timeout=0.2)  # Windows notices Ctrl-C only between waits.


def _start() -> _Process:
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", "from birdhmm.survey.worker import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={
                **os.environ,
                **ONE_BLAS_THREAD,
                "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
            },
            # Out of Ctrl-C's reach: the parent ends its workers, without their tracebacks.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except OSError as error:
        raise BirdhmmError(f"cannot start a worker: {error.strerror}; use fewer --jobs") from error


def _kill(processes: set[_Process]) -> None:
    for process in processes:
        with suppress(OSError), process:  # Leaving closes its pipes and waits for it.
            process.kill()
