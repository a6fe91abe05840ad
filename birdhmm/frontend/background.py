"""Taking steady noise and echo off a spectrogram: they tell the place, not the bird."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from birdhmm.arrays import Flags, Floats
from birdhmm.compiled import compiled
from birdhmm.frontend.quantiles import STRIDE, window_quantiles
from birdhmm.frontend.settings import FrontEnd

_FLOOR_QUANTILE = 0.3
_MARGIN = 2.0  # Times the floor, which random noise seldom passes.
_EMPTY_BAND = 1e-4  # Of a usual band's floor. Resampling and MP3 leave bands emptier than that.
_ECHO_DELAY, _ECHO_DECAY = 3, 0.9  # Frames, and per frame.
_CROPPED, _BESIDE = 120, 6  # Frames, and bands on each side.
_DIGITAL_SILENCE = 1e-22
_LOUDEST = 1e8  # Times the floor; more would overflow when squared and summed.


@dataclass(frozen=True)
class Foreground:
    power: Floats  # (T, B)
    salience: Floats | None  # (T, B): the squared ratio to the floor, where there is a floor.
    audible: Flags  # (T,): not digital silence.


def foreground(power: Floats, front_end: FrontEnd) -> Foreground:
    """With the background removed, the result does not depend on the recording's gain."""
    audible = power @ np.ones(power.shape[1], np.float32) > _DIGITAL_SILENCE
    if not front_end.remove_background:
        return Foreground(power, None, audible)
    # The highest of the windows: where the noise steps up, as when rain starts or padding ends,
    # the window on the louder side is the one that knows it.
    floors = window_quantiles(power, audible, _FLOOR_QUANTILE).max(axis=2)
    if np.count_nonzero(audible) < _CROPPED:
        # The call may fill such a clip, so only the bands beside it can tell the floor.
        beside = sliding_window_view(
            np.pad(floors, ((0, 0), (_BESIDE,) * 2), "reflect"), 2 * _BESIDE + 1, axis=1
        )
        floors = np.minimum(floors, _MARGIN * np.median(beside, axis=2))
    usual = np.sort(floors, axis=1)[:, 3 * floors.shape[1] // 4, None]
    floors = np.maximum(floors, _EMPTY_BAND * usual + _DIGITAL_SILENCE)
    colours = floors / floors.mean(axis=1, keepdims=True)
    kept, salience = np.empty_like(power), np.empty_like(power)
    _subtract(power, 1 / floors, colours, front_end.echo, kept, salience)
    return Foreground(kept, salience, audible)


@compiled
def _subtract(
    power: Floats,
    inverse_floors: Floats,
    colours: Floats,
    echo: float,
    kept: Floats,
    salience: Floats,
) -> None:
    count, bands = power.shape
    f = np.float32
    for t in range(count):
        inverse, colour = inverse_floors[t // STRIDE], colours[t // STRIDE]
        for b in range(bands):
            excess = min(max(power[t, b] * inverse[b] - f(_MARGIN), f(0)), f(_LOUDEST))
            salience[t, b] = excess * excess
            kept[t, b] = excess * colour[b]
    trails = np.zeros((_ECHO_DELAY + 1, bands), np.float32)
    for t in range(count):
        trail, before = trails[t % len(trails)], trails[(t - 1) % len(trails)]
        delayed = trails[(t + 1) % len(trails)]
        for b in range(bands):
            # The tiny constant keeps a trail from decaying into slow denormal numbers.
            trail[b] = f(_ECHO_DECAY) * before[b] + f(1 - _ECHO_DECAY) * kept[t, b] + f(1e-20)
        for b in range(bands):
            kept[t, b] = max(kept[t, b] - f(echo) * delayed[b], f(0))
