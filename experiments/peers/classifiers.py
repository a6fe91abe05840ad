"""Classifiers on a clip's MFCC and zero-crossing statistics, after Piczak's ESC baselines."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import librosa
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from experiments.peers.audio import load

RATE = 44_100


def classify(
    name: str, paths: Sequence[Path], labels: Sequence[str], tests: Sequence[Path]
) -> list[str]:
    classifiers = {
        "knn": KNeighborsClassifier(min(8, len(paths)), weights="distance"),
        "svm": SVC(C=0.1, kernel="linear"),
        "forest": RandomForestClassifier(500, random_state=0, n_jobs=-1),
        "mlp": MLPClassifier((128,), alpha=1.0, max_iter=2000, random_state=0),
    }
    classifier = make_pipeline(StandardScaler(), classifiers[name])
    classifier.fit([_statistics(path) for path in paths], labels)
    return list(classifier.predict([_statistics(path) for path in tests]))


@cache
def _statistics(path: Path) -> np.ndarray:
    """Mean and deviation of the zero-crossing rate and of MFCCs 1 to 12."""
    clip = load(path, RATE)
    mfcc = librosa.feature.mfcc(y=clip, sr=RATE, n_mfcc=13)[1:]
    frames = np.vstack([mfcc, librosa.feature.zero_crossing_rate(clip)])
    return np.concatenate([frames.mean(axis=1), frames.std(axis=1)])
