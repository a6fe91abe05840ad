"""The published method, put together from scipy, librosa and hmmlearn."""

import logging
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import librosa
import numpy as np
from hmmlearn.hmm import GMMHMM
from joblib import Parallel, delayed
from scipy.signal import butter, sosfilt

from experiments.peers.audio import load

RATE, WINDOW, HOP = 24_000, 512, 240
ORDER, STATES, MIXTURES = 4, 8, 4
LOWEST_HZ, HIGHEST_HZ = 100, 11_500

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Species:
    name: str
    prefilter: np.ndarray
    hmm: GMMHMM


def train(paths: Sequence[Path], labels: Sequence[str], *, jobs: int = -1) -> list[Species]:
    """A species whose model hmmlearn cannot fit is left out, with a warning."""
    by_name: dict[str, list[Path]] = {}
    for path, label in zip(paths, labels, strict=True):
        by_name.setdefault(label, []).append(path)
    models = Parallel(jobs)(delayed(_fit)(name, own) for name, own in by_name.items())
    for name, model in zip(by_name, models, strict=True):
        if model is None:
            logger.warning("plain stack: hmmlearn failed to fit %s", name)
    return [model for model in models if model]


def recognize(models: Sequence[Species], paths: Sequence[Path], *, jobs: int = -1) -> list[str]:
    return list(Parallel(jobs)(delayed(_best)(models, path) for path in paths))


def classify(paths: Sequence[Path], labels: Sequence[str], tests: Sequence[Path]) -> list[str]:
    return recognize(train(paths, labels), tests)


def energy_band(clips: Sequence[np.ndarray]) -> np.ndarray:
    """The 4% and 96% points, in Hz, of the energy above the background; clips weigh the same."""
    hz = librosa.fft_frequencies(sr=RATE, n_fft=WINDOW)
    inside = (hz >= LOWEST_HZ) & (hz <= HIGHEST_HZ)
    energy = np.zeros(inside.sum())
    for clip in clips:
        power = np.abs(librosa.stft(clip, n_fft=WINDOW, hop_length=HOP)[inside]) ** 2
        floor = np.median(power, axis=1, keepdims=True) + 1e-12
        # Partly whitened, or gusts of wind would outweigh the bird.
        excess = (np.maximum(power - 4 * floor, 0) / floor**0.3).sum(axis=1) + 1e-20
        energy += excess / excess.sum()
    return np.interp([0.04, 0.96], energy.cumsum() / energy.sum(), hz[inside]) * [0.95, 1.03]


def _features(clip: np.ndarray, prefilter: np.ndarray) -> np.ndarray:
    view = sosfilt(prefilter, clip)
    mfcc = librosa.feature.mfcc(y=view, sr=RATE, n_mfcc=13, n_fft=WINDOW, hop_length=HOP, n_mels=40)
    deltas = [librosa.feature.delta(mfcc, order=order, mode="nearest") for order in (1, 2)]
    return np.vstack([mfcc, *deltas]).T


def _fit(name: str, paths: Sequence[Path]) -> Species | None:
    clips = [load(path, RATE) for path in paths]
    prefilter = butter(ORDER, energy_band(clips), "bandpass", fs=RATE, output="sos")
    features = [_features(clip, prefilter) for clip in clips]
    hmm = GMMHMM(STATES, MIXTURES, covariance_type="diag", n_iter=10, random_state=0)
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            hmm.fit(np.vstack(features), [len(frames) for frames in features])
            fitted = np.isfinite(hmm.score(features[0]))
    except ValueError:
        return None
    return Species(name, prefilter, hmm) if fitted else None


def _best(models: Sequence[Species], path: Path) -> str:
    clip = load(path, RATE)
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    return max(models, key=lambda model: model.hmm.score(_features(clip, model.prefilter))).name
