"""Which species a whole recording holds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.audio.reader import Reader
from birdhmm.band import Band
from birdhmm.errors import AudioError
from birdhmm.frontend.views import BATCH, prepare
from birdhmm.model.bandwidth import possible_species
from birdhmm.model.clues import clip_clues
from birdhmm.model.evidence import WEIGHT, Cells, no_tallies, weigh, weigh_stream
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
    (found,) = recognize_all(model, [lambda _: reader], threads=threads)
    if isinstance(found, AudioError):
        raise found
    return found


def recognize_all(
    model: SpeciesModel, openers: Sequence[Callable[[int], Reader]], *, threads: int = 1
) -> list[Recognition | AudioError]:
    """Each opener takes a rate. Short clips are weighed together, which is several times faster."""
    voices, settings = model.scorer.voices, model.settings
    found: dict[int, Recognition | AudioError] = {}
    waiting: list[tuple[int, Reader, Floats]] = []

    def weigh_waiting() -> None:
        weighed = weigh([sound for *_, sound in waiting], voices, settings)
        for (index, reader, _), cells in zip(waiting, weighed, strict=True):
            found[index] = _ranked(model, reader, [cells])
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
                    stream = weigh_stream(chain(start, blocks), voices, settings, threads)
                    found[index] = _ranked(model, reader, stream)
            except AudioError as error:
                found[index] = error
            if waiting and (index == len(openers) - 1 or sum(len(w[2]) for w in waiting) >= BATCH):
                weigh_waiting()
    return [found[index] for index in range(len(openers))]


def _check_bandwidth(model: SpeciesModel, reader: Reader) -> None:
    possible, warnings = possible_species(model.scorer, reader)
    if not possible.any():
        raise AudioError(f"{reader.name}: {warnings[0]}, and the model knows no other species")


def _opening(blocks: Iterator[Floats], samples: int) -> list[Floats]:
    taken = []
    while samples > 0 and (block := next(blocks, None)) is not None:
        taken.append(block)
        samples -= len(block)
    return taken


def _ranked(model: SpeciesModel, reader: Reader, stream: Iterable[Cells]) -> Recognition:
    scorer = model.scorer
    possible, warnings = possible_species(scorer, reader)
    tallies = no_tallies(scorer.voices, scorer.settings)
    for cells in stream:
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
