"""Reading a clip as the other tools' users do."""

from pathlib import Path

import numpy as np
import soundfile
import soxr


def load(path: Path, rate: int) -> np.ndarray:
    samples, source_rate = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(samples.mean(axis=1), source_rate, rate)
