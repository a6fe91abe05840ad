"""From samples to the features of song, every 2 ms.

The first SOUND_DIMENSIONS describe the sound, for the Gaussians. The rest outline the level in
detail, which only the tests for onsets and offsets use.

No feature holds a level, only spectral shapes and differences of level. So a recording's gain
does not matter, and neither does a sound more than two seconds away.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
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
# Under the loudest sound nearby, anything fainter is as good as silence. Edges are marked far down
# a syllable's fading, so their outline reaches deeper.
_SOUND_RANGE_DB, _OUTLINE_RANGE_DB = 45, 60
_SILENCE = 1e-30

# Lengths, and reaches to each side, are in frames.
_CHUNK = 12_000
_SMOOTHING_REACH, _FLOOR_REACH, _PEAK_REACH = 5, 500, 40
_HALO = 2 * _FLOOR_REACH + _SMOOTHING_REACH + _PEAK_REACH
_CEPSTRA, _DELTAS = 12, slope_kernels(4, 2)
_TREND_CEPSTRA, _TREND = 8, slope_kernels(15, 2)[1:]
_SOUND_STEPS, _OUTLINE_STEPS, _PART_STEPS = (1, 2), (1, 2, 3, 5, 8, 12), (1, 3, 6)
_OUTLINE_PEAKS, _OUTLINE_DIPS = (5, 15, _PEAK_REACH), (4, 12)
_PARTS = 4  # Of the spectrum.

SOUND_DIMENSIONS = (
    len(_DELTAS) * (_CEPSTRA + 1) - 2 + len(_TREND) * _TREND_CEPSTRA + 2 * len(_SOUND_STEPS) + 1
)
DIMENSIONS = (
    SOUND_DIMENSIONS
    + 2 * (len(_OUTLINE_STEPS) + _PARTS * len(_PART_STEPS))
    + len(_OUTLINE_PEAKS + _OUTLINE_DIPS)
)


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
        return self.describe(self._spectra(blocks))

    def describe(self, spectra: Iterable[Floats]) -> Iterator[Floats]:
        """The same from blocks of unfiltered mel power (T, B)."""
        gains = band_gains(self.band, self.order, self.analysis)
        for chunk in chunks(spectra, size=_CHUNK, halo=_HALO):
            yield _describe(chunk.samples * gains, chunk.own)

    def _spectra(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        analysis = self.analysis
        # So short a window would leak hum and offset into the song's bands, so the spectrum is
        # that of the samples' differences, with their tilt undone.
        tilt = np.sin(np.pi * analysis.centres_hz / analysis.rate).astype(np.float32) ** 2
        for chunk in chunks(blocks, size=_CHUNK * analysis.hop, halo=analysis.window):
            differences = np.diff(chunk.samples, prepend=chunk.samples[:1])
            yield mel_power(differences, analysis)[chunk.own_rows(analysis.hop)] / tilt


def _describe(power: Floats, own: slice) -> Floats:
    from scipy.ndimage import convolve1d, grey_opening

    box = np.full(2 * _SMOOTHING_REACH + 1, 1 / (2 * _SMOOTHING_REACH + 1))
    smooth = convolve1d(power.mean(axis=1, keepdims=True), box, axis=0, mode="nearest")
    loudest = _peaks(smooth, _FLOOR_REACH)
    # Unlike a running minimum, an opening keeps the step where padding meets the room's noise.
    noise = grey_opening(smooth, size=(2 * _FLOOR_REACH + 1, 1))

    near = slice(max(own.start - _PEAK_REACH, 0), own.stop + _PEAK_REACH)
    power, noise, loudest = power[near], noise[near], loudest[near]
    own = slice(own.start - near.start, own.stop - near.start)
    sound_floor = np.maximum(noise, loudest * 10 ** (-_SOUND_RANGE_DB / 10)) + _SILENCE
    outline_floor = loudest * 10 ** (-_OUTLINE_RANGE_DB / 10) + _SILENCE
    sound, outline = _sound(power / sound_floor + 1, own), _outline(power / outline_floor + 1, own)
    return np.hstack([*sound, *outline])


def _sound(power: Floats, own: slice) -> Iterator[Floats]:
    """Cepstra, how they change, and the level's place within the syllable."""
    level = np.log(power.mean(axis=1, keepdims=True))
    cepstra = np.log(power) @ cosine_basis(_BANDS, _CEPSTRA)
    # The level and cepstrum 0 come first, and only their changes are kept.
    yield _along_time(np.hstack([level, cepstra]), _DELTAS, own)[:, 2:]
    yield _along_time(cepstra[:, :_TREND_CEPSTRA], _TREND, own)
    yield _steps(level, _SOUND_STEPS, own)
    yield (level - _peaks(level, _PEAK_REACH))[own]


def _outline(power: Floats, own: slice) -> Iterator[Floats]:
    """How the level rises and falls around each frame, in all of the spectrum and in its parts."""
    parts = power @ np.eye(_PARTS, dtype=np.float32).repeat(_BANDS // _PARTS, axis=0)
    level = np.log(parts.sum(axis=1, keepdims=True))
    yield _steps(level, _OUTLINE_STEPS, own)
    yield _steps(np.log(parts), _PART_STEPS, own)
    yield from ((level - _peaks(level, reach))[own] for reach in _OUTLINE_PEAKS)
    yield from ((level + _peaks(-level, reach))[own] for reach in _OUTLINE_DIPS)


def _along_time(values: Floats, kernels: Floats, own: slice) -> Floats:
    at = np.arange(own.start, own.stop)
    return convolve_frames(values, kernels, at).reshape(len(at), -1)


def _steps(values: Floats, distances: Sequence[int], own: slice) -> Floats:
    """The change from each frame to those at some distances before and after it."""
    reach = max(distances)
    padded = np.pad(values.T, ((0, 0), (reach, reach)), "edge")
    shifts = [reach + sign * distance for distance in distances for sign in (-1, 1)]
    others = np.stack([padded[:, own.start + shift : own.stop + shift] for shift in shifts])
    others -= padded[:, own.start + reach : own.stop + reach]
    return others.reshape(-1, others.shape[2]).T


def _peaks(values: Floats, reach: int) -> Floats:
    from scipy.ndimage import maximum_filter1d

    return np.asarray(maximum_filter1d(values, 2 * reach + 1, axis=0))
