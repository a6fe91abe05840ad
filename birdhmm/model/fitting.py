"""Fit the voices, and then the back end on what they make of the training audio."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from itertools import islice

import numpy as np

from birdhmm.band import Band
from birdhmm.model.back_end import BackEnd, fit_back_end
from birdhmm.model.examples import Example, examples_of, weigh_pieces
from birdhmm.model.invented import chirp_pieces, duets, mixtures, noise_pieces, strangers
from birdhmm.model.pieces import Piece
from birdhmm.model.scorer import Scorer
from birdhmm.model.settings import MAX_STEP, Settings
from birdhmm.model.voice_fitting import fit_voices

_NOISES, _STRANGERS, _CHIRPS = 28, 24, 24  # Pieces.
_DUETS, _DUET_WEIGHT = 100, 0.15
_MOST_MIXED = 1000  # Pieces.
_ROUGHNESS = 3  # A rough back end learns from one in so many of the invented sounds.
_MIXED_WEIGHT = 0.3  # Beside the same species' clean examples.


def fit_scorer(
    pieces: Sequence[Piece],
    settings: Settings,
    bands: Mapping[str, Sequence[Band]],
    threads: int,
    *,
    rough: bool = False,
) -> Scorer:
    """A species in which no view hears anything is left out.

    A `rough` scorer learns from fewer frames and invented sounds. It calibrates as well as a
    full one, in half the time.
    """
    noises, rng = _noises(settings)
    rng = deepcopy(rng)
    voices = fit_voices([*pieces, *noises], settings, bands, threads, rough=rough)
    scorer = Scorer(settings, voices, None)
    if not (settings.back_end and scorer.species):
        return scorer
    lessons = [(pieces, 1.0)]
    if noises:
        lessons += _invented_lessons(pieces, noises, settings, rng, _ROUGHNESS if rough else 1)
    if rough:
        scorer = replace(scorer, settings=replace(settings, step=min(2 * settings.step, MAX_STEP)))
    cells = weigh_pieces([piece for lesson, _ in lessons for piece in lesson], scorer, threads)
    with closing(cells):
        weighed = [
            (examples_of(lesson, islice(cells, len(lesson))), weight) for lesson, weight in lessons
        ]
    if not weighed[0][0]:  # Faint ticks can all fall between the frames that are scored.
        return Scorer(settings, (), None)
    return Scorer(settings, voices, _fit_back_end(weighed, scorer.classes))


def _invented_lessons(
    pieces: Sequence[Piece],
    noises: Sequence[Piece],
    settings: Settings,
    rng: np.random.Generator,
    every: int,
) -> list[tuple[Sequence[Piece], float]]:
    """Each with its weight, and one in `every` of its full number of sounds."""
    some = pieces[:: every * -(-len(pieces) // _MOST_MIXED)]
    others = strangers(pieces, _STRANGERS // every, rng)
    others += chirp_pieces(_CHIRPS // every, settings.analysis, rng)
    return [
        (noises[::every], 1.0),
        (others, 1.0),
        (mixtures(some, noises, rng), _MIXED_WEIGHT),
        (duets(pieces, _DUETS // every, rng), _DUET_WEIGHT),
    ]


@lru_cache(maxsize=1)
def _noises(settings: Settings) -> tuple[list[Piece], np.random.Generator]:
    """The same for every fold. The generator goes on to invent the other sounds."""
    rng = np.random.default_rng(settings.seed)
    return noise_pieces(_NOISES * settings.invented_noise, settings.analysis, rng), rng


def _fit_back_end(lessons: list[tuple[list[Example], float]], classes: Sequence[str]) -> BackEnd:
    """Within a lesson every label weighs the same, however many examples it has."""
    examples, weights = [], []
    for lesson, weight in lessons:
        counts = Counter(example.mark.label for example in lesson)
        examples += lesson
        weights += [weight / counts[example.mark.label] for example in lesson]
    targets = [[label in example.labels for label in classes] for example in examples]
    known = [[example.mark.only_not in (None, label) for label in classes] for example in examples]
    return fit_back_end(
        np.array([example.tallies for example in examples]),
        np.array(targets, np.float32),
        np.array(known),
        np.array(weights) * len(lessons[0][0]) / sum(weights),
    )
