"""Learn how much room a labeller leaves around a call, for its faint start and its echo."""

from collections.abc import Iterable, Sequence

import numpy as np

from birdhmm.arrays import Integers
from birdhmm.model.hits import Hit
from birdhmm.model.pieces import Piece

_MAX_MARGIN = 100  # Frames.


def fit_margins(trials: Iterable[tuple[Piece, Sequence[str], Iterable[Hit]]]) -> Integers:
    """The median frames by which marks start before, and end after, the hits that they overlap.

    Each trial is a labelled piece, the species that its hits count in, and those hits.
    """
    before, after = [], []
    for piece, species, hits in trials:
        found = list(hits)
        for mark in piece.marks:
            over = [
                hit
                for hit in found
                if species[hit.species] == mark.label
                and max(mark.start, hit.start) < min(mark.stop, hit.stop)
            ]
            # An edge tells nothing where the piece cuts the mark, or the hit goes on to another.
            others = [other for other in piece.marks if other.label == mark.label]
            if over and mark.start > 0:
                first = min(hit.start for hit in over)
                if not any(other.start < mark.start and other.stop > first for other in others):
                    before.append(first - mark.start)
            if over and mark.stop < len(piece.sound):
                last = max(hit.stop for hit in over)
                if not any(other.stop > mark.stop and other.start < last for other in others):
                    after.append(mark.stop - last)
    medians = [np.median(frames or [0]) for frames in (before, after)]
    return np.clip(medians, 0, _MAX_MARGIN).astype(np.int64)
