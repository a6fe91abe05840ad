"""Which species a whole recording holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.audio.reader import Reader
from birdhmm.band import Band
from birdhmm.errors import AudioError
from birdhmm.frontend.views import BATCH, prepare
from birdhmm.model.bandwidth import possible_species
from birdhmm.model.clues import clip_clues
from birdhmm.model.evidence import WEIGHT, no_tallies, weigh, weigh_stream
from birdhmm.model.species_model import SpeciesModel
from birdhmm.parallel import single_threaded_blas


class Candidate(NamedTuple):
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


def recognize_all(
    model: SpeciesModel, openers: Sequence[Callable[[int], Reader]], *, threads: int = 1
) -> list[Recognition | AudioError]:
    """Each opener takes a rate. Short clips are weighed together, which is several times faster."""
    voices, settings = model.scorer.voices, model.settings
    found: dict[int, Recognition | AudioError] = {}
    waiting: list[tuple[int, Reader, Floats]] = []

    def weigh_waiting() -> None:
        indices, readers, sounds = zip(*waiting, strict=True)
        tallies = [cells["tallies"].sum(axis=0) for cells in weigh(sounds, voices, settings)]
        found.update(zip(indices, _ranked(model, readers, np.array(tallies)), strict=True))
        waiting.clear()

    with single_threaded_blas():
        for index, opener in enumerate(openers):
            try:
                reader = opener(settings.analysis.rate)
                _check_bandwidth(model, reader)
                # Padding would shift the frames, which can swap two close candidates.
                blocks = reader.blocks(from_first_sound=True)
                start = _opening(blocks, most := BATCH * settings.analysis.hop)
                if 0 < sum(map(len, start)) < most:
                    waiting.append((index, reader, prepare(np.concatenate(start), settings)))
                else:
                    tallies = no_tallies(voices, settings)
                    for cells in weigh_stream(chain(start, blocks), voices, settings, threads):
                        tallies += cells["tallies"].sum(axis=0)
                    (found[index],) = _ranked(model, [reader], tallies[None])
            except AudioError as error:
                found[index] = error
            if waiting and (index == len(openers) - 1 or sum(len(w[2]) for w in waiting) >= BATCH):
                weigh_waiting()
    return [found[index] for index in range(len(openers))]


def _check_bandwidth(model: SpeciesModel, reader: Reader) -> None:
    possible, warnings = possible_species(model.scorer, reader.source_rate)
    if not possible.any():
        raise AudioError(f"{reader.name}: {warnings[0]}, and the model knows no other species")


def _opening(blocks: Iterator[Floats], samples: int) -> list[Floats]:
    taken = []
    while samples > 0 and (block := next(blocks, None)) is not None:
        taken.append(block)
        samples -= len(block)
    return taken


def _ranked(
    model: SpeciesModel, readers: Sequence[Reader], tallies: Floats
) -> Iterator[Recognition]:
    """From each recording's tallies (N, V, G + 2)."""
    scorer = model.scorer
    all_scores, clues = clip_clues(tallies, scorer)
    heard = scorer.per_species(tallies[:, :, WEIGHT]) > 0
    rankings = np.lexsort((-all_scores, ~heard)).tolist()
    # Of a species' signal types, the later in this order wins more of the frames.
    by_fit = np.argsort(tallies[:, :, :WEIGHT].sum(axis=2)).tolist()
    for i, reader in enumerate(readers):
        possible, warnings = possible_species(scorer, reader.source_rate)
        scores = all_scores[i].tolist()
        confidences = (model.confidence.of_clip(clues[i]) * heard[i]).tolist()
        bands = {scorer.voices[index].label: scorer.voices[index].band for index in by_fit[i]}
        ranking = [index for index in rankings[i] if possible[index]]
        candidates = tuple(
            Candidate(
                scorer.species[index],
                confidences[index],
                index == ranking[0] and confidences[index] >= model.accept_at,
                scores[index],
                bands[scorer.species[index]],
            )
            for index in ranking
        )
        yield Recognition(candidates, reader.duration_s, (*reader.warnings, *warnings))
