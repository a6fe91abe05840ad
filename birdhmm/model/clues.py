"""The few numbers from which a confidence is worked out, for a whole clip or for one moment."""

from dataclasses import dataclass

import numpy as np

from birdhmm.arrays import Floats, Integers
from birdhmm.frontend.cepstra import convolve_frames
from birdhmm.frontend.prefilter import filter_gains
from birdhmm.frontend.timeline import CELL
from birdhmm.model.evidence import WEIGHT, Cells
from birdhmm.model.scorer import Scorer

REACH = 20  # Cells on each side that bear on a moment: a song is known by more than one note.
_NEAR = 3  # Cells on each side that say whether the singer is heard just now.
_RIVALS = 4  # The species that are considered at each moment.
_LEAST_SHARE = 0.05  # Of a cell, beside the share of the species that won the most of it.
_LARGEST_MARGIN = 10.0
_SCANT = 10.0  # The weight of a few faint frames.

_DISTANCES = np.abs(np.arange(-REACH, REACH + 1))
_WINDOWS = np.maximum(1 - _DISTANCES / np.array([[REACH + 1], [_NEAR + 1]]), 0, dtype=np.float32)


def clip_clues(tallies: Floats, scorer: Scorer) -> tuple[Floats, Floats]:
    """Each species' score (N, species), and its clues (N, species, 3).

    They are the back end's opinion of it, its lead over the best other class, and how little its
    views heard.
    """
    scores = scorer.scores(tallies)
    # A likelihood means nothing by itself: only its lead does.
    linear = scores if scorer.back_end else np.zeros_like(scores)
    ranked = np.sort(scores, axis=1)[:, ::-1]
    best, second = ranked[:, :1], ranked[:, 1:2] if scores.shape[1] > 1 else ranked
    margins = scores - np.where(scores == best, second, best)
    margins = np.clip(margins, -_LARGEST_MARGIN, _LARGEST_MARGIN)
    scarcity = _SCANT / (_SCANT + scorer.per_species(tallies[:, :, WEIGHT]))
    species = slice(len(scorer.species))
    return scores[:, species], np.dstack([linear[:, species], margins[:, species], scarcity])


@dataclass(frozen=True)
class Moments:
    """The likeliest species of each cell, of those whose views heard anything in it."""

    cells: Integers  # (n,), ascending.
    species: Integers  # (n,)
    clues: Floats  # (n, 5)
    edges: Integers  # (n, 2): the first frame heard, and one past the last.
    profiles: Floats  # (n, B): the foreground's energy, through the species' filter.


def moment_clues(cells: Cells, own: slice, scorer: Scorer) -> Moments:
    """For the `own` cells, with the others as their context."""
    tallies = cells["tallies"]
    weights = scorer.per_species(tallies[own, :, WEIGHT])
    active = np.flatnonzero(weights.any(axis=1))
    weights, at = weights[active], active + own.indices(len(cells))[0]
    flat = np.pad(tallies.reshape(len(cells), -1), ((1, 1), (0, 0)))
    around = convolve_frames(flat, _WINDOWS, at + 1).reshape(len(at), 2, *tallies.shape[1:])
    scores, wide = clip_clues(around[:, 0], scorer)
    near_margins = clip_clues(around[:, 1], scorer)[1][..., 1]
    # How loud the moment is in the species' views, and how much of it their voices won.
    loudness = scorer.per_species(around[:, 1, :, WEIGHT]) + 1e-20
    won = scorer.per_species(around[:, 1, :, :WEIGHT].sum(axis=2)) / loudness
    clues = np.dstack([wide[..., :2], near_margins, np.log(loudness), np.sqrt(won)])
    rivals = np.sort(scores, axis=1)[:, -min(_RIVALS, scores.shape[1]), None]
    # Context says who is singing nearby. This very cell must also sound like that species.
    won_here = scorer.per_species(tallies[at, :, :WEIGHT].sum(axis=2)) / (weights + 1e-20)
    theirs = (weights > 0) & (won_here >= _LEAST_SHARE * won_here.max(axis=1, keepdims=True))
    rows, species = np.nonzero(theirs & (scores >= rivals))
    # Of the species' voices that heard the cell, the one that won the most of it.
    heard = (scorer.voice_classes == species[:, None]) & (tallies[at[rows], :, WEIGHT] > 0)
    at = at[rows]
    voices = np.where(heard, tallies[at, :, :WEIGHT].sum(axis=2), -1).argmax(axis=1)
    edges = cells["edges"][at, voices].astype(np.int64) + CELL * at[:, None]
    bands, settings = tuple(voice.band for voice in scorer.voices), scorer.settings
    gains = filter_gains(bands, settings.order, settings.analysis)
    return Moments(at, species, clues[rows, species], edges, cells["spectrum"][at] * gains[voices])
