"""Cut labelled recordings into a bounded sample of syllables and gaps."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.errors import DataError
from birdhmm.labels.span import Span
from birdhmm.names import is_noise

Item = TypeVar("Item")

MAX_TYPES = 150
_SHORTEST_FRAMES = 2.5
_LONGEST_SYLLABLE_S = 2.0
_PAUSE_S = 0.5  # A longer gap ends the song.
_EXAMPLES_PER_TYPE = 400
_GAP_PIECES, _GAP_PIECE_FRAMES = 4000, 16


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


class Step(NamedTuple):
    """One syllable following another. None is the pause between songs."""

    before: str | None
    after: str | None
    gap_frames: int


class _Mark(NamedTuple):
    """A span, in fractional frames."""

    first: float
    end: float
    label: str


class _Sample(Generic[Item]):
    """An even random sample of all that is added (reservoir sampling)."""

    def __init__(self, size: int, rng: np.random.Generator) -> None:
        self.items: list[Item] = []
        self._size, self._rng, self._seen = size, rng, 0

    def add(self, item: Item) -> None:
        self._seen += 1
        if len(self.items) < self._size:
            self.items.append(item)
        elif (place := self._rng.integers(self._seen)) < self._size:
            self.items[place] = item


class Examples:
    """What training needs from any number of recordings, added one at a time."""

    def __init__(self, hop_s: float, edge_frames: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.syllables = defaultdict[str, _Sample[Example]](
            lambda: _Sample(_EXAMPLES_PER_TYPE, rng)
        )
        self.gaps = _Sample[Floats](_GAP_PIECES, rng)
        self.steps = Counter[Step]()
        self.unused_marks = 0
        self._hop_s, self._edge = hop_s, edge_frames

    def add(self, features: Floats, spans: Sequence[Span]) -> None:
        spans = [span for span in spans if not is_noise(span.label)]
        marks = _tidy_marks(spans, len(features), self._hop_s)
        self.unused_marks += len(spans) - len(marks)
        gap_firsts = [0, *(round(mark.end) for mark in marks)]
        gap_ends = [*(round(mark.first) for mark in marks), len(features)]
        gaps = [features[first:end] for first, end in zip(gap_firsts, gap_ends, strict=True)]

        # Copies, since a view would keep its whole recording in memory.
        for mark, (before, after) in zip(marks, pairwise(gaps), strict=True):
            lead = before[len(before) - min(self._edge, len(before) // 2) :]
            tail = after[: min(self._edge, len(after) // 2)]
            body = features[round(mark.first) : round(mark.end)]
            onset, offset = (self._edge_at(features, mark, at) for at in (mark.first, mark.end))
            example = Example(lead.copy(), body.copy(), tail.copy(), onset, offset)
            self.syllables[mark.label].add(example)
        if len(self.syllables) > MAX_TYPES:
            raise DataError(
                f"the labels name more than {MAX_TYPES} syllable types: train on one bird at a"
                " time, and check that the label column holds the type"
            )
        for gap in gaps:
            middle = gap[self._edge : -self._edge]
            for first in range(0, len(middle), _GAP_PIECE_FRAMES):
                self.gaps.add(middle[first : first + _GAP_PIECE_FRAMES].copy())

        labels = [None, *(mark.label for mark in marks), None]
        for (earlier, later), gap in zip(pairwise(labels), gaps, strict=True):
            if earlier is None or later is None or len(gap) * self._hop_s > _PAUSE_S:
                self.steps.update([Step(earlier, None, 0), Step(None, later, 0)])
            else:
                self.steps[Step(earlier, later, len(gap))] += 1

    def _edge_at(self, features: Floats, mark: _Mark, at: float) -> Edge:
        near = np.arange(max(round(at) - self._edge, 0), min(round(at) + self._edge, len(features)))
        inside = np.minimum(near + 1, mark.end) - np.maximum(near, mark.first)
        return Edge(features[near], np.maximum(inside, 0))


def _tidy_marks(spans: Sequence[Span], frames: int, hop_s: float) -> list[_Mark]:
    """Spans as frames, in order and apart, less those that cannot be one syllable."""
    placed = {
        _Mark(max(span.start_s / hop_s, 0), min(span.end_s / hop_s, frames), span.label)
        for span in spans
    }
    longest = _LONGEST_SYLLABLE_S / hop_s
    marks = sorted(mark for mark in placed if _SHORTEST_FRAMES <= mark.end - mark.first <= longest)

    # A mark over several others names a phrase; of the rest, one inside another is a slip.
    middles = np.sort([(mark.first + mark.end) / 2 for mark in marks])
    marks = [m for m in marks if np.ptp(np.searchsorted(middles, [m.first, m.end])) < 3]
    tidy: list[_Mark] = []
    for mark in marks:
        if tidy and mark.first < tidy[-1].end:
            last = tidy.pop()
            cut = (mark.first + last.end) / 2
            lengths = (last.end - last.first, mark.end - mark.first)
            if 2 * (last.end - mark.first) > min(lengths):
                mark = last if lengths[0] >= lengths[1] else mark
            else:
                tidy.append(last._replace(end=cut))
                mark = mark._replace(first=cut)
        tidy.append(mark)
    return tidy
