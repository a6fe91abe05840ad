"""Threads for work that releases the GIL: numpy, the FFT, decoding and our compiled loops."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# The environment for a process of ours. BLAS would otherwise start a thread per core on import.
ONE_BLAS_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """`map` on threads. It reads only a little ahead, so memory stays flat on endless input."""
    _reuse_freed_memory()
    with single_threaded_blas():
        if threads <= 1:
            yield from map(function, items)
            return
        pool = ThreadPoolExecutor(threads)
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > threads + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C need not wait for a long file.


@cache
def _reuse_freed_memory() -> None:
    """After freeing one block this large, glibc stops asking for fresh pages for smaller ones."""
    bytes(30 << 20)


class _BlasLimit:
    """The limit holds for the whole process, so it lasts until its last user is done."""

    lock = threading.Lock()
    users = 0
    restore = ExitStack()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """BLAS's own threads would fight ours, and make sums depend on the number of cores."""
    with _BlasLimit.lock:
        if not _BlasLimit.users:
            _BlasLimit.restore.enter_context(_blas().limit(limits=1))
        _BlasLimit.users += 1
    try:
        yield
    finally:
        with _BlasLimit.lock:
            _BlasLimit.users -= 1
            if not _BlasLimit.users:
                _BlasLimit.restore.close()


@cache
def _blas() -> Any:
    import numpy  # noqa: F401  (The controller finds only libraries that are loaded.)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
