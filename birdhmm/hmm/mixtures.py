"""Diagonal Gaussian mixtures, one per state.

A Gaussian's log density is linear in a frame's powers (x, x², 1). So scoring is one float32
matrix product, and so is gathering the statistics that re-estimate the Gaussians.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.compiled import compiled
from birdhmm.errors import ModelError
from birdhmm.hmm.probabilities import checked_probabilities

# Frames scored at a time, so that their powers and densities stay in the processor's cache.
_PIECE = 400
_LARGEST_COEFFICIENT = 1e30
_NEGLIGIBLE = 1e-12  # Of a frame. Less would lead to slow denormal numbers.


class Explanation(NamedTuple):
    log_likelihoods: Floats  # (T, S)
    densities: Floats  # (S, M, T), each over the greatest of its state.
    totals: Floats  # (S, T), of those densities.

    def shares(self, occupancy: Floats) -> Floats:
        """Each state's part of each frame (T, S), divided among its Gaussians: (T, S * M)."""
        states, mixtures, count = self.densities.shape
        shares = np.empty((count, states * mixtures), np.float32)
        _share_out(occupancy, self.densities, self.totals, shares)
        return shares


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Works in float32, so features should be standardized. Raises ModelError if malformed."""

    weights: Floats  # (S, M)
    means: Floats  # (S, M, D)
    variances: Floats  # (S, M, D)
    _coefficients: Floats = field(init=False, repr=False)  # (S * M, 2D + 1)

    def __post_init__(self) -> None:
        means = np.array(self.means, np.float64, order="C")
        variances = np.array(self.variances, np.float64, order="C")
        if means.ndim != 3 or means.size == 0 or variances.shape != means.shape:
            raise ModelError(f"means {means.shape} and variances {variances.shape} do not fit")
        weights = checked_probabilities(self.weights, means.shape[:2], "mixture weights")
        coefficients = np.empty((weights.size, 2 * means.shape[2] + 1), np.float32)
        if not _fill_coefficients(weights, means, variances, coefficients):
            raise ModelError("means must be finite, and variances and weights finite and positive")
        object.__setattr__(self, "weights", weights)
        object.__setattr__(self, "means", means)
        object.__setattr__(self, "variances", variances)
        object.__setattr__(self, "_coefficients", coefficients)

    @property
    def states(self) -> int:
        return len(self.weights)

    @property
    def dimensions(self) -> int:
        return int(self.means.shape[2])

    def log_likelihoods(self, frames: Floats) -> Floats:
        """log p(frame | state): (T, D) -> (T, S), float32."""
        result = np.empty((len(frames), self.states), np.float32)
        for first in range(0, len(frames), _PIECE):
            piece = slice(first, first + _PIECE)
            result[piece] = self.explain(powers_of(frames[piece])).log_likelihoods
        return result

    def explain(self, powers: Floats, scale: float = 1.0) -> Explanation:
        """Each weighted density is first raised to the power `scale`."""
        densities = (self._coefficients @ powers).reshape(*self.weights.shape, -1)
        logs, totals = np.empty((2, self.states, powers.shape[1]), np.float32)
        _exponentiate(densities, scale, logs, totals)
        return Explanation(logs.T, densities, totals)

    def shrunk(self, variance: Floats, amount: float) -> "Mixtures":
        """Variances moved `amount` (0 to 1) of the way, in the log, to a shared one (D,)."""
        return Mixtures(self.weights, self.means, self.variances ** (1 - amount) * variance**amount)


def powers_of(frames: Floats) -> Floats:
    """x, x² and 1, with a column for each frame: (T, D) -> (2D + 1, T), float32."""
    powers = np.empty((2 * frames.shape[1] + 1, len(frames)), np.float32)
    _fill_powers(np.require(frames.T, np.float32, ["C", "W"]), powers)
    return powers


@compiled
def _fill_coefficients(
    weights: Floats, means: Floats, variances: Floats, coefficients: Floats
) -> bool:
    """Says whether all are finite, with room to spare in float32."""
    states, mixtures, dimensions = means.shape
    usable = True
    for s in range(states):
        for m in range(mixtures):
            row, constant = coefficients[s * mixtures + m], np.log(weights[s, m])
            for d in range(dimensions):
                mean, variance = means[s, m, d], variances[s, m, d]
                row[d], row[dimensions + d] = mean / variance, -0.5 / variance
                constant -= 0.5 * (np.log(2 * np.pi * variance) + mean * mean / variance)
            row[-1] = constant
            for i in range(len(row)):
                usable &= -_LARGEST_COEFFICIENT < row[i] < _LARGEST_COEFFICIENT
    return usable


@compiled
def _fill_powers(features: Floats, powers: Floats) -> None:
    for d in range(len(features)):
        row, copy, squares = features[d], powers[d], powers[len(features) + d]
        for t in range(len(row)):
            copy[t], squares[t] = row[t], row[t] * row[t]
    powers[-1] = 1


@compiled
def _exponentiate(densities: Floats, scale: float, logs: Floats, totals: Floats) -> None:
    """Turn log densities (S, M, T) into an Explanation's parts.

    Series, within 3e-6, stand in for exp and log, because calls to those do not vectorize.
    """
    states, mixtures, count = densities.shape
    f = np.float32
    for s in range(states):
        peaks, total = logs[s], totals[s]
        for t in range(count):
            peaks[t], total[t] = densities[s, 0, t], 0
        for m in range(1, mixtures):
            for t in range(count):
                peaks[t] = max(peaks[t], densities[s, m, t])
        for m in range(mixtures):
            for t in range(count):
                # exp(x) = exp(x / 32) ** 32. Stopping at exp(-32) keeps slow denormal numbers out.
                x = max((densities[s, m, t] - peaks[t]) * f(scale / 32), f(-1))
                y = f(1) + x * (f(1) + x * (f(1 / 2) + x * (f(1 / 6) + x * f(1 / 24))))
                for _ in range(5):
                    y *= y
                densities[s, m, t] = y
                total[t] += y
        for t in range(count):
            # log(total) = 32 artanh(x)
            root = np.sqrt(np.sqrt(np.sqrt(np.sqrt(total[t]))))
            x = (root - f(1)) / (root + f(1))
            y = x * (f(1) + x * x * (f(1 / 3) + x * x * (f(1 / 5) + x * x * f(1 / 7))))
            logs[s, t] = f(scale) * peaks[t] + f(32) * y


@compiled
def _share_out(occupancy: Floats, densities: Floats, totals: Floats, shares: Floats) -> None:
    states, mixtures, count = densities.shape
    for t in range(count):
        for s in range(states):
            factor = np.float32(occupancy[t, s] * (occupancy[t, s] > _NEGLIGIBLE)) / totals[s, t]
            for m in range(mixtures):
                shares[t, np.uint64(s * mixtures + m)] = factor * densities[s, m, t]
