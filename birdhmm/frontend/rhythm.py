"""A view's envelope in the second around a frame: the note's shape and the trill's rate."""

from functools import cache

import numpy as np

from birdhmm.arrays import Floats, Integers
from birdhmm.compiled import compiled
from birdhmm.frontend.cepstra import cosine_basis

REACH = 48  # Frames on each side.
_SHAPE_REACH, _SHAPES = 20, 8
_RATES, _RATE_CEPSTRA = 32, 10
RHYTHM_FEATURES = _SHAPES + _RATE_CEPSTRA


def rhythm_features(envelope: Floats, at: Integers) -> Floats:
    """(D, len(at)). The envelope (T,) must reach REACH frames past `at` on both sides."""
    windows = np.empty((len(at), 2 * REACH), np.float32)
    _unit_windows(envelope, at, windows)
    parts = _analysis() @ windows.T
    shapes, cosines, sines = parts[:_SHAPES], parts[_SHAPES:-_RATES], parts[-_RATES:]
    shapes /= np.sqrt(np.einsum("kt,kt->t", shapes, shapes)) + 1e-12
    strengths = np.sqrt(np.sqrt(cosines * cosines + sines * sines))
    return np.vstack([shapes, _smoothing() @ strengths])


@cache
def _analysis() -> Floats:
    shapes = cosine_basis(2 * _SHAPE_REACH, _SHAPES).T
    phases = np.outer(np.arange(1, _RATES + 1), np.arange(2 * REACH)) * np.pi / REACH
    taper = np.hanning(2 * REACH + 2)[1:-1]
    rows = [np.pad(shapes, ((0, 0), (REACH - _SHAPE_REACH,) * 2))]
    return np.vstack([*rows, np.cos(phases) * taper, np.sin(phases) * taper], dtype=np.float32)


@cache
def _smoothing() -> Floats:
    return cosine_basis(_RATES, _RATE_CEPSTRA).T


@compiled
def _unit_windows(envelope: Floats, at: Integers, windows: Floats) -> None:
    for i in range(len(at)):
        source, window = envelope[at[i] - REACH :], windows[i]
        total = np.float32(1e-30)
        for j in range(len(window)):
            total += source[j] * source[j]
        scale = np.float32(1) / np.sqrt(total)
        for j in range(len(window)):
            window[j] = source[j] * scale
