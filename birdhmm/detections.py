"""What a detector finds in one recording, and the table in which detections are reported."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from birdhmm.span import Span

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class RecordingDetections:
    spans: tuple[Span, ...]  # In order, labelled by species, each with its band and confidence.
    duration_s: float
    warnings: tuple[str, ...] = ()


class Detector(Protocol):
    """Finds vocalizations in a file. It is pickled once for each worker process."""

    @property
    def identity(self) -> Mapping[str, object]:
        """Everything besides the recording that the result depends on, fit for JSON."""

    def __call__(self, path: Path, threads: int) -> RecordingDetections:
        """Give the same result for any number of threads; raise BirdhmmError for a bad file."""


class Detection(NamedTuple):
    """One row of the `detect` table."""

    file: str
    start_s: float
    end_s: float
    low_hz: int
    high_hz: int
    species: str
    confidence: float
    timestamp: str  # ISO 8601; empty where the recording's start is unknown.


COLUMNS = Detection._fields


def detection_rows(file: str, spans: Iterable[Span], start: datetime | None) -> list[Detection]:
    """The rows of one recording, which began at `start`."""
    return [
        Detection(
            file,
            round(span.start_s, 3),
            round(span.end_s, 3),
            round(span.low_hz or 0),
            round(span.high_hz or 0),
            span.label,
            round(span.confidence or 0.0, 4),
            _timestamp(start, span.start_s) if start else "",
        )
        for span in spans
    ]


def detection_table(rows: Iterable[Detection]) -> "pd.DataFrame":
    """The same columns as the CSV, with timestamps as times rather than text."""
    import pandas as pd

    table = pd.DataFrame(list(rows), columns=list(COLUMNS)).astype(Detection.__annotations__)
    # Recorders set to different zones, or to none, keep their own: pandas then holds objects.
    times = [datetime.fromisoformat(text) if text else None for text in table["timestamp"]]
    table["timestamp"] = pd.Series(times, dtype=None if any(times) else "datetime64[us]")
    return table


def _timestamp(start: datetime, offset_s: float) -> str:
    return (start + timedelta(seconds=round(offset_s, 3))).isoformat(timespec="milliseconds")
