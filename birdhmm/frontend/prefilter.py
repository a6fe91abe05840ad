"""A species' Butterworth band-pass filter, as a gain on the spectrum or run on samples.

A band that starts at 0 makes it a low-pass, and one that ends at the Nyquist frequency a high-pass.
"""

from functools import lru_cache

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.band import Band
from birdhmm.frontend.spectrum import Analysis


def power_gain(frequencies_hz: Floats, band: Band, order: int, rate: int) -> Floats:
    """|H(f)|² of `scipy.signal.butter`'s filter, in closed form. Order 0 passes everything."""
    if order == 0:
        return np.ones(len(frequencies_hz))
    warped, low, high = (
        np.tan(np.pi * np.clip(np.divide(hz, rate), 1e-12, 0.5 - 1e-12))
        for hz in (frequencies_hz, band.low_hz, band.high_hz)
    )
    detuning = (warped**2 - low * high) / (warped * (high - low))
    with np.errstate(over="ignore"):
        gain: Floats = 1 / (1 + detuning ** (2 * order))
    return gain


def band_gains(band: Band, order: int, analysis: Analysis) -> Floats:
    """The filter folded into the mel bands (B,): its mean power gain in each."""
    gain = power_gain(analysis.frequencies_hz, band, order, analysis.rate)
    # The floor keeps slow denormal numbers out of later products.
    return np.maximum(analysis.filters @ gain, 1e-20).astype(np.float32)


@lru_cache(maxsize=64)
def filter_gains(bands: tuple[Band, ...], order: int, analysis: Analysis) -> Floats:
    """(V, B)"""
    return np.array([band_gains(band, order, analysis) for band in bands])


def filtered(samples: Floats, band: Band, order: int, rate: int) -> Floats:
    """The samples after the IIR filter itself, run in second-order sections."""
    from scipy.signal import sosfilt

    if order == 0 or not len(samples) or (band.low_hz <= 0 and band.high_hz >= rate / 2):
        return samples
    return np.asarray(sosfilt(_sections(band, order, rate), samples), np.float32)


@lru_cache(maxsize=1024)
def _sections(band: Band, order: int, rate: int) -> Floats:
    from scipy.signal import butter

    edges: float | tuple[float, float]
    if band.low_hz <= 0:
        kind, edges = "lowpass", band.high_hz
    elif band.high_hz >= rate / 2:
        kind, edges = "highpass", band.low_hz
    else:
        kind, edges = "bandpass", (band.low_hz, band.high_hz)
    return np.asarray(butter(order, edges, kind, fs=rate, output="sos"))
