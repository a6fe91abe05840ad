"""A trained species model, and its form as a header and plain arrays."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from birdhmm.band import Band
from birdhmm.errors import ModelError, SettingsError
from birdhmm.frontend.features import feature_count
from birdhmm.frontend.spectrum import Analysis
from birdhmm.hmm import GmmHmm, Mixtures
from birdhmm.model.archive import Contents
from birdhmm.model.back_end import BackEnd
from birdhmm.model.bands import check_bands
from birdhmm.model.confidence import Confidence
from birdhmm.model.material import Amount
from birdhmm.model.scorer import Scorer
from birdhmm.model.settings import Settings
from birdhmm.model.voice import Voice

ACCEPT_AT = 0.65
_CONFIDENCE_PARTS = ("clip", "moment", "margins")
_MIXTURE_PARTS = ("weights", "means", "variances")


@dataclass(frozen=True, eq=False)
class SpeciesModel:
    scorer: Scorer
    confidence: Confidence
    amounts: Mapping[str, Amount]
    accept_at: float = ACCEPT_AT  # The least confidence that is an answer rather than "unknown".

    @property
    def settings(self) -> Settings:
        return self.scorer.settings

    @property
    def species(self) -> tuple[str, ...]:
        return self.scorer.species

    @property
    def calibrated(self) -> bool:
        return self.confidence.calibrated

    @property
    def bands(self) -> dict[str, tuple[Band, ...]]:
        return {
            species: tuple(voice.band for voice in self.scorer.voices if voice.label == species)
            for species in self.species
        }

    def hmm(self, species: str, signal: str = "") -> GmmHmm:
        """The GMM-HMM over its view's features. With no `signal`, the species' first."""
        for voice in self.scorer.voices:
            if voice.label == species and signal in ("", voice.band.signal):
                return voice.hmm
        raise ModelError(f"the model has no {f'{species} {signal}'.strip()!r}; see `birdhmm info`")

    def to_contents(self) -> Contents:
        voices, back_end = self.scorer.voices, self.scorer.back_end
        header = {
            "kind": "species",
            "settings": asdict(self.settings),
            "voices": [{"label": voice.label, "band": asdict(voice.band)} for voice in voices],
            "amounts": {label: asdict(amount) for label, amount in self.amounts.items()},
            "calibrated": self.calibrated,
            "accept_at": self.accept_at,
        }
        parts = [_voice_arrays(voice) for voice in voices]
        arrays = {name: np.array([part[name] for part in parts]) for name in parts[0]}
        arrays |= {name: getattr(self.confidence, name) for name in _CONFIDENCE_PARTS}
        if back_end:
            arrays |= {"back_end_weights": back_end.weights, "back_end_biases": back_end.biases}
        return header, arrays

    @classmethod
    def from_contents(
        cls, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
    ) -> "SpeciesModel":
        """Raises ModelError if a part is missing, or the parts do not fit each other."""
        try:
            analysis = Analysis(**header["settings"]["analysis"])
            settings = Settings(**{**header["settings"], "analysis": analysis})
            voices = tuple(
                _voice(entry, index, arrays, settings)
                for index, entry in enumerate(header["voices"])
            )
            back_end = None
            if settings.back_end:
                back_end = BackEnd(arrays["back_end_weights"], arrays["back_end_biases"])
            model = cls(
                Scorer(settings, voices, back_end),
                Confidence(
                    **{name: arrays[name] for name in _CONFIDENCE_PARTS},
                    calibrated=bool(header["calibrated"]),
                ),
                {
                    label: Amount(int(amount["recordings"]), float(amount["seconds"]))
                    for label, amount in header["amounts"].items()
                },
                float(header["accept_at"]),
            )
            check_bands(model.bands, settings)
            if not (model.species and model.amounts.keys() >= set(model.species)):
                raise ValueError("its species are missing")
        except (LookupError, AttributeError, TypeError, ValueError, SettingsError) as error:
            raise ModelError(f"a part of the model is missing or malformed: {error}") from error
        return model


def _voice_arrays(voice: Voice) -> dict[str, NDArray[Any]]:
    arrays = {"start": voice.hmm.start, "transitions": voice.hmm.transitions}
    arrays |= {part: getattr(voice.hmm.mixtures, part) for part in _MIXTURE_PARTS}
    if voice.background:
        arrays |= {f"background_{part}": getattr(voice.background, part) for part in _MIXTURE_PARTS}
    return arrays


def _voice(
    entry: Mapping[str, Any], index: int, arrays: Mapping[str, NDArray[Any]], settings: Settings
) -> Voice:
    def mixtures(prefix: str) -> Mixtures:
        return Mixtures(*(arrays[prefix + part][index] for part in _MIXTURE_PARTS))

    hmm = GmmHmm(arrays["start"][index], arrays["transitions"][index], mixtures(""))
    background = mixtures("background_") if settings.background_gaussians else None
    features = feature_count(settings)
    if hmm.mixtures.means.shape != (settings.states, settings.mixtures, features) or (
        background and background.means.shape != (1, settings.background_gaussians, features)
    ):
        raise ValueError("its Gaussians do not fit its settings")
    return Voice(str(entry["label"]), Band(**entry["band"]), hmm, background)
