"""The Gaussians that best fit the frames which they were given."""

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.compiled import compiled
from birdhmm.hmm.mixtures import Mixtures
from birdhmm.hmm.probabilities import estimate_probabilities

# Frames' worth of the pooled data that every Gaussian gets, so that one with none stays defined.
_PRIOR_FRAMES = 1e-6


def estimate_mixtures(
    powers: Floats, shares: Floats, states: int, variance_floor: float | Floats
) -> Mixtures:
    """The likeliest mixtures, given how much of each frame each Gaussian takes (T, S * M)."""
    sums = (powers @ shares).reshape(len(powers), states, -1)
    counts = np.empty(sums.shape[1:])
    means, variances = np.empty((2, *counts.shape, len(powers) // 2))
    floors = np.full(len(powers) // 2, variance_floor, np.float64)
    _fill_moments(sums, floors, counts, means, variances)
    return Mixtures(estimate_probabilities(counts), means, variances)


@compiled
def _fill_moments(
    sums: Floats, floors: Floats, counts: Floats, means: Floats, variances: Floats
) -> None:
    """From each Gaussian's sums of powers (2D + 1, S, M)."""
    states, mixtures, dimensions = means.shape
    prior = np.zeros(len(sums), np.float64)
    for i in range(len(sums)):
        for s in range(states):
            for m in range(mixtures):
                prior[i] += sums[i, s, m]
    scale = _PRIOR_FRAMES / prior[-1]
    for s in range(states):
        for m in range(mixtures):
            count = counts[s, m] = sums[-1, s, m] + _PRIOR_FRAMES
            for d in range(dimensions):
                mean = means[s, m, d] = (sums[d, s, m] + scale * prior[d]) / count
                square = (sums[dimensions + d, s, m] + scale * prior[dimensions + d]) / count
                variances[s, m, d] = max(square - mean * mean, floors[d])
