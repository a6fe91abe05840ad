"""Learn how much room a labeller leaves around a call, for its faint start and its echo."""

from collections.abc import Iterable, Sequence

import numpy as np

from birdhmm.arrays import Integers
from birdhmm.model.hits import Hit
from birdhmm.model.pieces import Piece

MAX_MARGIN = 60  # Frames.


def fit_margins(trials: Iterable[tuple[Piece, Sequence[str], Iterable[Hit]]]) -> Integers:
    """The frames to add before and after hits, so that they best match the marks (by F1).

    Each trial is a fully labelled piece, the species that its hits count in, and those hits.
    """
    # How many frames, unmarked and marked, lie so far before the next hit and after the last.
    counts = np.zeros((2, MAX_MARGIN + 2, MAX_MARGIN + 2))
    for piece, species, hits in trials:
        frames = np.arange(len(piece.sound))
        marked = np.zeros((len(species), len(frames)), np.int64)
        early, late = np.full((2, *marked.shape), MAX_MARGIN + 1)
        for mark in piece.marks:
            marked[np.array(species) == mark.label, mark.start : mark.stop] = 1
        for hit in hits:
            before, after = early[hit.species, : hit.stop], late[hit.species, hit.start :]
            np.clip(hit.start - frames[: hit.stop], 0, before, out=before)
            np.clip(frames[hit.start :] - hit.stop + 1, 0, after, out=after)
        np.add.at(counts, (marked, early, late), 1)
    missed = counts[:, ::-1, ::-1].cumsum(axis=1).cumsum(axis=2)[:, -2::-1, -2::-1]
    wrong, right = counts.sum(axis=(1, 2), keepdims=True) - missed
    f1 = 2 * right / (right + wrong + counts[1].sum() + 1)
    return np.array(np.unravel_index(f1.argmax(), f1.shape))
