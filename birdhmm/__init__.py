"""Recognize birds by sound, with a band-pass prefilter and a GMM-HMM per species.

model = birdhmm.train("data")
model.recognize("recording.wav")
model.detect("memory_card")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from birdhmm.band import Band
from birdhmm.errors import (
    AudioError,
    BirdhmmError,
    DataError,
    ModelError,
    OutputError,
    SettingsError,
)

if TYPE_CHECKING:
    from birdhmm.api.bands import estimate_bands
    from birdhmm.api.evaluation import evaluate
    from birdhmm.api.model import Model, load
    from birdhmm.api.review import review
    from birdhmm.api.training import train
    from birdhmm.evaluation.metrics import Evaluation

__all__ = [
    "AudioError",
    "Band",
    "BirdhmmError",
    "DataError",
    "Evaluation",
    "Model",
    "ModelError",
    "OutputError",
    "SettingsError",
    "estimate_bands",
    "evaluate",
    "load",
    "review",
    "train",
]

# Imported on first use, so that `import birdhmm` and `birdhmm --help` take no time.
_HOMES = {
    "Evaluation": "evaluation.metrics",
    "Model": "api.model",
    "estimate_bands": "api.bands",
    "evaluate": "api.evaluation",
    "load": "api.model",
    "review": "api.review",
    "train": "api.training",
}

if not TYPE_CHECKING:  # Type checkers would take any misspelt name for valid.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'birdhmm' has no attribute {name!r}")
        return getattr(import_module(f"birdhmm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
