"""Samples of any type and channel count as one channel of finite float32."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from birdhmm.arrays import Flags, Floats

_LOUDEST = 2.0**40  # Far above any real gain, and still safe to square in float32.
_OPPOSED = -0.3  # Channels that correlate below this would cancel in a plain mean.
_STRIDE = 17  # Every so many samples is plenty to tell polarity.


def as_floats(samples: NDArray[Any]) -> tuple[Floats, bool]:
    """Scale integers to ±1. Floats keep their gain; says whether any had to become 0."""
    if samples.dtype.kind == "f":
        intact = float(samples.min()) > -_LOUDEST and float(samples.max()) < _LOUDEST
        if not intact:
            samples = np.where(np.abs(samples) < np.float64(_LOUDEST), samples, 0)
        return samples.astype(np.float32, copy=False), not intact
    full_scale = 2.0 ** (8 * min(samples.itemsize, 4) - 1)
    floats = np.multiply(samples, 1 / full_scale, dtype=np.float32)
    if samples.dtype.kind == "u":
        floats -= 1
    return floats, False


class Mixer:
    """Averages channels, turning over any that is wired against the loudest one.

    The evidence adds up over the recording, so that the choice settles.
    """

    def __init__(self, channels: int) -> None:
        self._covariance = np.zeros((channels, channels))

    def mix(self, samples: Floats) -> Floats:
        """channels x time -> time"""
        if len(samples) == 1:
            return np.ascontiguousarray(samples[0])
        turned = self._turned(samples)
        total: Floats = samples[0].copy()
        for channel, turn in zip(samples[1:], turned[1:] != turned[0], strict=True):
            (np.subtract if turn else np.add)(total, channel, out=total)
        total /= len(samples)
        return total

    def _turned(self, samples: Floats) -> Flags:
        # Differences, so that offset, hum and wind do not outvote the birds.
        steps = (samples[:, 1::_STRIDE] - samples[:, :-1:_STRIDE]).astype(np.float64, order="C")
        self._covariance += np.einsum("it,jt->ij", steps, steps)
        power = self._covariance.diagonal()
        loudest = power.argmax()
        opposed: Flags = self._covariance[loudest] < _OPPOSED * np.sqrt(power * power[loudest])
        return opposed
