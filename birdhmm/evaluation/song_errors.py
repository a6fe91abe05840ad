"""How far found syllables are from the true ones."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from math import nan

import numpy as np

from birdhmm.arrays import Integers
from birdhmm.span import Span

FRAME_S = 0.002


@dataclass(frozen=True)
class SongErrors:
    """Counts that add up over recordings: `sum(errors, SongErrors())`. A rate of nothing is NaN."""

    frames: int = 0
    wrong_frames: int = 0
    syllables: int = 0
    edits: int = 0
    boundaries: int = 0
    boundary_distance_s: float = 0.0

    def __add__(self, other: "SongErrors") -> "SongErrors":
        return SongErrors(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def frame_error(self) -> float:
        """The share of 2 ms frames, gaps included, that have the wrong label."""
        return self.wrong_frames / (self.frames or nan)

    @property
    def syllable_error(self) -> float:
        """Insertions, deletions and substitutions per true syllable."""
        return self.edits / (self.syllables or nan)

    @property
    def boundary_error_s(self) -> float:
        """Mean error of onsets and offsets, where a true and a found syllable mostly overlap."""
        return self.boundary_distance_s / (self.boundaries or nan)


def song_errors(true: Sequence[Span], found: Sequence[Span], duration_s: float) -> SongErrors:
    """Compare the syllables of one recording."""
    true, found = (sorted(spans, key=lambda span: span.start_s) for spans in (true, found))
    codes = {label: code for code, label in enumerate({s.label for s in [*true, *found]}, 1)}
    frames = int(duration_s / FRAME_S)
    wrong = _frame_codes(true, codes, frames) != _frame_codes(found, codes, frames)
    edits = _edit_distance([codes[s.label] for s in true], [codes[s.label] for s in found])
    distances = _boundary_distances(true, found)
    return SongErrors(frames, int(wrong.sum()), len(true), edits, len(distances), sum(distances))


def _frame_codes(spans: Sequence[Span], codes: dict[str, int], frames: int) -> Integers:
    result = np.zeros(frames, np.int32)
    for span in spans:
        first, end = (max(round(time_s / FRAME_S), 0) for time_s in (span.start_s, span.end_s))
        result[first:end] = codes[span.label]
    return result


def _edit_distance(true: Sequence[int], found: Sequence[int]) -> int:
    """Levenshtein's, a row at a time, since an hour of song has tens of thousands of syllables."""
    others, places = np.array(found), np.arange(len(found) + 1)
    row = places.copy()
    for code in true:
        row[1:] = np.minimum(row[1:] + 1, row[:-1] + (others != code))
        row[0] += 1
        row = np.minimum.accumulate(row - places) + places  # Runs of insertions.
    return int(row[-1])


def _boundary_distances(true: Sequence[Span], found: Sequence[Span]) -> list[float]:
    """Onset and offset errors of the pairs that hold each other's middle, whatever their labels."""
    starts = [span.start_s for span in found]
    distances = []
    for span in true:
        middle = (span.start_s + span.end_s) / 2
        if place := bisect_right(starts, middle):
            match = found[place - 1]
            match_middle = (match.start_s + match.end_s) / 2
            if middle < match.end_s and span.start_s <= match_middle < span.end_s:
                distances += [abs(match.start_s - span.start_s), abs(match.end_s - span.end_s)]
    return distances
