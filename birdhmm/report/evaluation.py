"""The page on which a cross-validation is looked over, and wrong labels are found."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from birdhmm.arrays import Floats
from birdhmm.audio import read_excerpt
from birdhmm.errors import AudioError
from birdhmm.evaluation.metrics import Evaluation
from birdhmm.files import PathLike
from birdhmm.model.settings import Settings
from birdhmm.report.media import sound_uri, spectrogram_uri
from birdhmm.report.pages import write_page
from birdhmm.text_table import percent

_MOST_MISTAKES, _MOST_CONFUSIONS, _MOST_IN_MATRIX = 24, 10, 60
_SEARCHED_S, _PLAYED_S = 120, 10


def write_evaluation(path: PathLike, evaluation: Evaluation, settings: Settings) -> None:
    matrix, mistakes = evaluation.confusion_matrix, evaluation.mistakes
    errors = matrix.sum(axis=0) + matrix.sum(axis=1) - 2 * np.diag(matrix)
    shown = sorted(errors.nlargest(_MOST_IN_MATRIX).index)
    rate = 24_000 if settings.analysis.rate <= 24_000 else 48_000
    top_hz = min(settings.analysis.rate, rate) // 2
    write_page(
        path,
        "evaluation.html",
        evaluation=evaluation,
        settings=settings,
        percent=percent,
        names=shown,
        counts=matrix.loc[shown, shown].to_numpy().tolist(),
        totals=matrix.sum(axis=1)[shown].tolist(),
        left_out=len(matrix) - len(shown),
        confusions=evaluation.confusions.head(_MOST_CONFUSIONS).to_dict("records"),
        mistake_count=len(mistakes),
        mistakes=[
            row | _media(row, rate, top_hz)
            for row in mistakes.head(_MOST_MISTAKES).to_dict("records")
        ],
        top_khz=top_hz / 1000,
    )


def _media(row: Mapping[Hashable, Any], rate: int, top_hz: float) -> dict[Hashable, object]:
    end_s = min(row["end_s"], row["start_s"] + _SEARCHED_S)
    channel = None if pd.isna(row["channel"]) else row["channel"]
    try:
        samples, _ = read_excerpt(row["file"], row["start_s"], end_s, rate, channel)
    except AudioError as error:
        return {"problem": str(error)}
    skipped_s = _loudest_start_s(samples, rate)
    samples = samples[skipped_s * rate : (skipped_s + _PLAYED_S) * rate]
    if not len(samples):
        return {"problem": "too short to play"}
    return {
        "start_s": row["start_s"] + skipped_s,
        "end_s": row["start_s"] + skipped_s + len(samples) / rate,
        "image": spectrogram_uri(samples, rate, top_hz=top_hz),
        "sound": sound_uri(samples, rate),
    }


def _loudest_start_s(samples: Floats, rate: int) -> int:
    seconds = len(samples) // rate
    if seconds <= _PLAYED_S:
        return 0
    # Differences between samples leave out the rumble of wind.
    power = np.diff(samples[: seconds * rate].reshape(seconds, rate)).var(axis=1)
    return int(np.convolve(power, np.ones(_PLAYED_S), "valid").argmax())
