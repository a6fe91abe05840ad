"""Weighted k-means, which gives training its first states and Gaussians."""

import numpy as np

from birdhmm.arrays import Floats, Integers

_PASSES = 4


def cluster(frames: Floats, weights: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Each frame's cluster (T,). With too few distinct frames, some clusters stay empty."""
    if count == 1 or not weights.any():
        return np.zeros(len(frames), np.int64)
    centres = _spread_centres(frames, weights, count, rng)
    for _ in range(_PASSES):
        members = memberships(_nearest(frames, centres), weights, count)
        sizes = members.sum(axis=1, keepdims=True)
        np.divide(members @ frames, sizes, out=centres, where=sizes > 0)
    return _nearest(frames, centres)


def memberships(clusters: Integers, weights: Floats, count: int) -> Floats:
    """Each frame's weight in the row of its cluster: (count, T), float32."""
    members = np.zeros((count, len(clusters)), np.float32)
    members[clusters, np.arange(len(clusters))] = weights
    return members


def _nearest(frames: Floats, centres: Floats) -> Integers:
    closeness = frames @ centres.T
    closeness -= 0.5 * (centres**2).sum(axis=1)
    nearest: Integers = closeness.argmax(axis=1)
    return nearest


def _spread_centres(
    frames: Floats, weights: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """k-means++: draw each centre in proportion to its squared distance from those before."""
    norms = np.einsum("td,td->t", frames, frames)
    distances = np.full(len(frames), np.inf, np.float32)
    chances, chosen = weights, []
    for draw in rng.random(count):
        cumulative = np.cumsum(chances, dtype=np.float64)
        index = np.searchsorted(cumulative, draw * cumulative[-1])
        chosen.append(index)
        to_centre = norms + norms[index] - 2 * (frames @ frames[index])
        distances = np.clip(to_centre, 0, distances)
        chances = weights * distances
    return frames[chosen]
