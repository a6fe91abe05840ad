"""The trained voices and back end: all that is needed to rank the species."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from birdhmm.arrays import Floats, Integers
from birdhmm.errors import ModelError
from birdhmm.model.back_end import BackEnd
from birdhmm.model.evidence import LIKELIHOOD, WEIGHT
from birdhmm.model.pieces import NOISE
from birdhmm.model.settings import Settings
from birdhmm.model.voice import Voice

_UNHEARD = -1000.0  # The log likelihood of a view that chose no frame.


@dataclass(frozen=True, eq=False)
class Scorer:
    settings: Settings
    voices: tuple[Voice, ...]  # A species' voices are together; that of noise, if any, is last.
    back_end: BackEnd | None

    def __post_init__(self) -> None:
        if not self.back_end:
            return
        weights, biases = self.back_end.weights, self.back_end.biases
        gaussians = len(self.voices) * self.settings.states * self.settings.mixtures
        fits = weights.shape == (gaussians, len(self.classes)) and biases.shape == weights.shape[1:]
        if not (fits and np.isfinite(weights + biases).all()):
            raise ModelError("the model's back end does not fit its voices")

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(voice.label for voice in self.voices))

    @cached_property
    def species(self) -> tuple[str, ...]:
        return tuple(label for label in self.classes if label != NOISE)

    @cached_property
    def voice_classes(self) -> Integers:
        return np.array([self.classes.index(voice.label) for voice in self.voices])

    def per_species(self, values: Floats) -> Floats:
        """The greatest of each species' voices' values: (N, V) -> (N, species)."""
        return self._per_class(values)[:, : len(self.species)]

    def scores(self, tallies: Floats) -> Floats:
        """(N, V, G + 2) -> (N, K). With no back end, the mean log likelihood of each best voice."""
        if self.back_end:
            return self.back_end.scores(tallies)
        weights = tallies[:, :, WEIGHT]
        means = np.where(weights > 0, tallies[:, :, LIKELIHOOD] / (weights + 1e-20), _UNHEARD)
        return self._per_class(means)

    def _per_class(self, values: Floats) -> Floats:
        if len(self.voices) == len(self.classes):
            return values
        firsts = np.searchsorted(self.voice_classes, np.arange(len(self.classes)))
        return np.maximum.reduceat(values, firsts, axis=1)
