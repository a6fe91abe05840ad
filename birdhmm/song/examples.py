"""Cut labelled recordings into a bounded sample of syllables and gaps."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.frontend.chunks import chunks
from birdhmm.song.features import SOUND_DIMENSIONS
from birdhmm.song.marks import LONGEST_FRAMES, Mark, tidy_marks
from birdhmm.song.settings import HOP_S
from birdhmm.span import Span

Item = TypeVar("Item")

EDGE_FRAMES = 6  # How much of the gap on each side is learnt with the syllable.
_PAUSE_S = 0.5  # A longer gap ends the song.
_EXAMPLES_PER_TYPE = 400
_GAP_PIECES, _GAP_PIECE_FRAMES = 4000, 16
_CHUNK_FRAMES = 12_000


class Edge(NamedTuple):
    """The frames on both sides of an onset or offset, and how much of each is in the syllable."""

    frames: Floats
    inside: Floats


@dataclass(frozen=True)
class Example:
    """The frames of one syllable, and of the edges of the gaps around it (which may be empty)."""

    lead: Floats
    body: Floats
    tail: Floats
    onset: Edge
    offset: Edge


class GapPiece(NamedTuple):
    frames: Floats
    doubtful: bool  # Its recording has no marks at all, perhaps only because nobody made them.


class Step(NamedTuple):
    """One syllable following another. None is the pause between songs."""

    before: str | None
    after: str | None
    gap_frames: int


class _Sample(Generic[Item]):
    """Keeps the items that drew the lowest lots, so that merged samples are even too."""

    def __init__(self, size: int) -> None:
        self._size = size
        self.drawn: list[tuple[float, Item]] = []

    def add(self, drawn: Iterable[tuple[float, Item]]) -> None:
        self.drawn += drawn
        if len(self.drawn) > self._size:
            self.drawn = sorted(self.drawn, key=itemgetter(0))[: self._size]

    @property
    def items(self) -> list[Item]:
        return [item for _, item in self.drawn]


class Examples:
    """What training needs from any number of recordings."""

    def __init__(self) -> None:
        self.syllables = defaultdict[str, _Sample[Example]](lambda: _Sample(_EXAMPLES_PER_TYPE))
        self.gaps = _Sample[GapPiece](_GAP_PIECES)
        self.steps = Counter[Step]()
        self.counts, self.frames = Counter[str](), Counter[str]()  # Per type, sampled or not.
        self.unused_marks = 0

    def add(self, other: "Examples") -> None:
        for label, sample in other.syllables.items():
            self.syllables[label].add(sample.drawn)
        self.gaps.add(other.gaps.drawn)
        self.steps.update(other.steps)
        self.counts.update(other.counts)
        self.frames.update(other.frames)
        self.unused_marks += other.unused_marks


def cut_examples(
    blocks: Iterable[Floats], spans: Sequence[Span], rng: np.random.Generator
) -> Examples:
    """From one recording's features (T, D) and syllables. All unmarked time is gap."""
    examples, marks, used = Examples(), tidy_marks(spans), []
    firsts = [round(mark.first) for mark in marks]
    for chunk in chunks(blocks, size=_CHUNK_FRAMES, halo=LONGEST_FRAMES + 4 * EDGE_FRAMES):
        features, origin = chunk.samples, chunk.start - chunk.own.start
        near = marks[bisect_left(firsts, origin) : bisect_left(firsts, origin + len(features))]
        here = [Mark(m.first - origin, m.end - origin, m.label) for m in near]
        # From the end of one syllable to the start of the next.
        ends = [0, *(round(edge) - origin for m in near for edge in (m.first, m.end))]
        gaps = list(zip(ends[::2], [*ends[1::2], len(features)], strict=True))

        for mark, local, (before, after) in zip(near, here, pairwise(gaps), strict=True):
            if chunk.own.start <= before[1] < chunk.own.stop and after[0] <= len(features) + 1:
                example = _example(features, local, before, after)
                examples.syllables[mark.label].add([(rng.random(), example)])
                examples.counts[mark.label] += 1
                examples.frames[mark.label] += len(example.body)
                used.append(mark)
        pieces = (piece for gap in gaps for piece in _gap_pieces(features, gap, chunk.own))
        examples.gaps.add((rng.random(), GapPiece(piece, not marks)) for piece in pieces)
    examples.steps.update(_steps(used))
    examples.unused_marks = len(spans) - len(used)
    return examples


def _example(
    features: Floats, mark: Mark, before: tuple[int, int], after: tuple[int, int]
) -> Example:
    """Copies, since a view would keep its whole chunk in memory."""
    first, end = before[1], after[0]
    lead, tail = (min(EDGE_FRAMES, (stop - start) // 2) for start, stop in (before, after))

    def edge(at: int) -> Edge:
        near = np.arange(max(at - EDGE_FRAMES, 0), min(at + EDGE_FRAMES, len(features)))
        inside = np.minimum(near + 1, mark.end) - np.maximum(near, mark.first)
        return Edge(features[near], np.maximum(inside, 0))

    cuts = pairwise([first - lead, first, end, end + tail])
    parts = (features[start:stop, :SOUND_DIMENSIONS].copy() for start, stop in cuts)
    return Example(next(parts), next(parts), next(parts), edge(first), edge(end))


def _gap_pieces(features: Floats, gap: tuple[int, int], own: slice) -> Iterator[Floats]:
    first, end = max(gap[0] + EDGE_FRAMES, own.start), min(gap[1] - EDGE_FRAMES, own.stop)
    for start in range(first, end, _GAP_PIECE_FRAMES):
        yield features[start : min(start + _GAP_PIECE_FRAMES, end), :SOUND_DIMENSIONS].copy()


def _steps(marks: Sequence[Mark]) -> Iterator[Step]:
    if marks:
        yield from (Step(None, marks[0].label, 0), Step(marks[-1].label, None, 0))
    for earlier, later in pairwise(marks):
        gap_frames = round(later.first) - round(earlier.end)
        if gap_frames * HOP_S > _PAUSE_S:
            yield from (Step(earlier.label, None, 0), Step(None, later.label, 0))
        else:
            yield Step(earlier.label, later.label, gap_frames)
