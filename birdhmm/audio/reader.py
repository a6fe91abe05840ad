"""A file or an array as blocks of mono samples at the wanted rate."""

from collections.abc import Callable, Iterator
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import ArrayLike

from birdhmm.arrays import Floats
from birdhmm.audio.container import is_cbin
from birdhmm.audio.decode import BLOCK_SAMPLES, Block, decode
from birdhmm.audio.mono import Mixer, as_floats
from birdhmm.errors import AudioError
from birdhmm.files import PathLike

MIN_RATE, MAX_RATE = 1000, 1_000_000
MAX_CHANNELS = 256


class Reader:
    """What files and arrays share. `channel` counts from 1; None mixes all of them.

    `duration_s` and `warnings` are complete once `blocks()` is exhausted.
    """

    def __init__(
        self,
        name: str,
        source: Callable[[list[str]], Iterator[Block]],
        rate: int | None,
        channel: int | None,
    ) -> None:
        self.name = name
        self._source = source
        self._channel = channel
        self.warnings: list[str] = []
        self.duration_s = 0.0
        # The first block, not a header, says what the recording is.
        blocks = source(self.warnings)
        first = next(blocks, None)
        if first is None:
            raise AudioError(f"{name}: it holds no samples")
        self._opened: Iterator[Block] | None = chain([first], blocks)
        self.source_rate = first.rate
        self.rate = rate or first.rate
        self.channels = len(first.samples)
        self._check(self.source_rate, self.channels)
        if channel is not None and not 1 <= channel <= self.channels:
            raise AudioError(f"{name}: no channel {channel}; it has 1 to {self.channels}")

    def blocks(self, *, from_first_sound: bool = False) -> Iterator[Floats]:
        """Finite mono float32 at `rate`, to the true end. Each call starts from the beginning.

        `from_first_sound` leaves out the digital silence that the recording starts with.
        """
        source, self._opened = self._opened, None
        if source is None:
            self.warnings.clear()
            source = self._source(self.warnings)
        self.duration_s = 0.0
        # Joined files may change rate or layout on the way.
        for (rate, channels), run in groupby(source, lambda b: (b.rate, len(b.samples))):
            self._check(rate, channels)
            mono = self._mono(run, rate, channels)
            if from_first_sound:
                mono, from_first_sound = _without_leading_zeros(mono), False
            yield from filter(len, _resampled(mono, rate, self.rate))

    def _mono(self, run: Iterator[Block], rate: int, channels: int) -> Iterator[Floats]:
        mixer = Mixer(channels)
        chosen = slice(None) if self._channel is None else [min(self._channel, channels) - 1]
        warning = f"{self.name}: some samples are not numbers, and count as silence"
        start_s, count = self.duration_s, 0
        for block in run:
            samples, repaired = as_floats(block.samples[chosen])
            if repaired and warning not in self.warnings:
                self.warnings.append(warning)
            count += samples.shape[1]
            self.duration_s = start_s + count / rate
            yield mixer.mix(samples)

    def _check(self, rate: int, channels: int) -> None:
        if not MIN_RATE <= rate <= MAX_RATE:
            raise AudioError(
                f"{self.name}: its sample rate of {rate} Hz is outside {MIN_RATE} to {MAX_RATE}"
            )
        if channels > MAX_CHANNELS:
            raise AudioError(f"{self.name}: it has {channels} channels, over {MAX_CHANNELS}")


class AudioReader(Reader):
    def __init__(
        self,
        path: PathLike,
        rate: int | None = None,
        channel: int | None = None,
        *,
        start_s: float = 0.0,
    ) -> None:
        file = Path(path)
        if channel is None and is_cbin(file):
            channel = 1  # evTAF's other channels hold triggers and electrodes.
        super().__init__(str(path), lambda warnings: decode(file, warnings, start_s), rate, channel)


class ArrayReader(Reader):
    """Integers or floats; in two dimensions, the shorter one is the channels."""

    def __init__(
        self,
        samples: ArrayLike,
        source_rate: float,
        rate: int | None = None,
        channel: int | None = None,
    ) -> None:
        array = np.asarray(samples)
        if array.dtype.kind not in "iuf" or array.ndim not in (1, 2):
            raise AudioError(
                "the array: expected real numbers in 1 or 2 dimensions, "
                f"not {array.dtype} of shape {array.shape}"
            )
        rows = np.atleast_2d(array.T if array.shape[0] > array.shape[-1] else array)
        blocks = [
            Block(rows[:, start : start + BLOCK_SAMPLES], round(source_rate))
            for start in range(0, rows.shape[1] if rows.size else 0, BLOCK_SAMPLES)
        ]
        super().__init__("the array", lambda _: iter(blocks), rate, channel)


def read_excerpt(
    path: PathLike,
    start_s: float,
    end_s: float,
    rate: int | None = None,
    channel: int | None = None,
) -> tuple[Floats, int]:
    """Samples and their rate, cut to the recording's ends; AudioError if it starts past them."""
    start_s = max(start_s, 0.0)
    reader = AudioReader(path, rate, channel, start_s=start_s)
    wanted = max(end_s - start_s, 0.0) * reader.rate
    parts: list[Floats] = [np.zeros(0, np.float32)]
    count = 0
    for block in reader.blocks():
        parts.append(block)
        count += len(block)
        if count >= wanted:
            break
    return np.concatenate(parts)[: round(min(wanted, count))], reader.rate


def _without_leading_zeros(blocks: Iterator[Floats]) -> Iterator[Floats]:
    for block in blocks:
        if block[first := (block != 0).argmax()]:
            yield block[first:]
            break
    yield from blocks


def _resampled(blocks: Iterator[Floats], source_rate: int, rate: int) -> Iterator[Floats]:
    if source_rate == rate:
        yield from blocks
        return
    stream = soxr.ResampleStream(source_rate, rate, 1)
    yield from map(stream.resample_chunk, blocks)
    yield stream.resample_chunk(np.zeros(0, np.float32), last=True)
