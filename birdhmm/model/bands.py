"""Each species' band: given by the user, or estimated from its training audio."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.band import Band
from birdhmm.errors import SettingsError
from birdhmm.frontend.bands import TAIL, WIDENING, energy_band
from birdhmm.model.material import Material
from birdhmm.model.pieces import NOISE, Piece
from birdhmm.model.settings import MAX_VIEWS, Settings

ESTIMATED = "estimated from the training audio"
METHOD = (
    "Steady noise and echo are taken off each recording's mel spectrogram, and each recording\n"
    f"weighs the same. A band runs from the {TAIL:.0%} to the {1 - TAIL:.0%} point of the energy "
    f"that is left,\nwidened by {WIDENING:.0%}."
)


def estimate_bands(material: Material, settings: Settings) -> dict[str, Band]:
    return bands_of(material.pieces, settings)


def bands_of(pieces: Iterable[Piece], settings: Settings) -> dict[str, Band]:
    profiles: dict[str, dict[int, Floats]] = defaultdict(dict)
    for piece in pieces:
        for mark in piece.marks:
            examples, key = profiles[mark.label], piece.example(mark)
            examples[key] = examples.get(key, 0) + mark.profile
    return {
        species: Band(
            *energy_band(np.array(list(profiles[species].values())), settings.analysis),
            source=ESTIMATED,
        )
        for species in sorted(profiles.keys() - {NOISE})
    }


def check_bands(bands: Mapping[str, Sequence[Band]], settings: Settings) -> None:
    nyquist_hz = settings.analysis.rate / 2
    if sum(map(len, bands.values())) > MAX_VIEWS:
        raise SettingsError(f"there are more than the limit of {MAX_VIEWS} bands; list fewer")
    for species, listed in bands.items():
        for band in listed:
            described = f"the band of {species}, {band.low_hz:g} to {band.high_hz:g} Hz,"
            if not 0 <= band.low_hz < band.high_hz:
                raise SettingsError(f"{described} is reversed; low_hz must be from 0 to high_hz")
            if band.high_hz <= settings.analysis.low_hz:
                raise SettingsError(
                    f"{described} is below the {settings.analysis.low_hz:g} Hz from which this "
                    "preset hears; raise high_hz, or try --preset sounds"
                )
            if band.high_hz > nyquist_hz:
                raise SettingsError(
                    f"{described} is above the model's Nyquist frequency; "
                    f"lower high_hz to {nyquist_hz:g} or less"
                )
