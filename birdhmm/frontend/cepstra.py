"""Cepstra and their deltas. Both steps are linear, so views can share the one along time."""

from functools import cache

import numpy as np

from birdhmm.arrays import Floats, Integers
from birdhmm.compiled import compiled


@cache
def cosine_basis(bands: int, count: int) -> Floats:
    """The first `count` vectors of the orthonormal DCT-II: (B, count), float32."""
    basis = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(count)))
    return np.asarray(basis / np.linalg.norm(basis, axis=0), np.float32)


@cache
def slope_kernels(reach: int, degree: int) -> Floats:
    """The frame itself, then deltas over ±`reach` frames: (degree + 1, 2 * reach + 1), float32.

    The deltas are orthonormal polynomials: slope, curvature and so on.
    """
    offsets = np.arange(-reach, reach + 1)
    polynomials, scales = np.linalg.qr(np.vander(offsets, degree + 1, increasing=True))
    kernels = (polynomials * np.sign(np.diag(scales))).T
    kernels[0] = offsets == 0
    return np.ascontiguousarray(kernels, np.float32)


def convolve_frames(spectra: Floats, kernels: Floats, at: Integers) -> Floats:
    """Each kernel (K, odd) centred on each frame `at`: (T, B) -> (len(at), K, B), float32.

    The first and last frames stand in for those beyond the ends.
    """
    result = np.zeros((len(at), len(kernels), spectra.shape[1]), np.float32)
    _convolve(np.require(spectra, np.float32, ["C", "W"]), kernels, at.astype(np.int64), result)
    return result


@compiled
def _convolve(spectra: Floats, kernels: Floats, at: Integers, result: Floats) -> None:
    reach = kernels.shape[1] // 2
    for i in range(len(at)):
        for tap in range(kernels.shape[1]):
            t = min(max(at[i] + tap - reach, 0), len(spectra) - 1)
            for k in range(len(kernels)):
                weight = kernels[k, tap]
                if weight != 0:
                    for b in range(spectra.shape[1]):
                        result[i, k, b] += weight * spectra[t, b]
