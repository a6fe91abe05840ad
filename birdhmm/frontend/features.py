"""The features of the frames that views chose: cepstra with deltas, and the rhythm."""

import numpy as np

from birdhmm.arrays import Floats, Integers
from birdhmm.compiled import compiled
from birdhmm.frontend.background import Foreground
from birdhmm.frontend.cepstra import convolve_frames, cosine_basis, slope_kernels
from birdhmm.frontend.rhythm import RHYTHM_FEATURES, rhythm_features
from birdhmm.frontend.settings import FrontEnd

_DELTA_REACH = 4
_LOG_RANGE = 1e-8  # Below a sound's peak, as in librosa's MFCCs.
_TINY = np.float32(1e-30)


def feature_count(front_end: FrontEnd) -> int:
    return (front_end.deltas + 1) * front_end.cepstra + RHYTHM_FEATURES * front_end.rhythm


def cepstral_bases(gains: Floats, front_end: FrontEnd) -> Floats:
    """Each filter (V, B) folded into the cosine transform: (V, cepstra, B)."""
    # A gain scales a compressed spectrum, and only shifts a logarithm, which no model notices.
    cosines = cosine_basis(gains.shape[1], front_end.cepstra).T
    return np.ascontiguousarray(gains[:, None] ** front_end.compression * cosines)


class Features:
    """Holds the deltas, which all views share, at the `wanted` ones of the frames `heard`."""

    def __init__(
        self, sound: Foreground, heard: Integers, wanted: slice, front_end: FrontEnd
    ) -> None:
        self._at, self._front_end = heard[wanted], front_end
        kernels = slope_kernels(_DELTA_REACH, front_end.deltas)
        shapes = convolve_frames(_compressed(sound, heard, front_end), kernels, self._at)
        # With the frames along the last axis, all later products and loops vectorize best.
        self._shapes = np.ascontiguousarray(shapes.transpose(1, 2, 0))

    def through(self, basis: Floats, loudness: Floats, places: Integers) -> Floats:
        """One view's features (n, D), at some places among the wanted frames."""
        features = np.empty((feature_count(self._front_end), len(places)), np.float32)
        if len(places):
            cepstra = (basis @ self._shapes).reshape(-1, len(self._at))
            _pick(cepstra, places, self._front_end.normalization == "frame", features)
            if self._front_end.rhythm:
                features[len(cepstra) :] = rhythm_features(np.sqrt(loudness), self._at[places])
        return features.T


def _compressed(sound: Foreground, heard: Integers, front_end: FrontEnd) -> Floats:
    """Each sound's first and last frames are repeated as far as the deltas reach."""
    starts, stops = sound.timeline.starts, sound.timeline.stops
    compressed: Floats = sound.power + _TINY
    if front_end.compression:
        # Unlike a power, these two are vectorized on processors without AVX-512.
        np.log(compressed, out=compressed)
        compressed *= front_end.compression
        np.exp(compressed, out=compressed)
    else:
        for start, stop in zip(starts, stops, strict=True):
            own = compressed[start:stop]
            np.log(np.maximum(own, _LOG_RANGE * own.max()), out=own)
    if front_end.normalization == "mean":
        for start, stop in zip(starts, stops, strict=True):
            if len(inside := heard[slice(*heard.searchsorted((start, stop)))]):
                compressed[start:stop] -= compressed[inside].mean(axis=0)
    beyond = np.arange(1, _DELTA_REACH + 1)[:, None]
    compressed[starts - beyond] = compressed[starts]
    compressed[stops - 1 + beyond] = compressed[stops - 1]
    return compressed


@compiled
def _pick(cepstra: Floats, places: Integers, unit_length: bool, features: Floats) -> None:
    scales = np.zeros(len(places), np.float32)
    for d in range(len(cepstra)):
        source, row = cepstra[d], features[d]
        for i in range(len(places)):
            row[i] = source[np.uint64(places[i])]
        for i in range(len(places)):
            scales[i] += row[i] * row[i]
    if unit_length:
        for i in range(len(places)):
            scales[i] = np.float32(1) / (np.sqrt(scales[i]) + np.float32(1e-20))
        for d in range(len(cepstra)):
            row = features[d]
            for i in range(len(places)):
                row[i] *= scales[i]
