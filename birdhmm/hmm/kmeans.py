"""Weighted k-means, which gives training its first states and Gaussians."""

import numpy as np

from birdhmm.arrays import Floats, Integers
from birdhmm.compiled import compiled

_PASSES = 4


def cluster(frames: Floats, weights: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Each frame's cluster (T,). With too few distinct frames, some clusters stay empty."""
    clusters = np.zeros(len(frames), np.int64)
    if count > 1 and weights.any():
        centres = np.empty((count, frames.shape[1]), np.float32)
        _cluster(np.ascontiguousarray(frames.T), weights, rng.random(count), centres, clusters)
    return clusters


@compiled
def _cluster(
    features: Floats, weights: Floats, draws: Floats, centres: Floats, clusters: Integers
) -> None:
    """`features` is (D, T)."""
    distances = np.empty(len(weights), np.float32)
    # k-means++: draw each centre in proportion to its squared distance from those before.
    distances[:] = 1
    for index in range(len(centres)):
        drawn = _draw(weights, distances, draws[index])
        for d in range(len(features)):
            centres[index, d] = features[d, drawn]
        _attract(features, centres, index, distances, clusters)
    for _ in range(_PASSES):
        _recentre(features, weights, clusters, centres)
        for index in range(len(centres)):
            _attract(features, centres, index, distances, clusters)


@compiled
def _draw(weights: Floats, distances: Floats, draw: float) -> int:
    left = 0.0
    for t in range(len(weights)):
        left += draw * weights[t] * distances[t]
    for t in range(len(weights)):
        left -= weights[t] * distances[t]
        if left <= 0:
            break
    return t


@compiled
def _attract(
    features: Floats, centres: Floats, index: int, distances: Floats, clusters: Integers
) -> None:
    """Give a centre the frames that are nearer to it than to those before it."""
    own = np.zeros(len(distances), np.float32)
    for d in range(len(features)):
        centre, row = centres[index, d], features[d]
        for t in range(len(row)):
            own[t] += (row[t] - centre) * (row[t] - centre)
    for t in range(len(own)):
        if index == 0 or own[t] < distances[t]:
            distances[t], clusters[t] = own[t], index


@compiled
def _recentre(features: Floats, weights: Floats, clusters: Integers, centres: Floats) -> None:
    sums, sizes = np.zeros(centres.shape, np.float64), np.zeros(len(centres), np.float64)
    for t in range(len(weights)):
        total = sums[clusters[t]]
        sizes[clusters[t]] += weights[t]
        for d in range(len(features)):
            total[d] += weights[t] * features[d, t]
    for index in range(len(centres)):
        for d in range(len(features) if sizes[index] > 0 else 0):
            centres[index, d] = sums[index, d] / sizes[index]
