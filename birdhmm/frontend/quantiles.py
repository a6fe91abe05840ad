"""Quantiles of the seconds around each frame: local, so a clip and a long file are heard alike."""

import numpy as np

from birdhmm.arrays import Flags, Floats, Integers
from birdhmm.compiled import compiled
from birdhmm.frontend.timeline import STRIDE, Timeline

WINDOW = 4 * STRIDE
_THINNING = 4  # Frames overlap, so a few of them say as much as all.


def window_quantiles(values: Floats, audible: Flags, timeline: Timeline, quantile: float) -> Floats:
    """For each stride, the quantile of the audible frames in every window that covers it.

    (T, N) -> (strides, windows, N). A window starts at each stride, or earlier where it would
    hang over the sound's end. One with no audible frame gives 0.
    """
    room = np.maximum(-(-timeline.lengths // _THINNING) * _THINNING - WINDOW, 0)
    starts = np.minimum(timeline.stride_starts, (timeline.starts + room)[timeline.owners])
    distinct = np.ones(len(starts), np.bool_)
    distinct[1:] = starts[1:] != starts[:-1]
    starts = starts[distinct]
    stops = np.minimum(starts + WINDOW, timeline.stops[timeline.owners[distinct]])
    longest = -(-min(WINDOW, timeline.lengths.max()) // _THINNING)
    windows = np.empty((len(starts), values.shape[1], longest), np.float32)
    counts = np.zeros(len(starts), np.int64)
    _gather(values, audible, starts, stops, windows, counts)
    windows.sort(axis=2)
    found = windows[np.arange(len(starts)), :, (quantile * (counts - 1)).astype(np.int64)]
    found[counts == 0] = 0
    covering = timeline.strides_near(range(1 - WINDOW // STRIDE, 1))
    quantiles: Floats = found[distinct.cumsum()[covering] - 1]
    return quantiles


@compiled
def _gather(
    values: Floats,
    audible: Flags,
    starts: Integers,
    stops: Integers,
    windows: Floats,
    counts: Integers,
) -> None:
    """Fill each window with its audible frames, and then with infinity."""
    for i in range(len(starts)):
        window, count = windows[i], 0
        for t in range(starts[i], stops[i], _THINNING):
            if audible[t]:
                frame = values[t]
                for n in range(len(frame)):
                    window[n, count] = frame[n]
                count += 1
        window[:, count:] = np.inf
        counts[i] = count
