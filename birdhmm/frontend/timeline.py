"""Several sounds laid end to end, so that many short ones cost no more than one long one."""

from collections.abc import Sequence

import numpy as np

from birdhmm.arrays import Floats, Integers

CELL = 20  # Frames. No cell holds parts of two sounds.
STRIDE = 100  # Frames of one sound that share their local statistics.
GAP = 3 * CELL  # Before and after each sound; more than any feature reaches.


class Timeline:
    """Where N sounds lie, and their strides. A sound's last stride may be short."""

    def __init__(self, sounds: Sequence[Floats]) -> None:
        self.lengths = np.array([len(sound) for sound in sounds])
        sizes = -(-self.lengths // CELL) * CELL + GAP
        self.starts = GAP + sizes.cumsum() - sizes
        self.stops = self.starts + self.lengths
        self.frames = GAP + int(sizes.sum())

        counts = -(-self.lengths // STRIDE)
        self.owners = np.arange(len(sounds)).repeat(counts)  # Each stride's sound.
        ends = counts.cumsum()[self.owners]
        self._firsts, self._lasts = ends - counts[self.owners], ends - 1
        self.stride_starts = self.starts[self.owners] + STRIDE * (
            np.arange(len(ends)) - self._firsts
        )
        self.stride_stops = np.minimum(self.stride_starts + STRIDE, self.stops[self.owners])

    def lay(self, sounds: Sequence[Floats]) -> Floats:
        """(frames, B), with zeros between the sounds."""
        laid = np.zeros((self.frames, sounds[0].shape[1]), np.float32)
        for start, sound in zip(self.starts.tolist(), sounds, strict=True):
            laid[start : start + len(sound)] = sound
        return laid

    def strides_near(self, offsets: range) -> Integers:
        """For each stride, those at some offsets, or else the nearest of the same sound."""
        near = np.arange(len(self.owners))[:, None] + np.arange(offsets.start, offsets.stop)
        return np.asarray(near.clip(self._firsts[:, None], self._lasts[:, None]))
