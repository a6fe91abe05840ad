"""The arguments that many calls share: recordings or an array, and the number of cores."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from birdhmm.audio import find_recordings
from birdhmm.errors import DataError, SettingsError
from birdhmm.files import PathLike
from birdhmm.parallel import usable_cores

Paths = PathLike | Iterable[PathLike]
Source = Paths | NDArray[Any]

MAX_JOBS = 1024


def is_array(source: object, rate: float | None) -> TypeGuard[NDArray[Any]]:
    """Samples come with their rate, and files without."""
    if rate is None and isinstance(source, np.ndarray) and source.dtype.kind not in "OU":
        raise SettingsError("give the array's sample rate in Hz, as in rate=48000")
    if rate is not None and np.asarray(source).dtype.kind in "OU":
        raise SettingsError("rate is for an array of samples; a file states its own")
    if rate is not None and not np.isfinite(rate):
        raise SettingsError(f"rate must be a number of Hz, not {rate}")
    return rate is not None


def path_list(paths: Source) -> list[Path]:
    named = [paths] if isinstance(paths, str | bytes | os.PathLike) else list(paths)
    if not all(isinstance(path, str | os.PathLike) for path in named):
        raise SettingsError("expected a path or several; with samples, give their rate too")
    if "" in named:  # An unset variable in a script must not mean the whole working folder.
        raise DataError("a path is empty; name a file or a folder")
    return [Path(path) for path in named]


def recordings_at(paths: Source) -> list[Path]:
    named = path_list(paths)
    if not (recordings := find_recordings(named)):
        raise DataError(f"no recordings in {', '.join(map(str, named)) or 'an empty list'}")
    return recordings


def thread_count(jobs: int | None) -> int:
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise SettingsError(f"--jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    return jobs or usable_cores()
