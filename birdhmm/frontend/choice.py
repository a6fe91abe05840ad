"""Which frames a view listens to. This is where its prefilter does most of its work."""

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.compiled import compiled
from birdhmm.frontend.background import Foreground
from birdhmm.frontend.quantiles import STRIDE, window_quantiles
from birdhmm.frontend.settings import FrontEnd

_GATE = 10.0  # Times the floor, in some band that the filter passes. Steady noise stays below it.
_PEAK_REACH = 3  # Strides on each side.


def envelopes(sound: Foreground, gains: Floats) -> Floats:
    """Loudness through each filter (V, B): (T, V). Summing amplitudes favours broad sounds."""
    return np.sqrt(sound.power) @ np.sqrt(gains.T)


def chosen_loudness(
    sound: Foreground, loudness: Floats, gains: Floats, front_end: FrontEnd
) -> Floats:
    """At every step, the loudness (T, V) where the view scores the frame, else 0: (steps, V)."""
    peaks = np.maximum.reduceat(loudness, np.arange(0, len(loudness), STRIDE))
    nearby = np.arange(len(peaks))[:, None] + np.arange(-_PEAK_REACH, _PEAK_REACH + 1)
    least = peaks.take(nearby, axis=0, mode="clip").max(axis=1) * 10 ** (-front_end.range_db / 20)
    if front_end.loud_share < 1:
        quantiles = window_quantiles(loudness, sound.audible, 1 - front_end.loud_share)
        least = np.maximum(least, quantiles.mean(axis=2))
    steps = slice(None, None, front_end.step)
    chosen = loudness[steps] * sound.audible[steps, None]
    if sound.salience is not None:
        chosen *= sound.salience[steps] @ gains.T > _GATE**2
    _silence_below(chosen, np.ascontiguousarray(least, np.float32), front_end.step)
    return chosen


@compiled
def _silence_below(loudness: Floats, least: Floats, step: int) -> None:
    for i in range(len(loudness)):
        row = least[i * step // STRIDE]
        for view in range(len(row)):
            loudness[i, view] *= loudness[i, view] >= row[view]
