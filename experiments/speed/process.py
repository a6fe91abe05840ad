"""Wall time and peak memory of a command and all that it starts."""

import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_SAMPLE_EVERY_S = 0.05


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_mb: float


def run_timed(command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> Usage:
    """CalledProcessError if it fails: the time of a failure is no result."""
    start = time.perf_counter()
    process = psutil.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    sizes, done = [0], threading.Event()
    watcher = threading.Thread(target=_watch, args=(process, sizes, done), daemon=True)
    watcher.start()
    _, messages = process.communicate()
    seconds = time.perf_counter() - start
    done.set()
    watcher.join()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, stderr=messages)
    return Usage(seconds, max(sizes) / 1e6)


def _watch(process: psutil.Process, sizes: list[int], done: threading.Event) -> None:
    """The kernel's own peak would count the largest process only, not the sum of the workers."""
    while not done.wait(_SAMPLE_EVERY_S):
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            sizes.append(sum(member.memory_info().rss for member in family))
