"""Which frames a view listens to. This is where its prefilter does most of its work."""

import numpy as np

from birdhmm.arrays import Flags, Floats, Integers
from birdhmm.compiled import compiled
from birdhmm.frontend.background import Foreground
from birdhmm.frontend.quantiles import window_quantiles
from birdhmm.frontend.settings import FrontEnd

_GATE = 10.0  # Times the floor, in some band that the filter passes. Steady noise stays below it.
_PEAK_REACH = 3  # Strides on each side.


def envelopes(sound: Foreground, gains: Floats) -> Floats:
    """Loudness through each filter (V, B): (T, V). Summing amplitudes favours broad sounds."""
    return np.sqrt(sound.power) @ np.sqrt(gains.T, order="C")


def choose(sound: Foreground, loudness: Floats, gains: Floats, front_end: FrontEnd) -> Flags:
    """At every step, whether each view scores the frame: (T / step, V)."""
    timeline, step = sound.timeline, front_end.step
    starts, stops = timeline.stride_starts, timeline.stride_stops
    peaks = np.zeros((len(starts), len(gains)), np.float32)
    _find_peaks(loudness, starts, stops, peaks)
    nearby = timeline.strides_near(range(-_PEAK_REACH, _PEAK_REACH + 1))
    least = peaks[nearby].max(axis=1) * 10 ** (-front_end.range_db / 20)
    if front_end.loud_share < 1:
        quantiles = window_quantiles(loudness, sound.audible, timeline, 1 - front_end.loud_share)
        least = np.maximum(least, quantiles.mean(axis=1))
    chosen = np.zeros((len(loudness) // step, len(gains)), np.bool_)
    _mark_loud(loudness, sound.audible, starts, stops, least, step, chosen)
    if sound.salience is not None:
        chosen &= sound.salience[::step] @ np.ascontiguousarray(gains.T) > _GATE**2
    return chosen


@compiled
def _find_peaks(loudness: Floats, starts: Integers, stops: Integers, peaks: Floats) -> None:
    for stride in range(len(starts)):
        peak = peaks[stride]
        for t in range(starts[stride], stops[stride]):
            frame = loudness[t]
            for view in range(len(peak)):
                peak[view] = max(peak[view], frame[view])


@compiled
def _mark_loud(
    loudness: Floats,
    audible: Flags,
    starts: Integers,
    stops: Integers,
    least: Floats,
    step: int,
    chosen: Flags,
) -> None:
    for stride in range(len(starts)):
        limit = least[stride]
        for t in range(starts[stride], stops[stride], step):
            frame, marks = loudness[t], chosen[t // step]
            for view in range(len(limit) if audible[t] else 0):
                marks[view] = (frame[view] >= limit[view]) & (frame[view] > 0)
