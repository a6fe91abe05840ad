"""Sounds as each species' filter hears them.

Several sounds are laid end to end on one timeline, so that many short ones cost no more than one
long one. The timeline is divided into cells, and no cell holds parts of two sounds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from birdhmm.arrays import Flags, Floats, Integers
from birdhmm.band import Band
from birdhmm.frontend.background import foreground
from birdhmm.frontend.cepstra import convolve_frames, cosine_basis, slope_kernels
from birdhmm.frontend.choice import chosen_loudness, envelopes
from birdhmm.frontend.prefilter import band_gains, filtered
from birdhmm.frontend.rhythm import RHYTHM_FEATURES, rhythm_features
from birdhmm.frontend.settings import FrontEnd
from birdhmm.frontend.spectrum import mel_power

CELL = 20  # Frames.
BATCH = 6000  # Frames that are best worked on at a time.
_GAP = 3 * CELL  # Before and after each sound; more than any feature reaches.
_DELTA_REACH = 4
_LOG_RANGE = 1e-8  # Below a sound's peak, as in librosa's MFCCs.
_PAUSE = 30  # Frames without a chosen one, after which the HMM starts afresh.


def prepare(samples: Floats, front_end: FrontEnd) -> Floats:
    """A sound as `views` takes it, one row a frame: mel power, or samples still to be filtered."""
    if front_end.filtering == "spectrum":
        return mel_power(samples, front_end.analysis)
    hop = front_end.analysis.hop
    return np.pad(samples, (0, -len(samples) % hop)).reshape(-1, hop)


def spectrum_of(sound: Floats, front_end: FrontEnd) -> Floats:
    """A prepared sound's unfiltered mel power (T, B)."""
    if front_end.filtering == "spectrum":
        return sound
    return mel_power(sound.ravel(), front_end.analysis)


def feature_count(front_end: FrontEnd) -> int:
    return (front_end.deltas + 1) * front_end.cepstra + RHYTHM_FEATURES * front_end.rhythm


def timeline(sounds: Sequence[Floats]) -> Integers:
    """The frame at which each sound starts, and then the length of the whole."""
    sizes = [-(-len(sound) // CELL) * CELL + _GAP for sound in sounds]
    return np.cumsum([_GAP, *sizes])


@dataclass(frozen=True)
class View:
    """The frames that one filter chose."""

    at: Integers  # (n,), on the timeline.
    weights: Floats  # (n,): loud frames count for more.
    power: Floats  # (T, B): the whole timeline's foreground, before the filter.
    _scene: "_Scene"
    _index: int

    def features(self, at: Integers) -> Floats:
        """(len(at), D), for any of the chosen frames."""
        return self._scene.features(self._index, at)


def runs(at: Integers) -> Integers:
    """The lengths of the stretches of chosen frames that no pause divides."""
    bounds = np.concatenate([[0], np.flatnonzero(at[1:] - at[:-1] > _PAUSE) + 1, [len(at)]])
    return np.diff(bounds)


def views(sounds: Sequence[Floats], bands: Sequence[Band], front_end: FrontEnd) -> Iterator[View]:
    analysis, order = front_end.analysis, front_end.order
    if front_end.filtering == "spectrum":
        yield from _Scene(sounds, filter_gains(tuple(bands), front_end), front_end).views()
        return
    flat = np.ones((1, analysis.bands), np.float32)
    unfiltered = _Scene([spectrum_of(sound, front_end) for sound in sounds], flat, front_end).power
    for band in bands:
        spectra = [
            mel_power(filtered(sound.ravel(), band, order, analysis.rate), analysis)
            for sound in sounds
        ]
        for view in _Scene(spectra, flat, front_end).views():
            yield replace(view, power=unfiltered)


@lru_cache(maxsize=16)
def filter_gains(bands: tuple[Band, ...], front_end: FrontEnd) -> Floats:
    """(V, B)"""
    return np.array([band_gains(band, front_end.order, front_end.analysis) for band in bands])


class _Scene:
    """What the views share: all that happens before the filters, or that commutes with them."""

    def __init__(self, spectra: Sequence[Floats], gains: Floats, front_end: FrontEnd) -> None:
        self._front_end = front_end
        starts, step = timeline(spectra), front_end.step
        self.power = np.zeros((starts[-1], gains.shape[1]), np.float32)
        compressed = np.zeros_like(self.power)
        self._envelopes = np.zeros((len(gains), starts[-1]), np.float32)
        self._chosen = np.zeros((len(gains), starts[-1] // step), np.float32)
        for start, spectrum in zip(starts, spectra, strict=False):
            sound, stop = foreground(spectrum, front_end), start + len(spectrum)
            loudness = envelopes(sound, gains)
            chosen = chosen_loudness(sound, loudness, gains, front_end)
            self.power[start:stop] = sound.power
            self._envelopes[:, start:stop] = loudness.T
            self._chosen[:, start // step :][:, : len(chosen)] = chosen.T
            compressed[start:stop] = _compressed(sound.power, chosen.max(axis=1) > 0, front_end)
            compressed[start - _GAP // 2 : start] = compressed[start]
            compressed[stop : stop + _GAP // 2] = compressed[stop - 1]
        np.sqrt(self._envelopes, out=self._envelopes)
        heard = self._chosen.any(axis=0)
        self._rows = np.cumsum(heard) - 1
        self._shapes = convolve_frames(
            compressed, slope_kernels(_DELTA_REACH, front_end.deltas), np.flatnonzero(heard) * step
        )
        # A gain scales a compressed spectrum, and only shifts a logarithm, which no model notices.
        cosines = cosine_basis(gains.shape[1], front_end.cepstra)
        self._bases = gains[:, :, None] ** front_end.compression * cosines

    def views(self) -> Iterator[View]:
        for index, chosen in enumerate(self._chosen):
            steps = np.flatnonzero(chosen > 0)
            weights = chosen[steps] ** self._front_end.loudness_weight
            yield View(steps * self._front_end.step, weights, self.power, self, index)

    def features(self, view: int, at: Integers) -> Floats:
        shapes = self._shapes.take(self._rows[at // self._front_end.step], axis=0)
        basis = self._bases[view]
        features: Floats = shapes.reshape(-1, len(basis)) @ basis
        features = features.reshape(len(at), shapes.shape[1] * basis.shape[1])
        if self._front_end.normalization == "frame":
            features *= 1 / (np.sqrt(np.einsum("td,td->t", features, features))[:, None] + 1e-20)
        if self._front_end.rhythm:
            return np.hstack([features, rhythm_features(self._envelopes[view], at)])
        return features


def _compressed(power: Floats, heard: Flags, front_end: FrontEnd) -> Floats:
    least = _LOG_RANGE * power.max() + np.float32(1e-30)
    if front_end.compression:
        compressed: Floats = (power + np.float32(1e-30)) ** front_end.compression
    else:
        compressed = np.log(np.maximum(power, least))
    if front_end.normalization == "mean" and heard.any():
        compressed -= compressed[:: front_end.step][heard].mean(axis=0)
    return compressed
