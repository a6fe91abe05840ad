"""Make sense of one recording's labels, however untidy."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from birdhmm.song.settings import HOP_S
from birdhmm.span import Span

LONGEST_FRAMES = round(2.0 / HOP_S)
_SHORTEST_FRAMES = 2.5


class Mark(NamedTuple):
    """A span, in fractional frames."""

    first: float
    end: float
    label: str


def tidy_marks(spans: Iterable[Span]) -> list[Mark]:
    """In order and apart, less those that cannot be one syllable."""
    placed = {Mark(max(span.start_s / HOP_S, 0), span.end_s / HOP_S, span.label) for span in spans}
    marks = sorted(m for m in placed if _SHORTEST_FRAMES <= m.end - m.first <= LONGEST_FRAMES)

    # A mark over several others names a phrase; of the rest, one inside another is a slip.
    middles = np.sort([(mark.first + mark.end) / 2 for mark in marks])
    marks = [m for m in marks if np.ptp(np.searchsorted(middles, [m.first, m.end])) < 3]
    tidy: list[Mark] = []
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
