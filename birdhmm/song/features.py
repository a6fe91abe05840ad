"""From samples to the features of song, every 2 ms.

No feature holds a level, only spectral shapes and differences of level. So a recording's gain
does not matter, and neither does a sound more than two seconds away.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.band import Band
from birdhmm.errors import SettingsError
from birdhmm.frontend.cepstra import convolve_frames, cosine_basis, slope_kernels
from birdhmm.frontend.chunks import chunks
from birdhmm.frontend.prefilter import band_gains
from birdhmm.frontend.spectrum import Analysis, mel_power
from birdhmm.song.settings import HOP_S

_RATE_STEP, _LOWEST_RATE, _HIGHEST_RATE = 4000, 16_000, 384_000
_PASSBAND = 15 / 32  # Of a sample rate: what resamplers and recorders leave unchanged.
_LOW_HZ, _BANDS, _BREAK_HZ = 300.0, 24, 2000.0
_WINDOW_HOPS = 3
_RANGE_DB = 40  # Under the loudest sound nearby. Anything fainter is as good as silence.
_SILENCE = 1e-30

# Lengths, and reaches to each side, are in frames.
_CHUNK = 12_000
_SMOOTHING_REACH, _FLOOR_REACH, _PEAK_REACH = 5, 500, 40
_CEPSTRA, _DELTAS = 12, slope_kernels(4, 2)
_TREND_CEPSTRA, _TREND = 8, slope_kernels(15, 1)[1:]
_STEPS = np.delete(np.eye(5, dtype=np.float32) - (np.arange(5) == 2), 2, axis=0)  # To neighbours.
_HALO = 2 * _FLOOR_REACH + _SMOOTHING_REACH + _PEAK_REACH

DIMENSIONS = len(_DELTAS) * (_CEPSTRA + 1) - 2 + _TREND_CEPSTRA + len(_STEPS) + 1


@dataclass(frozen=True)
class SongFrontEnd:
    """The prefilter. Its band also sets the sample rate, which is the lowest that holds it."""

    band: Band
    order: int

    def __post_init__(self) -> None:
        top_hz = _PASSBAND * _HIGHEST_RATE
        if not 0 <= self.band.low_hz < self.band.high_hz <= top_hz:
            raise SettingsError(f"the song's band needs 0 <= low_hz < high_hz <= {top_hz:.0f}")

    @cached_property
    def analysis(self) -> Analysis:
        steps = math.ceil(self.band.high_hz / _PASSBAND / _RATE_STEP)
        rate = max(steps * _RATE_STEP, _LOWEST_RATE)
        hop = round(rate * HOP_S)
        return Analysis(rate, _WINDOW_HOPS * hop, hop, _BANDS, _LOW_HZ, _PASSBAND * rate, _BREAK_HZ)

    def features(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        """Blocks of samples at `analysis.rate`, as blocks of features (T, DIMENSIONS)."""
        for chunk in chunks(self._spectra(blocks), size=_CHUNK, halo=_HALO):
            yield _describe(chunk.samples, chunk.own)

    def _spectra(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        analysis = self.analysis
        # So short a window would leak hum and offset into the song's bands, so the spectrum is
        # that of the samples' differences, with their tilt undone.
        tilt = np.sin(np.pi * analysis.centres_hz / analysis.rate).astype(np.float32) ** 2
        gains = band_gains(self.band, self.order, analysis) / tilt
        for chunk in chunks(blocks, size=_CHUNK * analysis.hop, halo=analysis.window):
            differences = np.diff(chunk.samples, prepend=chunk.samples[:1])
            yield mel_power(differences, analysis)[chunk.own_rows(analysis.hop)] * gains


def _describe(power: Floats, own: slice) -> Floats:
    from scipy.ndimage import maximum_filter1d

    energy = power.mean(axis=1, keepdims=True)
    floor = _floor(energy)
    level = np.log(energy / floor + 1)
    cepstra = np.log(power / floor + 1) @ cosine_basis(_BANDS, _CEPSTRA)
    at = np.arange(own.start, own.stop)

    def along_time(values: Floats, kernels: Floats) -> Floats:
        return convolve_frames(values, kernels, at).reshape(len(at), -1)

    # The level and cepstrum 0 come first, and only their changes are kept.
    shape = along_time(np.hstack([level, cepstra]), _DELTAS)[:, 2:]
    trend = along_time(cepstra[:, :_TREND_CEPSTRA], _TREND)
    below_peak = level - maximum_filter1d(level, 2 * _PEAK_REACH + 1, axis=0)
    return np.hstack([shape, trend, along_time(level, _STEPS), below_peak[own]])


def _floor(energy: Floats) -> Floats:
    """The level that counts as silence (T, 1): the room's noise, or far under the song."""
    from scipy.ndimage import grey_opening, maximum_filter1d

    box = np.full((1, 2 * _SMOOTHING_REACH + 1), 1 / (2 * _SMOOTHING_REACH + 1), np.float32)
    smooth = convolve_frames(energy, box, np.arange(len(energy)))[:, 0]
    size = 2 * _FLOOR_REACH + 1
    # Unlike a running minimum, an opening keeps the step where padding meets the room's noise.
    noise = grey_opening(smooth, size=(size, 1))
    faintest = maximum_filter1d(smooth, size, axis=0) * 10 ** (-_RANGE_DB / 10)
    floor: Floats = np.maximum(noise, faintest) + _SILENCE
    return floor
