"""Arrays whose last axis is a probability distribution."""

import numpy as np

from birdhmm.arrays import Flags, Floats
from birdhmm.errors import ModelError

_FLOOR = 1e-5


def checked_probabilities(values: Floats, shape: tuple[int, ...], name: str) -> Floats:
    """A float64 copy of `values`, which must be distributions of the given shape."""
    values = np.array(values, np.float64, order="C")
    if values.shape != shape:
        raise ModelError(f"the {name} have shape {values.shape}, not {shape}")
    in_range = values.min() >= 0 and values.max() <= 1
    if not (in_range and abs(values.sum(axis=-1) - 1).max() < 1e-4):
        raise ModelError(f"the {name} are not probabilities that sum to 1")
    return values


def estimate_probabilities(counts: Floats, allowed: Flags | bool = True) -> Floats:
    """Relative frequencies, with a floor so that whatever is allowed stays possible."""
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), np.finfo(np.float64).tiny)
    floored: Floats = np.maximum(shares, _FLOOR) * allowed
    floored /= floored.sum(axis=-1, keepdims=True)
    return floored


def log_probabilities(values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(values, dtype=np.float64)
