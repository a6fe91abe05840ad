"""Clips decoded, and mixed with other sounds, once for all the models that will hear them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

from birdhmm.audio import AudioReader
from birdhmm.corpus import Recording
from birdhmm.evaluation.folds import Fold
from birdhmm.model.settings import preset_settings
from birdhmm.parallel import ordered_map, usable_cores
from experiments.clips import folds_of, read_clips


def decoded(path: Path, rate: int) -> np.ndarray:
    return np.concatenate(list(AudioReader(path, rate).blocks()))


def save(path: Path, samples: np.ndarray, rate: int) -> Path:
    soundfile.write(path, samples * (0.9 / max(np.abs(samples).max(), 1e-9)), rate, "PCM_16")
    return path


def staged_folds(data: Path, presets: Sequence[str], folder: Path) -> list[Fold]:
    """The folds of `data`, with each clip as a WAV file that needs no more resampling."""
    top_rate = max(preset_settings(preset).analysis.rate for preset in presets)

    def stage(item: tuple[int, Recording]) -> Recording:
        number, clip = item
        # Never upsampled, so that birdhmm still sees which bands the recording cannot hold.
        rate = min(top_rate, AudioReader(clip.path).rate)
        return replace(clip, path=save(folder / f"{number}.wav", decoded(clip.path, rate), rate))

    return folds_of(list(ordered_map(stage, enumerate(read_clips(data)), usable_cores())))


def level(samples: np.ndarray, rate: int) -> float:
    """RMS of the loudest 50 ms stretches, so that pauses do not count."""
    stretches = np.array_split(samples, max(len(samples) * 20 // rate, 1))
    return float(np.quantile([np.mean(part**2) for part in stretches], 0.98)) ** 0.5 + 1e-9


def stage_mixtures(path: Path, interference: Path, snrs_db: Sequence[float]) -> list[Path]:
    """Write the clip with the interference looped under it, once for each ratio of levels."""
    clip, rate = soundfile.read(path, dtype="float32")
    noise = np.resize(decoded(interference, rate), len(clip))
    noise *= level(clip, rate) / level(noise, rate)
    return [
        save(path.with_stem(f"{path.stem} at {snr_db}"), clip + noise / 10 ** (snr_db / 20), rate)
        for snr_db in snrs_db
    ]
