"""A trained song model, and its form as plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from birdhmm.arrays import Floats, Integers
from birdhmm.compiled import compiled
from birdhmm.errors import ModelError
from birdhmm.hmm import Mixtures
from birdhmm.hmm.probabilities import checked_probabilities
from birdhmm.song.network import NO_SYLLABLE

_NOISE_HANDICAP = 6.0  # In log likelihood a frame; without it, hissed syllables pass for noise.
_MIXTURES = ("syllables", "gap", "noise")
_MIXTURE_ARRAYS = ("weights", "means", "variances")
_ARRAYS = ("centre", "spread", "edge_tests", "start", "transitions", "sings")


@dataclass(frozen=True, eq=False, kw_only=True)
class SongModel:
    """The states of `syllables`, then a gap state per label and the pause, which share `gap`.

    In the pause, between songs, `noise` may be heard instead.
    """

    labels: tuple[str, ...]
    emission_scale: float
    centre: Floats  # (D,); the mixtures describe (features - centre) / spread
    spread: Floats  # (D,)
    syllables: Mixtures
    gap: Mixtures
    noise: Mixtures
    # Weights and a bias per state of `syllables`, over all features, as they come. A frame costs
    # a state as much as their sum is below 0: it is then on the wrong side of an onset or offset.
    edge_tests: Floats
    start: Floats  # (S,)
    transitions: Floats  # (S, S)
    sings: Integers  # (S,): an index into `labels`, or NO_SYLLABLE

    def __post_init__(self) -> None:
        states = self.syllables.states + len(self.labels) + 1
        checked_probabilities(self.start, (states,), "start probabilities")
        checked_probabilities(self.transitions, (states, states), "transitions")
        positive = np.append(self.spread, self.emission_scale)
        if not (
            self.centre.shape == self.spread.shape == (self.syllables.dimensions,)
            and all(m.means.shape[::2] == (1, len(self.centre)) for m in (self.gap, self.noise))
            and self.edge_tests.shape[:-1] == (self.syllables.states,)
            and self.edge_tests.shape[1] > self.syllables.dimensions
            and all(np.isfinite(a).all() for a in (self.centre, self.edge_tests, positive))
            and (positive > 0).all()
            and self.sings.shape == (states,)
            and self.sings.dtype.kind == "i"
            and set(self.sings.tolist()) == {NO_SYLLABLE, *range(len(self.labels))}
        ):
            raise ModelError("the parts of the song model do not fit each other")

    def log_emissions(self, features: Floats) -> Floats:
        """Each state's weighted evidence for each frame: (T, D) -> (T, S)."""
        # Neighbouring frames are so alike that the Gaussians score every second one for both.
        seconds = np.minimum(np.arange(1, len(features) + 1, 2), len(features) - 1)
        sound = (features[seconds, : len(self.centre)] - self.centre) / self.spread
        heard = np.empty((len(sound), len(self.start)), np.float32)
        heard[:, : self.syllables.states] = self.syllables.log_likelihoods(sound)
        heard[:, self.syllables.states :] = self.gap.log_likelihoods(sound)
        noise = self.noise.log_likelihoods(sound)[:, 0] - _NOISE_HANDICAP
        heard[:, -1] = np.maximum(heard[:, -1], noise)
        heard *= self.emission_scale
        result = heard.repeat(2, axis=0)[: len(features)]
        tested = np.flatnonzero(self.edge_tests.any(axis=1))
        tests = self.edge_tests[tested]
        _add_edge_costs(result, tested, features @ tests[:, :-1].T + tests[:, -1])
        return result

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Everything but the labels, as numeric arrays."""
        arrays = {name: np.asarray(getattr(self, name)) for name in (*_ARRAYS, "emission_scale")}
        for name in _MIXTURES:
            mixtures = getattr(self, name)
            arrays |= {f"{name}_{part}": getattr(mixtures, part) for part in _MIXTURE_ARRAYS}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], labels: Sequence[str]) -> "SongModel":
        """The reverse of `to_arrays`. Raises ModelError if an array is missing or malformed."""
        try:
            fields: dict[str, Any] = {name: arrays[name] for name in _ARRAYS}
            fields["emission_scale"] = float(arrays["emission_scale"].item())
            for name in _MIXTURES:
                fields[name] = Mixtures(*(arrays[f"{name}_{part}"] for part in _MIXTURE_ARRAYS))
            return cls(labels=tuple(labels), **fields)
        except (KeyError, TypeError, ValueError) as error:
            raise ModelError(
                f"a part of the song model is missing or malformed: {error}"
            ) from error


@compiled
def _add_edge_costs(log_emissions: Floats, states: Integers, margins: Floats) -> None:
    for t in range(len(margins)):
        for i in range(len(states)):
            log_emissions[t, states[i]] += min(margins[t, i], np.float32(0))
