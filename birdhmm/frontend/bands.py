"""Where in the spectrum a sound's energy lies."""

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.frontend.spectrum import Analysis

TAIL = 0.04  # The share of the energy that a band leaves out on each side.
WIDENING = 0.05


def energy_band(profiles: Floats, analysis: Analysis) -> tuple[float, float]:
    """The band that holds most of some recordings' energy (N, B), each weighing the same."""
    totals = profiles.sum(axis=1, keepdims=True, dtype=np.float64)
    shares = (profiles / np.maximum(totals, 1e-300)).sum(axis=0)
    if not shares.any():
        return analysis.low_hz, analysis.high_hz
    low_hz, high_hz = energy_limits(shares, analysis)
    top_hz = min(high_hz * (1 + WIDENING), analysis.high_hz)
    return float(round(low_hz * (1 - WIDENING))), float(round(top_hz))


def energy_limits(profile: Floats, analysis: Analysis) -> tuple[float, float]:
    """The frequencies between which all but the tails of one profile (B,) lie."""
    borders_hz = (analysis.edges_hz[:-1] + analysis.edges_hz[1:]) / 2
    below = np.concatenate([[0], np.cumsum(profile, dtype=np.float64)])
    low_hz, high_hz = np.interp([TAIL * below[-1], (1 - TAIL) * below[-1]], below, borders_hz)
    return float(low_hz), float(high_hz)
