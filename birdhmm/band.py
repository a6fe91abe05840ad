"""The frequency band of one signal type of one species."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Band:
    low_hz: float
    high_hz: float
    signal: str = ""  # "song" or "call", say; empty for a species with one band.
    source: str = ""  # Where the band came from, for `info`.
