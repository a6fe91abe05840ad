"""The mel power spectrogram that all views share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from birdhmm.arrays import Floats, Integers
from birdhmm.compiled import compiled
from birdhmm.errors import SettingsError

_PIECE_SAMPLES = 1 << 18  # Transformed at a time, so that they stay in the processor's cache.


@dataclass(frozen=True)
class Analysis:
    """Hann windows and triangular bands, spaced evenly in log(frequency + `break_hz`)."""

    rate: int
    window: int  # Samples.
    hop: int  # Samples.
    bands: int
    low_hz: float
    high_hz: float
    break_hz: float = 700.0  # 700 gives the usual mel scale.

    def __post_init__(self) -> None:
        counts = (self.rate, self.window, self.hop, self.bands)
        if not (
            all(isinstance(count, int) for count in counts)
            and 1000 <= self.rate <= 384_000
            and self.rate / 2000 <= self.hop <= self.window <= min(16 * self.hop, 8192)
            and 2 <= self.bands <= min(256, self.window // 2)
            and 0 <= self.low_hz < self.high_hz <= self.rate / 2
            and 0 < self.break_hz < 1e6
        ):
            raise SettingsError(f"impossible spectrum settings: {self}")

    @property
    def hop_s(self) -> float:
        return self.hop / self.rate

    @cached_property
    def edges_hz(self) -> Floats:
        """(B + 2,): band b rises from edge b, peaks at the next and ends at the one after."""
        ends = self.low_hz + self.break_hz, self.high_hz + self.break_hz
        return np.geomspace(*ends, self.bands + 2) - self.break_hz

    @property
    def centres_hz(self) -> Floats:
        return self.edges_hz[1:-1]

    @cached_property
    def frequencies_hz(self) -> Floats:
        return np.arange(self.window // 2 + 1) * self.rate / self.window

    @cached_property
    def filters(self) -> Floats:
        """(B, bins). Each band averages its bins, so white noise is level."""
        triangles = np.array(
            [
                np.interp(self.frequencies_hz, edges, (0, 1, 0))
                for edges in sliding_window_view(self.edges_hz, 3)
            ]
        )
        areas = np.maximum(triangles.sum(axis=1, keepdims=True), 1e-9)
        return np.asarray(triangles / areas, np.float32)

    @cached_property
    def _bin_ranges(self) -> Integers:
        used = self.filters > 0
        return np.column_stack([used.argmax(axis=1), used.sum(axis=1)])

    @cached_property
    def _taper(self) -> Floats:
        """Times its length, by which the transform divides."""
        return (self.window * np.hanning(self.window + 1)[:-1]).astype(np.float32)


def mel_power(samples: Floats, analysis: Analysis) -> Floats:
    """(T, B), float32, with T = ceil(samples / hop). Frame t is centred on (t + 1/2) * hop."""
    window, hop = analysis.window, analysis.hop
    power = np.empty((-(-len(samples) // hop), analysis.bands), np.float32)
    samples = np.require(samples, np.float32, ["C", "W"])
    frames = np.empty((min(_PIECE_SAMPLES // window, len(power) + 1), window), np.float32)
    for first in range(0, len(power), len(frames)):
        piece = power[first : first + len(frames)]
        tapered = frames[: len(piece)]
        _cut_frames(samples, first * hop - (window - hop) // 2, hop, analysis._taper, tapered)
        # Only with a norm does numpy stay in float32, which is six times faster.
        spectra = np.fft.rfft(tapered, norm="forward").view(np.float32)
        _pool_bins(spectra, analysis.filters, analysis._bin_ranges, piece)
    return power


@compiled
def _cut_frames(samples: Floats, start: int, hop: int, taper: Floats, frames: Floats) -> None:
    period = max(2 * (len(samples) - 1), 1)
    for t in range(len(frames)):
        first, frame = start + t * hop, frames[t]
        if 0 <= first <= len(samples) - len(taper):
            source = samples[first:]
            for i in range(len(taper)):
                frame[i] = source[i] * taper[i]
        else:  # Mirror the ends: zeros would turn a recorder's constant offset into a click.
            for i in range(len(taper)):
                at = (first + i) % period
                frame[i] = samples[min(at, period - at)] * taper[i]


@compiled
def _pool_bins(spectra: Floats, filters: Floats, ranges: Integers, power: Floats) -> None:
    """`spectra`: real and imaginary parts in turn. `ranges`: each band's first bin and count."""
    bins = np.empty(filters.shape[1], np.float32)
    for t in range(len(spectra)):
        parts = spectra[t]
        for i in range(len(bins)):
            bins[i] = parts[2 * i] * parts[2 * i] + parts[2 * i + 1] * parts[2 * i + 1]
        for band in range(len(filters)):
            total = np.float32(0)
            first = np.uint64(ranges[band, 0])
            for j in range(first, first + np.uint64(ranges[band, 1])):
                total += filters[band, j] * bins[j]
            power[t, band] = total
