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
        for hit in hits:
            marks = [
                mark
                for mark in piece.marks
                if mark.label == species[hit.species]
                and max(mark.start, hit.start) < min(mark.stop, hit.stop)
            ]
            # Where the piece cuts a mark, its true edge is unknown.
            if marks and (start := min(mark.start for mark in marks)) > 0:
                before.append(hit.start - start)
            if marks and (stop := max(mark.stop for mark in marks)) < len(piece.sound):
                after.append(stop - hit.stop)
    medians = [np.median(frames or [0]) for frames in (before, after)]
    return np.clip(medians, 0, _MAX_MARGIN).astype(np.int64)
