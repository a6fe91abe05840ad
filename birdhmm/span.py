"""The one record that every label and result format is read into and written from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """A labelled stretch of one recording, in seconds from its start."""

    start_s: float
    end_s: float
    label: str
    low_hz: float | None = None
    high_hz: float | None = None
    confidence: float | None = None
    channel: int | None = None  # Counts from 1, as in Raven.

    @property
    def is_detection(self) -> bool:
        """People who note how sure they are write whole numbers."""
        return self.confidence is not None and 0 < self.confidence < 1
