"""Training audio in pieces of about ten seconds, each with what is known to be in it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.audio.reader import Reader
from birdhmm.corpus import Recording
from birdhmm.frontend.background import foreground
from birdhmm.frontend.chunks import chunks
from birdhmm.frontend.timeline import CELL, GAP
from birdhmm.frontend.views import BATCH, prepare, spectrum_of
from birdhmm.model.settings import Settings
from birdhmm.names import is_noise
from birdhmm.span import Span

NOISE = "noise"
_PIECE, _PIECES_A_CHUNK = 1000, 6  # Frames, and how many pieces are transformed at a time.
_MARGIN = 15  # Frames beside a mark that are not trusted to be background.
_BACKGROUND = 200  # Frames in one example of unmarked time: about as long as a marked call.


@dataclass(frozen=True)
class Mark:
    """Frames `start` to `stop` of a piece hold `label`."""

    start: int
    stop: int
    label: str
    profile: Floats  # (B,): the foreground's energy, inside the mark's box if it has one.
    # What someone marked, or the unmarked stretch; None where the whole recording has one label.
    span: Span | None = None
    only_not: str | None = (
        None  # For a counter-example: the one species that it is known not to be.
    )

    @property
    def cells(self) -> slice:
        """Those that it mostly fills, and at least one."""
        first = min((self.start + CELL // 2) // CELL, (self.stop - 1) // CELL)
        return slice(first, max((self.stop + CELL // 2) // CELL, first + 1))

    def covers_most_of(self, other: "Mark") -> bool:
        overlap = min(self.stop, other.stop) - max(self.start, other.start)
        return 2 * overlap > other.stop - other.start


@dataclass(frozen=True, eq=False)
class Piece:
    sound: Floats  # From `prepare`.
    marks: tuple[Mark, ...]
    recording: Recording | None  # None for invented noise.

    @property
    def label(self) -> str:
        """Its first species, else NOISE."""
        return next((mark.label for mark in self.marks if mark.label != NOISE), NOISE)

    def example(self, mark: Mark) -> int:
        """Identifies the example that a mark is part of: a marked span, or a whole recording."""
        return hash((id(self.recording or self), id(mark.span)))


def batches(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    batch: list[Piece] = []
    frames = 0
    for piece in pieces:
        batch.append(piece)
        frames += len(piece.sound)
        if frames >= BATCH:
            yield batch
            batch, frames = [], 0
    if batch:
        yield batch


def class_of(label: str) -> str:
    return NOISE if is_noise(label) else label


def cut_pieces(recording: Recording, reader: Reader, settings: Settings) -> Iterator[Piece]:
    """Those pieces of which something is known."""
    hop = settings.analysis.hop
    spans = [(span, False) for span in recording.spans]
    spans += [(span, True) for span in recording.counter_examples]
    times = np.array([(span.start_s, span.end_s) for span, _ in spans]).reshape(-1, 2)
    edges = np.rint(times / settings.analysis.hop_s).astype(np.int64)
    edges[:, 1] = np.maximum(edges[:, 1], edges[:, 0] + 1)
    for chunk in chunks(reader.blocks(), size=_PIECES_A_CHUNK * _PIECE * hop, halo=0):
        first, count = chunk.start // hop, -(-len(chunk.samples) // hop)
        cuts = np.linspace(0, count, max(round(count / _PIECE), 1) + 1).astype(int)
        for start, stop in pairwise(cuts):
            inside = np.clip(edges - (first + start), 0, stop - start)
            marked = [
                (inside[i, 0], inside[i, 1], spans[i][0], spans[i][1])
                for i in np.flatnonzero(inside[:, 1] > inside[:, 0])
            ]
            if marked or recording.label or recording.fully_labelled:
                sound = prepare(chunk.samples[start * hop : stop * hop], settings)
                yield Piece(sound, tuple(_marks(recording, sound, marked, settings)), recording)


def _marks(
    recording: Recording,
    sound: Floats,
    marked: list[tuple[int, int, Span, bool]],
    settings: Settings,
) -> Iterator[Mark]:
    power = foreground([spectrum_of(sound, settings)], settings).power[GAP : GAP + len(sound)]
    if recording.label:
        yield Mark(0, len(sound), class_of(recording.label), power.sum(axis=0))
        return
    edges_hz = settings.analysis.edges_hz
    unmarked = np.full(len(sound), recording.fully_labelled)
    for start, stop, span, wrong in marked:
        unmarked[max(start - _MARGIN, 0) : stop + _MARGIN] = False
        in_box = (edges_hz[2:] > (span.low_hz or 0)) & (edges_hz[:-2] < (span.high_hz or np.inf))
        profile = power[start:stop].sum(axis=0) * in_box
        label, only_not = (NOISE, span.label) if wrong else (class_of(span.label), None)
        yield Mark(start, stop, label, profile, span, only_not)
    for start, stop in np.flatnonzero(np.diff(unmarked, prepend=False, append=False)).reshape(
        -1, 2
    ):
        cuts = np.linspace(start, stop, max(round((stop - start) / _BACKGROUND), 1) + 1).astype(int)
        for first, last in pairwise(cuts):
            yield Mark(first, last, NOISE, power[first:last].sum(axis=0), Span(0, 0, NOISE))
