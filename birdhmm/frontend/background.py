"""Taking steady noise and echo off a spectrogram: they tell the place, not the bird."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from birdhmm.arrays import Flags, Floats, Integers
from birdhmm.compiled import compiled
from birdhmm.frontend.quantiles import window_quantiles
from birdhmm.frontend.settings import FrontEnd
from birdhmm.frontend.timeline import Timeline

_FLOOR_QUANTILE = 0.3
_MARGIN = 2.0  # Times the floor, which random noise seldom passes.
_EMPTY_BAND = 1e-4  # Of a usual band's floor. Resampling and MP3 leave bands emptier than that.
_ECHO_DELAY, _ECHO_DECAY = 3, 0.9  # Frames, and per frame.
_CROPPED, _BESIDE = 120, 6  # Frames, and bands on each side.
_DIGITAL_SILENCE = 1e-22
_LOUDEST = 1e8  # Times the floor; more would overflow when squared and summed.


@dataclass(frozen=True)
class Foreground:
    timeline: Timeline
    power: Floats  # (T, B)
    salience: Floats | None  # (T, B): the squared ratio to the floor, where there is a floor.
    audible: Flags  # (T,): not digital silence.


def foreground(spectra: Sequence[Floats], front_end: FrontEnd) -> Foreground:
    """With the background removed, the result does not depend on a recording's gain."""
    timeline = Timeline(spectra)
    power = timeline.lay(spectra)
    audible = power @ np.ones(power.shape[1], np.float32) > _DIGITAL_SILENCE
    if not front_end.remove_background:
        return Foreground(timeline, power, None, audible)
    floors = _floors(power, audible, timeline)
    colours = floors / floors.mean(axis=1, keepdims=True)
    salience = np.zeros_like(power)
    _subtract(power, timeline.stride_starts, timeline.stride_stops, 1 / floors, colours, salience)
    _subtract_echo(power, timeline.starts, timeline.stops, front_end.echo)
    return Foreground(timeline, power, salience, audible)


def _floors(power: Floats, audible: Flags, timeline: Timeline) -> Floats:
    """(strides, B)"""
    # The highest of the windows: where the noise steps up, as when rain starts or padding ends,
    # the window on the louder side is the one that knows it.
    floors = window_quantiles(power, audible, timeline, _FLOOR_QUANTILE).max(axis=1)
    # The call may fill a short clip, so only the bands beside it can tell the floor.
    cropped = (np.add.reduceat(audible, timeline.starts) < _CROPPED)[timeline.owners]
    beside = np.sort(floors[cropped][:, _bands_beside(floors.shape[1])], axis=2)
    floors[cropped] = np.minimum(floors[cropped], _MARGIN * beside[:, :, _BESIDE])
    usual = np.sort(floors, axis=1)[:, 3 * floors.shape[1] // 4, None]
    return np.asarray(np.maximum(floors, _EMPTY_BAND * usual + _DIGITAL_SILENCE))


@cache
def _bands_beside(bands: int) -> Integers:
    mirrored = np.pad(np.arange(bands), _BESIDE, "reflect")
    return np.lib.stride_tricks.sliding_window_view(mirrored, 2 * _BESIDE + 1)


@compiled
def _subtract(
    power: Floats,
    starts: Integers,
    stops: Integers,
    inverse_floors: Floats,
    colours: Floats,
    salience: Floats,
) -> None:
    f = np.float32
    for stride in range(len(starts)):
        inverse, colour = inverse_floors[stride], colours[stride]
        for t in range(starts[stride], stops[stride]):
            frame, salient = power[t], salience[t]
            for b in range(len(frame)):
                excess = min(max(frame[b] * inverse[b] - f(_MARGIN), f(0)), f(_LOUDEST))
                salient[b] = excess * excess
                frame[b] = excess * colour[b]


@compiled
def _subtract_echo(power: Floats, starts: Integers, stops: Integers, echo: float) -> None:
    f = np.float32
    for sound in range(len(starts)):
        trails = np.zeros((_ECHO_DELAY + 1, power.shape[1]), np.float32)
        for t in range(starts[sound], stops[sound]):
            frame, trail = power[t], trails[t % (_ECHO_DELAY + 1)]
            before = trails[(t - 1) % (_ECHO_DELAY + 1)]
            delayed = trails[(t + 1) % (_ECHO_DELAY + 1)]
            for b in range(len(frame)):
                # The tiny constant keeps a trail from decaying into slow denormal numbers.
                trail[b] = f(_ECHO_DECAY) * before[b] + f(1 - _ECHO_DECAY) * frame[b] + f(1e-20)
            for b in range(len(frame)):
                frame[b] = max(frame[b] - f(echo) * delayed[b], f(0))
