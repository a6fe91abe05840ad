"""Join the syllable types into one network of states, in the order that the bird sings them.

    lead -> body -> tail -> gap -> the next type's lead, or the pause between songs

The lead and tail are a state each, for the edges of the gaps around the syllable. Each type has its
own gap state, which is how the network remembers the syllable before. Short gaps skip the gap
state, a gap of one frame skips the lead too, and syllables that touch go from body to body.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from birdhmm.arrays import Floats, Integers
from birdhmm.hmm import Mixtures
from birdhmm.song.examples import EDGE_FRAMES, Step

NO_SYLLABLE = -1
_UNSEEN_STEPS = 0.1  # Added to each type's counts, so that any order stays possible.
_PAUSE_FRAMES = 500


@dataclass(frozen=True)
class Chain:
    """Left-to-right states, and the mean number of frames spent in each."""

    mixtures: Mixtures
    frames: Floats


@dataclass(frozen=True)
class SyllableType:
    label: str
    lead: Chain
    body: Chain
    tail: Chain
    edge_tests: Floats  # As in SongModel, for the states of these three chains.

    @property
    def chains(self) -> tuple[Chain, Chain, Chain]:
        return self.lead, self.body, self.tail


def connect(types: Sequence[SyllableType], steps: Counter[Step]) -> tuple[Floats, Floats, Integers]:
    """Start probabilities, transitions, and the type that each state sings (or NO_SYLLABLE).

    The states are every type's lead, body and tail, then every type's gap, then the pause.
    """
    chains = [chain for kind in types for chain in kind.chains]
    sizes = np.array([len(chain.frames) for chain in chains])
    leads, bodies, tails = (np.cumsum(sizes) - sizes).reshape(-1, 3).T
    gaps = sizes.sum() + np.arange(len(types) + 1)
    pause = gaps[-1]
    counts, gap_frames = _count_steps([kind.label for kind in types], steps)
    touching, single, short, long = counts

    # Where each state goes once it is left.
    onward = np.eye(pause + 1, k=1)
    onward[tails] = onward[gaps] = 0
    onward[np.ix_(tails - 1, bodies)] = touching[:-1, :-1]
    onward[tails - 1, tails] = (single + short + long)[:-1].sum(axis=1)
    onward[np.ix_(tails, bodies)] = single[:-1, :-1]
    onward[np.ix_(tails, leads)] = short[:-1, :-1]
    onward[tails, gaps[:-1]] = long[:-1].sum(axis=1)
    onward[np.ix_(gaps, [*leads, pause])] = long
    onward[pause, pause] = 0
    onward /= onward.sum(axis=1, keepdims=True)

    frames = np.concatenate([*(chain.frames for chain in chains), gap_frames, [_PAUSE_FRAMES]])
    leaving = 1 / np.maximum(frames, 1.05)
    transitions = np.diag(1 - leaving) + leaving[:, None] * onward

    start = np.zeros(pause + 1)
    start[pause], start[bodies] = 0.99, 0.01 / len(types)
    sings = np.full(pause + 1, NO_SYLLABLE)
    for index, (body, tail) in enumerate(zip(bodies, tails, strict=True)):
        sings[body:tail] = index
    return start, transitions, sings


def _count_steps(labels: Sequence[str], steps: Counter[Step]) -> tuple[Floats, Floats]:
    """Steps over no gap, one frame, a short gap and a long one; and each gap state's mean stay.

    The counts are (4, types + 1, types + 1), from row to column, with the pause last.
    """
    index = {label: i for i, label in enumerate([*labels, None])}
    counts = np.zeros((4, len(index), len(index)))
    long = counts[-1]
    waited, waits = np.full(len(index), float(EDGE_FRAMES)), np.ones(len(index))
    for (before, after, gap_frames), count in steps.items():
        place = index[before], index[after]
        if before is None or after is None:
            long[place] += count
        elif gap_frames > 2 * EDGE_FRAMES:
            long[place] += count
            waited[place[0]] += count * (gap_frames - 2 * EDGE_FRAMES)
            waits[place[0]] += count
        else:
            counts[min(gap_frames, 2)][place] += count
    # An unseen step is likelier to a common type, and over a kind of gap that this bird makes.
    arrivals = counts.sum(axis=1, keepdims=True) + counts.any(axis=(1, 2), keepdims=True)
    counts += _UNSEEN_STEPS * arrivals / arrivals.sum()
    return counts, (waited / waits)[:-1]
