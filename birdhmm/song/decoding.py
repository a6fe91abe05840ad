"""Find the syllables in a stream of features, by Viterbi in bounded memory."""

from collections.abc import Iterable, Iterator

import numpy as np

from birdhmm.arrays import Floats, Integers
from birdhmm.frontend.chunks import chunks
from birdhmm.hmm import viterbi
from birdhmm.song.model import SongModel
from birdhmm.song.network import NO_SYLLABLE
from birdhmm.song.settings import HOP_S
from birdhmm.span import Span

# Each window settles its first frames, having looked several syllables further.
_SETTLED_FRAMES = 4000
_LOOKAHEAD_FRAMES = 300


def find_syllables(model: SongModel, blocks: Iterable[Floats]) -> Iterator[Span]:
    """The syllables of one recording, in order, however its features (T, D) are cut into blocks."""
    onset = offset = 0
    state = len(model.sings) - 1  # The pause.

    def syllable(last_state: int, end: int) -> Iterator[Span]:
        if (index := model.sings[last_state]) != NO_SYLLABLE:
            start_s, end_s = (round(frame * HOP_S, 6) for frame in (onset, end))
            yield Span(start_s, end_s, model.labels[index])

    for path in _best_path(model, blocks):
        before = np.append(state, path[:-1])
        # A step back within one type is that syllable repeated with no gap.
        for frame in np.flatnonzero((model.sings[path] != model.sings[before]) | (path < before)):
            yield from syllable(before[frame], offset + int(frame))
            onset = offset + int(frame)
        state, offset = path[-1], offset + len(path)
    # A syllable that the recording's end cuts short counts only if most of it was heard.
    if state >= np.median(np.flatnonzero(model.sings == model.sings[state])):
        yield from syllable(state, offset)


def _best_path(model: SongModel, blocks: Iterable[Floats]) -> Iterator[Integers]:
    start = model.start
    for chunk in chunks(blocks, size=_SETTLED_FRAMES, halo=_LOOKAHEAD_FRAMES):
        window = chunk.samples[chunk.own.start :]
        firsts = np.arange(len(window)) == 0
        path = viterbi(model.log_emissions(window), firsts, start, model.transitions)
        yield path[:_SETTLED_FRAMES]
        start = model.transitions[path[:_SETTLED_FRAMES][-1]]
