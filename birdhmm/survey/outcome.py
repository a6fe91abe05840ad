"""One recording of a survey, and what became of it."""

import hashlib
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from birdhmm.detections import Detection, detection_rows
from birdhmm.span import Span

_SAMPLE_BYTES = 4096


@dataclass(frozen=True)
class Outcome:
    file: str  # As the user named it.
    path: Path  # Absolute.
    content: str  # See `fingerprint`.
    stamp: str
    export_name: str = ""  # Of its own result files, without a suffix; unique within a folder.
    status: Literal["waiting", "done", "failed"] = "waiting"
    cause: str = ""  # Why it failed.
    duration_s: float | None = None
    start: datetime | None = None
    detections: int | None = None
    warnings: tuple[str, ...] = ()


class Result(NamedTuple):
    outcome: Outcome
    spans: tuple[Span, ...] = ()

    def rows(self) -> list[Detection]:
        return detection_rows(self.outcome.file, self.spans, self.outcome.start)


def waiting(file: Path) -> Outcome:
    # The name is not resolved: a link's own name may be what tells the time.
    path = Path(os.path.realpath(file.parent), file.name)
    return Outcome(str(file), path, *fingerprint(path))


def failed(recording: Outcome, cause: str) -> Result:
    return Result(replace(recording, status="failed", cause=cause))


def fingerprint(path: Path) -> tuple[str, str]:
    """A digest that a copy shares, and a stamp that any write changes; empty if unreadable.

    Only the head and the middle are read, so that checking a season takes seconds.
    """
    with suppress(OSError):
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            with path.open("rb") as file:
                digest = hashlib.sha256(file.read(_SAMPLE_BYTES))
                file.seek(status.st_size // 2)
                digest.update(file.read(_SAMPLE_BYTES))
            content = f"{status.st_size}-{digest.hexdigest()[:16]}"
            return content, f"{status.st_mtime_ns}-{status.st_ctime_ns}"
    return "", ""


def common_folder(outcomes: Iterable[Outcome]) -> tuple[str, ...]:
    """The parts of the deepest folder that holds them all; none if they are on several drives."""
    try:
        return Path(os.path.commonpath([outcome.path.parent for outcome in outcomes])).parts
    except ValueError:
        return ()


def audio_hours(outcomes: Iterable[Outcome]) -> float:
    return sum(outcome.duration_s or 0.0 for outcome in outcomes) / 3600
