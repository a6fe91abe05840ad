"""Quantiles of the seconds around each frame: local, so a clip and a long file are heard alike."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from birdhmm.arrays import Flags, Floats

STRIDE = 100  # Frames from one window to the next, and for which one result holds.
WINDOW = 4 * STRIDE
_THINNING = 4  # Frames overlap, so a few of them say as much as all.


def window_quantiles(values: Floats, audible: Flags, quantile: float) -> Floats:
    """For each stride, the quantile of the audible frames in every window that covers it.

    (T, N) -> (strides, N, windows). Windows never hang over an end; one with no audible frame
    gives 0.
    """
    thin = np.where(audible[::_THINNING, None], values[::_THINNING], np.inf).T
    length, stride = min(WINDOW // _THINNING, thin.shape[1]), STRIDE // _THINNING
    strides = np.arange(-(-len(values) // STRIDE))
    last = thin.shape[1] - length
    starts = np.minimum(np.arange(0, last + stride, stride), last)
    windows = sliding_window_view(np.ascontiguousarray(thin), length, axis=1)[:, starts]
    windows.sort(axis=2)
    counts = np.count_nonzero(windows[0] < np.inf, axis=1)
    found = windows[:, np.arange(len(starts)), (quantile * (counts - 1)).astype(int)]
    found[:, counts == 0] = 0
    covering = np.clip(strides[:, None] - np.arange(WINDOW // STRIDE), 0, len(starts) - 1)
    return found[:, covering].transpose(1, 0, 2)
