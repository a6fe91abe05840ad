"""Which species a whole recording holds."""

from dataclasses import dataclass

import numpy as np

from birdhmm.audio.reader import Reader
from birdhmm.band import Band
from birdhmm.errors import AudioError
from birdhmm.model.bandwidth import possible_species
from birdhmm.model.clues import clip_clues
from birdhmm.model.evidence import WEIGHT, no_tallies, weigh_stream
from birdhmm.model.species_model import SpeciesModel
from birdhmm.parallel import single_threaded_blas


@dataclass(frozen=True)
class Candidate:
    species: str
    confidence: float
    accepted: bool
    score: float
    band: Band  # Of the signal type that fits best.


@dataclass(frozen=True)
class Recognition:
    candidates: tuple[Candidate, ...]  # Best first.
    duration_s: float
    warnings: tuple[str, ...]


def recognize(model: SpeciesModel, reader: Reader, *, threads: int = 1) -> Recognition:
    scorer = model.scorer
    possible, warnings = possible_species(scorer, reader)
    if not possible.any():
        raise AudioError(f"{reader.name}: {warnings[0]}, and the model knows no other species")
    tallies = no_tallies(scorer.voices, scorer.settings)
    with single_threaded_blas():
        # Padding would otherwise shift the frames, which can swap two close candidates.
        blocks = reader.blocks(from_first_sound=True)
        for cells in weigh_stream(blocks, scorer.voices, scorer.settings, threads):
            tallies += cells["tallies"].sum(axis=0)
        (scores,), (clues,) = clip_clues(tallies[None], scorer)
    heard = scorer.per_species(tallies[None, :, WEIGHT])[0] > 0
    confidences = model.confidence.of_clip(clues) * heard
    # Of a species' signal types, the later in this order wins more of the frames.
    by_fit = np.argsort(tallies[:, :WEIGHT].sum(axis=1))
    bands = {scorer.voices[index].label: scorer.voices[index].band for index in by_fit}
    ranking = [index for index in np.lexsort((-scores, ~heard)) if possible[index]]
    candidates = tuple(
        Candidate(
            model.species[index],
            float(confidences[index]),
            bool(index == ranking[0] and confidences[index] >= model.accept_at),
            float(scores[index]),
            bands[model.species[index]],
        )
        for index in ranking
    )
    return Recognition(candidates, reader.duration_s, (*reader.warnings, *warnings))
